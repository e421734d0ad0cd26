"""A team's quotas. A full one refuses what would add to it, and never a read."""

import regex

from accounts.base import locks
from accounts.base.errors import Invalid, QuotaFull
from accounts.models import Plan, Usage
from accounts.plans import usage

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
# The work follows the length, so text without spaces is metered by that.
_WORD = regex.compile(rf"[{_UNSPACED}]{{1,2}}|[^\s{_UNSPACED}]{{1,30}}")


def of_team(team_id: int) -> Plan:
    return Plan.objects.get(team__id=team_id)


def require_known(name: str) -> None:
    names = list(Plan.objects.order_by("name").values_list("name", flat=True))
    if name not in names:
        raise Invalid(f"Use one of {', '.join(names)}.", field="plan")


def words_this_month(team_id: int) -> int:
    return usage.total(team_id, Usage.Meter.INGESTED_WORDS, usage.today().replace(day=1))


def count_words(text: str) -> int:
    return _WORD.subn("", text)[1]


def require_words(team_id: int, words: int) -> None:
    """Call this in the transaction that meters them, so that the next caller sees them."""
    quota = of_team(team_id).ingested_words
    if quota is None:
        return
    locks.take(locks.OfTeam.WORD_QUOTA, team_id)
    if words > (left := max(quota - words_this_month(team_id), 0)):
        raise QuotaFull(
            f"This has {words:,} words, and {left:,} of the plan's {quota:,} are left this month. "
            "Send less, wait for the next month, or change the plan.",
            field="text",
        )
