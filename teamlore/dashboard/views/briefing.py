from django.http import HttpResponse

from memory.briefing import BriefingRequest, explain
from teamlore.dashboard.pages import Visit, page


@page("GET")
def preview(visit: Visit) -> HttpResponse:
    """What an agent that is connected to the namespace would get, and why."""
    namespace = visit.given.get("namespace")
    place = {"namespaces": [namespace, "default", "@me"] if namespace else None}
    asked = visit.fields("task", "mode") | place | {"paths": visit.listed("paths")}
    briefing = explain(visit.principal, BriefingRequest.parse(asked))
    return visit.show("parts/briefing", briefing=briefing)
