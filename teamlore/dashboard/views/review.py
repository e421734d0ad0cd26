from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import redirect

from memory.changes import undo
from memory.organising import policies
from memory.reading.records import Memory
from memory.review import decisions, inbox
from teamlore.dashboard.pages import Visit, counted, page, quoted

PAGE = 25
MOST_COUNTED = 99

REASONS = {
    "": "All",
    "new": "New",
    "pending": "Pending",
    "conflict": "Conflicts",
    "duplicate": "Duplicates",
    "stale": "Stale",
    "disputed": "Disputed",
    "proposed": "Proposed",
}
_DONE = {
    "approve": "Approved {}.",
    "reject": "Rejected {}.",
    "approve_change": "Accepted the change to {}.",
    "reject_change": "Declined the change to {}.",
    "confirm": "Confirmed {}.",
    "keep_both": "Kept {} beside the other.",
}


@page("GET")
def review(visit: Visit) -> HttpResponse:
    listing = visit.fields("namespace", "reason", "cursor") | {"limit": PAGE}
    found = inbox.list_inbox(visit.principal, inbox.InboxListing.parse(listing))
    if "cursor" in listing and not found.results:  # That page is cleared, but others may not be.
        return redirect(visit.first_page())
    return visit.show(
        "review",
        items=found.results,
        next_page=visit.next_page(found.next_cursor),
        reasons=REASONS,
        namespaces=policies.list_namespaces(visit.principal).results,
    )


@page("GET")
def waiting(visit: Visit) -> HttpResponse:
    count = inbox.count_waiting(visit.principal, up_to=MOST_COUNTED + 1)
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
    changed = decisions.decide(visit.principal, decision)
    return visit.done(_DONE[decision.action].format(_named(changed.results)), undo=changed.change)


@page("POST")
def resolve(visit: Visit) -> HttpResponse:
    pair = visit.fields("keep", "retire", "version")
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
