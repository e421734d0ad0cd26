"""The answers that are kept for retries, which quote what they wrote."""

import json
from http import HTTPStatus

from django.db.models import QuerySet
from pydantic_core import to_json

from accounts.models import StoredReply

_GONE = json.dumps({"detail": "This request was carried out, and its result since purged."})


def replies_about(subject: str) -> QuerySet[StoredReply]:
    """Every memory and job in an answer names its subject."""
    return StoredReply.objects.filter(body__contains=f'"subject":{to_json(subject).decode()}')


def blank(replies: QuerySet[StoredReply]) -> None:
    """They stay, so that a retry does not write it again."""
    replies.update(status=HTTPStatus.GONE, body=_GONE)
