from typing import Any

import uvicorn
from django.core.management.base import CommandParser

from teamlore import startup
from teamlore.management.base import DatabaseCommand


class Command(DatabaseCommand):
    help = "Serve REST and MCP."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000)

    def handle(self, *, host: str, port: int, **_: Any) -> None:
        startup.check_ready()
        uvicorn.run(
            "teamlore.asgi:application",
            host=host,
            port=port,
            lifespan="on",
            ws="none",
            log_config=None,
            access_log=False,
            server_header=False,
            timeout_keep_alive=75,  # Longer than a proxy's, which must be the one to hang up.
            timeout_graceful_shutdown=10,
        )
