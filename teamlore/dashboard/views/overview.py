from django.http import HttpResponse

from memory.briefing import BriefingRequest, brief
from memory.lifecycle.runs import list_runs
from memory.organising import policies
from memory.reports.insights import get_insights
from teamlore.dashboard import charts
from teamlore.dashboard.pages import Visit, page


@page("GET")
def overview(visit: Visit) -> HttpResponse:
    insights = get_insights(visit.principal)
    return visit.show(
        "overview",
        insights=insights,
        writes=charts.bars([(day.day, day.writes) for day in insights.days]),
        recalls=charts.bars([(day.day, day.recalls) for day in insights.days]),
        namespaces=policies.list_namespaces(visit.principal).results,
        runs=list_runs(visit.principal).results,
    )


@page("GET")
def briefing(visit: Visit) -> HttpResponse:
    """What an agent that is connected to the namespace would get."""
    namespace = visit.given.get("namespace")
    covered = [namespace, "default", "@me"] if namespace else None
    request = BriefingRequest.parse(visit.fields("task", "mode") | {"namespaces": covered})
    return visit.show("parts/briefing", briefing=brief(visit.principal, request))
