"""Where one memory came from, what was said of it, and how its strength has moved."""

from datetime import date, timedelta
from uuid import UUID

from django.db.models import F
from django.utils import timezone
from pydantic import BaseModel

from accounts.principal import Principal
from accounts.tenancy import enter_team
from memory import access
from memory.access.visibility import readable_mentions
from memory.graph.concepts import ConceptName
from memory.models import ActiveDay, Engram, Reinforcement, Strength
from memory.sources.quotes import Quote, quotes_of
from memory.strength import curve
from memory.strength.recomputing import fades_sooner

MAX_FEEDBACK = 50
MAX_CONCEPTS = 20
DAYS_BACK = 365


class Occasion(BaseModel):
    cause: str
    day: date
    author: str | None
    client: str


class Provenance(BaseModel):
    quote: Quote | None
    feedback: list[Occasion]
    concepts: list[ConceptName]
    half_life_days: int
    strengths: list[tuple[date, float]]
    """Up to today, and then for two half-lives if nobody uses it."""


def get_provenance(principal: Principal, memory_id: UUID) -> Provenance:
    with enter_team(principal.team_id):
        engram = access.find(principal, memory_id)
        feedback = Reinforcement.objects.filter(engram=engram).order_by("-id")[:MAX_FEEDBACK]
        rows = feedback.values("cause", "day", "client", author=F("user__email"))
        half_life = (curve.HALF_LIFE_DAYS | engram.namespace.half_life_days)[engram.kind]
        if is_fleeting := fades_sooner(engram):
            half_life *= curve.UNCONFIRMED_LIFE
        return Provenance(
            quote=quotes_of(principal, [memory_id]).get(memory_id),
            feedback=[Occasion.model_validate(row) for row in rows],
            concepts=_concepts(principal, engram),
            half_life_days=round(half_life),
            strengths=_strengths(engram, half_life, is_fleeting),
        )


def _concepts(principal: Principal, engram: Engram) -> list[ConceptName]:
    mentions = readable_mentions(principal).filter(is_alias=False).order_by("-salience")
    found = list(mentions.filter(engram=engram)[:MAX_CONCEPTS])
    if engram.document_id:  # Then its concepts were taken from the document as a whole.
        of_document = mentions.filter(document_id=engram.document_id)[:500]
        found += [one for one in of_document if one.label.lower() in engram.text.lower()]
    labels = {one.concept_id: one.label for one in found[:MAX_CONCEPTS]}
    return [ConceptName(id=one, label=label) for one, label in labels.items()]


def _strengths(engram: Engram, half_life: float, is_fleeting: bool) -> list[tuple[date, float]]:
    today, learned = timezone.now().date(), engram.learned_at.date()
    reinforcements = Reinforcement.objects.filter(engram=engram).order_by("day", "id")
    laid = curve.traces(learned, list(reinforcements.values_list("day", "cause")))
    used_on = Strength.objects.filter(engram=engram).values_list("used_on", flat=True).first()
    days = set(ActiveDay.objects.filter(namespace=engram.namespace).values_list("day", flat=True))
    first = min(*days, *(day for day, _ in laid), used_on or today, today)
    ages = curve.ages(days, first, today)

    def age(day: date) -> int:
        return ages[(day - first).days] if day <= today else (today - day).days

    def left(laid_on: date | None, day: date) -> float:
        return 0.5 ** ((age(laid_on) - age(day)) / half_life) if laid_on and laid_on <= day else 0

    def strength(day: date) -> float:
        total = sum(size * left(laid_on, day) for laid_on, size in laid)
        served = left(used_on, day)
        floor = max(engram.pinned, curve.SERVED_AT_LEAST * served * (not is_fleeting))
        return round(min(1, max(floor, total + curve.SERVED * served)), 3)

    past = range(-min(max((today - learned).days, 0), DAYS_BACK), 1)
    ahead = range(1, min(round(2 * half_life), DAYS_BACK) + 1)
    return [(day, strength(day)) for day in (today + timedelta(n) for n in (*past, *ahead))]
