from uuid import UUID

from django.http import HttpResponse

from memory.changes import undo
from memory.organising import policies
from memory.review import decisions, inbox
from teamlore.dashboard.pages import Visit, counted, page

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
    """Each item is a memory's id and the state in which the reviewer saw it."""
    seen = dict(item.partition(":")[::2] for item in visit.given.getlist("item"))
    decision = decisions.Decision.parse(visit.fields("action") | {"ids": list(seen), "seen": seen})
    changed = decisions.decide(visit.principal, decision)
    return visit.done(_DONE[decision.action].format(counted(len(seen))), undo=changed.change)


@page("POST")
def resolve(visit: Visit) -> HttpResponse:
    pair = visit.fields("keep", "retire", "version")
    request = decisions.Resolutions.parse({"resolutions": [pair]})
    changed = decisions.resolve(visit.principal, request)
    return visit.done("Kept one, which supersedes the other.", undo=changed.change)


@page("POST")
def undo_change(visit: Visit, id: UUID) -> HttpResponse:
    undone = undo.undo(visit.principal, id)
    left = f" {counted(len(undone.skipped))} had changed since." if undone.skipped else ""
    return visit.done(f"Undone.{left}")
