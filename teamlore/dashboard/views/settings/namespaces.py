from django.http import HttpResponse

from memory.organising import policies, rearranging
from memory.strength.curve import HALF_LIFE_DAYS
from teamlore.dashboard.pages import Visit, page


@page("GET")
def namespaces(visit: Visit) -> HttpResponse:
    return visit.show(
        "settings/namespaces",
        namespaces=policies.list_namespaces(visit.principal).results,
        half_lives=HALF_LIFE_DAYS,
    )


@page("POST")
def set_policy(visit: Visit) -> HttpResponse:
    policy = visit.fields("name", "review")
    if "review" in policy:  # The whole form, in which an empty limit is none.
        limits = ("retention_days", "approve_above_words")
        policy |= dict.fromkeys(limits, 0) | visit.fields(*limits)
        policy["half_life_days"] = visit.fields(*HALF_LIFE_DAYS)
    policies.set_policy(visit.principal, policies.Policy.parse(policy))
    return visit.done("Saved.")


@page("POST")
def rename(visit: Visit) -> HttpResponse:
    rearranging.rename(visit.principal, rearranging.Redirection.parse(visit.fields("name", "to")))
    return visit.done("Renamed. The old name still works.")


@page("POST")
def merge(visit: Visit) -> HttpResponse:
    rearranging.merge(visit.principal, rearranging.Redirection.parse(visit.fields("name", "to")))
    return visit.done("Merged. The old name now leads to the other namespace.")


@page("POST")
def delete(visit: Visit) -> HttpResponse:
    rearranging.delete(visit.principal, rearranging.OneNamespace.parse(visit.fields("name")))
    return visit.done("Deleted. It can be restored by name for 30 days.")


@page("POST")
def restore(visit: Visit) -> HttpResponse:
    rearranging.restore(visit.principal, rearranging.OneNamespace.parse(visit.fields("name")))
    return visit.done("Restored.")
