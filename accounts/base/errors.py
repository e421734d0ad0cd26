"""What a service raises when it refuses. Each door translates these in one place."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Problem:
    field: str
    message: str


class ServiceError(Exception):
    """The message names the cause and the fix, and is safe to show to the caller."""

    status = 400
    retry_after: int | None = None

    def __init__(self, message: str, *, field: str | None = None) -> None:
        super().__init__(f"{field}: {message}" if field else message)
        self.problems = [Problem(field, message)] if field else []


class Invalid(ServiceError):
    @classmethod
    def from_problems(cls, problems: list[Problem]) -> "Invalid":
        error = cls(" ".join(f"{problem.field}: {problem.message}" for problem in problems))
        error.problems = problems
        return error


class Unauthenticated(ServiceError):
    status = 401
    challenge = "Bearer"


class Forbidden(ServiceError):
    status = 403


class NotFound(ServiceError):
    """Also raised for what exists but is not the caller's to see."""

    status = 404


class Conflict(ServiceError):
    status = 409


class TooLarge(ServiceError):
    status = 413


class UnsupportedMedia(ServiceError):
    status = 415


class QuotaFull(ServiceError):
    status = 402


class RateLimited(ServiceError):
    status = 429

    def __init__(self, message: str, *, retry_after: int) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class Unavailable(ServiceError):
    status = 503
    retry_after = 2
