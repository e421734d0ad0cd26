from django.utils import timezone
from pydantic import BaseModel, Field

from accounts.principal import Principal
from accounts.tenancy import enter_team
from memory import fields, namespaces, records
from memory.recall.filters import Filters, scope_of
from memory.recall.ranking import Ranked, rank
from memory.recall.scoring import RELEVANT
from memory.records import Memory
from memory.redaction import scrub

NOTHING_FOUND = "No stored memory is relevant to this query."


class RecallRequest(Filters):
    query: fields.Text = Field(
        description='A question, task, error, path or identifier. Also "a phrase", a OR b, and *.'
    )
    limit: fields.Limit = 10
    min_score: fields.Share = Field(RELEVANT, description="0 gives the best there is.")
    explain: fields.Switch = False


class Reason(BaseModel):
    signal: str
    evidence: float = Field(description="Adds up over the signals; above 0 is relevant.")
    share: float = Field(description="Of all the evidence in favour.")


class Recalled(Memory):
    score: float = Field(description="Under 0.3 is not relevant; from 0.85 it says the same.")
    explain: list[Reason] | None = None


class RecallResults(BaseModel):
    results: list[Recalled]
    message: str | None = Field(None, description="Says so when nothing is relevant.")


def recall(principal: Principal, request: RecallRequest) -> RecallResults:
    request, _ = scrub(request)
    with enter_team(principal.team_id):
        spaces = namespaces.readable(principal, request.namespaces)
        scope = scope_of(principal, request, [space.id for space in spaces])
        now = request.as_of or timezone.now()
        ranked = rank(request.query, scope, spaces, limit=request.limit, now=now)
        ranked = [one for one in ranked if one.score >= request.min_score]
        found = records.load_fields(principal, [one.id for one in ranked])
    results = [
        Recalled(
            **found[one.id],
            score=round(one.score, 4),
            explain=_reasons(one) if request.explain else None,
        )
        for one in ranked
        if one.id in found
    ]
    return RecallResults(results=results, message=None if results else NOTHING_FOUND)


def _reasons(ranked: Ranked) -> list[Reason]:
    parts = sorted(ranked.contributions.items(), key=lambda part: -part[1])
    in_favour = sum(evidence for name, evidence in parts if evidence > 0 and name != "baseline")
    return [
        Reason(
            signal=name,
            evidence=round(evidence, 3),
            share=round(evidence / in_favour, 3) if evidence > 0 and name != "baseline" else 0,
        )
        for name, evidence in parts
        if evidence
    ]
