from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from accounts import keys
from accounts.base import sql


@contextmanager
def spending(secret: str) -> Iterator[None]:
    """Of two uses of a code or a refresh token at once, only one succeeds."""
    with transaction.atomic():
        sql.lock(int(keys.digest_of(secret)[:15], 16))
        yield
