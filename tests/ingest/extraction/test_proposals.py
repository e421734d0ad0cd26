import pytest

from ingest.extraction import extract
from memory.kinds import Kind


@pytest.mark.parametrize(
    "text",
    [
        "The assistant suggested MongoDB. We said no and stay on Postgres.",
        "Kim proposed a new store. MongoDB handles nested events natively. We turned it down.",
        "Assistant: The event store should use MongoDB.\nUser: No, we stay on Postgres.",
        "Assistant: Let's use MongoDB for events.\nUser: Hmm, I don't like that.",
        "Assistant: MongoDB stores the events in one collection.\nUser: We're sticking with MySQL.",
        "Assistant: I'll move the events to MongoDB.\n\nMongoDB needs no schema.\nUser: Don't.",
        "priya: let's use MongoDB for all events\ntomasz: nah, we can't operate that",
        "## Alternatives considered\n- Use MongoDB for all events.",
    ],
)
def test_a_rejected_idea_leaves_no_statement_concept_or_relation(text):
    found = extract(text)
    assert "MongoDB" not in repr((found.statements, found.concepts, found.relations))
    assert "rejected proposal" in [left.reason for left in found.left_out]


def test_the_choice_made_instead_is_kept():
    [statement] = extract(
        "The assistant suggested MongoDB. We said no and stay on Postgres."
    ).statements
    assert (statement.kind, statement.entity) == (Kind.DECISION, "Postgres")


@pytest.mark.parametrize(
    "text", ["We could use MongoDB for events.", "Assistant: We should use MongoDB for events."]
)
def test_an_unanswered_proposal_is_not_a_fact(text):
    found = extract(text)
    assert not found.statements
    assert not found.relations


def test_an_accepted_proposal_is_a_decision():
    [statement] = extract("Assistant: I suggest Redis for sessions.\nUser: Yes, do it.").statements
    assert (statement.text, statement.kind) == ("I suggest Redis for sessions.", Kind.DECISION)


@pytest.mark.parametrize("ending", ["\nUser: No problem.", " Anything else?\nUser: No, thanks."])
def test_not_every_no_is_a_refusal(ending):
    gotcha = "The proxy silently drops headers that contain underscores."
    assert [s.text for s in extract(f"Assistant: {gotcha}{ending}").statements] == [gotcha]
