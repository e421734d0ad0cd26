import difflib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Literal
from uuid import UUID

from pydantic import BaseModel, Field

from accounts.namespace_names import DEFAULT, EVERY, PRIVATE
from accounts.principal import Principal
from accounts.tenancy import enter_team
from memory.access import namespaces
from memory.access.namespaces import NamespaceNames, Space
from memory.access.visibility import Sight
from memory.briefing import continuity, fitting, gathering
from memory.briefing.choosing import Choice
from memory.briefing.items import PLACE, Group, Item
from memory.briefing.layout import LAYOUTS, Budget, Layout, Writer, count_tokens
from memory.briefing.sections import Sections
from memory.briefing.survey import MAX_COUNTED, Survey, survey
from memory.reading.wording import BULLET
from memory.recall.probe import Encodings
from memory.recall.workplace import Workplace
from memory.search.scope import Scope
from memory.strength import uses
from memory.text import fields
from memory.text.redaction import scrub
from memory.text.subjects import OptionalSubject

NOTHING_YET = "No memories yet."
NOTHING_MORE = "No other memories apply here."
NOTHING_FITS = "Raise max_tokens."
MOST_FOR_INDEX = 0.2
"""Of the budget, if the other parts leave it."""


class BriefingRequest(Workplace):
    task: fields.Text | None = Field(None, description="What you are about to do.")
    namespaces: NamespaceNames | None = None
    subject: OptionalSubject = None
    mode: Literal["summary", "full"] = Field("summary", description="full adds ids and dates.")
    max_tokens: Annotated[int, Field(ge=1, le=1_000_000), fields.Number] | None = None


class Briefing(BaseModel):
    text: str
    memory_ids: list[UUID]


@dataclass(frozen=True)
class Line:
    item: Item
    text: str


@dataclass(frozen=True)
class Explained:
    text: str
    lines: list[Line]


@dataclass(frozen=True)
class _Material:
    survey: Survey
    items: list[Item]
    scores: dict[UUID, float]
    ids: dict[UUID, int]


def brief(principal: Principal, request: BriefingRequest) -> Briefing:
    explained = explain(principal, request)
    memories = (line.item.memory for line in explained.lines)
    return Briefing(text=explained.text, memory_ids=[memory.id for memory in memories if memory])


def explain(principal: Principal, request: BriefingRequest) -> Explained:
    """The briefing, with why each line is there."""
    request, _ = scrub(request)
    principal = principal.about(request.subject)
    layout = LAYOUTS[request.mode]
    budget = Budget(request.max_tokens, count_tokens) if request.max_tokens else layout.budget
    task = request.task if request.task and fitting.says_something(request.task) else ""
    request, encodings = request.model_copy(update={"task": task}), Encodings.begun_for(task)
    with enter_team(principal.team_id):
        spaces = namespaces.readable(principal, request.namespaces)
        scope = Scope.of_live(principal.team_id, [space.id for space in spaces], principal.actor)
        material = _gather(principal, request, spaces, request.narrow(scope), encodings)
        notice = _if_it_fits(_unknown_namespace(principal, request.namespaces, spaces), budget)
        lines = _compose(
            material, layout, replace(budget, most=budget.most - budget.measure(notice))
        )
        shown = [line.item.memory.id for line in lines if line.item.memory]
        if served := [material.ids[one] for one in shown if one in material.ids]:
            uses.record(principal, "", scope.namespace_ids, served)
        text = (layout.write([(line.item.group, line.text) for line in lines]) + notice).strip()
        return Explained(text or _if_it_fits(_why_empty(material, scope), budget), lines)


def _gather(
    principal: Principal,
    request: BriefingRequest,
    spaces: Sequence[Space],
    scope: Scope,
    encodings: Encodings,
) -> _Material:
    layout, has_paths, task = LAYOUTS[request.mode], bool(request.paths), request.task or ""
    found = survey(scope, layout.per_group + 1, has_paths=has_paths)  # One spare, for a repeat.
    with_sessions = continuity.of_own_sessions(principal, spaces, scope)
    carried_on = continuity.from_last_session(with_sessions, task)
    sessions = continuity.recent_sessions(with_sessions, layout.per_group - 1)
    sight = Sight(principal, spaces, reviewing=False)
    lacks_index = found.total and not found.sections  # Concepts then say what to ask about.
    concepts = gathering.recent_concepts(sight, layout.per_group) if lacks_index else []
    # Only now is the task's encoding waited for.
    scored = found.ids if layout.full else found.scoped
    fits = fitting.fits(
        task, request.paths, scope, scored, encodings, has_unconfirmed=bool(found.unconfirmed)
    )
    wanted = gathering.worth_showing(found, fits, has_paths=has_paths)
    memories = gathering.load(principal, [*found.ids, *wanted, *carried_on.ids])
    items = [*carried_on.items(memories), *sessions, *gathering.items(found, wanted, memories)]
    items += concepts
    scores = {memories[one].id: fit.score for one, fit in fits.items() if one in memories}
    return _Material(found, items, scores, {memory.id: one for one, memory in memories.items()})


