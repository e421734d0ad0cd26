"""How django-allauth behaves here."""

from types import SimpleNamespace
from typing import Any
from urllib.parse import urlsplit

from allauth.account.adapter import DefaultAccountAdapter
from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from django.conf import settings
from django.core.exceptions import ValidationError
from django.http import HttpRequest

from accounts import invitations, mail
from accounts.base.errors import NotFound, RateLimited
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
        if self.request.path.endswith("/signup/") and not _may_sign_up(self.request, email):
            raise ValidationError("Use the address that was invited.")
        return email

    def send_mail(self, template_prefix: str, email: str, context: dict[str, Any]) -> None:
        site = SimpleNamespace(name="Teamlore", domain=urlsplit(settings.PUBLIC_URL).netloc)
        context = {"request": self.request, "email": email} | context | {"current_site": site}
        message = self.render_mail(template_prefix, email, context)
        mail.try_now(mail.store(email, message.subject, message.body))


class SignOnAdapter(DefaultSocialAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest, sociallogin: Any) -> bool:
        return _may_sign_up(request, sociallogin.user.email)

    def pre_social_login(self, request: HttpRequest, sociallogin: Any) -> None:
        """An account that a command made has no verified address, and would be sent a mail."""
        verified = {one.email.lower() for one in sociallogin.email_addresses if one.verified}
        if sociallogin.is_existing and sociallogin.user.email in verified:
            sociallogin.user.vouch_for_address()


def _may_sign_up(request: HttpRequest, email: str) -> bool:
    """Where sign-up is by invitation, one that names a person lets in nobody else."""
    if settings.SIGNUP == "open":
        return True
    invitation = _invitation(request)
    return invitation is not None and invitation.email in (None, email.lower())


def _invitation(request: HttpRequest) -> invitations.InvitationDetails | None:
    try:
        return invitations.look_up(request.session.get(INVITATION, ""))
    except NotFound:
        return None
