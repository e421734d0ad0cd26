"""What all of Mem0's routes share: its header, its options, and refusals that its clients read."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.views.decorators.csrf import csrf_exempt
from pydantic_core import to_json, to_jsonable_python

from accounts.admission import admit
from accounts.base.errors import Invalid, ServiceError, Unauthenticated
from accounts.base.inputs import printable
from accounts.principal import Principal
from memory.text.visible import all_visible
from teamlore.api import problems
from teamlore.api.parsing import JSON, parse_body, parse_query

# Options that would change the outcome, unless they are off or empty.
_UNSUPPORTED = frozenset(
    """agent_custom_instructions custom_categories custom_instructions enable_graph excludes
    filter_memories immutable includes observation_date observation_datetime prompt_profile_id
    reference_date structured_data_schema timezone""".split()  # noqa: SIM905
)
# Each asks for what is always done, or only says who is calling.
_WITHOUT_EFFECT = frozenset(
    "async_mode keyword_search output_format rerank source version".split()  # noqa: SIM905
)


@dataclass(frozen=True)
class Call:
    principal: Principal
    query: dict[str, str]
    body: dict[str, Any]
    request: HttpRequest

    @property
    def given(self) -> dict[str, Any]:
        """From the URL and the body alike, so that no selector is passed over."""
        if both := self.query.keys() & self.body.keys():
            raise Invalid("Give this parameter once.", field=printable(min(both)))
        return self.query | self.body


Handler = Callable[..., object]


def route(**handlers: Handler) -> Callable[..., HttpResponse]:
    """By method. Each takes a `Call` and the path's arguments, and returns JSON's values."""

    def view(request: HttpRequest, **path: Any) -> HttpResponse:
        try:
            principal = _admit(request)
            handler = handlers.get(request.method or "", unsupported)
            body = parse_body(request)
            if not isinstance(body, dict):
                raise Invalid("Send a JSON object.", field="body")
            call = Call(principal, _supported(parse_query(request)), _supported(body), request)
            answer = all_visible(to_jsonable_python(handler(call, **path)))
        except ServiceError as error:
            response = problems.from_error(error)
            response["Content-Type"] = JSON  # Or the Python client does not look for the cause.
            return response
        return HttpResponse(to_json(answer), JSON)

    view.methods = tuple(handlers)  # type: ignore[attr-defined]
    return csrf_exempt(view)


def unsupported(call: Call, **_: Any) -> None:
    """Not 404, which Mem0's clients report as a memory that was not found."""
    what = f"{call.request.method} {printable(call.request.path, 200)}"
    raise Invalid(f"Teamlore does not support {what}. Its manual lists what it has of Mem0's API.")


def _admit(request: HttpRequest) -> Principal:
    scheme, _, key = request.META.get("HTTP_AUTHORIZATION", "").strip().partition(" ")
    if scheme.lower() not in ("token", "bearer"):
        raise Unauthenticated("Send an API key in the header `Authorization: Token tl_...`.")
    return admit(f"Bearer {key}", request.path)


def _supported(given: Mapping[str, Any]) -> dict[str, Any]:
    for name in sorted(_UNSUPPORTED.intersection(given)):
        if given[name]:
            raise Invalid("Teamlore does not support this option; leave it out.", field=name)
    passed_over = _UNSUPPORTED | _WITHOUT_EFFECT
    return {name: value for name, value in given.items() if name not in passed_over}
