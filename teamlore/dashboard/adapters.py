"""How django-allauth behaves here."""

from types import SimpleNamespace
from typing import Any
from urllib.parse import urlsplit

from allauth.account.adapter import DefaultAccountAdapter
from allauth.core.exceptions import ImmediateHttpResponse
from django.conf import settings
from django.core.exceptions import ValidationError
from django.http import HttpRequest

from accounts import invitations
from accounts.errors import NotFound, RateLimited
from teamlore.dashboard import errors

INVITATION = "invitation"


class AccountAdapter(DefaultAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return settings.SIGNUP == "open" or _invitation(request) is not None

    def pre_authenticate(self, request: HttpRequest, **credentials: Any) -> None:
        """After too many wrong passwords, allauth would answer 200 with a form."""
        try:
            super().pre_authenticate(request, **credentials)
        except ValidationError:
            locked = RateLimited("Too many wrong passwords; wait five minutes.", retry_after=300)
            raise ImmediateHttpResponse(errors.refusal(request, locked)) from None

    def clean_email(self, email: str) -> str:
        """Where sign-up is by invitation, one that names a person lets in nobody else."""
        is_new = settings.SIGNUP != "open" and self.request.path.endswith("/signup/")
        invitation = _invitation(self.request) if is_new else None
        if invitation and invitation.email not in (None, email.lower()):
            raise ValidationError("Use the address that was invited.")
        return email

    def send_mail(self, template_prefix: str, email: str, context: dict[str, Any]) -> None:
        site = SimpleNamespace(name="Teamlore", domain=urlsplit(settings.PUBLIC_URL).netloc)
        super().send_mail(template_prefix, email, context | {"current_site": site})


def _invitation(request: HttpRequest) -> invitations.InvitationDetails | None:
    try:
        return invitations.look_up(request.session.get(INVITATION, ""))
    except NotFound:
        return None
