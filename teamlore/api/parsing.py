"""Read a request's query and JSON body, refusing what is ambiguous or malformed."""

import json

from django.http import HttpRequest

from accounts.base.errors import Invalid, UnsupportedMedia
from accounts.base.inputs import printable

JSON = "application/json"


def parse_query(request: HttpRequest) -> dict[str, str]:
    for name, values in request.GET.lists():
        if len(values) > 1:
            raise Invalid("Give this parameter once.", field=printable(name))
    return request.GET.dict()


def parse_body(request: HttpRequest) -> object:
    if not request.body:
        return {}
    if (request.content_type or "").partition(";")[0].strip().lower() != JSON:
        raise UnsupportedMedia(f"Send JSON with the header `Content-Type: {JSON}`.", field="body")
    try:
        return json.loads(request.body)
    except json.JSONDecodeError as error:
        cause = f"{error.msg} at line {error.lineno}, column {error.colno}"
    except RecursionError:
        cause = "it is nested too deeply"
    except ValueError:
        cause = "it is not UTF-8, or has a number with thousands of digits"
    raise Invalid(f"Send valid JSON: {cause}.", field="body")
