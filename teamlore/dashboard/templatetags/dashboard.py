import difflib
import re
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from django import template
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString

MAX_COMPARED_WORDS = 1000

register = template.Library()

_SIGNALS = {
    "meaning": "Same meaning",
    "tokens": "Similar words",
    "keywords": "Shared keywords",
    "query_length": "Length of the query",
    "identifier": "Same identifier",
    "phrase": "Exact phrase",
    "kind": "The kind asked for",
    "date": "The date asked for",
    "literal_match": "Holds every word",
}


@register.simple_tag(takes_context=True)
def team_url(context: template.Context, name: str, *arguments: object) -> str:
    return reverse(f"dashboard:{name}", args=[context["team"].slug, *arguments])


@register.simple_tag(takes_context=True)
def current(context: template.Context, *names: str) -> SafeString:
    """Marks a link to the page being shown, or to a section that it is in."""
    is_here = context["request"].resolver_match.url_name in names
    return SafeString('aria-current="page"' if is_here else "")


@register.simple_tag
def icon(name: str) -> SafeString:
    return format_html('<svg class="icon" aria-hidden="true"><use href="#i-{}"/></svg>', name)


@register.filter
def when(moment: datetime | None) -> SafeString | str:
    """The page's script puts it in the reader's zone."""
    if moment is None:
        return "never"
    shown = f"{moment:%d %b %Y, %H:%M} UTC"
    return format_html('<time datetime="{}">{}</time>', moment.isoformat("T", "seconds"), shown)


@register.filter
def differing_from(text: str, other: str) -> list[tuple[str, bool]]:
    """The text in pieces, each with whether the other lacks it."""
    own, theirs = (re.findall(r"\w+(?:[.'’-]\w+)*|\W", one) for one in (text, other))
    if max(len(own), len(theirs)) > 2 * MAX_COMPARED_WORDS:
        return [(text, False)]
    pieces = []
    matcher = difflib.SequenceMatcher(None, own, theirs, autojunk=False)
    for step, start, end, *_ in matcher.get_opcodes():
        piece = "".join(own[start:end])
        before, words, after = piece.partition(piece.strip()) if piece.strip() else (piece, "", "")
        pieces += [(before, False), (words, step != "equal"), (after, False)]
    return [(piece, differs) for piece, differs in pieces if piece]


@register.filter
def signal_name(signal: str) -> str:
    return _SIGNALS.get(signal, spaced(signal).capitalize())


@register.filter
def spaced(name: str) -> str:
    return re.sub("[_.]", " ", name)


@register.filter
def percent(share: float) -> str:
    return f"{share:.0%}"


@register.filter
def lookup(mapping: Mapping[str, Any], key: str) -> Any:
    return mapping.get(key, "")
