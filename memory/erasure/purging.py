"""Purge memories: remove their text from everywhere that it reached. This is final."""

import json
from collections.abc import Sequence
from http import HTTPStatus
from uuid import UUID

from django.db.models import Q, QuerySet
from pydantic import BaseModel, Field

from accounts import audit
from accounts.inputs import Input
from accounts.models import StoredReply
from accounts.namespace_names import EVERY, PRIVATE
from accounts.principal import Principal, Scope
from accounts.tenancy import enter_team
from memory import access, fields, namespaces
from memory.comparison import fingerprint
from memory.erasure import sources
from memory.erasure.traces import Traces, codes_of, sentences_of
from memory.graph.queue import lock_graph, remove_mentions
from memory.history import Change, bury
from memory.models import Document, Engram, Flag, Mention, Namespace, Use, Version

MAX_REPORTED = 100
_GONE_REPLY = json.dumps({"detail": "This request was carried out, and its result since purged."})


class Purge(Input):
    dry_run: fields.Switch = Field(False, description="Only say which memories would go.")


class Purged(BaseModel):
    purged: list[UUID] = Field(description="The memory, and any that were extracted with its text.")
    still_mentioned_in: list[UUID] = Field(
        description="Other memories that quote it or share a code with it. They were left alone."
    )


def purge_memory(principal: Principal, memory_id: UUID, request: Purge) -> Purged:
    with enter_team(principal.team_id):
        [engram] = access.lock(principal, [memory_id])
        if not engram.namespace.is_private:
            principal.require(Scope.ADMIN, "purge a team memory")
        # Purging something private must not cut into what the team has.
        reach = [PRIVATE] if engram.namespace.is_private else [EVERY]
        others = access.visible(principal, reach).exclude(id=engram.id)
        texts = _texts_of([engram])
        sentences = Traces(sentences_of(texts))
        within = Document.objects.filter(namespace__in=namespaces.readable_ids(principal, reach))
        if not request.dry_run:  # First, so that a step under way commits before we look further.
            affected = sources.cut_from_documents(within, sentences)
        copies = _holding(access.locked(others.exclude(document=None)), sentences)
        survivors = others.exclude(id__in=[copy.id for copy in copies])
        codes = {code: _holding(survivors, Traces([code])) for code in codes_of(texts)}
        mentioning = [
            *_holding(survivors, sentences),
            *(e for found in codes.values() for e in found),
        ]
        if not request.dry_run:
            # A code that other memories use is the team's vocabulary, and stays.
            traces = Traces({*sentences_of(texts), *(code for code in codes if not codes[code])})
            affected += sources.cut_from_documents(within, traces)
            _erase(principal, [engram, *copies], traces, set(affected))
            audit.record(principal, "memory.purged", memory_id)
    return Purged(
        purged=[one.uuid for one in [engram, *copies]],
        still_mentioned_in=list(dict.fromkeys(one.uuid for one in mentioning))[:MAX_REPORTED],
    )


def purge_on_schedule(namespace: Namespace, engrams: list[Engram], *, may_return: bool) -> None:
    """Nobody asked for these in particular, so only their own source documents are cut into."""
    principal = Principal.operator(namespace.team_id)
    traces = Traces(sentences_of(_texts_of([engram for engram in engrams if engram.document_id])))
    within = Document.objects.filter(id__in={engram.document_id for engram in engrams})
    for document in sources.cut_from_documents(within, traces):
        sources.drop_quotations(document, traces)
    _delete(principal, engrams, may_return=may_return)


def _erase(
    principal: Principal, engrams: list[Engram], traces: Traces, documents: set[Document]
) -> None:
    for document in Document.objects.filter(id__in=[one.id for one in documents]).order_by("id"):
        sources.drop_quotations(document, traces)
    served = Q(engram_ids__overlap=[engram.id for engram in engrams])
    logged = Use.objects.filter(served | traces.maybe_in("query")).exclude(query="")
    logged.update(query="")
    quoting = traces.maybe_in("body")
    for engram in engrams:
        quoting |= Q(body__contains=str(engram.uuid))
    replies = StoredReply.objects.filter(quoting)
    ids = [reply.id for reply in replies if _quotes(reply.body, engrams, traces)]
    replies.filter(id__in=ids).update(status=HTTPStatus.GONE, body=_GONE_REPLY)
    _delete(principal, engrams, may_return=False)


def _quotes(body: str, engrams: Sequence[Engram], traces: Traces) -> bool:
    unescaped = body.replace("\\n", " ").replace("\\t", " ").replace('\\"', '"')
    return traces.in_text(unescaped) or any(str(engram.uuid) in body for engram in engrams)


def _delete(principal: Principal, engrams: list[Engram], *, may_return: bool) -> None:
    """Versions, flags, postings and vectors go with the row."""
    if not may_return:
        place = {engram.id: engram.namespace_id for engram in engrams}
        earlier = Version.objects.filter(engram__in=engrams).values_list(
            "engram_id", "content__text"
        )
        texts = [(engram.namespace_id, engram.fingerprint) for engram in engrams]
        bury(
            principal.team_id,
            [*texts, *((place[one], fingerprint(str(text))) for one, text in earlier)],
        )
    with Change(principal, "purged") as change:
        for engram in engrams:
            change.note(engram)
    lock_graph(principal.team_id)  # A worker may be about to add their first mentions.
    remove_mentions(Mention.objects.filter(engram__in=engrams))
    Engram.objects.filter(id__in=[engram.id for engram in engrams]).delete()


def _texts_of(engrams: list[Engram]) -> set[str]:
    """As they are, as they were, and as someone proposed them."""
    earlier = Version.objects.filter(engram__in=engrams).values_list("content", flat=True)
    proposed = Flag.objects.filter(engram__in=engrams).values_list("details", flat=True)
    contents = [*earlier, *(details.get("content", {}) for details in proposed)]
    return {engram.text for engram in engrams} | {one["text"] for one in contents if "text" in one}


def _holding(engrams: QuerySet[Engram], traces: Traces) -> list[Engram]:
    return [one for one in engrams.filter(traces.maybe_in("text")) if traces.in_text(one.text)]
