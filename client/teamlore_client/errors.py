"""Every failure is a `LoreError`, whose message names the cause."""

from __future__ import annotations

from typing import Any


class LoreError(Exception):
    retry_after: float | None = None


class Unreachable(LoreError):
    """The service gave no answer, or said that it cannot answer now."""


class ServerFault(Unreachable):
    """It failed at this request, and may well answer others."""


class JobFailed(LoreError):
    def __init__(self, job: Any) -> None:
        super().__init__(f"Job {job['id']} is {job['status']}. {job['error'] or ''}".strip())
        self.job = job


class Refused(LoreError):
    """The service answered, and nothing was changed. `fields` has the fix for each at fault."""

    def __init__(self, message: str, status: int, fields: dict[str, str] | None = None) -> None:
        super().__init__(message)
        self.status, self.fields = status, fields or {}


class Invalid(Refused):
    pass


class Unauthenticated(Refused):
    pass


class QuotaFull(Refused):
    pass


class Forbidden(Refused):
    pass


class NotFound(Refused):
    pass


class Conflict(Refused):
    pass


class RateLimited(Refused):
    pass


BY_STATUS = {
    400: Invalid,
    401: Unauthenticated,
    402: QuotaFull,
    403: Forbidden,
    404: NotFound,
    409: Conflict,
    413: Invalid,
    429: RateLimited,
}
