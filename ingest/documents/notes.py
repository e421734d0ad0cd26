"""Tell the sender why a text taught less than they may expect."""

from ingest.extraction import is_foreign
from memory.models import Document, Engram

SAMPLE_CHARS = 5_000

NO_OWN_WORDS = (
    "Nothing was learned: the text holds only tool output, an editor's own text, quotations, "
    "private passages or memories that are stored already."
)
NOT_ENGLISH = (
    "Lessons are picked only from English, though all of the text can be searched. Save others "
    "with `remember`, or list them under a heading Lessons."
)
NOTHING_NEW = "Nothing new was learned: its lessons are stored already, or were removed before."
NO_LESSONS = (
    "Nothing was learned: no part of it reads as a lasting lesson. The text can be searched as a "
    "source. Save what should last with `remember`, or list it under a heading Lessons."
)
NOTHING_PERSONAL = (
    "Nothing was learned: the user says nothing of themselves that lasts. The conversation can be "
    "searched as a source."
)
KNOWN_OF_THEM = "Nothing new was learned: what the user says of themselves is stored already."


def on_arrival(document: Document, text: str) -> list[str]:
    if not text.strip():
        return [NO_OWN_WORDS]
    is_unread = not document.is_about_a_person and is_foreign(text[:SAMPLE_CHARS])
    return [NOT_ENGLISH] if is_unread else []


def at_the_end(document: Document) -> list[str]:
    reasons = {one["reason"] for one in document.left_out}
    notes = [NOT_ENGLISH] if "not English" in reasons else []
    if notes or not document.words or Engram.objects.filter(document=document).exists():
        return notes
    if document.is_about_a_person:
        return [KNOWN_OF_THEM if reasons else NOTHING_PERSONAL]
    return [NOTHING_NEW if reasons & {"known already", "removed before"} else NO_LESSONS]
