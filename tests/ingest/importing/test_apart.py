import gzip

import pytest

from ingest.importing import apart, formats, preparing
from tests.transfer import as_lines, counts, imported, upload

ROWS = as_lines([{"text": "Use pnpm."}, {"text": "Late.", "date": "soon"}, {"text": "Use tabs."}])


@pytest.fixture
def no_reading_here(monkeypatch):
    monkeypatch.setattr(formats, "read", None)


@pytest.mark.usefixtures("no_reading_here")
def test_a_large_file_is_read_by_another_process(owner):
    assert counts(imported(owner, ROWS + "\n" * apart.LIGHT_BYTES)) == (2, 0, 1)
    assert apart.readers.taken == 0


@pytest.mark.usefixtures("no_reading_here")
def test_a_packed_file_is_too_and_its_refusal_names_the_cause(owner):
    response = upload(owner, gzip.compress(ROWS.encode())[:-9])
    assert (response.status_code, "damaged or cut short" in response.text) == (400, True)
    assert owner.get("/jobs")["results"] == []


def test_a_team_with_its_share_of_readers_can_import_only_light_files(team, owner, monkeypatch):
    monkeypatch.setattr(apart, "readers", apart.Shares(2, "large imports"))
    apart.readers.take(owner.principal.team_id)
    assert upload(owner, ROWS).status_code == 202
    monkeypatch.setattr(preparing, "LIGHT_RECORDS", 2)
    assert upload(owner, ROWS).status_code == 429
