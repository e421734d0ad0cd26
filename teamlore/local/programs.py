"""Install PostgreSQL, pgvector and a Redis server from conda-forge."""

import asyncio
import os
import shutil
import sys
import tempfile
from pathlib import Path

from teamlore.local.errors import StackError

# A cluster opens only under the major version that made it.
PACKAGES = ["postgresql=18", "pgvector>=0.8,<1", "valkey-server>=8,<10"]


def install(folder: Path) -> None:
    """Needs no network once it has succeeded."""
    done = folder / ".installed"
    if done.exists():
        return
    print("Installing PostgreSQL, pgvector and Valkey from conda-forge...", file=sys.stderr)
    shutil.rmtree(folder, ignore_errors=True)  # What an interrupted attempt left.
    mask = os.umask(0o022)  # The servers' own account must be able to run these.
    try:
        with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".downloads-") as cache:
            asyncio.run(_install(folder, Path(cache)))
    except Exception as error:
        raise StackError(
            f"Could not download PostgreSQL and Valkey from conda-forge ({type(error).__name__}); "
            "check the network, or set DATABASE_URL and REDIS_URL to servers of your own."
        ) from error
    finally:
        os.umask(mask)
    done.touch()


async def _install(folder: Path, cache: Path) -> None:
    import rattler  # Large, and needed only once.

    records = await rattler.solve(
        ["conda-forge"],
        PACKAGES,
        gateway=rattler.Gateway(cache_dir=cache / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, folder, cache_dir=cache / "packages")
