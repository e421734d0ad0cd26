"""The tools at /mcp. They take the REST fields, and give the REST answer as structured content."""

from uuid import UUID

from accounts.base.inputs import Input
from accounts.principal import Principal
from ingest.documents.submitting import submit
from memory.briefing import brief
from memory.changes import editing
from memory.changes.feedback import Feedback, give_feedback
from memory.graph.exploring import explore
from memory.reading.records import Memory
from memory.recall import recall
from memory.text.subjects import OptionalSubject
from memory.writing.keeping import keep
from teamlore.mcp.native import descriptions
from teamlore.mcp.tools import Tool


class OneMemory(Input):
    id: UUID
    subject: OptionalSubject = None


class Revision(editing.MemoryEdit, OneMemory):
    pass


class FeedbackOnOne(Feedback, OneMemory):
    pass


def _revise(principal: Principal, revision: Revision) -> editing.Edited:
    return editing.edit_memory(principal.about(revision.subject), revision.id, revision)


def _feedback(principal: Principal, feedback: FeedbackOnOne) -> Memory:
    return give_feedback(principal.about(feedback.subject), feedback.id, feedback)


def _forget(principal: Principal, one: OneMemory) -> Memory:
    return editing.forget_memory(principal.about(one.subject), one.id)


TOOLS = (
    Tool(
        "briefing",
        "Call first, when work starts: the team's rules, decisions, known issues and open tasks.",
        brief,
        lambda briefing: briefing.text,
        read_only=True,
    ),
    Tool(
        "recall",
        "Search the team's memory. A score under 0.3 is not relevant; from 0.85 it says the same.",
        recall,
        descriptions.recalled,
        read_only=True,
    ),
    Tool(
        "remember",
        "Save one lesson with its reason: what a teammate would be glad to know in a month and "
        "cannot see in the code. A session has a few at most. Add one or two cues. "
        "Reports duplicates and conflicts.",
        keep,
        descriptions.written,
    ),
    Tool(
        "revise",
        "Correct a memory in place. It keeps its id and its earlier versions.",
        _revise,
        descriptions.revised,
    ),
    Tool(
        "feedback",
        "Say whether a memory that you were given was helpful, irrelevant or wrong.",
        _feedback,
        lambda memory: f"Noted for {memory.id}; its strength is {memory.strength:g}.",
    ),
    Tool(
        "forget",
        "Forget one memory that is wrong or unwanted. A person can restore it.",
        _forget,
        descriptions.forgotten,
    ),
    Tool(
        "ingest",
        "Before you finish, hand over a summary: what was done, what is open, and under a heading "
        "Lessons up to five, one an item, each with its reason. Also takes transcripts.",
        submit,
        descriptions.submitted,
    ),
    Tool(
        "explore",
        "Browse concepts and their links. With no arguments, the most recent.",
        explore,
        descriptions.explored,
        read_only=True,
    ),
)
