from django.http import HttpResponse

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
        payoff=insights.payoff,
        writes=charts.bars([(day.day, day.writes) for day in insights.days]),
        recalls=charts.bars([(day.day, day.recalls) for day in insights.days]),
        namespaces=policies.list_namespaces(visit.principal).results,
        runs=list_runs(visit.principal).results,
    )
