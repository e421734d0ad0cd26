"""django-oauth-toolkit's models, swapped so that a grant and its tokens name one membership."""

from django.contrib.postgres.fields import ArrayField
from django.db import models
from oauth2_provider import models as toolkit

from accounts.models.teams import Membership


class TeamConsent(models.Model):
    """What the person chose when they consented. It ends with their membership."""

    membership = models.ForeignKey(Membership, models.CASCADE, null=True, related_name="+")
    namespaces = ArrayField(models.TextField(), null=True, help_text="Null allows all.")

    class Meta:
        abstract = True


class Application(toolkit.AbstractApplication):
    pass


class Grant(toolkit.AbstractGrant, TeamConsent):
    class Meta(toolkit.AbstractGrant.Meta):
        pass


class AccessToken(toolkit.AbstractAccessToken, TeamConsent):
    last_used_at = models.DateTimeField(null=True)

    class Meta(toolkit.AbstractAccessToken.Meta):
        pass


class RefreshToken(toolkit.AbstractRefreshToken, TeamConsent):
    class Meta(toolkit.AbstractRefreshToken.Meta):
        pass


class IDToken(toolkit.AbstractIDToken):
    """Unused, but access tokens refer to it, and the toolkit's own would refer back to us."""
