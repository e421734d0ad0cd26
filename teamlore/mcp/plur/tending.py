"""Feedback, forgetting and pinning."""

from collections import Counter
from typing import Annotated, Literal
from uuid import UUID

from pydantic import Field

from accounts.base.errors import Conflict, Invalid, NotFound
from accounts.base.inputs import Input
from accounts.principal import Principal
from memory.changes import editing
from memory.changes.feedback import Feedback, give_feedback, note_neutral
from memory.dialects import browsing
from memory.dialects.selection import Selection
from memory.models import Status
from memory.text import fields
from teamlore.mcp.plur import scopes
from teamlore.mcp.plur.records import engram
from teamlore.mcp.tools import Json

MAX_MATCHES = 20
_OWN_STORE = "primary"

Signal = Literal["positive", "negative", "neutral"]


class OneSignal(Input):
    id: fields.Name
    signal: Signal
    scope: fields.Name | None = Field(None, description="Not needed: ids are unique.")


class Signals(Input):
    id: fields.Name | None = None
    signal: Signal | None = None
    scope: fields.Name | None = Field(None, description="Not needed: ids are unique.")
    signals: Annotated[list[OneSignal], Field(max_length=fields.MAX_BATCH)] = []


class Forget(Input):
    id: UUID | None = None
    search: fields.Text | None = Field(None, description="Words that the engram has, all of them.")
    scope: scopes.ScopeName | None = Field(None, description="Narrows the search.")


class Pin(Input):
    id: UUID | None = None
    pinned: fields.Switch = True
    list: fields.Switch = False


def feedback(principal: Principal, request: Signals) -> Json:
    if not request.signals:
        one = OneSignal.parse({"id": request.id, "signal": request.signal})
        _give(principal, one)
        return {"success": True, "id": one.id, "signal": one.signal}
    if request.id:
        raise Invalid("Give this or signals, not both.", field="id")
    results: list[Json] = []
    for one in request.signals:
        try:
            _give(principal, one)
            results.append({"id": one.id, "signal": one.signal, "success": True})
        except NotFound as error:
            results.append({"id": one.id, "signal": one.signal} | _unsuccessful(str(error)))
    given = Counter(result["signal"] for result in results if result["success"])
    summary = {signal: given[signal] for signal in ("positive", "negative", "neutral")}
    return {"mode": "batch", "results": results, "summary": summary}


def forget(principal: Principal, request: Forget) -> Json:
    if request.id:
        return _retire(principal, request.id)
    if not request.search:
        raise Invalid("This field is required, or else search.", field="id")
    scope = None if request.scope == _OWN_STORE else request.scope
    selection = Selection(every_word_of=request.search, **scopes.lessons(principal, scope))
    matches, meant = browsing.find_to_forget(principal, selection, MAX_MATCHES)
    if not matches:
        return _unsuccessful("No active engram has all these words.")
    if meant:
        return _retire(principal, meant.id)
    return _unsuccessful("No single engram matches, so none was retired; give one's id.") | {
        "matches": [{"id": match.id, "statement": match.text} for match in matches],
        "total": browsing.totals(principal, selection).memories,
    }


def pin(principal: Principal, request: Pin) -> Json:
    if request.list:
        selection = Selection(pinned=True, **scopes.lessons(principal, None))
        pinned = browsing.browse(principal, selection, fields.MAX_RESULTS)
        return {"count": len(pinned), "pinned": [engram(principal, one) for one in pinned]}
    if request.id is None:
        raise Invalid("This field is required, or else list.", field="id")
    memory = editing.edit_memory(principal, request.id, editing.MemoryEdit(pinned=request.pinned))
    return {"id": memory.id, "statement": memory.text, "pinned": memory.pinned}


def _give(principal: Principal, one: OneSignal) -> None:
    try:
        memory_id = UUID(one.id)
    except ValueError:
        raise NotFound("There is no engram with this id.", field="id") from None
    if one.signal == "neutral":
        note_neutral(principal, memory_id)
    else:
        signal: Literal["helpful", "irrelevant"]
        signal = "helpful" if one.signal == "positive" else "irrelevant"
        give_feedback(principal, memory_id, Feedback(signal=signal))


def _retire(principal: Principal, memory_id: UUID) -> Json:
    try:
        memory = editing.forget_memory(principal, memory_id, strict=True)
    except Conflict:
        return _unsuccessful("This engram is already retired.")
    if memory.status != Status.FORGOTTEN:
        return _unsuccessful("Retiring it was proposed. It stands until an admin agrees.")
    return {"success": True, "retired": {"id": memory.id, "statement": memory.text}}


def _unsuccessful(error: str) -> Json:
    return {"success": False, "error": error}
