import pytest

from ingest.extraction import extract
from memory.kinds import Kind

RULE = "Every migration must be reviewed by the database team."


def kept(text, **options):
    return [statement.text for statement in extract(text, **options).statements]


def test_status_and_pleasantries_are_left_out_with_a_reason():
    found = extract("Tests are green. Thanks! We chose pnpm because npm breaks the lockfile.")
    [statement] = found.statements
    assert statement.text == "We chose pnpm because npm breaks the lockfile."
    assert (statement.kind, statement.entity) == (Kind.DECISION, "pnpm")
    assert [left.reason for left in found.left_out] == ["status", "pleasantry"]


@pytest.mark.parametrize(
    "prefix",
    ["- ", "  3. ", "> ", "User: ", "**Assistant:** ", "[09:12] marta: ", "Ana Ruiz  9:12 AM\n"],
)
def test_markers_and_speaker_labels_are_not_part_of_a_statement(prefix):
    assert kept(prefix + RULE) == [RULE]


def test_names_in_a_chat_are_speakers():
    assert kept(f"priya: can I merge this?\ntomasz: {RULE}") == [RULE]


def test_a_label_that_is_no_speaker_stays():
    lines = ["Staging: runs Postgres 15 with one replica.", "Production: runs Postgres 16 only."]
    assert kept("\n".join(lines)) == lines


def test_a_wrapped_sentence_stays_whole():
    text = "The proxy silently drops every request header that is longer than\neight kilobytes."
    assert kept(text) == [text]


def test_abbreviations_and_code_do_not_end_a_sentence():
    text = "Never log personal data, e.g. emails, and never call `print('a. b')` in handlers."
    assert kept(text) == [text]


def test_a_sentence_gets_the_context_that_it_needs():
    text = "The importer reads the vendor feed. It silently drops rows that have no SKU."
    assert kept(text) == [text]


def test_a_sentence_without_its_context_is_left_out():
    found = extract("It silently drops rows that have no SKU.")
    assert not found.statements
    assert [left.reason for left in found.left_out] == ["no context"]


@pytest.mark.parametrize(
    "text",
    [
        "To release:\n1. Bump the version.\n2. Run `make publish`.",
        "To rotate the keys, run:\n```sh\nvault rotate\n```",
    ],
)
def test_steps_stay_with_their_lead_in(text):
    [statement] = extract(f"{text}\n\nThanks!").statements
    assert (statement.text, statement.kind) == (text, Kind.PROCEDURE)


def test_unfinished_work_and_open_questions_are_open_items():
    items = ["The exporter still needs a timeout.", "Should refunds be batched?", "write the guide"]
    found = extract("- {}\n- {}\n- [ ] {}\n- [x] The cache is always on".format(*items))
    assert found.open_items == tuple(items)
    assert not found.statements


def test_an_answered_question_is_not_open():
    assert not extract("User: Which port does the proxy use?\nAssistant: Port 8443.").open_items


@pytest.mark.parametrize(
    "text",
    [
        f"```\n{RULE}\n```",
        'File "app.py", line 3, in <module>\nValueError: the value must always be positive',
        '{"rule": "every value must be set"}',
    ],
)
def test_code_and_logs_give_no_statements(text):
    assert kept(text) == []


def test_the_context_is_read_but_not_extracted_from():
    found = extract("- Uploads are stored in MinIO.", context=f"{RULE}\n\n## Decisions")
    assert [(s.text, s.kind) for s in found.statements] == [
        ("Uploads are stored in MinIO.", Kind.DECISION)
    ]
    assert all("database" not in concept.label for concept in found.concepts)


def test_a_code_block_that_began_in_the_context_is_still_code():
    assert kept(f"Never commit secrets to the repo.\n```\n{RULE}", context="```text\nx") == [RULE]


def test_a_header_field_is_not_the_speaker_of_the_document():
    decision = "We will use Keycloak for every internal login."
    assert kept(f"Agent: builder-1\n\n{decision}") == [decision]


@pytest.mark.parametrize(
    ("text", "topic"),
    [
        ("# Slow checkout page\nI profiled it.", "Slow checkout page"),
        ("## Summary\nMoved the importer to Celery.", "Moved the importer to Celery."),
        ("Notes from Monday.\n\nGoal: speed up the importer", "Goal: speed up the importer"),
        ("User: Hi there!\nUser: The login page is blank.", "The login page is blank."),
    ],
)
def test_the_topic_is_the_first_line_that_says_something(text, topic):
    assert extract(text).topic == topic
