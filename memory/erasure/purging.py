"""Purge memories: remove their text from everywhere that it reached. This is final."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from itertools import chain
from operator import or_
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet
from pydantic import BaseModel, Field

from accounts import audit
from accounts.base.inputs import Input
from accounts.models import StoredReply
from accounts.namespace_names import EVERY
from accounts.principal import Principal, Scope
from accounts.tenancy import enter_team
from memory import access
from memory.access import namespaces
from memory.changes import cues
from memory.changes.history import Change, bury, taken_back
from memory.erasure import sources, survivors
from memory.erasure.replies import blank, replies_about
from memory.erasure.signals import erasing
from memory.erasure.traces import (
    UNMISTAKABLE_WORDS,
    Traces,
    codes_of,
    is_unmistakable,
    sentences_of,
)
from memory.graph.queue import lock_graph, remove_mentions
from memory.models import (
    Derivation,
    Document,
    Engram,
    Flag,
    Mention,
    Namespace,
    Origin,
    Use,
    Version,
)
from memory.text import fields
from memory.text.comparison import fingerprint

MAX_REPORTED = 100


class Purge(Input):
    dry_run: fields.Switch = Field(False, description="Only say which memories would go.")


class Purged(BaseModel):
    purged: list[UUID] = Field(description="The memory, and any that a worker made from its text.")
    still_mentioned_in: list[UUID] = Field(
        description="Other memories with its words or codes in any field. They were left alone."
    )


def purge_memory(principal: Principal, memory_id: UUID, request: Purge) -> Purged:
    with enter_team(principal.team_id):
        principal.require(Scope.WRITE, "purge a memory")
        home = access.find(principal, memory_id).namespace
        if not (home.is_private or (home.subject and principal.is_bound)):
            principal.require(Scope.ADMIN, "purge a team memory")
        # Alone, so that nothing commits a trace behind the search for them.
        namespaces.hold_still(principal.team_id, to_reorganise=not request.dry_run)
        principal = replace(principal, subject=home.subject).alone()
        [engram] = access.lock(principal, [memory_id])
        reach, texts = _reach(principal, engram), _texts_of([engram])
        sentences, codes = sentences_of(texts), codes_of(texts)
        others = Engram.objects.filter(namespace__in=reach).exclude(id=engram.id)
        copies = _holding(_derived(others), Traces(sentences, whole_below=math.inf))
        staying = others.exclude(id__in=[copy.id for copy in copies])
        if not request.dry_run:
            # A code that other memories use is the team's vocabulary, and stays.
            traces = Traces(sentences | (codes - _in_use(staying, codes)), UNMISTAKABLE_WORDS)
            within = Document.objects.filter(namespace__in=reach)
            affected = sources.cut_from_documents(within, traces)
            _announce(principal, engram, texts, traces)
            _erase(principal, [engram, *copies], traces, {document.id for document in affected})
            _cut_from_survivors(staying, sentences, traces)
            audit.record(principal, "memory.purged", memory_id)
        holders = survivors.holders(staying, Traces(sentences | codes))
    return Purged(
        purged=[one.uuid for one in [engram, *copies]],
        still_mentioned_in=sorted(set(chain(*holders.values())))[:MAX_REPORTED],
    )


def _cut_from_survivors(engrams: QuerySet[Engram], sentences: set[str], traces: Traces) -> None:
    """Only what the service itself copied into them."""
    survivors.cut_from_labels(_derived(engrams), traces, survivors.LABELS)
    survivors.cut_from_versions(_derived(engrams), traces, ["text"])
    # An import makes a lead-in the heading of its rules. A short one such as "Never do these"
    # gives nothing away, and they need it.
    lead_ins = Traces(filter(is_unmistakable, sentences))
    survivors.cut_from_labels(engrams.filter(origin=Origin.IMPORTED), lead_ins, ["heading"])
    _drop_learned_cues(engrams, traces)


def _in_use(engrams: QuerySet[Engram], codes: set[str]) -> set[str]:
    traces = Traces(codes)
    texts = engrams.filter(traces.maybe_in("text")).values_list("text", flat=True)
    return set(chain.from_iterable(map(traces.found_in, texts.iterator())))


def _announce(principal: Principal, engram: Engram, texts: set[str], traces: Traces) -> None:
    private = engram.namespace.is_private
    erasing.send(Engram, principal=principal, private=private, texts=texts, traces=traces)


def _reach(principal: Principal, engram: Engram) -> list[int]:
    """A private purge must not cut into what the team has. A deleted namespace may come back."""
    if engram.namespace.is_private:
        return [engram.namespace_id]
    deleted = Namespace.objects.filter(owner=None, subject=principal.subject).exclude(
        deleted_at=None
    )
    if principal.allowed_namespaces is not None:
        deleted = deleted.filter(name__in=principal.allowed_namespaces)
    return [*namespaces.readable_ids(principal, [EVERY]), *deleted.values_list("id", flat=True)]


def _derived(engrams: QuerySet[Engram]) -> QuerySet[Engram]:
    """Those that a worker made from other text, and that no person has adopted by pinning."""
    promoted = Exists(Derivation.objects.filter(engram=OuterRef("pk")))
    return engrams.filter(Q(document__isnull=False) | promoted, pinned=False)


def _drop_learned_cues(engrams: QuerySet[Engram], traces: Traces) -> None:
    """They are queries, which may quote what is purged, and no admin can see them."""
    suspect = engrams.exclude(learned_cues=[]).filter(traces.maybe_in("learned_cues", is_json=True))
    for engram in access.locked(suspect):
        cues.drop(engram, lambda cue: traces.in_text(cue["text"]))


def purge_on_schedule(namespace: Namespace, engrams: list[Engram], *, may_return: bool) -> None:
    """Nobody asked for these in particular, so only their own source documents are cut into."""
    principal = Principal.operator(namespace.team_id)
    traces = Traces(sentences_of(_texts_of([engram for engram in engrams if engram.document_id])))
    within = Document.objects.filter(id__in={engram.document_id for engram in engrams})
    for document in sources.cut_from_documents(within, traces):
        sources.drop_quotations(document, traces)
    innocent = taken_back(engrams)
    delete(principal, engrams, [] if may_return else [e for e in engrams if e.id not in innocent])


def _erase(
    principal: Principal, engrams: list[Engram], traces: Traces, document_ids: set[int]
) -> None:
    for document in Document.objects.filter(id__in=document_ids).order_by("id"):
        sources.drop_quotations(document, traces)
    whose = Q(user_id=principal.user_id) if engrams[0].namespace.is_private else Q()
    purged = [engram.id for engram in engrams]
    served = Q(engram_ids__overlap=purged) | Q(weak_ids__overlap=purged)
    askers = Q(subject=principal.subject) if principal.subject else whose
    queries = Use.objects.filter(askers, traces.maybe_in("query")).values_list("id", "query")
    quoting = [one for one, query in queries.iterator() if traces.in_text(query)]
    Use.objects.filter(askers, served | Q(id__in=quoting)).update(query="")
    named = [Q(body__contains=str(engram.uuid)) for engram in engrams]
    replies = replies_about(principal.subject) if principal.subject else StoredReply.objects.all()
    replies = replies.filter(whose, reduce(or_, named, traces.maybe_in("body")))
    ids = [reply.id for reply in replies.iterator() if _quotes(reply.body, engrams, traces)]
    blank(replies.filter(id__in=ids))
    delete(principal, engrams, for_good=engrams)


def _quotes(body: str, engrams: Sequence[Engram], traces: Traces) -> bool:
    unescaped = body.replace("\\n", "\n").replace("\\t", " ").replace('\\"', '"')
    return traces.in_text(unescaped) or any(str(engram.uuid) in body for engram in engrams)


def delete(principal: Principal, engrams: list[Engram], for_good: list[Engram]) -> None:
    """Versions, flags, postings and vectors go with the row. Those `for_good` never return."""
    place = {engram.id: engram.namespace_id for engram in for_good}
    earlier = Version.objects.filter(engram__in=for_good).values_list("engram_id", "content__text")
    texts = [(engram.namespace_id, engram.fingerprint) for engram in for_good]
    bury(
        principal.team_id,
        [*texts, *((place[one], fingerprint(str(text))) for one, text in earlier)],
    )
    with Change(principal, "purged") as change:
        for engram in engrams:
            change.note(engram)
    lock_graph(principal.team_id)  # A worker may be about to add their first mentions.
    remove_mentions(Mention.objects.filter(engram__in=engrams))
    doomed = Engram.objects.filter(id__in=[engram.id for engram in engrams])
    list(doomed.select_for_update().values_list("id"))  # Now nothing new can refer to them.
    doomed.delete()


def _texts_of(engrams: list[Engram]) -> set[str]:
    """As they are, as they were, and as someone proposed them."""
    earlier = Version.objects.filter(engram__in=engrams).values_list("content", flat=True)
    proposed = Flag.objects.filter(engram__in=engrams).values_list("details", flat=True)
    contents = [*earlier, *(details.get("content", {}) for details in proposed)]
    texts = {engram.text for engram in engrams} | {one["text"] for one in contents if "text" in one}
    return texts.union(*(_as_said(one) for one in engrams if one.document_id))


def _as_said(engram: Engram) -> list[str]:
    """A fact about a person may have been restated, or given its speaker's name."""
    evidence = engram.metadata.get("evidence")
    restated = [evidence] if isinstance(evidence, str) else []
    return [engram.text.removeprefix(f"{engram.entity}: "), *restated]


def _holding(engrams: QuerySet[Engram], traces: Traces) -> list[Engram]:
    texts = engrams.filter(traces.maybe_in("text")).values_list("id", "text")
    ids = [one for one, text in texts.iterator() if traces.in_text(text)]
    return list(access.locked(engrams.filter(id__in=ids)))
