"""Mail is stored before it is sent, so that no action fails, and no mail is lost, with the server.

A request tries its own letter once. Workers send what is left.
"""

import json
import logging
from collections.abc import Sequence
from datetime import timedelta
from functools import partial
from typing import Any

from cryptography.fernet import Fernet
from django.core.mail import EmailMessage, get_connection
from django.utils import timezone

from accounts import setbacks
from accounts.base import background, sealing
from accounts.models import Letter

KEPT_FOR = timedelta(days=3)
LONGEST_SENDING = timedelta(minutes=2)

logger = logging.getLogger(__name__)


def store(to: str, subject: str, body: str) -> int:
    """Call this in the transaction of the action that it tells of."""
    content = json.dumps({"to": [to], "subject": subject, "body": body}).encode()
    return Letter.objects.create(sealed=_seal().encrypt(content)).id


def try_now(letter_id: int) -> bool:
    """Whether it went. Call this outside any transaction."""
    try:
        _send([letter_id])
    except OSError:
        logger.warning("Mail could not be sent, and will be tried again.", exc_info=True)
        return False
    return True


def send_waiting() -> None:
    """A server that is away rests the whole loop, and a letter that it refuses only itself."""
    Letter.objects.filter(created_at__lt=timezone.now() - KEPT_FOR).delete()
    setbacks.attempt("mail_server", None, _send_over_one_connection)


def _send_over_one_connection() -> None:
    letters = setbacks.Rows("mail", None)
    waiting = Letter.objects.filter(taken_until__lte=timezone.now()).exclude(id__in=letters.resting)
    if ids := list(waiting.order_by("id").values_list("id", flat=True)[:1000]):
        with get_connection() as server:
            for letter_id, _ in zip(ids, background.time_slice(), strict=False):
                letters.each([letter_id], partial(_send, server=server))


def _send(ids: Sequence[int], server: Any = None) -> None:
    """A sender that dies after the server took a letter leaves it to be sent a second time."""
    for letter in Letter.objects.filter(id__in=ids):
        now, row = timezone.now(), Letter.objects.filter(id=letter.id)
        if not row.filter(taken_until__lte=now).update(taken_until=now + LONGEST_SENDING):
            continue
        try:
            content = json.loads(_seal().decrypt(bytes(letter.sealed)))
            EmailMessage(**content, connection=server).send()
        except Exception:
            row.update(taken_until=now)
            raise
        row.delete()


def _seal() -> Fernet:
    return sealing.seal(__name__, "letters")
