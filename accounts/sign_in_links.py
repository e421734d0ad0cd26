"""One-time links with which the operator lets someone in who has no password or no mail."""

from django.conf import settings
from django.contrib.auth.tokens import PasswordResetTokenGenerator

from accounts.base.errors import NotFound
from accounts.models import User


class _Tokens(PasswordResetTokenGenerator):
    """Signing in changes `last_login`, which ends the token."""

    key_salt = "teamlore.sign-in"


def link_for(email: str) -> str:
    user = User.objects.filter(email=email.lower(), is_active=True).first()
    if user is None:
        raise NotFound("Nobody has this address.", field="email")
    return f"{settings.PUBLIC_URL}/accounts/link/{user.id}/{_Tokens().make_token(user)}"


def redeem(user_id: int, token: str) -> User:
    """The operator vouches for the address."""
    user = User.objects.filter(id=user_id, is_active=True).first()
    if user is None or not _Tokens().check_token(user, token):
        raise NotFound("This link was used or has expired; `teamlore signinlink` makes another.")
    user.vouch_for_address()
    return user
