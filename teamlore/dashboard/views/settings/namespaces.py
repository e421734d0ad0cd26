from functools import partial

from django.http import HttpResponse
from django.shortcuts import redirect

from accounts.base.errors import Invalid
from ingest.documents import rereading
from memory.organising import policies, rearranging
from memory.strength.curve import HALF_LIFE_DAYS
from teamlore.dashboard import confirming
from teamlore.dashboard.pages import Visit, counted, page


@page("GET")
def namespaces(visit: Visit) -> HttpResponse:
    return visit.show(
        "settings/namespaces",
        namespaces=policies.list_namespaces(visit.principal).results,
        half_lives=HALF_LIFE_DAYS,
        deleted=visit.principal.oversees_team and rearranging.list_deleted(visit.principal),
    )


@page("GET", "POST")
def set_policy(visit: Visit) -> HttpResponse:
    """A shorter retention is confirmed first, on the page that a GET gives."""
    policy = _policy(visit)
    consequences = policies.preview_retention(visit.principal, policy)
    if visit.request.method == "GET":
        if consequences:
            return confirming.ask(visit, "retention", consequences)
        return redirect(visit.url("namespaces"))
    _require_as_shown(visit, policy.name)
    if "review" not in visit.given:
        _require_new(visit, policy.name)
    if consequences and "seen" not in visit.given:
        form = visit.given.copy()
        form.pop("csrfmiddlewaretoken", None)
        return redirect(f"{visit.request.path}?{form.urlencode()}")
    visit.require_unchanged(consequences and consequences.at_stake, "What this would erase")
    saved = policies.set_policy(visit.principal, policy)
    return visit.done(f"Saved {saved.name}.", to=visit.url("namespaces"))


@page("POST")
def rename(visit: Visit) -> HttpResponse:
    request = rearranging.Redirection.parse(visit.fields("name", "to"))
    _require_as_shown(visit, request.name)
    renamed = rearranging.rename(visit.principal, request)
    return visit.done(f"Renamed {request.name} to {renamed.name}. The old name still works.")


@page("GET", "POST")
def merge(visit: Visit) -> HttpResponse:
    request = rearranging.Redirection.parse(visit.fields("name", "to"))
    preview = partial(rearranging.preview_merge, visit.principal, request)
    if visit.request.method == "GET":
        return confirming.ask(visit, "merge", preview())
    with confirming.as_confirmed(visit, preview):
        merged = rearranging.merge(visit.principal, request)
    message = f"Merged {request.name} into {merged.name}, to which the old name now leads."
    return visit.done(message, to=visit.url("namespaces"))


@page("GET", "POST")
def delete(visit: Visit) -> HttpResponse:
    request = rearranging.OneNamespace.parse(visit.fields("name"))
    preview = partial(rearranging.preview_deletion, visit.principal, request)
    if visit.request.method == "GET":
        return confirming.ask(visit, "delete", preview())
    with confirming.as_confirmed(visit, preview):
        deleted = rearranging.delete(visit.principal, request)
    message = f"Deleted {deleted.name}. It can be restored for 30 days."
    return visit.done(message, to=visit.url("namespaces"))


@page("POST")
def restore(visit: Visit) -> HttpResponse:
    request = rearranging.OneNamespace.parse(visit.fields("name"))
    rearranging.restore(visit.principal, request, even_if_merged=False)
    return visit.done(f"Restored {request.name}.")


@page("GET", "POST")
def reread(visit: Visit) -> HttpResponse:
    request = rereading.RereadRequest.parse(visit.fields("name"))
    preview = rereading.reread(visit.principal, request.model_copy(update={"dry_run": True}))
    at_stake = (preview.jobs, preview.retired)
    if visit.request.method == "GET":
        latest = rereading.latest_reading(visit.principal, request)
        return visit.show(
            "settings/reread", name=request.name, plan=preview, at_stake=at_stake, latest=latest
        )
    visit.require_unchanged(at_stake, "What this would do")
    done = rereading.reread(visit.principal, request)
    jobs = counted(done.jobs, "ingest", "ingests")
    return visit.done(f"Reading {jobs} again, and archived {counted(done.retired)}.")


@page("POST")
def undo_reread(visit: Visit) -> HttpResponse:
    target = rereading.Target.parse(visit.fields("name"))
    visit.require_unchanged(rereading.latest_reading(visit.principal, target), "The last reading")
    undone = rereading.undo_reread(visit.principal, target)
    if not (undone.restored or undone.retired):
        return visit.done("No memory was changed, since no new reading had left any to restore.")
    return visit.done(f"Restored {counted(undone.restored)}, and archived {undone.retired:,} new.")


def _policy(visit: Visit) -> policies.Policy:
    policy = visit.fields("name", "review")
    if "review" in policy:  # The whole form, in which an empty limit is none.
        limits = ("retention_days", "approve_above_words")
        policy |= dict.fromkeys(limits, 0) | visit.fields(*limits)
        policy["half_life_days"] = visit.fields(*HALF_LIFE_DAYS)
    return policies.Policy.parse(policy)


def _require_as_shown(visit: Visit, name: str) -> None:
    present = {one.name: one for one in policies.list_namespaces(visit.principal).results}
    visit.require_unchanged(present.get(name), "This namespace", field="shown")


def _require_new(visit: Visit, name: str) -> None:
    for one in policies.list_namespaces(visit.principal).results:
        if name in (one.name, *one.aliases):
            raise Invalid(f"This name already leads to {one.name}.", field="name")