def _compose(material: _Material, layout: Layout, budget: Budget) -> list[Line]:
    sections = Sections(material.survey.sections)
    writer = Writer(layout, sections.short, material.scores)
    count = _room_for_count(material.items, writer, budget)
    label = budget.measure(f"\n{layout.label(Group.SECTIONS)}")
    most = int(budget.most * MOST_FOR_INDEX)
    whole_index = " ".join(sections.index([], {}, most, budget.measure))
    choice = Choice(writer, replace(budget, most=budget.most - count))
    choice.fill(material.items, label + budget.measure(whole_index) if whole_index else 0)
    shown = {item.memory.id: item.memory for item in choice.items if item.memory}
    filed = [memory.heading for memory in shown.values() if not memory.is_unconfirmed]
    promise = _promise(material.items, shown)
    index = sections.index(filed, promise, min(choice.left, most) - label, budget.measure)
    why = "These sections hold more."
    lines = [Line(item, choice.entry(item)) for item in choice.items]
    lines += [Line(Item(Group.SECTIONS, entry, why), entry) for entry in index]
    lines += _left_out(material, choice.repeats | shown.keys()) if count else []
    return sorted(lines, key=lambda line: PLACE[line.item.group])


def _room_for_count(items: Sequence[Item], writer: Writer, budget: Budget) -> int:
    """Nothing in a budget so small that it would take half, or the place of every pinned rule."""
    size = budget.measure(
        f"\n{writer.layout.label(Group.LEFT_OUT)} {_count(MAX_COUNTED, 99, True)}"
    )
    pinned = [item for item in items if item.group == Group.PINNED][:1]
    first = writer.layout.write([(item.group, writer.entry(item)) for item in pinned])
    needed = budget.measure(f"\n{first}")
    return 0 if size * 2 > budget.most or budget.most - size < needed <= budget.most else size


def _promise(items: Sequence[Item], shown: Mapping[UUID, object]) -> dict[str, float]:
    """For each heading, how much of what nearly got in is under it."""
    promise: dict[str, float] = defaultdict(float)
    for item in items:
        if item.group == Group.FITTING and item.memory and item.memory.id not in shown:
            promise[item.memory.heading] += item.worth
    return promise


def _left_out(material: _Material, told: set[UUID]) -> list[Line]:
    total = material.survey.total
    if total <= len(told):
        return []
    pinned = [item.memory.id for item in material.items if item.memory and item.memory.pinned]
    entry = _count(total - len(told), len(set(pinned) - told), total == MAX_COUNTED)
    return [Line(Item(Group.LEFT_OUT, entry, "Recall finds them."), entry)]


def _count(memories: int, pinned: int, is_at_least: bool) -> str:
    number = f"{memories}{'+' * is_at_least} {'memory' if memories == 1 else 'memories'}"
    return f"{BULLET} {number}" + (f", {pinned} pinned" if pinned else "")


def _why_empty(material: _Material, scope: Scope) -> str:
    if material.items or material.survey.total:
        return NOTHING_FITS
    return NOTHING_MORE if scope.some(1) else NOTHING_YET


def _if_it_fits(text: str, budget: Budget) -> str:
    return text if budget.measure(text) <= budget.most else ""


def _unknown_namespace(
    principal: Principal, names: Sequence[str] | None, found: Sequence[Space]
) -> str:
    """A last line, since a misspelt project would otherwise look like one with nothing to know."""
    asked = set(names or filter(None, [principal.home_namespace])) - {DEFAULT, EVERY, PRIVATE}
    unknown = min(asked.difference(*(space.names for space in found)), default=None)
    if unknown is None:
        return ""
    spaces = namespaces.readable(principal, [EVERY])
    present_name = {name: space.name for space in spaces for name in space.names}
    by_ending = {name.rpartition("/")[2]: present for name, present in present_name.items()}
    near = difflib.get_close_matches(unknown.rpartition("/")[2], by_ending)
    suggestions = " or ".join(dict.fromkeys(by_ending[ending] for ending in near))
    return f"\nThere is no namespace {unknown} yet." + (
        f" Did you mean {suggestions}?" if near else ""
    )
