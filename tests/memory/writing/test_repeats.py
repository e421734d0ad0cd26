"""What counts as a repeat, for each way in which a memory comes."""

import pytest

from memory.writing import Found, NewMemory, drafts, save
from tests.transfer import as_lines, imported


def is_stored(team, text, **fields):
    draft = drafts.prepare(team.owner.principal, NewMemory(text=text, **fields))
    with team.entered():
        save(team.owner.principal, [draft], Found())
    return draft.created


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (
            "Transcript scoping via `LinesAtStart` metadata",
            "Found that `LinesAtStart` existed but was never used for scoping",
        ),
        (
            "Job state is stored in `.cache/jobs/<job-id>.json`",
            "Job state is stored in `.cache/jobs/<job-id>.json`, kept after cleanup for resuming",
        ),
        (
            "`RunMetadata` is what gets written to `metadata.json`",
            "`RunMetadata` is written to `metadata.json` on the `runs/v1` branch",
        ),
    ],
)
def test_a_found_lesson_that_says_more_than_its_like_is_stored(team, old, new):
    assert is_stored(team, old)
    assert is_stored(team, new)


def test_a_found_rewording_is_stored_once_under_each_heading(team):
    text, reworded = "The API listens on port 8080.", "The API is listening on port 8080."
    assert is_stored(team, text, heading="Staging")
    assert not is_stored(team, reworded, heading="Staging")
    assert not is_stored(team, text, entity="api")
    assert is_stored(team, reworded, heading="Production")
    assert is_stored(team, text, heading="Preview")


def test_one_text_under_very_many_headings_is_known_under_each(owner):
    rows = [{"text": "Owned by platform.", "heading": f"Service {n}"} for n in range(110)]
    imported(owner, as_lines(rows))
    assert owner.remember(**rows[0])["outcome"] == "duplicate"
    imported(owner, as_lines(rows[:3]))
    assert len(owner.memories(heading="Service 0")) == 1
