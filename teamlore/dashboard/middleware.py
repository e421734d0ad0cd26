from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

from accounts.base.errors import Invalid
from accounts.base.inputs import printable
from teamlore.dashboard import errors

View = Callable[[HttpRequest], HttpResponse]


def refuse_unstorable(get_response: View) -> View:
    """Postgres cannot compare with NUL, and the libraries' views would pass one on to it.

    The REST API checks its own input, and so do a team's pages, which may be sent large files.
    """

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.path.startswith(("/api/", "/mem0/")):
            return get_response(request)
        is_form = request.method == "POST" and not request.path.startswith("/t/")
        if is_form:
            request.body  # noqa: B018  Read now, since parsing a multipart form uses it up.
        given = [("url", [request.path]), *request.GET.lists()]
        for name, values in [*given, *(request.POST.lists() if is_form else [])]:
            if any("\0" in text for text in [name, *values]):
                error = Invalid("Remove the NUL character.", field=printable(name))
                return errors.refusal(request, error)
        return get_response(request)

    return middleware
