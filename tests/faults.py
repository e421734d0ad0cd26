"""Make the tests' own Postgres fail, as it does in production."""

import os
import signal
import subprocess
import uuid
from contextlib import contextmanager

from django.conf import settings

from teamlore.local.servers import connect_as_superuser

DEADLOCK, BAD_DATA = "deadlock_detected", "data_exception"


def superuser():
    return connect_as_superuser(settings.DATA_DIR, "teamlore")


@contextmanager
def failing(event, when="true", *, error=BAD_DATA, times=10**9):
    """Have `event`, such as "INSERT ON memory_engram", raise. Yields a count of its tries."""
    name = f"fault_{uuid.uuid4().hex}"
    with superuser() as database:
        database.execute(f"""
            CREATE SEQUENCE {name};
            CREATE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS $$ BEGIN
                IF nextval('{name}') <= {times} THEN RAISE {error}; END IF; RETURN NULL;
            END $$;
            CREATE TRIGGER {name} AFTER {event} FOR EACH ROW WHEN ({when}) EXECUTE FUNCTION {name}()
        """)
        tries = f"SELECT last_value * is_called::int FROM {name}"
        try:
            yield lambda: database.execute(tries).fetchone()[0]
        finally:
            database.execute(f"DROP FUNCTION {name} CASCADE; DROP SEQUENCE {name}")


@contextmanager
def frozen(server):
    """Stop a supervised server and the processes that it has started, which keep their sockets."""
    os.kill(server.process.pid, signal.SIGSTOP)
    pids = [server.process.pid]
    try:
        listing = subprocess.check_output(["ps", "-A", "-o", "ppid=,pid="], text=True)
        family = (map(int, line.split()) for line in listing.splitlines())
        for pid in [pid for parent, pid in family if parent == server.process.pid]:
            os.kill(pid, signal.SIGSTOP)
            pids.append(pid)
        yield
    finally:
        for pid in reversed(pids):
            os.kill(pid, signal.SIGCONT)
