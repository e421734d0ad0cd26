"""Two ways to the tests' Postgres stand for two servers. benchmarks/faults.py has real ones."""

import asyncio
from functools import partial

import psycopg
import pytest
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.db.backends.signals import connection_created
from django.db.utils import ConnectionHandler

from benchmarks.proxy import Proxy
from teamlore.postgres import patience, primary
from teamlore.settings.service import env
from tests.support import free_port


def database(monkeypatch, url):
    monkeypatch.setenv("SOME_URL", url)
    return env.database("SOME_URL", "")


def test_a_url_may_name_several_servers_of_which_only_the_primary_will_do(monkeypatch):
    several = database(monkeypatch, "postgresql://me:a%2Cb@db1:5433,[::1],db3/lore?sslmode=require")
    assert (several["HOST"], several["PORT"]) == ("db1,::1,db3", "5433,5432,5432")
    assert (several["PASSWORD"], several["NAME"]) == ("a,b", "lore")
    assert several["OPTIONS"] == {"target_session_attrs": "read-write", "sslmode": "require"}
    one = database(monkeypatch, "postgres://me:a,b@c@db1/lore")
    assert (one["HOST"], one["PASSWORD"], one.get("OPTIONS", {})) == ("db1", "a,b@c", {})
    with pytest.raises(ImproperlyConfigured, match="SOME_URL must be a well-formed URL"):
        database(monkeypatch, "postgresql://db1:5432,db2:port/lore")


@pytest.fixture
def servers(stack, monkeypatch):
    monkeypatch.setattr(primary, "known", None)
    socket = settings.DATA_DIR.sockets / ".s.PGSQL.5432"
    return [Proxy(partial(asyncio.open_unix_connection, socket)) for _ in range(2)]


def connect(*ports):
    where = {"host": ",".join("127.0.0.1" for _ in ports), "port": ",".join(map(str, ports))}
    return patience.Connection.connect(user="teamlore", connect_timeout=2, autocommit=True, **where)


def test_a_primary_that_hangs_is_given_up_once_another_is_found(servers):
    old, new = servers
    with connect(old.port, new.port) as waiting:
        old.delay = 60
        with connect(old.port, new.port) as found:
            assert found.info.port == new.port
        with pytest.raises(patience.Silence):
            waiting.execute("SELECT 1")
    old.delay = 0
    with connect(old.port, new.port) as later:
        assert later.info.port == new.port


def test_the_pool_hands_out_no_connection_to_a_former_primary(servers, monkeypatch):
    old, new = servers
    where = {"HOST": "127.0.0.1,127.0.0.1", "PORT": f"{old.port},{new.port}"}
    given = settings.DATABASES["default"] | where
    pooled = ConnectionHandler({"default": given, "pair": given})["pair"]
    monkeypatch.setattr(connection_created, "receivers", [])  # They look for it by its alias.
    ports = []
    for _ in range(2):
        pooled.ensure_connection()
        ports.append(pooled.connection.info.port)
        pooled.close()
        connect(free_port(), new.port).close()
    pooled.close_pool()
    assert ports == [old.port, new.port]


def test_with_no_primary_the_error_is_the_known_ones(servers):
    old, _ = servers
    connect(free_port(), old.port).close()
    old.delay = 60
    with pytest.raises(psycopg.errors.ConnectionTimeout):
        connect(free_port(), old.port)


def test_a_slow_connection_to_the_former_primary_does_not_bring_it_back(monkeypatch):
    monkeypatch.setattr(primary, "known", ("old", "1"))

    def slowly(**_):
        primary.find(dict, {"host": "new,other", "port": "1"})

    primary.find(slowly, {"host": "old,new", "port": "1"})
    assert primary.known == ("new", "1")
