"""What all REST handlers share: parsing, idempotency keys, rendering and the OpenAPI entry."""

from collections.abc import Callable
from functools import wraps
from typing import Any, cast

from django.http import HttpResponse, HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import BaseModel
from rest_framework.request import Request
from rest_framework.views import APIView

from accounts import idempotency
from accounts.base.inputs import Input
from accounts.principal import Principal
from memory.text.subjects import ForSubject
from memory.text.visible import visible_json
from teamlore.api import problems
from teamlore.api.parsing import JSON, parse_body, parse_query
from teamlore.schemas import flat_schema

Handler = Callable[..., BaseModel | tuple[int, BaseModel]]


def endpoint(
    name: str,
    responses: dict[int, type[BaseModel]],
    *,
    body: type[Input] | None = None,
    query: type[Input] | None = None,
    idempotent: bool = False,
    file: bool = False,
    upload: bool = False,
    for_agents: bool = False,
    for_subjects: bool = False,
) -> Callable[[Handler], Callable[..., HttpResponseBase]]:
    """The handler takes the principal, its parsed query and body, and the path's arguments.

    With `file`, it gets the body as bytes, whatever their media type. With `upload`, it gets them
    as a stream, since they may not fit in memory.

    With `for_agents`, the answer is one that goes into a prompt, and holds only visible text.

    With `for_subjects`, it takes `?subject=`. Only such a route is open to a subject's key.

    It returns a result, sent with the first status in `responses`, or a status and a result.
    """

    usual_status = next(iter(responses))
    is_listed = query is not None and "subject" in query.model_fields
    subject = query_parameters(ForSubject) if for_subjects and not is_listed else []

    def decorate(handler: Handler) -> Callable[..., HttpResponseBase]:
        @wraps(handler)
        def view(self: APIView, request: Request, **path: Any) -> HttpResponse:
            principal = cast(Principal, request.auth)
            given = parse_query(request)
            if for_subjects:
                named = ForSubject.parse({"subject": given.pop("subject", None)})
                principal = principal.about(named.subject)
            else:
                principal.require_unbound("use this route")
            inputs = _inputs(request, given, query, body, file, upload)

            def run() -> idempotency.Reply:
                result = handler(self, principal, *inputs, **path)
                status, result = result if isinstance(result, tuple) else (usual_status, result)
                return idempotency.Reply(status, _rendered(result, for_agents))

            key = request.META.get("HTTP_IDEMPOTENCY_KEY") if idempotent else None
            reply = run() if key is None else idempotency.once(principal, key, _whole(request), run)
            headers = {"Idempotent-Replayed": "true"} if reply.replayed else {}
            return HttpResponse(reply.body, JSON, reply.status, headers=headers)

        return extend_schema(
            operation_id=name,
            request={"application/octet-stream": OpenApiTypes.BINARY} if file or upload else body,
            parameters=[
                *query_parameters(query),
                *subject,
                *([_IDEMPOTENCY_KEY] if idempotent else []),
            ],
            responses={**responses, **PROBLEM_RESPONSES},
        )(view)

    return decorate


def query_parameters(query: type[Input] | None) -> list[OpenApiParameter]:
    schema = flat_schema(query or Input)
    return [
        OpenApiParameter(name, details, required=name in schema.get("required", ()))
        for name, details in schema["properties"].items()
    ]


def _inputs(
    request: Request,
    given: dict[str, str],
    query: type[Input] | None,
    body: type[Input] | None,
    file: bool,
    upload: bool,
) -> list[object]:
    """A route that takes no parameters or no body refuses them, as it does unknown ones."""
    from_query = (query or Input).parse(given)
    inputs: list[object] = [from_query] if query else []
    if upload or file:
        return [*inputs, request._request if upload else request.body]
    from_body = (body or Input).parse(parse_body(request._request))
    return [*inputs, from_body] if body else inputs


def _rendered(result: BaseModel, for_agents: bool) -> str:
    document = result.model_dump_json()
    return visible_json(document) if for_agents else document


def _whole(request: Request) -> bytes:
    target = request.get_full_path() + request.META.get("HTTP_TEAMLORE_NAMESPACE", "")
    return f"{request.method} {target}\n".encode() + request.body


PROBLEM_RESPONSES = {("default", problems.MEDIA_TYPE): problems.ProblemDocument}
_IDEMPOTENCY_KEY = OpenApiParameter(
    idempotency.HEADER,
    location=OpenApiParameter.HEADER,
    description="A retry with the same key within 24 hours gets the first answer again.",
)
