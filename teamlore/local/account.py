"""The account that runs Postgres and Redis, and the permissions that keep others out."""

import os
import pwd
import shutil
import stat
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from teamlore.local.errors import StackError

SYSTEM_ACCOUNT = "teamlore"


@dataclass(frozen=True)
class Account:
    uid: int
    gid: int

    @classmethod
    def for_servers(cls) -> "Account":
        """The present user, unless that is root, whom Postgres refuses."""
        if os.geteuid() != 0:
            return cls(os.geteuid(), os.getegid())
        entry = _system_account()
        return cls(entry.pw_uid, entry.pw_gid)

    @property
    def is_another(self) -> bool:
        return self.uid != os.geteuid()

    @property
    def process_options(self) -> dict[str, Any]:
        return {"user": self.uid, "group": self.gid, "extra_groups": []} if self.is_another else {}

    def admit_to(self, folder: Path) -> None:
        """Let this account pass through the folder, which stays closed to all other users."""
        if not self.is_another:
            return
        os.chown(folder, -1, self.gid)
        folder.chmod(0o710)
        reach = subprocess.run(["test", "-x", folder], cwd="/", check=False, **self.process_options)
        if reach.returncode:
            raise StackError(
                f"PostgreSQL cannot run as root, and its own account cannot reach {folder}; set "
                "TEAMLORE_DATA_DIR to a folder whose parents all users may enter, such as "
                "/var/lib/teamlore."
            )

    def make_private(self, folder: Path) -> None:
        folder.mkdir(mode=0o700, exist_ok=True)
        status = folder.lstat()
        if not stat.S_ISDIR(status.st_mode) or status.st_uid not in (self.uid, os.geteuid()):
            raise StackError(f"{folder} belongs to another user; remove it, or run as that user.")
        os.chown(folder, self.uid, self.gid)
        folder.chmod(0o700)


def _system_account() -> pwd.struct_passwd:
    """An account of our own if one can be made, since other programs may run as `nobody` too."""
    if SYSTEM_ACCOUNT not in {entry.pw_name for entry in pwd.getpwall()}:
        useradd = shutil.which("useradd") or shutil.which("useradd", path="/usr/sbin:/sbin")
        options = ["--system", "--user-group", "--no-create-home", "--shell", "/bin/false"]
        if useradd:
            subprocess.run([useradd, *options, SYSTEM_ACCOUNT], check=False, capture_output=True)
    try:
        return pwd.getpwnam(SYSTEM_ACCOUNT)
    except KeyError:
        return pwd.getpwnam("nobody")
