"""The product's settings, pointed at a stack of the tests' own in a temporary folder."""

import gc
import os
import tempfile
from pathlib import Path

import platformdirs

from teamlore.local.directory import DataDirectory

# Downloads are kept between runs, where the servers' account can reach them.
_cache = "/var/cache" if os.geteuid() == 0 else platformdirs.user_cache_dir()
DOWNLOADS = DataDirectory(Path(_cache) / "teamlore-tests")
_directory = DataDirectory(Path(tempfile.gettempdir()).resolve() / f"teamlore-tests-{os.getpid()}")

for _name in [name for name in os.environ if name.startswith("TEAMLORE_")]:
    del os.environ[_name]
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
gc.set_threshold(20_000)
os.environ.update(
    DATABASE_URL=_directory.database_url,
    REDIS_URL=_directory.redis_url,
    TEAMLORE_DATA_DIR=str(_directory.path),
    TEAMLORE_MODEL_DIR=str(DOWNLOADS.models),
    TEAMLORE_ALLOWED_ORIGINS="https://inspector.example, http://localhost:6274",
    TEAMLORE_SECRET_KEY="only for tests",
)

from teamlore.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["accounts.hashers.RandomSecretHasher"]  # Quick, where people sign up by dozens.
