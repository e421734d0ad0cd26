from functools import partial

from celery import shared_task
from django.core.management import call_command

from accounts import invitations, mail, setbacks
from accounts.oauth import clients
from accounts.plans import throttling


@shared_task
def store_request_counts() -> None:
    for team_id in throttling.counted_teams():
        setbacks.attempt("request_counts", team_id, partial(throttling.store_counts, team_id))


@shared_task
def prune_credentials() -> None:
    setbacks.attempt("pruning.clients", None, clients.prune)
    setbacks.attempt("pruning.invitations", None, invitations.prune)
    setbacks.attempt("pruning.sessions", None, partial(call_command, "clearsessions"))
    setbacks.prune()


@shared_task
def send_mail() -> None:
    mail.send_waiting()
