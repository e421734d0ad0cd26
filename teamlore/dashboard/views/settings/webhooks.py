from uuid import UUID

from django.http import HttpResponse

from memory.models import EventType
from memory.webhooks import endpoints, log
from memory.webhooks.endpoints import IssuedWebhook, NewWebhook, WebhookChange, WebhookDetails
from teamlore.dashboard.pages import Visit, page


@page("GET", "POST")
def webhooks(visit: Visit) -> HttpResponse:
    if visit.request.method == "GET":
        return _show_all(visit)
    new = NewWebhook.parse(_form(visit))
    return _show_all(visit, endpoints.create_webhook(visit.principal, new))


@page("GET")
def webhook(visit: Visit, id: UUID) -> HttpResponse:
    return _show_one(visit, id)


@page("POST")
def change(visit: Visit, id: UUID) -> HttpResponse:
    visit.require_unchanged(_settings(endpoints.get_webhook(visit.principal, id)), "This webhook")
    endpoints.change_webhook(visit.principal, id, WebhookChange.parse(_form(visit)))
    return visit.done("Saved.", to=visit.url("webhook", id))


@page("POST")
def switch(visit: Visit, id: UUID) -> HttpResponse:
    wanted = WebhookChange(enabled=visit.given.get("enabled") == "true")
    found = endpoints.change_webhook(visit.principal, id, wanted)
    state = "on" if found.enabled else "off"
    return visit.done(f"The webhook to {found.host} is {state}.", to=visit.url("webhook", id))


@page("POST")
def rotate(visit: Visit, id: UUID) -> HttpResponse:
    return _show_one(visit, id, endpoints.rotate_secret(visit.principal, id))


@page("POST")
def delete(visit: Visit, id: UUID) -> HttpResponse:
    visit.require_unchanged(_settings(endpoints.get_webhook(visit.principal, id)), "This webhook")
    gone = endpoints.delete_webhook(visit.principal, id)
    return visit.done(f"Deleted the webhook to {gone.host}.", to=visit.url("webhooks"))


@page("POST")
def test(visit: Visit, id: UUID) -> HttpResponse:
    log.send_test(visit.principal, id)
    return visit.done("A test is on its way.", to=visit.url("webhook", id))


@page("POST")
def resend(visit: Visit, id: UUID, delivery: UUID) -> HttpResponse:
    log.resend(visit.principal, id, delivery)
    return visit.done("It is on its way again.")


def _form(visit: Visit) -> dict[str, object]:
    return {"url": visit.given.get("url", ""), "events": visit.given.getlist("events")}


def _settings(found: WebhookDetails) -> tuple[object, ...]:
    return found.url, found.events


def _show_all(visit: Visit, issued: IssuedWebhook | None = None) -> HttpResponse:
    found = endpoints.list_webhooks(visit.principal).results
    return visit.show("settings/webhooks", webhooks=found, issued=issued, types=[*EventType])


def _show_one(visit: Visit, id: UUID, issued: IssuedWebhook | None = None) -> HttpResponse:
    found = endpoints.get_webhook(visit.principal, id)
    listing = log.DeliveryListing.parse(visit.fields("status", "cursor"))
    deliveries = log.list_deliveries(visit.principal, id, listing)
    return visit.show(
        "settings/webhook",
        webhook=found,
        settings=_settings(found),
        issued=issued,
        types=[*EventType],
        status=listing.status,
        deliveries=deliveries.results,
        is_sending=any(one.is_imminent for one in deliveries.results),
        next_page=None if issued else visit.next_page(deliveries.next_cursor),
    )
