"""Deliver events at least once. Webhooks take turns, and each is served by one sender at a time.

A sender is a thread of its own that holds no database connection while it waits, so a slow
receiver takes nothing from jobs or from other webhooks.
"""

import logging
import random
import threading
from dataclasses import dataclass
from datetime import datetime, timedelta
from http import HTTPStatus

from django.conf import settings
from django.db import DatabaseError, connection
from django.utils import timezone
from prometheus_client import Counter

from accounts import audit, mail, setbacks
from accounts.base import background, sql
from accounts.models import Membership
from accounts.principal import Principal, Role
from accounts.tenancy import enter_team
from memory.models import Delivery, DeliveryTicket, Webhook, WebhookLine
from memory.webhooks import endpoints, log, sending, signing
from memory.webhooks.sending import Attempt, Message

SENDERS = 100
AT_A_TIME = 6
LEASE = timedelta(seconds=2 * sending.DEADLINE_SECONDS)
RETRY_SECONDS = (5, 30, 120, 600, 1800, *(3600 * hours for hours in (2, 5, 10, 14, 20, 24)))
LONGEST_REST_SECONDS = 300
LONGEST_ASKED_REST_SECONDS = 3600
OFF_AFTER, OFF_AFTER_FAILURES = timedelta(days=3), 10
ATTEMPTS_KEPT = 20
KEY_CHANGED = "The service's secret key has changed; save the address again, and rotate the secret."

ATTEMPTS = Counter("teamlore_webhook_attempts", "Attempts to deliver an event.", ["outcome"])
TURNED_OFF = Counter("teamlore_webhooks_turned_off", "Webhooks that were turned off for failing.")

_CLAIM = """
    UPDATE memory_webhookline SET lease_until = %(until)s WHERE webhook_id = (
        SELECT l.webhook_id FROM memory_webhookline l
        JOIN accounts_team team ON team.id = l.team_id,
        LATERAL (
            SELECT FROM memory_deliveryticket
            WHERE webhook_id = l.webhook_id AND due_at <= %(now)s ORDER BY due_at LIMIT 1
        ) due
        WHERE l.rests_until <= %(now)s AND (l.lease_until IS NULL OR l.lease_until < %(now)s)
        AND team.deleted_at IS NULL
        ORDER BY l.failures > 0, l.rests_until LIMIT 1 FOR UPDATE OF l SKIP LOCKED
    )
    RETURNING webhook_id, team_id, failures, lease_until
"""

_senders = threading.Semaphore(SENDERS)

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Turn:
    webhook_id: int
    team_id: int
    failures: int
    lease_until: datetime


def start_senders() -> None:
    """One for each webhook that has something due. It returns without waiting for them."""
    while _senders.acquire(blocking=False):
        turn = None
        try:
            turn = claim()
        finally:
            if turn is None:
                _senders.release()
        if turn is None:
            return
        threading.Thread(target=_keep_sending, args=[turn], name="webhooks", daemon=True).start()


def claim() -> Turn | None:
    now = timezone.now()
    rows = sql.fetch(_CLAIM, {"now": now, "until": now + LEASE})
    return Turn(*rows[0]) if rows else None


def take(turn: Turn) -> None:
    """If it fails or its process dies, the lease runs out and the same events are sent again."""
    setbacks.Rows("webhooks", turn.team_id).each([turn.webhook_id], lambda _: _send_due(turn))


def _keep_sending(turn: Turn | None) -> None:
    try:
        while turn:
            take(turn)
            turn = None if background.stopping.is_set() else claim()
    except DatabaseError:
        logger.warning("The database is away; webhooks wait for the next sweep.")
    finally:
        connection.close()
        _senders.release()


def _send_due(turn: Turn) -> None:
    with enter_team(turn.team_id):
        if (webhook := Webhook.objects.filter(id=turn.webhook_id, off_because="").first()) is None:
            return
        due = DeliveryTicket.objects.filter(webhook_id=webhook.id, due_at__lte=timezone.now())
        # One is enough to find out whether a receiver that was failing is back.
        tickets = list(due.order_by("due_at")[: 1 if turn.failures else AT_A_TIME])
        deliveries = list(Delivery.objects.filter(id__in=[one.delivery_id for one in tickets]))
        messages = _messages(webhook, deliveries)
    connection.close()
    url = signing.url_of(webhook)
    made = (
        sending.post_all(url, messages) if url else [Attempt(error=KEY_CHANGED) for _ in messages]
    )
    for attempt in made:
        ATTEMPTS.labels("failure" if attempt.error else "success").inc()
    with enter_team(turn.team_id):
        _record(turn, {one.id: attempt for one, attempt in zip(deliveries, made, strict=True)})


