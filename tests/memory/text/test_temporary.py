from datetime import UTC, datetime

import pytest

from memory.text.temporary import lasts_until

WEDNESDAY = datetime(2026, 8, 12, 9, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "last_day"),
    [
        ("Until the end of this week, always use the backup registry.", "2026-08-16"),
        ("Do not merge anything this week.", "2026-08-16"),
        ("Staging is frozen until Friday.", "2026-08-14"),
        ("Avoid the EU cluster for the next two weeks.", "2026-08-26"),
        ("Use the mirror for the rest of the month.", "2026-08-31"),
        ("The old host answers until 2026-10-01.", "2026-10-01"),
        ("We decided today to use pnpm.", None),
        ("Never deploy on Friday.", None),
        ("Always use today's date in file names.", None),
        ("We stay on Postgres until the table passes a billion rows.", None),
        ("The old host answers until 2026-13-45.", None),
    ],
)
def test_a_rule_lasts_as_long_as_it_says(text, last_day):
    until = lasts_until(text, WEDNESDAY)
    assert (until and until.date().isoformat()) == last_day
