"""Prometheus metrics, on a port of their own. No label names a team."""

from collections.abc import Iterator
from datetime import datetime
from time import perf_counter

from django.core.exceptions import ImproperlyConfigured
from django.db import Error, connection
from django.db.models import Count, Min, Q
from django.utils import timezone
from prometheus_client import Counter, Gauge, Histogram, disable_created_metrics, start_http_server
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from accounts.base.tracing import Trace
from accounts.models import Setback, Team
from accounts.setbacks import MAX_TRIES
from ingest.models import Ticket
from memory.models import DeliveryTicket, UnlinkedEngram, WebhookLine

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)

REQUESTS = Counter("teamlore_requests", "Requests answered.", ["route", "status"])
REQUEST_SECONDS = Histogram(
    "teamlore_request_seconds", "From a request's first byte.", ["route"], buckets=_SECONDS
)
STAGE_SECONDS = Histogram(
    "teamlore_stage_seconds", "What a request spent in each stage.", ["stage"], buckets=_SECONDS
)
REQUESTS_IN_HAND = Gauge("teamlore_requests_in_hand", "Requests that run or wait for a thread.")
TASKS = Counter("teamlore_tasks", "Background tasks run.", ["task", "outcome"])
TASK_SECONDS = Histogram("teamlore_task_seconds", "A task's length.", ["task"], buckets=_SECONDS)
LAST_SWEEP = Gauge(
    "teamlore_last_sweep_timestamp_seconds", "When a task last succeeded on this worker.", ["task"]
)


def record_request(trace: Trace, status: int) -> None:
    REQUESTS.labels(trace.route, status).inc()
    REQUEST_SECONDS.labels(trace.route).observe(perf_counter() - trace.started)
    for stage, seconds in list(trace.stages.items()):
        STAGE_SECONDS.labels(stage).observe(seconds)


def record_task(trace: Trace, succeeded: bool) -> None:
    TASKS.labels(trace.route, "success" if succeeded else "failure").inc()
    TASK_SECONDS.labels(trace.route).observe(perf_counter() - trace.started)
    if succeeded:
        LAST_SWEEP.labels(trace.route).set_to_current_time()


class Backlog(Collector):
    """Read from Postgres at each scrape of a web process, so it shows even with no worker alive."""

    def describe(self) -> list[GaugeMetricFamily]:
        return []  # Or registering would collect.

    def collect(self) -> Iterator[GaugeMetricFamily]:
        try:
            gauges = list(_backlog())
        except Error:
            gauges = []
        finally:
            connection.close()
        yield GaugeMetricFamily("teamlore_database_up", "Whether Postgres answers.", bool(gauges))
        yield from gauges


def serve(host: str, port: int) -> None:
    disable_created_metrics()
    try:
        start_http_server(port, host)
    except OSError as error:
        raise ImproperlyConfigured(
            f"Cannot serve metrics on {host}:{port} ({error.strerror}); change --metrics-port."
        ) from None


def _backlog() -> Iterator[GaugeMetricFamily]:
    jobs = Ticket.objects.aggregate(count=Count("*"), since=Min("run_after"))
    depth = GaugeMetricFamily("teamlore_queue_depth", "Work not yet done.", labels=["queue"])
    depth.add_metric(["jobs"], jobs["count"])
    depth.add_metric(["links"], UnlinkedEngram.objects.count())
    to_send = DeliveryTicket.objects.filter(webhook_id__in=WebhookLine.objects.values("webhook_id"))
    depth.add_metric(["webhooks"], to_send.count())
    yield depth
    yield _setbacks()
    yield GaugeMetricFamily(
        "teamlore_job_age_seconds",
        "The longest that any job has gone without finishing a step.",
        _age(jobs["since"]),
    )
    yield GaugeMetricFamily(
        "teamlore_maintenance_age_seconds",
        "The longest that any team has gone without its hourly run being started.",
        _age(Team.objects.aggregate(since=Min("maintained_at"))["since"]),
    )


def _setbacks() -> GaugeMetricFamily:
    failing = GaugeMetricFamily(
        "teamlore_setbacks", "Rows, jobs and stages that keep failing.", labels=["loop", "state"]
    )
    set_aside = Q(tries__gte=MAX_TRIES)
    counts = Setback.objects.values("loop").annotate(
        retrying=Count("id", filter=~set_aside), set_aside=Count("id", filter=set_aside)
    )
    rows = counts.values_list("loop", "retrying", "set_aside")
    for loop, retrying, given_up in list(rows) or [("jobs", 0, 0)]:  # So that it is never absent.
        failing.add_metric([loop, "retrying"], retrying)
        failing.add_metric([loop, "set_aside"], given_up)
    return failing


def _age(since: datetime | None) -> float:
    return max((timezone.now() - since).total_seconds(), 0) if since else 0
