"""Carry what a person chose at consent from the code to every token that follows from it."""

from datetime import timedelta
from typing import Any

from django.utils import timezone
from oauth2_provider.oauth2_validators import OAuth2Validator

from accounts import keys
from accounts.models import AccessToken, Application, Grant, RefreshToken
from accounts.oauth import resources

RETRY_WINDOW = timedelta(seconds=30)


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
        if token and token.revoked and token.revoked > timezone.now() - RETRY_WINDOW:
            return False
        request.consent = token
        return _stands(token) and super().validate_refresh_token(refresh_token, client, request)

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


def _stands(consent: Grant | RefreshToken | None) -> bool:
    membership = consent.membership if consent else None
    return membership is not None and membership.user.is_active and not membership.team.deleted_at


def _bind(row: Grant | AccessToken | RefreshToken, request: Any) -> Any:
    row.membership, row.namespaces = request.consent.membership, request.consent.namespaces
    row.save(update_fields=["membership", "namespaces"])
    return row
