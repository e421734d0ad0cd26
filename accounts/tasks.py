from celery import shared_task
from django.core.management import call_command

from accounts import invitations, throttling
from accounts.oauth import clients


@shared_task
def store_request_counts() -> None:
    throttling.store_counts()


@shared_task
def prune_credentials() -> None:
    clients.prune()
    invitations.prune()
    call_command("clearsessions")
