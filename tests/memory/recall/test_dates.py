from datetime import UTC, datetime

import pytest

from memory.recall.dates import find_period

NOW = datetime(2026, 5, 13, 15, tzinfo=UTC)  # A Wednesday.


@pytest.mark.parametrize(
    ("query", "start", "end"),
    [
        ("what broke yesterday", "2026-05-12", "2026-05-13"),
        ("last week", "2026-05-04", "2026-05-11"),
        ("this month", "2026-05-01", "2026-06-01"),
        ("last month", "2026-04-01", "2026-05-01"),
        ("last quarter", "2026-01-01", "2026-04-01"),
        ("in the last 3 days", "2026-05-10", "2026-05-14"),
        ("past two weeks", "2026-04-29", "2026-05-14"),
        ("2 months ago", "2026-03-01", "2026-04-01"),
        ("last Wednesday", "2026-05-06", "2026-05-07"),
        ("in March", "2026-03-01", "2026-04-01"),
        ("in December", "2025-12-01", "2026-01-01"),
        ("since March", "2026-03-01", "2026-05-14"),
        ("on 3rd of June, 2023", "2023-06-03", "2023-06-04"),
        ("Sept 3, 2023", "2023-09-03", "2023-09-04"),
        ("2024-02-29", "2024-02-29", "2024-03-01"),
        ("2024-02-29T10:00:00Z", "2024-02-29", "2024-03-01"),
        ("decisions 2025-06", "2025-06-01", "2025-07-01"),
        ("before June 2025", "1900-01-01", "2025-06-01"),
        ("after March", "2026-04-01", "2026-05-14"),
        ("between March 2025 and July 2025", "2025-03-01", "2025-08-01"),
        ("during 2022", "2022-01-01", "2023-01-01"),
    ],
)
def test_a_period_is_read(query, start, end):
    period = find_period(query, NOW)
    assert (str(period.start.date()), str(period.end.date())) == (start, end)


@pytest.mark.parametrize(
    "query",
    ["this may fail", "RSA 2048 keys", "deploy on Friday", "2026-13-45", "last day of a cycle"],
)
def test_other_words_and_numbers_are_no_period(query):
    assert find_period(query, NOW) is None
