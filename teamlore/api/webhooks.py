from uuid import UUID

from django.urls import path
from rest_framework.views import APIView

from accounts.principal import Principal
from memory.webhooks import endpoints, log
from memory.webhooks.endpoints import IssuedWebhook, NewWebhook, WebhookChange, WebhookDetails
from memory.webhooks.log import DeliveryDetails, DeliveryListing
from teamlore.api.endpoint import endpoint
from teamlore.api.paging import LinkedPage


class DeliveryList(LinkedPage[DeliveryDetails]):
    pass


# No route here takes an idempotency key: a stored reply would keep a secret or a subject's name.
class WebhooksView(APIView):
    @endpoint("list_webhooks", {200: endpoints.WebhookList})
    def get(self, principal: Principal) -> endpoints.WebhookList:
        """The team's webhooks."""
        return endpoints.list_webhooks(principal)

    @endpoint("create_webhook", {201: IssuedWebhook}, body=NewWebhook)
    def post(self, principal: Principal, new: NewWebhook) -> IssuedWebhook:
        """Have events posted to an address, signed as Standard Webhooks are."""
        return endpoints.create_webhook(principal, new)


class WebhookView(APIView):
    @endpoint("get_webhook", {200: WebhookDetails})
    def get(self, principal: Principal, id: UUID) -> WebhookDetails:
        """One webhook, and how it is faring."""
        return endpoints.get_webhook(principal, id)

    @endpoint("change_webhook", {200: WebhookDetails}, body=WebhookChange)
    def patch(self, principal: Principal, change: WebhookChange, id: UUID) -> WebhookDetails:
        """Change its address or events, or turn it on or off."""
        return endpoints.change_webhook(principal, id, change)

    @endpoint("delete_webhook", {200: WebhookDetails})
    def delete(self, principal: Principal, id: UUID) -> WebhookDetails:
        """Delete it, with its log and what was still to be sent."""
        return endpoints.delete_webhook(principal, id)


class RotateView(APIView):
    @endpoint("rotate_webhook_secret", {200: IssuedWebhook})
    def post(self, principal: Principal, id: UUID) -> IssuedWebhook:
        """Give it a new secret. For a day, events are signed with the old one too."""
        return endpoints.rotate_secret(principal, id)


class TestView(APIView):
    @endpoint("test_webhook", {202: DeliveryDetails})
    def post(self, principal: Principal, id: UUID) -> DeliveryDetails:
        """Send it a `webhook.test` event, which is tried once."""
        return log.send_test(principal, id)


class DeliveriesView(APIView):
    @endpoint("list_deliveries", {200: DeliveryList}, query=DeliveryListing)
    def get(self, principal: Principal, listing: DeliveryListing, id: UUID) -> DeliveryList:
        """Its events of the last 30 days, newest first, with their attempts."""
        return DeliveryList.of(log.list_deliveries(principal, id, listing), self.request)


class ResendView(APIView):
    @endpoint("resend_delivery", {202: DeliveryDetails})
    def post(self, principal: Principal, id: UUID, delivery: UUID) -> DeliveryDetails:
        """Send an event again, with the same `webhook-id`."""
        return log.resend(principal, id, delivery)


urlpatterns = [
    path("webhooks", WebhooksView.as_view()),
    path("webhooks/<uuid:id>", WebhookView.as_view()),
    path("webhooks/<uuid:id>/rotate", RotateView.as_view()),
    path("webhooks/<uuid:id>/test", TestView.as_view()),
    path("webhooks/<uuid:id>/deliveries", DeliveriesView.as_view()),
    path("webhooks/<uuid:id>/deliveries/<uuid:delivery>/resend", ResendView.as_view()),
]
