import pytest

from ingest.extraction import extract
from ingest.extraction.results import MAX_LESSONS

SUMMARY = """\
Summary:
1. Primary Request and Intent:
   The user wants the nightly export to stop losing invoices that were created around midnight.

2. Key Technical Concepts:
   - React Server Components
   - Celery beat
   - **Replica lag**: the read replica lags up to 90 seconds behind the primary, so the export \
must never read invoices from the replica

3. Files and Code Sections:
   - **`billing/export/nightly.py`** (modified)
     - Added `since` parameter to `collect_invoices()`
     - Updated imports
   - **`billing/export/test_nightly.py`** (modified)
     - Added `TestNightlyExportMidnight` at test_nightly.py:303
     - Added tests for `TestNightlyExportMidnight` with an empty day
   - **`README.md`**
     - Updated the section about the export

4. Errors and fixes:
   - **Unused import**: `os` was flagged by the linter. Fixed by removing it.
   - **Invoices missing from the export**: the read replica lags up to 90 seconds behind.
     - Root cause: the export read invoices from the replica right after midnight
     - Fixed by reading from the primary, because the lag cannot be bounded

5. Problem Solving:
   - Discovered that the export must never read invoices from the replica, because the \
read replica lags up to 90 seconds behind the primary
   - Ran the whole test suite and verified that all 212 tests pass

6. All user messages:
   - "2" (chose the worker approach)
   - "can you run the tests again?"
   - "thanks, looks good to me, please push it"

7. Pending Tasks:
   - Fix the failing test TestCartTotal
   - Rerun the export for last Tuesday

8. Current Work:
   I had just pushed the branch and was waiting for the pipeline to finish before opening a PR.
"""


def kept(text):
    return [statement.text for statement in extract(text).statements]


def said(*turns):
    speakers = ("Assistant", "User")
    return "\n".join(f"{speakers[n % 2]}: {turn}" for n, turn in enumerate(turns))


def test_a_summary_gives_its_lesson_once_with_its_goal_and_what_is_open():
    found = extract(SUMMARY)
    [lesson] = found.statements
    assert "90 seconds" in lesson.text
    assert found.topic.startswith("The user wants the nightly export")
    assert found.open_items == (
        "Fix the failing test TestCartTotal",
        "Rerun the export for last Tuesday",
    )
    labels = " ".join(concept.label for concept in found.concepts)
    assert "replica" in labels
    assert not any(junk in labels for junk in ("TestNightly", ".py", "collect_invoices"))


def test_the_passages_hold_all_of_the_text():
    passages = extract(SUMMARY).passages
    assert len(passages) > 1
    assert " ".join(one.text for one in passages).split() == SUMMARY.split()


@pytest.mark.parametrize(
    "text",
    [
        'All user messages:\n- "2" (chose the worker approach)',
        "Key Technical Concepts:\n- React Server Components",
        "Pending Tasks:\n- None remaining.",
        "## Lessons\n- None.",
    ],
)
def test_titles_names_and_empty_sections_give_nothing(text):
    found = extract(text)
    assert (found.statements, found.open_items) == ((), ())


@pytest.mark.parametrize(
    "item",
    [
        "The build crashed on Node 23. Fixed by pinning Node 22.",
        "**Uploads hang behind the proxy**:\n  - Cause: it buffers bodies\n  - Fix: stream them",
    ],
)
def test_a_fault_and_its_fix_are_one_memory(item):
    [statement] = extract(f"Errors and fixes:\n- {item}").statements
    assert (statement.text, statement.kind) == (item, "gotcha")


def test_a_pending_task_is_open_and_no_memory():
    found = extract("Pending Tasks:\n- Fix the failing test TestCartTotal")
    assert (found.statements, found.open_items) == ((), ("Fix the failing test TestCartTotal",))


@pytest.mark.parametrize("title", ["## Lessons", "**Lessons learned**", "9. Lessons:", "# 教訓"])
@pytest.mark.parametrize("before", ["", SUMMARY], ids=["alone", "after a summary"])
def test_listed_lessons_are_taken_as_written_in_any_language(title, before):
    lessons = [
        "Migrationen laufen nie freitags, weil am Wochenende niemand Bereitschaft hat.",
        "It was the cache.\n     - Clear it first",
        "本番では再起動しない。",
    ]
    listed = "".join(f"\n   - {lesson}" for lesson in lessons)
    assert kept(f"{before}\n{title}{listed}")[-3:] == lessons


def test_a_heading_that_only_mentions_lessons_is_a_subject():
    assert kept("## Lessons page\n- I restyled it this morning.") == []


def test_a_dense_note_gives_up_every_statement():
    rules = [
        "Money is always stored as integer cents.",
        "Every migration must be reviewed by the database team.",
        "Never log personal data in handlers.",
        "We chose pnpm because npm breaks the lockfile.",
        "The proxy silently drops headers that contain underscores.",
        "Feature flags must be removed within two releases.",
        "Uploads are stored in MinIO.",
        "All timestamps are stored in UTC.",
        "Deploys to production require a signed tag.",
        "The search index is rebuilt every night from Postgres.",
    ]
    assert kept(" ".join(rules)) == rules
    assert len(rules) > MAX_LESSONS


def test_a_persons_position_outweighs_the_assistants():
    positions = ["Ours is two spaces.", "Nope, we're keeping SQS."]
    text = said("I prefer four spaces.", positions[0], "I recommend RabbitMQ.", positions[1])
    assert kept(text) == positions


def test_a_person_corrects_a_value_without_saying_no():
    right = "The gateway always times out after 60 seconds."
    assert kept(said("The gateway always times out after 30 seconds.", right)) == [right]


@pytest.mark.parametrize(
    "later",
    [
        ["Go on.", "Running the tests.", "Hm, that was slow.", "I reverted the sorting."],
        ["Go on.", "Done.", "Look again.", "I was wrong about the loader."],
        ["Have you read the code?", "You are absolutely right."],
    ],
)
def test_what_a_later_turn_takes_back_is_not_kept(later):
    claim = "The loader always sorts its files."
    assert kept(said(claim, "Thanks.")) == [claim]
    assert kept(said(claim, *later)) == []
