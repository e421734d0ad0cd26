"""Every refusal as an RFC 9457 problem document."""

from http import HTTPStatus
from typing import Any

from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse
from pydantic import BaseModel, Field
from rest_framework import exceptions

from accounts.base.errors import Problem, ServiceError, Unauthenticated

MEDIA_TYPE = "application/problem+json"
OUR_FAULT = "Something failed on our side, and was logged."


class ProblemDocument(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    detail: str
    errors: list[Problem] = Field(description="The fields at fault, each with its fix.")


def problem(status: int, detail: str, errors: list[Problem] | None = None) -> HttpResponse:
    title = HTTPStatus(status).phrase
    document = ProblemDocument(title=title, status=status, detail=detail, errors=errors or [])
    return HttpResponse(document.model_dump_json(), status=status, content_type=MEDIA_TYPE)


def from_error(error: ServiceError) -> HttpResponse:
    response = problem(error.status, str(error), error.problems)
    if isinstance(error, Unauthenticated):
        response["WWW-Authenticate"] = error.challenge
    if error.retry_after:
        response["Retry-After"] = str(error.retry_after)
    return response


def handle_exception(error: Exception, context: dict[str, Any]) -> HttpResponse | None:
    if isinstance(error, ServiceError):
        return from_error(error)
    if isinstance(error, exceptions.APIException):
        return problem(error.status_code, str(error.detail))
    return None


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, DisallowedHost):
        return problem(400, "This service has another address; use its TEAMLORE_PUBLIC_URL.")
    return problem(400, "The request is malformed.")


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return problem(
        404, "There is no such route or id. Routes have no final slash; see /api/v1/docs."
    )


def server_error(request: HttpRequest) -> HttpResponse:
    return problem(500, OUR_FAULT)
