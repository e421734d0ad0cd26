"""Make, change and remove a team's webhooks."""

from datetime import datetime
from typing import Annotated, Any
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone
from pydantic import BaseModel, Field, StrictBool

from accounts import audit
from accounts.base import locks
from accounts.base.errors import Conflict, NotFound
from accounts.base.inputs import Input
from accounts.base.paging import Results
from accounts.principal import Principal
from accounts.tenancy import enter_team
from memory.models import DeliveryTicket, EventType, Webhook, WebhookLine
from memory.webhooks import signing
from memory.webhooks.addresses import Address, host_of

MAX_WEBHOOKS = 10
BY_AN_ADMIN = "An admin turned it off."
_MANAGE = "manage webhooks"

Events = Annotated[list[EventType], Field(min_length=1, max_length=20)]


class NewWebhook(Input):
    url: Address
    events: Events = list(EventType)


class WebhookChange(Input):
    url: Address | None = None
    events: Events | None = None
    enabled: StrictBool | None = None


class WebhookDetails(BaseModel):
    id: UUID
    url: str | None = Field(description="Null if the service's secret key has changed since.")
    host: str
    events: list[EventType]
    enabled: bool
    disabled_because: str | None
    failing_since: datetime | None
    pending: int = Field(description="Deliveries that are still to be made.")
    created_at: datetime


class IssuedWebhook(WebhookDetails):
    secret: str = Field(description="Shown only now.")


class WebhookList(Results[WebhookDetails]):
    pass


def list_webhooks(principal: Principal) -> WebhookList:
    with enter_team(principal.team_id):
        return WebhookList(results=[_details(one) for one in _all(principal).order_by("id")])


def get_webhook(principal: Principal, webhook_id: UUID) -> WebhookDetails:
    with enter_team(principal.team_id):
        return _details(find(principal, webhook_id))


def create_webhook(principal: Principal, new: NewWebhook) -> IssuedWebhook:
    with enter_team(principal.team_id):
        present = _all(principal)
        locks.take(locks.OfTeam.WEBHOOKS, principal.team_id)
        if present.count() >= MAX_WEBHOOKS:
            raise Conflict(f"A team can have {MAX_WEBHOOKS} webhooks; delete one first.")
        webhook = Webhook.objects.create(
            team_id=principal.team_id,
            sealed_url=signing.sealed(new.url),
            host=host_of(new.url),
            events=_in_order(new.events),
            salt=signing.new_salt(),
        )
        _start_afresh(webhook)
        _record(principal, "created", webhook, events=(None, webhook.events))
        return _issued(webhook)


def change_webhook(principal: Principal, webhook_id: UUID, change: WebhookChange) -> WebhookDetails:
    with enter_team(principal.team_id):
        webhook = find(principal, webhook_id, lock=True)
        before, was_on = _audited(webhook), not webhook.off_because
        moved = change.url not in (None, signing.url_of(webhook))
        if change.url and moved:
            webhook.sealed_url, webhook.host = signing.sealed(change.url), host_of(change.url)
        if change.events:
            webhook.events = _in_order(change.events)
        if change.enabled:
            webhook.off_because = ""
        elif change.enabled is False and was_on:
            turn_off(webhook, BY_AN_ADMIN)
        webhook.save()
        if not webhook.off_because and (moved or not was_on):
            _start_afresh(webhook)
        after = _audited(webhook)
        if moved and after["address"] == before["address"]:
            after["address"] = f"another at {webhook.host}"
        if after != before:
            _record(principal, "changed", webhook, **audit.between(before, after))
        return _details(webhook)


def rotate_secret(principal: Principal, webhook_id: UUID) -> IssuedWebhook:
    with enter_team(principal.team_id):
        webhook = find(principal, webhook_id, lock=True)
        webhook.former_salt, webhook.salt = webhook.salt, signing.new_salt()
        webhook.rotated_at = timezone.now()
        webhook.save()
        _record(principal, "secret_rotated", webhook)
        return _issued(webhook)


def delete_webhook(principal: Principal, webhook_id: UUID) -> WebhookDetails:
    """Its log, which may be long, is left to `log.prune`."""
    with enter_team(principal.team_id):
        webhook = find(principal, webhook_id, lock=True)
        details = _details(webhook)
        DeliveryTicket.objects.filter(webhook_id=webhook.id).delete()
        _record(principal, "deleted", webhook)
        webhook.delete()
        return details


def turn_off(webhook: Webhook, reason: str) -> None:
    """No more events are written for it. Those that wait are sent if it is turned on again."""
    webhook.off_because = reason
    webhook.save(update_fields=["off_because"])
    WebhookLine.objects.filter(webhook=webhook).delete()


def find(principal: Principal, webhook_id: UUID, *, lock: bool = False) -> Webhook:
    """Whoever changes a webhook, its line or its deliveries locks the webhook first."""
    webhooks = _all(principal).select_for_update(no_key=True) if lock else _all(principal)
    if webhook := webhooks.filter(uuid=webhook_id).first():
        return webhook
    raise NotFound("There is no webhook with this id.", field="id")


def _all(principal: Principal) -> QuerySet[Webhook]:
    principal.require_oversight(_MANAGE)
    return Webhook.objects.filter(team_id=principal.team_id)


def _start_afresh(webhook: Webhook) -> None:
    now = timezone.now()
    state = {"team_id": webhook.team_id, "rests_until": now, "failures": 0, "failing_since": None}
    WebhookLine.objects.update_or_create(state, webhook=webhook)
    DeliveryTicket.objects.filter(webhook_id=webhook.id, tries__gt=0).update(due_at=now, tries=0)


def _in_order(events: list[EventType]) -> list[str]:
    return [one.value for one in EventType if one in events]


def _audited(webhook: Webhook) -> dict[str, Any]:
    state = "off" if webhook.off_because else "on"
    return {"address": webhook.host, "events": webhook.events, "state": state}


def _record(principal: Principal, what: str, webhook: Webhook, **changes: tuple[Any, Any]) -> None:
    audit.record(principal, f"webhook.{what}", webhook.uuid, webhook.host, **changes)


def _details(webhook: Webhook) -> WebhookDetails:
    line = WebhookLine.objects.filter(webhook=webhook).first()
    return WebhookDetails(
        id=webhook.uuid,
        url=signing.url_of(webhook),
        host=webhook.host,
        events=[EventType(one) for one in webhook.events],
        enabled=not webhook.off_because,
        disabled_because=webhook.off_because or None,
        failing_since=line.failing_since if line else None,
        pending=DeliveryTicket.objects.filter(webhook_id=webhook.id).count(),
        created_at=webhook.created_at,
    )


def _issued(webhook: Webhook) -> IssuedWebhook:
    return IssuedWebhook(**dict(_details(webhook)), secret=signing.secret_of(webhook))
