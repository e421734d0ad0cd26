import signal
import socket
import sys
from types import FrameType
from typing import Any

import uvicorn
from django.core.management.base import CommandError, CommandParser
from prometheus_client import REGISTRY

from teamlore.environment import LOOPBACK
from teamlore.management.base import ProcessCommand, port_number
from teamlore.ops import metrics, startup
from teamlore.server import health
from teamlore.settings.service import env

FINISH_SECONDS = 20


class Server(uvicorn.Server):
    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        health.draining.set()
        super().handle_exit(sig, frame)


class Command(ProcessCommand):
    help = "Serve REST, MCP and the dashboard."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=port_number, default=8000)
        parser.add_argument(
            "--share-port", action="store_true", help="With this user's other web processes."
        )
        parser.add_argument(
            "--drain-seconds",
            type=int,
            default=0,
            help="When told to stop, fail /readyz but serve for this long, until proxies notice.",
        )

    def handle(
        self, *, host: str, port: int, drain_seconds: int, share_port: bool = False, **_: Any
    ) -> None:
        if host not in LOOPBACK:
            env.require("TEAMLORE_PUBLIC_URL")
        startup.check_ready()
        REGISTRY.register(metrics.Backlog())
        config = uvicorn.Config(
            "teamlore.asgi:application",
            host=host,
            port=port,
            lifespan="on",
            ws="none",
            log_config=None,
            access_log=False,
            server_header=False,
            timeout_keep_alive=75,  # Longer than a proxy's, which must be the one to hang up.
            timeout_lame_duck=drain_seconds,
            timeout_graceful_shutdown=FINISH_SECONDS,
        )
        for number in (signal.SIGINT, signal.SIGTERM):  # Uvicorn raises it again after draining.
            signal.signal(number, lambda *_: sys.exit(0))
        Server(config).run([_shared_socket(host, port)] if share_port else None)


def _shared_socket(host: str, port: int) -> socket.socket:
    """The kernel spreads connections over those that listen, which this does once it is ready."""
    shared = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
    for option in (socket.SO_REUSEADDR, socket.SO_REUSEPORT):
        shared.setsockopt(socket.SOL_SOCKET, option, 1)
    try:
        shared.bind((host, port))
    except OSError as error:
        raise CommandError(f"Cannot listen on {host}:{port} ({error.strerror}).") from None
    return shared
