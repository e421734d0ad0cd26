"""Carry what a person chose at consent from the code to every token that follows from it."""

from datetime import timedelta
from typing import Any

from django.db.models import Q
from django.utils import timezone
from oauth2_provider.oauth2_validators import OAuth2Validator

from accounts import keys
from accounts.models import AccessToken, Application, Grant, RefreshToken
from accounts.oauth import resources

RETRY_WINDOW = timedelta(seconds=30)
MAX_TWINS = 10


class TeamValidator(OAuth2Validator):
    def validate_code(
        self, client_id: str, code: str, client: Application, request: Any, *args: Any, **kw: Any
    ) -> bool:
        request.consent = Grant.objects.filter(code=code, application=client).first()
        return _stands(request.consent) and super().validate_code(client_id, code, client, request)

    def validate_refresh_token(
        self, refresh_token: str, client: Application, request: Any, *args: Any, **kw: Any
    ) -> bool:
        """A replay ends the connection, unless it comes so soon that it is a retry or a twin."""
        token = RefreshToken.objects.filter(token_checksum=keys.digest_of(refresh_token)).first()
        request.consent = token
        if token is None or not _stands(token):
            return False
        if token.revoked and token.revoked > timezone.now() - RETRY_WINDOW:
            return token.application == client and _admit_twin(token, request)
        return super().validate_refresh_token(refresh_token, client, request)

    def get_original_scopes(self, refresh_token: str, request: Any, *args: Any, **kw: Any) -> Any:
        twins_scope = getattr(request, "twins_scope", None)
        return twins_scope or super().get_original_scopes(refresh_token, request)

    def is_within_original_scope(
        self, scopes: list[str], refresh_token: str, request: Any, *args: Any, **kw: Any
    ) -> bool:
        """Clients ask again for all that we advertise, and get as much as the person gave."""
        granted = self.get_original_scopes(refresh_token, request).split()
        asked = set(scopes) - {"offline_access"} or set(granted)
        request.scopes = [scope for scope in granted if scope in asked]
        return bool(request.scopes) and asked <= set(resources.SCOPES)

    def revoke_token(self, token: str, hint: str, request: Any, *args: Any, **kw: Any) -> None:
        """Any token of a connection ends all of it, its twins too."""
        digest = keys.digest_of(token)
        named = Q(token_checksum=digest) | Q(access_token__token_checksum=digest)
        for one in RefreshToken.objects.filter(named, application=request.client):
            RefreshToken.revoke_family(one.token_family)

    def _check_and_set_request_resource(self, request: Any) -> None:
        named = [value for name, value in request.decoded_body or [] if name == "resource"]
        request.resource = [resources.canonical(url) for url in named if url]
        super()._check_and_set_request_resource(request)

    def _create_authorization_code(self, request: Any, *args: Any, **kwargs: Any) -> Grant:
        return _bind(super()._create_authorization_code(request, *args, **kwargs), request)

    def _create_access_token(self, expires: Any, request: Any, *args: Any, **kw: Any) -> Any:
        request.client.save(update_fields=["updated"])  # So that pruning spares it.
        return _bind(super()._create_access_token(expires, request, *args, **kw), request)

    def _create_refresh_token(self, request: Any, *args: Any, **kwargs: Any) -> RefreshToken:
        return _bind(super()._create_refresh_token(request, *args, **kwargs), request)


def _admit_twin(token: RefreshToken, request: Any) -> bool:
    """It gets a pair of its own, so that each of the two can go on refreshing alone."""
    family = RefreshToken.objects.filter(token_family=token.token_family, revoked=None)
    live = list(family.exclude(access_token=None).select_for_update().order_by("id"))
    recent = [one for one in live if one.created >= token.revoked]
    if not 0 < len(recent) < MAX_TWINS:
        return False
    # Or the toolkit would answer with the first pair, of which only the hashes are left.
    AccessToken.objects.filter(source_refresh_token=token).update(source_refresh_token=None)
    request.user, request.refresh_token_instance = token.user, token
    request.twins_scope = recent[0].access_token.scope
    return True


def _stands(consent: Grant | RefreshToken | None) -> bool:
    membership = consent.membership if consent else None
    return membership is not None and membership.user.is_active and not membership.team.deleted_at


def _bind(row: Grant | AccessToken | RefreshToken, request: Any) -> Any:
    row.membership, row.namespaces = request.consent.membership, request.consent.namespaces
    row.save(update_fields=["membership", "namespaces"])
    return row
