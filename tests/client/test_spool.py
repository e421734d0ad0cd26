import json

import pytest

from teamlore_client import home, spool
from teamlore_client.accounts import Account
from tests.laptop import serving


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))


def test_when_it_is_full_the_newest_write_is_refused(monkeypatch):
    monkeypatch.setattr(spool, "MAX_BYTES", 1000)
    account = Account("https://lore.example", key="tl_x")
    spool.add(account, "shop", "/ingest", {"text": "x" * 500})
    with pytest.raises(spool.SpoolFull):
        spool.add(account, "shop", "/ingest", {"text": "y" * 500})
    assert len(spool.waiting(account)) == 1


def test_a_write_that_the_service_fails_at_stays_and_the_next_goes():
    identity = json.dumps({"team": "a", "user": None}).encode()
    with serving(lambda _, body: (500 if b"bad" in body else 200, {}, identity)) as url:
        account = Account(url, key="tl_x")
        for text in ("bad", "good"):
            spool.add(account, "shop", "/ingest", {"text": text})
        assert spool.send(account, retries=0) == []
    assert [home.read(file)["body"] for file in spool.waiting(account)] == [{"text": "bad"}]
