"""Find the period that a query speaks of, such as "last week" or "in March 2026"."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import regex
from dateutil.relativedelta import relativedelta

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {name[:3]: number for number, name in enumerate(_MONTHS.split(), start=1)}
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_COUNTS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_UNITS = {
    "day": relativedelta(days=1),
    "week": relativedelta(weeks=1),
    "month": relativedelta(months=1),
    "quarter": relativedelta(months=3),
    "year": relativedelta(years=1),
}

_MONTH = rf"(?P<month>{'|'.join([*_MONTHS.split(), 'sept', *_MONTH_NUMBERS])})\.?"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_COUNT = rf"(?P<count>\d{{1,3}}|an?|few|{'|'.join(_COUNTS)})"
_UNIT = rf"(?P<unit>{'|'.join(_UNITS)})"
# "May" and "March" are verbs too, and 2048 is a number, so alone they need a preposition.
_PREPOSITION = r"(?:in|during|since|after|before|until|from|of|last|early|late|mid)[ -]"
_BOUND = regex.compile(r"\b(?:since|after|before|until)\b", regex.IGNORECASE | regex.ASCII)
_RANGE = regex.compile(
    r"\b(?:between|from) (?P<first>.{3,20}?) (?:and|to) (?P<last>.{3,20})", regex.IGNORECASE
)
_LONG_AGO = datetime(1900, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Period:
    start: datetime
    end: datetime
    """Exclusive."""
    phrase: str = ""
    """The words of the query that name it."""
    every_year: bool = False
    """True for "in March": the latest March is meant most, but earlier ones count too."""


def find_period(query: str, now: datetime) -> Period | None:
    """Periods are read in UTC, so the server's zone changes nothing."""
    today = now.astimezone(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
    if span := _RANGE.search(query):
        first, last = (_first_period(f"in {span[end]}", today) for end in ("first", "last"))
        if first and last and first.start < last.end:
            return Period(first.start, last.end, span[0])
    return _first_period(query, today)


def _first_period(query: str, today: datetime) -> Period | None:
    for pattern, read in _READERS:
        if not (match := pattern.search(query)):
            continue
        parts = {name: value.lower() for name, value in match.groupdict().items() if value}
        try:
            start, end = read(parts, today)
        except ValueError:  # Such as 31 February.
            continue
        if bound := _BOUND.search(query, max(match.start() - 8, 0), match.end()):
            tomorrow = today + _UNITS["day"]
            start, end = {
                "since": (start, tomorrow),
                "after": (end, tomorrow),
                "before": (_LONG_AGO, start),
                "until": (_LONG_AGO, end),
            }[bound[0].lower()]
            return Period(start, end, f"{bound[0]} {match[0]}")
        return Period(start, end, match[0], every_year="month" in parts and "year" not in parts)
    return None


Span = tuple[datetime, datetime]


def _calendar_date(parts: dict[str, str], today: datetime) -> Span:
    named = parts.get("month", "1")
    month = int(named) if named.isdigit() else _MONTH_NUMBERS[named[:3]]
    day = int(parts.get("day", 1))
    year = int(parts.get("year", today.year - ((month, day) > (today.month, today.day))))
    start = datetime(year, month, day, tzinfo=UTC)
    unit = next(unit for unit in ("day", "month", "year") if unit in parts)
    return start, start + _UNITS[unit]


def _named_day(parts: dict[str, str], today: datetime) -> Span:
    name = parts["name"]
    if name in _WEEKDAYS:
        days_back = (today.weekday() - _WEEKDAYS.index(name) - 1) % 7 + 1
    else:
        days_back = int(name == "yesterday")
    start = today - timedelta(days=days_back)
    return start, start + _UNITS["day"]


def _this_or_last(parts: dict[str, str], today: datetime) -> Span:
    unit = parts["unit"]
    current = _start_of(unit, today)
    if parts["which"] == "this":
        return current, current + _UNITS[unit]
    # By "last week" people mean the calendar week before this one, or just some days ago.
    end = max(current, today - timedelta(days=2)) if unit == "week" else current
    return current - _UNITS[unit], end


def _past(parts: dict[str, str], today: datetime) -> Span:
    return today - _UNITS[parts["unit"]] * _count(parts), today + _UNITS["day"]


def _ago(parts: dict[str, str], today: datetime) -> Span:
    unit = parts["unit"]
    start = _start_of(unit, today - _UNITS[unit] * _count(parts))
    return start, start + _UNITS[unit]


def _count(parts: dict[str, str]) -> int:
    word = parts.get("count", "1")
    if word.isdigit():
        return int(word)
    return _COUNTS.index(word) + 1 if word in _COUNTS else 3 if word == "few" else 1


def _start_of(unit: str, day: datetime) -> datetime:
    return {
        "day": day,
        "week": day - timedelta(days=day.weekday()),
        "month": day.replace(day=1),
        "quarter": day.replace(month=day.month - (day.month - 1) % 3, day=1),
        "year": day.replace(month=1, day=1),
    }[unit]


_READERS: list[tuple[regex.Pattern[str], Callable[[dict[str, str], datetime], Span]]] = [
    (regex.compile(rf"\b{pattern}\b", regex.IGNORECASE | regex.ASCII), read)
    for pattern, read in [
        (rf"{_YEAR}-(?P<month>\d\d)-(?P<day>\d\d)(?:T[\d:.]+Z?)?", _calendar_date),
        (rf"{_YEAR}-(?P<month>\d\d)(?!-)", _calendar_date),
        (rf"{_DAY} (?:of )?{_MONTH},? ?{_YEAR}", _calendar_date),
        (rf"{_MONTH} {_DAY},? ?{_YEAR}", _calendar_date),
        (rf"{_MONTH},? (?:of )?{_YEAR}", _calendar_date),
        (rf"(?:on|since) (?:the )?{_DAY} (?:of )?{_MONTH}", _calendar_date),
        (rf"{_MONTH} {_DAY}", _calendar_date),
        (rf"{_PREPOSITION}{_MONTH}", _calendar_date),
        (rf"{_PREPOSITION}{_YEAR}", _calendar_date),
        (rf"(?:the last|past|last(?= {_COUNT} ))(?: {_COUNT})? {_UNIT}s?(?! of)", _past),
        (rf"(?P<which>this|last|previous) {_UNIT}(?! of)", _this_or_last),
        (rf"{_COUNT} {_UNIT}s? ago", _ago),
        (r"(?P<name>today|yesterday)", _named_day),
        (rf"(?:last|since) (?P<name>{'|'.join(_WEEKDAYS)})", _named_day),
    ]
]
