"""A webhook's secret is worked out when it is needed, and its address is stored encrypted."""

import base64
import hmac
import secrets
from datetime import timedelta

from cryptography.fernet import Fernet, InvalidToken
from django.utils import timezone

from accounts.base import sealing
from memory.models import Webhook

OVERLAP = timedelta(days=1)
"""How long a rotated secret goes on signing beside the new one."""


def new_salt() -> str:
    return secrets.token_hex(32)


def secret_of(webhook: Webhook) -> str:
    return f"whsec_{base64.b64encode(_key(webhook.salt)).decode()}"


def headers(webhook: Webhook, message_id: str, body: bytes) -> dict[str, str]:
    now = timezone.now()
    timestamp = str(int(now.timestamp()))
    signed = f"{message_id}.{timestamp}.".encode() + body
    overlaps = webhook.rotated_at and now < webhook.rotated_at + OVERLAP
    salts = [webhook.salt, webhook.former_salt] if overlaps else [webhook.salt]
    digests = (base64.b64encode(hmac.digest(_key(salt), signed, "sha256")) for salt in salts)
    return {
        "webhook-id": message_id,
        "webhook-timestamp": timestamp,
        "webhook-signature": " ".join(f"v1,{digest.decode()}" for digest in digests),
    }


def sealed(url: str) -> bytes:
    return _seal().encrypt(url.encode())


def url_of(webhook: Webhook) -> str | None:
    """None if the service's secret key has changed since it was saved."""
    try:
        return _seal().decrypt(bytes(webhook.sealed_url)).decode()
    except InvalidToken:
        return None


def _key(salt: str) -> bytes:
    return sealing.key_for("webhook.secret", salt)


def _seal() -> Fernet:
    return sealing.seal("webhook.address", "addresses")
