from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import redirect

from memory.changes import undo
from memory.organising import policies
from memory.reading.records import Memory
from memory.reports import weekly
from memory.review import agenda, decisions
from teamlore.dashboard.pages import Visit, counted, page, quoted

PAGE = 25
MOST_COUNTED = 99

REASONS = {
    "": "All",
    "conflict": "Conflicts",
    "disputed": "Disputed",
    "stale": "Stale",
    "proposed": "Proposed",
    "pending": "Pending",
    "unconfirmed": "Unconfirmed",
    "duplicate": "Duplicates",
    "new": "New",
}
_DONE = {
    "approve": "Approved {}.",
    "reject": "Rejected {}.",
    "approve_change": "Accepted the change to {}.",
    "reject_change": "Declined the change to {}.",
    "confirm": "Confirmed {}.",
    "keep_both": "Kept {} beside the other.",
}
_NEEDLESS = {
    "approve": "needed no approval",
    "confirm": "had no doubt to settle",
    "keep_both": "had no rival",
    "reject_change": "had no proposal",
}


@page("GET")
def review(visit: Visit) -> HttpResponse:
    listing = visit.fields("namespace", "reason", "cursor") | {"limit": PAGE}
    found = agenda.get_agenda(visit.principal, agenda.AgendaListing.parse(listing))
    if "cursor" in listing and not found.results:  # That page is cleared, but others may not be.
        return redirect(visit.first_page())
    return visit.show(
        "review",
        items=found.results,
        quotes=found.quotes,
        wants_mail=visit.membership.weekly_mail_due is not None,
        next_page=visit.next_page(found.next_cursor),
        reasons=REASONS,
        namespaces=policies.list_namespaces(visit.principal).results,
    )


@page("GET")
def waiting(visit: Visit) -> HttpResponse:
    count = agenda.count_items(visit.principal)
    return HttpResponse(f"{MOST_COUNTED}+" if count > MOST_COUNTED else str(count or ""))


@page("POST")
def decide(visit: Visit) -> HttpResponse:
    """An item is memories' ids, each with the state in which the reviewer saw it. The button of a
    single lesson is named for its action."""
    single = visit.fields("approve", "reject")
    action, items = next(iter(single), visit.given.get("action")), [*single.values()]
    named = " ".join(items or visit.given.getlist("item")).split()
    seen = dict(one.partition(":")[::2] for one in named)
    decision = decisions.Decision.parse({"action": action, "ids": list(seen), "seen": seen})
    changed = decisions.settle(visit.principal, decision)
    said = _DONE[decision.action].format(_named(changed.results))
    if rest := len(seen) - len(changed.results):
        why = f"{counted(rest)} {_NEEDLESS.get(decision.action, 'needed no change')}."
        said = f"{said if changed.results else 'Nothing was changed.'} {why}"
    return visit.done(said, undo=changed.change if changed.results else None)


@page("POST")
def weekly_mail(visit: Visit) -> HttpResponse:
    wanted = visit.given.get("wanted") == "true"
    weekly.subscribe(visit.principal, wanted=wanted)
    said = "You will get a mail in each week in which something waits."
    return visit.done(said if wanted else "You will get no weekly mail.")


@page("POST")
def resolve(visit: Visit) -> HttpResponse:
    pair = visit.fields("keep", "retire", "version", "retired_version")
    request = decisions.Resolutions.parse({"resolutions": [pair]})
    changed = decisions.resolve(visit.principal, request)
    return visit.done(
        f"Kept {_named(changed.results[:1])}, which replaces the other.", undo=changed.change
    )


@page("POST")
def undo_change(visit: Visit, id: UUID) -> HttpResponse:
    undone = undo.undo(visit.principal, id)
    if not undone.skipped:
        return visit.done("Undone.")
    left = f"{counted(len(undone.skipped))} had changed again since, and could not be restored"
    return visit.done(f"Undone for {counted(undone.undone)}; {left}.")


def _named(memories: list[Memory]) -> str:
    return quoted(memories[0].text) if len(memories) == 1 else counted(len(memories))
