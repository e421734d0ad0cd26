"""A team's quotas. A full one refuses what would add to it, and never a read."""

from accounts.base.errors import Invalid, QuotaFull
from accounts.models import Plan, Usage
from accounts.plans import usage


def of_team(team_id: int) -> Plan:
    return Plan.objects.get(team__id=team_id)


def require_known(name: str) -> None:
    names = list(Plan.objects.order_by("name").values_list("name", flat=True))
    if name not in names:
        raise Invalid(f"Use one of {', '.join(names)}.", field="plan")


def words_this_month(team_id: int) -> int:
    return usage.total(team_id, Usage.Meter.INGESTED_WORDS, usage.today().replace(day=1))


def require_words(team_id: int, words: int) -> None:
    quota = of_team(team_id).ingested_words
    if quota is not None and words > (left := max(quota - words_this_month(team_id), 0)):
        raise QuotaFull(
            f"This has {words:,} words, and {left:,} of the plan's {quota:,} are left this month. "
            "Send less, wait for the next month, or change the plan.",
            field="text",
        )
