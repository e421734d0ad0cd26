"""OAuth clients describe themselves, by registering or in a metadata document at their id."""

import re
from dataclasses import dataclass
from datetime import timedelta
from typing import Any
from urllib.parse import urlsplit

from django.core.exceptions import ValidationError
from django.core.management import call_command
from django.utils import timezone
from oauth2_provider import cimd
from oauth2_provider.models import clear_expired

from accounts.base.errors import Invalid
from accounts.base.inputs import printable
from accounts.models import Application

GRANT_TYPES = ["authorization_code", "refresh_token"]
AUTH_METHODS = ["none", "client_secret_basic", "client_secret_post"]
LOOPBACK = ("127.0.0.1", "localhost", "::1")
UNNAMED = "OAuth client"
MAX_NAME = 100
MAX_REDIRECTS = 20
UNUSED_FOR = timedelta(days=90)

_REDIRECT = re.compile(r"[!-~]{1,2000}")


@dataclass(frozen=True)
class Registration:
    application: Application
    auth_method: str
    secret: str | None


class MetadataFetcher(cimd.SafeMetadataFetcher):
    """The toolkit refuses a document that lists anything it lacks, as the big clients' all do."""

    def fetch(self, client_id: str) -> tuple[dict[str, Any], int]:
        document, max_age = super().fetch(client_id)
        try:
            usable = _usable(document)
        except Invalid as error:
            raise cimd.CIMDError(str(error)) from None
        methods = document.get("token_endpoint_auth_methods_supported")
        if isinstance(methods, list) and "none" in methods:
            usable["token_endpoint_auth_method"] = "none"
        return document | usable, max_age


def register(metadata: object) -> Registration:
    """RFC 7591. No registration token is issued: a client that changes registers again."""
    if not isinstance(metadata, dict):
        raise Invalid("Send a JSON object.", field="body")
    usable = _usable(metadata)
    method = metadata.get("token_endpoint_auth_method") or "client_secret_basic"
    if method not in AUTH_METHODS:
        raise Invalid(f"Use one of {', '.join(AUTH_METHODS)}.", field="token_endpoint_auth_method")
    is_public = method == "none"
    application = Application(
        name=usable["client_name"],
        redirect_uris=" ".join(usable["redirect_uris"]),
        client_type=Application.CLIENT_PUBLIC if is_public else Application.CLIENT_CONFIDENTIAL,
        authorization_grant_type=Application.GRANT_AUTHORIZATION_CODE,
        registration_source=Application.RegistrationSource.DCR,
    )
    secret = None if is_public else application.client_secret  # Saving replaces it with its hash.
    try:
        application.full_clean()
    except ValidationError as error:
        raise Invalid(" ".join(error.messages), field="redirect_uris") from None
    application.save()
    return Registration(application, method, secret)


def prune() -> None:
    """Remove expired codes and tokens, and the clients that nobody has used for long."""
    clear_expired()
    call_command("clearcimdapplications", verbosity=0)
    Application.objects.filter(
        registration_source=Application.RegistrationSource.DCR,
        updated__lt=timezone.now() - UNUSED_FOR,
        refreshtoken=None,
        grant=None,
    ).delete()


def _usable(metadata: dict[str, Any]) -> dict[str, Any]:
    grant_types = metadata.get("grant_types") or GRANT_TYPES
    if not isinstance(grant_types, list) or "authorization_code" not in grant_types:
        raise Invalid("List authorization_code, which is how people sign in.", field="grant_types")
    return {
        "client_name": _name(metadata.get("client_name")),
        "redirect_uris": _redirects(metadata.get("redirect_uris")),
        "grant_types": GRANT_TYPES,
    }


def _name(claimed: object) -> str:
    """It is shown to people and signs what the client writes, so it is one short, visible line."""
    if not isinstance(claimed, str | None):
        raise Invalid("Send a string.", field="client_name")
    visible = "".join(letter if letter.isprintable() else " " for letter in claimed or "")
    return " ".join(visible.split())[:MAX_NAME] or UNNAMED


def _redirects(uris: object) -> list[str]:
    if not isinstance(uris, list) or not 0 < len(uris) <= MAX_REDIRECTS:
        raise Invalid(f"List 1 to {MAX_REDIRECTS} addresses.", field="redirect_uris")
    for uri in uris:
        if not (isinstance(uri, str) and _REDIRECT.fullmatch(uri) and _keeps_codes_private(uri)):
            raise Invalid(
                f"{printable(str(uri))} must be an https or app address, or http on loopback.",
                field="redirect_uris",
            )
    return uris


def _keeps_codes_private(uri: str) -> bool:
    """It also has no user or backslash, by which a browser and we would read different hosts."""
    try:
        parts = urlsplit(uri)
        is_plain = parts.port != 0 and "@" not in parts.netloc and "\\" not in uri
    except ValueError:
        return False
    return is_plain and (parts.scheme != "http" or parts.hostname in LOOPBACK)
