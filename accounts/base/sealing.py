"""For the few secrets that must be read again. The key is never in the database or its backups."""

import base64

from cryptography.fernet import Fernet
from django.utils.crypto import salted_hmac


def key_for(owner: str, what: str) -> bytes:
    return salted_hmac(owner, what, algorithm="sha256").digest()


def seal(owner: str, what: str) -> Fernet:
    return Fernet(base64.urlsafe_b64encode(key_for(owner, what)))
