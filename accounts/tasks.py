from celery import shared_task
from django.core.management import call_command

from accounts import invitations
from accounts.oauth import clients
from accounts.plans import throttling


@shared_task
def store_request_counts() -> None:
    throttling.store_counts()


@shared_task
def prune_credentials() -> None:
    clients.prune()
    invitations.prune()
    call_command("clearsessions")
