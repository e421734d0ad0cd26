"""Recognise a rule that says itself for how long it holds."""

import calendar
import re
from datetime import date, datetime, time, timedelta

import regex

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DAYS = {"day": 1, "week": 7, "sprint": 14, "month": 31, "quarter": 92}
_COUNTS = {"two": 2, "three": 3, "four": 4, "few": 4, "couple of": 2}
_SPAN = rf"(?P<span>{'|'.join(_DAYS)})"
_TIME = regex.compile(
    rf"""\b(?:(?P<bound>until|till|through|for)\ (?:the\ (?:end|rest)\ of\ )?
      (?:(?:this\ |(?P<next>next)\ )?(?P<weekday>{"|".join(_WEEKDAYS)})(?<!for\ \w++)
        | (?:this|(?<=of\ )the|(?P<next>next))\ {_SPAN}
        | the\ next\ (?:(?P<count>\d{{1,3}}|{"|".join(_COUNTS)})\ )?{_SPAN}s?
        | (?P<day>today|tonight|tomorrow) | (?P<date>\d{{4}}-\d\d-\d\d)(?<!for\ [\d-]++))
    | this\ {_SPAN} | (?P<day>today|tonight))\b(?!['’])""",
    regex.IGNORECASE | regex.VERBOSE,
)
_ANY_TIME = re.compile(rf"{'|'.join(_DAYS)}|tonight|tomorrow|-\d\d-")  # Far quicker to look for.
_COMMAND = regex.compile(
    r"(?:^|[,:;.] )(?:please )?(?:always|never|do not|don['’]t|use|avoid|skip|hold|keep|no)\b"
    r"|\b(?:must|frozen|freeze|not allowed)\b",
    regex.IGNORECASE,
)
_LOOKS_BACK = regex.compile(r"\b(?:decided|agreed|chose|found|learn(?:ed|t)|from|as of)\b", regex.I)
MAX_CHARS = 400
"""In a longer text, a time that is named is seldom about all of it."""


def is_temporary_rule(text: str) -> bool:
    return _time_in(text) is not None and bool(_COMMAND.search(text))


def lasts_until(text: str, said_at: datetime) -> datetime | None:
    """The end of what "until Friday" or "this week" meant when it was said."""
    found = _time_in(text)
    last_day = found and _last_day(found, said_at.date())
    return datetime.combine(last_day, time.max, said_at.tzinfo) if last_day else None


def _time_in(text: str) -> regex.Match[str] | None:
    """In "We decided today to use pnpm", the day is no limit."""
    may_name_one = len(text) <= MAX_CHARS and _ANY_TIME.search(text.casefold())
    found = _TIME.search(text) if may_name_one else None
    if found and (found["bound"] or "").lower() in ("until", "till"):
        return found
    return found if found and _COMMAND.search(text) and not _LOOKS_BACK.search(text) else None


def _last_day(found: regex.Match[str], today: date) -> date | None:
    span, later = (found["span"] or "").lower(), bool(found["next"])
    if found["date"]:
        return _date(found["date"])
    if found["day"]:
        return today + timedelta(days=found["day"].lower() == "tomorrow")
    if found["weekday"]:
        ahead = (_WEEKDAYS.index(found["weekday"].lower()) - today.weekday()) % 7 or 7
        return today + timedelta(days=ahead + 7 * later)
    if "the next" in found[0].lower():
        count = (found["count"] or "1").lower()
        return today + timedelta(days=_DAYS[span] * (_COUNTS.get(count) or int(count)))
    left = {
        "day": 0,
        "week": 6 - today.weekday() or 6,  # On a Sunday, people mean the week ahead.
        "month": calendar.monthrange(today.year, today.month)[1] - today.day,
    }
    return today + timedelta(days=left.get(span, _DAYS[span]) + _DAYS[span] * later)


def _date(text: str) -> date | None:
    try:
        return date.fromisoformat(text)
    except ValueError:
        return None
