"""What was sent to a webhook, sending it again, and sending a test."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import Annotated, Any
from uuid import UUID

from django.db.models import Q
from django.utils import timezone
from pydantic import BaseModel, Field

from accounts import audit
from accounts.base import background
from accounts.base.errors import Conflict, NotFound
from accounts.base.inputs import Input
from accounts.base.paging import Page
from accounts.models import Team
from accounts.plans import throttling
from accounts.principal import Principal
from accounts.tenancy import enter_team
from memory.models import Delivery, DeliveryTicket, Namespace, Webhook, WebhookLine
from memory.text import fields
from memory.webhooks import endpoints
from memory.webhooks.sending import Attempt

KEPT_FOR = timedelta(days=30)
BY_HAND_A_MINUTE = 120
TEST = "webhook.test"
BATCH = 2000
_AT_ONCE = datetime(2000, 1, 1, tzinfo=UTC)  # Ahead of any backlog.


class DeliveryListing(Input):
    status: Delivery.Status | None = None
    limit: fields.Limit = 50
    cursor: Annotated[int, Field(ge=1, le=2**53)] | None = None


class Payload(BaseModel):
    """The body that is posted."""

    type: str
    timestamp: datetime
    data: dict[str, Any]


class DeliveryDetails(BaseModel):
    id: UUID = Field(description="The `webhook-id` header, which is the same in every attempt.")
    status: Delivery.Status
    payload: Payload
    attempts: list[Attempt] = Field(description="The latest ones, oldest first.")
    next_attempt_at: datetime | None = Field(description="At the earliest.")

    @property
    def is_imminent(self) -> bool:
        soon = timezone.now() + timedelta(minutes=1)
        return self.next_attempt_at is not None and self.next_attempt_at < soon


class DeliveryPage(Page[DeliveryDetails]):
    pass


def list_deliveries(
    principal: Principal, webhook_id: UUID, listing: DeliveryListing
) -> DeliveryPage:
    with enter_team(principal.team_id):
        webhook = endpoints.find(principal, webhook_id)
        deliveries = webhook.deliveries.order_by("-id")
        if listing.status:
            deliveries = deliveries.filter(status=listing.status)
        if listing.cursor:
            deliveries = deliveries.filter(id__lt=listing.cursor)
        return DeliveryPage.of(
            deliveries[: listing.limit + 1],
            listing.limit,
            cursor=lambda row: row.id,
            show=lambda rows: _details(webhook, rows),
        )


def send_test(principal: Principal, webhook_id: UUID) -> DeliveryDetails:
    with enter_team(principal.team_id):
        webhook = _ready(principal, webhook_id)
        data = {"id": str(webhook.uuid)}
        test = webhook.deliveries.create(team_id=webhook.team_id, type=TEST, data=data)
        return _send_next(principal, "tested", webhook, test)


def resend(principal: Principal, webhook_id: UUID, delivery_id: UUID) -> DeliveryDetails:
    with enter_team(principal.team_id):
        webhook = _ready(principal, webhook_id)
        deliveries = webhook.deliveries.select_for_update(no_key=True)
        if (delivery := deliveries.filter(uuid=delivery_id).first()) is None:
            raise NotFound("There is no delivery with this id.", field="delivery")
        delivery.status = Delivery.Status.PENDING
        delivery.save(update_fields=["status"])
        return _send_next(principal, "event_resent", webhook, delivery)


def payloads(team_id: int, deliveries: Sequence[Delivery]) -> list[Payload]:
    team = Team.objects.values_list("slug", flat=True).get(id=team_id)
    parts = Namespace.objects.filter(id__in={one.part_id for one in deliveries if one.part_id})
    subjects: dict[int | None, str] = dict(parts.values_list("id", "subject"))
    return [
        Payload(
            type=one.type,
            timestamp=one.created_at,
            data=one.data | {"team": team, "subject": subjects.get(one.part_id)},
        )
        for one in deliveries
    ]


def prune(team_id: int) -> None:
    old = Q(created_at__lt=timezone.now() - KEPT_FOR)
    while True:
        with enter_team(team_id):
            spent = Delivery.objects.filter(old | ~Q(webhook_id__in=Webhook.objects.values("id")))
            ids = list(spent.filter(team_id=team_id).values_list("id", flat=True)[:BATCH])
            if not ids:
                return
            Delivery.objects.filter(id__in=ids).delete()


def _ready(principal: Principal, webhook_id: UUID) -> Webhook:
    webhook = endpoints.find(principal, webhook_id, lock=True)
    if webhook.off_because:
        raise Conflict("This webhook is off; turn it on first.")
    opening = "Tests and resends are limited to"
    throttling.limit(f"webhooks:{principal.team_id}", BY_HAND_A_MINUTE, opening)
    return webhook


def _send_next(
    principal: Principal, action: str, webhook: Webhook, delivery: Delivery
) -> DeliveryDetails:
    place = {"team_id": webhook.team_id, "webhook_id": webhook.id, "due_at": _AT_ONCE, "tries": 0}
    DeliveryTicket.objects.update_or_create(place, delivery=delivery)
    WebhookLine.objects.filter(webhook=webhook).update(rests_until=timezone.now())
    audit.record(principal, f"webhook.{action}", webhook.uuid, webhook.host)
    background.wake("memory.tasks.deliver_webhooks")
    return _details(webhook, [delivery])[0]


def _details(webhook: Webhook, deliveries: Sequence[Delivery]) -> list[DeliveryDetails]:
    due: dict[int, datetime] = {}
    if line := WebhookLine.objects.filter(webhook=webhook).first():
        tickets = DeliveryTicket.objects.filter(delivery__in=deliveries)
        due = {one.delivery_id: max(one.due_at, line.rests_until) for one in tickets}
    return [
        DeliveryDetails(
            id=one.uuid,
            status=Delivery.Status(one.status),
            payload=payload,
            attempts=one.attempts,
            next_attempt_at=due.get(one.id),
        )
        for one, payload in zip(deliveries, payloads(webhook.team_id, deliveries), strict=True)
    ]
