"""Read dates as people and spreadsheets write them, without guessing at day and month."""

import re
from datetime import UTC, datetime, timedelta
from typing import Any, Literal

from dateutil import parser

from accounts.base.errors import Invalid
from accounts.base.inputs import printable
from memory.text.secrets import redact

DateOrder = Literal["day_first", "month_first"]

_TWO_NUMBERS = re.compile(r"(?<![\d:/.-])(\d{1,2})([/.-]) ?(\d{1,2})\2 ?(?:\d{4}|\d{2})(?![\d/.-])")
_NUMBER = re.compile(r"\d{5,19}(?:[.,]\d+)?")
_CJK = re.compile(r"(\d{4})\s*[年년]\s*(\d+)\s*[月월]\s*(\d+)\s*[日일]")
_SPREADSHEET_DAY_0 = datetime(1899, 12, 30, tzinfo=UTC)
_UNLIKE_DEFAULTS = (datetime(2000, 1, 1), datetime(2004, 3, 2))  # noqa: DTZ001
_HOURS_FROM_UTC = {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_HOURS_FROM_UTC |= {"CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9}


class Dates:
    """Shown every date of a file first, it learns the order from those that allow only one."""

    def __init__(self, order: DateOrder | None) -> None:
        self._given = order
        self._seen: set[DateOrder] = set()

    def observe(self, fields: dict[str, Any]) -> None:
        for name, value in fields.items():
            if name.endswith("_at") and (found := _TWO_NUMBERS.search(str(value))):
                first, second = int(found[1]), int(found[3])
                if min(first, second) <= 12 < max(first, second) <= 31:
                    self._seen.add("day_first" if first > 12 else "month_first")

    def read_all(self, fields: dict[str, Any]) -> dict[str, Any]:
        dated = {name: value for name, value in fields.items() if name.endswith("_at")}
        return fields | {
            name: self._read(one, name) if one else None for name, one in dated.items()
        }

    def _read(self, value: object, field: str) -> datetime | str:
        """A day with no time stays a string, since it may mean the start of the day or its end."""
        text = _CJK.sub(r"\1-\2-\3", str(value).strip())
        try:
            moment = _from_number(text) or _from_iso(text) or self._from_words(text, field)
        except (ValueError, OverflowError, OSError):
            advice = "is not a whole date in a known zone; write it as 2026-03-01T09:30:00Z."
            raise Invalid(f"{_quoted(text)} {advice}", field=field) from None
        is_day = ":" not in text and moment.time() == datetime.min.time()
        return moment.date().isoformat() if is_day else moment

    def _from_words(self, text: str, field: str) -> datetime:
        found = _TWO_NUMBERS.search(text)
        day_first = found is not None and self._is_day_first(found, field)
        # dateutil fills in what is missing, which shows as a difference between two defaults.
        [moment] = {
            parser.parse(text[:100], default=default, dayfirst=day_first, tzinfos=_offset)
            for default in _UNLIKE_DEFAULTS
        }
        return moment

    def _is_day_first(self, found: re.Match[str], field: str) -> bool:
        first, second = int(found[1]), int(found[3])
        if first == second or max(first, second) > 12:
            return 12 < first <= 31
        if self._given or len(self._seen) == 1:
            return (self._given or next(iter(self._seen))) == "day_first"
        if found[2] == "." and not self._seen:  # No country writes the month first with dots.
            return True
        raise Invalid(
            f"{_quoted(found[0])} is ambiguous: the day or the month may come first. Import with "
            "date_order set to day_first or month_first, or write it as 2026-03-01.",
            field=field,
        )


def _offset(zone: str | None, seconds: int | None) -> int | None:
    """dateutil would drop a zone that it does not know, such as IST, which names three."""
    if zone is None or seconds is not None:
        return seconds
    if zone not in _HOURS_FROM_UTC:
        raise ValueError(zone)
    return _HOURS_FROM_UTC[zone] * 3600


def _from_iso(text: str) -> datetime | None:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return None


def _from_number(text: str) -> datetime | None:
    """A spreadsheet's count of days, or seconds since 1970 down to nanoseconds."""
    if not _NUMBER.fullmatch(text) or (len(text) in (8, 14) and text.startswith(("19", "20"))):
        return None
    number = float(text.replace(",", "."))
    if number < 100_000:
        return _SPREADSHEET_DAY_0 + timedelta(seconds=round(number * 86_400))
    if number < 10**8:
        raise ValueError(text)
    while number > 10**11:
        number /= 1000
    return datetime.fromtimestamp(number, UTC)


def _quoted(text: str) -> str:
    """Redacted before it is shortened, since half a secret matches no rule."""
    return f'"{printable(redact(text).text, 40)}"'
