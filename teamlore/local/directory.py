"""Where the local stack keeps its state. Settings read this, so it imports nothing of Django's."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import platformdirs

# A socket's whole path must fit in about 100 bytes.
_LONGEST_SOCKET_FOLDER = 80


@dataclass(frozen=True)
class DataDirectory:
    path: Path

    @classmethod
    def configured(cls) -> "DataDirectory":
        # Postgres does not run as root, and no other user can enter root's home.
        default = (
            "/var/lib/teamlore" if os.geteuid() == 0 else platformdirs.user_data_dir("teamlore")
        )
        return cls(Path(os.environ.get("TEAMLORE_DATA_DIR") or default).expanduser().resolve())

    @property
    def programs(self) -> Path:
        return self.path / "programs"

    @property
    def models(self) -> Path:
        return self.path / "models"

    @property
    def cluster(self) -> Path:
        return self.path / "postgres"

    @property
    def logs(self) -> Path:
        return self.path / "logs"

    @property
    def lock(self) -> Path:
        return self.path / "lock"

    @property
    def secret_key(self) -> Path:
        return self.path / "secret_key"

    @property
    def recorded_settings(self) -> Path:
        """The settings of the last `teamlore up`, by which other commands find its servers."""
        return self.path / "settings.json"

    @property
    def sockets(self) -> Path:
        folder = self.path / "run"
        plain = quote(str(folder)) == str(folder)
        if plain and len(str(folder)) <= _LONGEST_SOCKET_FOLDER:
            return folder
        return Path("/tmp") / f"teamlore-{hashlib.sha256(bytes(self.path)).hexdigest()[:16]}"

    @property
    def database_url(self) -> str:
        return f"postgresql://teamlore@{quote(str(self.sockets), safe='')}:5432/teamlore"

    @property
    def redis_url(self) -> str:
        return f"unix://{self.sockets}/redis.sock"
