import difflib
import re
from collections.abc import Mapping
from datetime import datetime
from itertools import islice
from typing import Any

from django import template
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.text import get_text_list

from accounts import audit
from accounts.namespace_names import is_private
from accounts.principal import Principal, Scope
from memory.models import Namespace
from memory.organising.consequences import Counts
from memory.reading.records import Memory
from memory.review.inbox import InboxItem
from teamlore.dashboard import pages, refusals

MAX_COMPARED_WORDS = 600
_WORD = re.compile(r"\w+(?:[.'’-]\w+)*|\S")

register = template.Library()
register.filter("mark", pages.mark)
register.filter("limits", pages.limits_of)
register.filter("standing", pages.standing_of)
register.filter("is_private", is_private)
register.filter("reworded", refusals.reworded)

_SETTINGS = {
    "retention_days": "Erase after (days)",
    "approve_above_words": "Hold documents above (words)",
    "half_life_days": "Half-lives (days)",
    "expires_at": "Expiry",
    "scope": "Access",
}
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
    own = list(islice(_WORD.finditer(text), MAX_COMPARED_WORDS))
    theirs = [word[0] for word in islice(_WORD.finditer(other), MAX_COMPARED_WORDS)]
    matcher = difflib.SequenceMatcher(None, [word[0] for word in own], theirs)
    pieces, shown = [], 0
    for step, first, after, *_ in matcher.get_opcodes():
        if step in ("replace", "delete"):
            start, end = own[first].start(), own[after - 1].end()
            pieces += [(text[shown:start], False), (text[start:end], True)]
            shown = end
    return [*pieces, (text[shown:], False)]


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
def lookup(mapping: Mapping[Any, Any], key: object) -> Any:
    return mapping.get(key, "") if mapping else ""


@register.filter
def as_seen(item: InboxItem) -> str:
    """Each memory that a decision on the item is about, with the state in which it is shown."""
    shown = item.job.lessons if item.job else [item]
    return " ".join(f"{one.memory.id}:{one.state}" for one in shown)


@register.filter
def changeable_by(memory: Memory, person: Principal) -> bool:
    is_admins = memory.pinned and not is_private(memory.namespace)
    return (Scope.ADMIN if is_admins else Scope.WRITE) in person.scopes


@register.filter
def counts(counted: Counts) -> str:
    nouns = {"memories": "memory", "documents": "document", "sessions": "session"}
    parts = [pages.counted(number, nouns[many], many) for many, number in counted if number]
    return str(get_text_list([*parts], "and")) or "nothing"


@register.filter
def changes(changed: audit.Changes) -> list[str]:
    return [
        f"{_SETTINGS.get(name, spaced(name).capitalize())}: {_value(old)} → {_value(new)}"
        for name, (old, new) in changed.items()
    ]


def _value(value: object) -> str:
    if isinstance(value, dict):
        value = [f"{name} {one}" for name, one in value.items()]
    if isinstance(value, list):
        value = ", ".join(value)
    return "review first" if value == Namespace.Review.FIRST else str(value or "none")
