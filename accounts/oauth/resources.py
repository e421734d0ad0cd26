"""What a token can be for (RFC 8707). A token for one of these opens no other."""

from collections.abc import Sequence

from django.conf import settings

API = "/api/v1"
MCP = ("/mcp", "/mcp/pensyve", "/mcp/mnemo", "/mcp/kappa", "/mcp/plur")
SCOPES = ("read", "write")


def at_path(path: str) -> str:
    return settings.PUBLIC_URL + _root_of(path)


def is_ours(url: str) -> bool:
    return url in [settings.PUBLIC_URL + path for path in (API, *MCP)]


def canonical(url: str) -> str:
    """Clients name the URL that they were given, with its query or final slash."""
    return url.partition("?")[0].removesuffix("/").lower()


def requested(urls: Sequence[str]) -> list[str]:
    """A client from before RFC 8707 names none, and may have been given any MCP URL."""
    return [canonical(url) for url in urls] or [at_path(path) for path in MCP]


def challenge(path: str, *, refused: bool) -> str:
    """The WWW-Authenticate header from which a client learns where to sign in (RFC 9728)."""
    metadata = f"{settings.PUBLIC_URL}/.well-known/oauth-protected-resource{_root_of(path)}"
    error = 'error="invalid_token", ' if refused else ""
    return f'Bearer {error}resource_metadata="{metadata}", scope="{" ".join(SCOPES)}"'


def _root_of(path: str) -> str:
    return path.removesuffix("/") if path.removesuffix("/") in MCP else API
