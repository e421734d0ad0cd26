"""The weekly mail, which gives a reviewer who asked for it the first items of their inbox."""

from collections.abc import Sequence
from datetime import timedelta

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.text import Truncator

from accounts import mail, setbacks
from accounts.authentication import principal_of_member
from accounts.models import Membership
from accounts.principal import Principal, Role, Scope
from accounts.tenancy import enter_team
from memory.review import agenda
from memory.text.visible import visible

EVERY = timedelta(days=7)
ITEMS = 5

_WHY = {
    "conflict": "Contradicts another",
    "disputed": "Called wrong",
    "stale": "Its files changed",
    "proposed": "A change is proposed",
    "pending": "Waits for approval",
    "duplicate": "Repeats another",
    "new": "New",
}


def subscribe(principal: Principal, *, wanted: bool) -> None:
    """The first one comes at once, which shows what to expect."""
    principal.require(Scope.ADMIN, "get the weekly mail")
    own = Membership.objects.filter(team_id=principal.team_id, user_id=principal.user_id or 0)
    own.filter(weekly_mail_due__isnull=wanted).update(
        weekly_mail_due=timezone.now() if wanted else None
    )


def write_due() -> None:
    letters = setbacks.Rows("weekly_mail", None)
    for membership_id in _due().values_list("id", flat=True):
        letters.each([membership_id], _write)


def _due() -> QuerySet[Membership]:
    return Membership.objects.filter(
        weekly_mail_due__lte=timezone.now(),
        role__in=[Role.ADMIN, Role.OWNER],
        user__is_active=True,
        team__deleted_at=None,
    )


def _write(membership_ids: Sequence[int]) -> None:
    for membership in _due().filter(id__in=membership_ids).select_related("team", "user"):
        with enter_team(membership.team_id):
            # Of two workers, the second finds that it is no longer due.
            row = Membership.objects.filter(id=membership.id, weekly_mail_due__lte=timezone.now())
            if not row.update(weekly_mail_due=timezone.now() + EVERY):
                continue
            reviewer = principal_of_member(membership, "dashboard", via="dashboard")
            found = agenda.get_agenda(reviewer, agenda.AgendaListing(limit=ITEMS))
            if found.results:
                subject = f"[Teamlore] {found.waiting:,} to review in {membership.team.name}"
                mail.store(reviewer.email, subject, _body(found, membership.team.slug))


def _body(found: agenda.Agenda, slug: str) -> str:
    link = f"{settings.PUBLIC_URL}/t/{slug}/review"
    items = "\n\n".join(map(_paragraph, found.results))
    return f"These matter most this week.\n\n{items}\n\nSettle them, or stop this mail:\n{link}\n"


def _paragraph(item: agenda.AgendaItem) -> str:
    why = next((words for reason, words in _WHY.items() if reason in item.reasons), "New")
    if item.job and len(item.job.lessons) > 1:
        why += f", the first of {len(item.job.lessons)} from one source"
    shown = f", shown {item.shown:,}×" if item.shown else ""
    texts = [item.memory.text, *(one.other.text for one in item.concerns if one.other)][:2]
    lines = (f"  > {Truncator(' '.join(visible(text).split())).chars(200)}" for text in texts)
    return "\n".join([f"{why} ({item.memory.namespace}{shown})", *lines])
