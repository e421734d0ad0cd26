"""A form that is sent twice, by a double click or a reload, acts once.

Django masks the CSRF token anew for each page that it draws, so the same token with the same
fields is the same form, sent again. No form needs a field of its own for this.
"""

import hashlib
import time
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import messages
from django.core.cache import cache
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

REMEMBERED_SECONDS = 24 * 3600
LONGEST_RUN_SECONDS = 120
PATIENCE_SECONDS = 5
_UNDER_WAY = ""

View = Callable[..., HttpResponseBase]


def acts_once(view: View) -> View:
    """A refusal changes nothing, so that form may be sent again."""

    @wraps(view)
    def guarded(request: HttpRequest, **path: Any) -> HttpResponseBase:
        if request.method != "POST" or "csrfmiddlewaretoken" not in request.POST:
            return view(request, **path)
        key = _key_of(request)
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not cache.add(key, _UNDER_WAY, LONGEST_RUN_SECONDS):
            if (led_to := cache.get(key)) or time.monotonic() > deadline:
                messages.info(request, "That form was sent twice, and counts once.")
                return redirect(led_to or request.path)
            time.sleep(0.1)
        try:
            response = view(request, **path)
        except Exception:
            cache.delete(key)
            raise
        if response.status_code >= 400:
            cache.delete(key)
        else:
            # Without its query, which may hold a search.
            led_to = response.get("Location", request.path).partition("?")[0]
            cache.set(key, led_to, REMEMBERED_SECONDS)
        return response

    return guarded


def _key_of(request: HttpRequest) -> str:
    files = [(file.name, file.size) for _, sent in request.FILES.lists() for file in sent]
    form = (request.user.pk, request.path, sorted(request.POST.lists()), files)
    return f"form:{hashlib.sha256(ascii(form).encode()).hexdigest()}"