def _messages(webhook: Webhook, deliveries: list[Delivery]) -> list[Message]:
    bodies = (one.model_dump_json().encode() for one in log.payloads(webhook.team_id, deliveries))
    return [
        Message(signing.headers(webhook, str(delivery.uuid), body), body)
        for delivery, body in zip(deliveries, bodies, strict=True)
    ]


def _record(turn: Turn, attempts: dict[int, Attempt]) -> None:
    webhook = Webhook.objects.select_for_update(no_key=True).filter(id=turn.webhook_id).first()
    tickets = DeliveryTicket.objects.filter(delivery_id__in=attempts).select_related("delivery")
    for ticket in tickets:
        _settle(ticket, attempts[ticket.delivery_id])
    line = WebhookLine.objects.filter(webhook_id=turn.webhook_id, lease_until=turn.lease_until)
    if webhook and (still_ours := line.first()):
        _end_turn(webhook, still_ours, list(attempts.values()))


def _settle(ticket: DeliveryTicket, attempt: Attempt) -> None:
    delivery = ticket.delivery
    delivery.attempts = [*delivery.attempts, attempt.model_dump(mode="json")][-ATTEMPTS_KEPT:]
    if attempt.error and ticket.tries < len(RETRY_SECONDS) and delivery.type != log.TEST:
        wait = RETRY_SECONDS[ticket.tries] * random.uniform(1, 1.2)
        ticket.due_at, ticket.tries = timezone.now() + timedelta(seconds=wait), ticket.tries + 1
        ticket.save()
    else:
        delivery.status = Delivery.Status.FAILED if attempt.error else Delivery.Status.DELIVERED
        ticket.delete()
    delivery.save(update_fields=["attempts", "status"])


def _end_turn(webhook: Webhook, line: WebhookLine, attempts: list[Attempt]) -> None:
    now, errors = timezone.now(), [one.error for one in attempts if one.error]
    if len(errors) < len(attempts):
        line.failures, line.failing_since = 0, None
    elif errors:
        line.failures, line.failing_since = line.failures + 1, line.failing_since or now
    rest = min(2 ** min(line.failures, 10) - 1, LONGEST_REST_SECONDS)
    asked = min(max((one.retry_after for one in attempts), default=0), LONGEST_ASKED_REST_SECONDS)
    line.rests_until, line.lease_until = now + timedelta(seconds=max(rest, asked)), None
    line.save()
    is_long = line.failing_since and now - line.failing_since >= OFF_AFTER
    if any(one.status_code == HTTPStatus.GONE for one in attempts):
        _turn_off(webhook, "It answered 410 Gone, which asks for nothing more to be sent.")
    elif errors and is_long and line.failures >= OFF_AFTER_FAILURES:
        _turn_off(webhook, f"Every attempt failed for {OFF_AFTER.days} days. {errors[-1]}")


def _turn_off(webhook: Webhook, reason: str) -> None:
    endpoints.turn_off(webhook, reason)
    operator, team = Principal.operator(webhook.team_id), webhook.team
    audit.record(operator, "webhook.turned_off", webhook.uuid, webhook.host, state=("on", "off"))
    TURNED_OFF.inc()
    body = (
        f"The webhook to {webhook.host} was turned off. {reason}\n\n"
        "It is told of nothing that happens while it is off. What was waiting is sent when you "
        "turn it on again:\n"
        f"{settings.PUBLIC_URL}/t/{team.slug}/settings/webhooks/{webhook.uuid}\n"
    )
    admins = Membership.objects.filter(
        team=team, role__in=[Role.ADMIN, Role.OWNER], user__is_active=True
    )
    for email in admins.values_list("user__email", flat=True):
        mail.store(email, f"[Teamlore] A webhook of {team.name} was turned off", body)
