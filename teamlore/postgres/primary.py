"""Which of the servers in DATABASE_URL is the primary, as this process last found.

libpq tries them in their written order every time. A former primary that hangs would then cost
each new connection a whole time-out, and nothing would end the connections that wait on it.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import psycopg

T = TypeVar("T")
Address = tuple[str, str]

known: Address | None = None


def find(connect: Callable[..., T], parameters: dict[str, Any]) -> tuple[T, Address | None]:
    """A connection, and its address if there was a choice. The error is the known primary's."""
    global known
    hosts, ports = (str(parameters.get(name) or "").split(",") for name in ("host", "port"))
    if len(hosts) == 1:
        return connect(**parameters), None
    addresses = list(zip(hosts, ports * len(hosts), strict=False))
    errors, before = [], known
    for host, port in sorted(addresses, key=lambda address: address != before):
        try:
            connection = connect(**parameters | {"host": host, "port": port})
        except psycopg.OperationalError as error:
            errors.append(error)
        else:
            if known == before:  # What another thread has found meanwhile is newer.
                known = (host, port)
            return connection, (host, port)
    raise errors[0]
