"""How people sign in, and how their agents get tokens."""

from typing import Any
from urllib.parse import unquote, urlsplit

from django.conf import global_settings
from django.core.exceptions import ImproperlyConfigured

from teamlore.settings.service import PUBLIC_URL, env

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
PASSWORD_HASHERS = [*global_settings.PASSWORD_HASHERS, "accounts.hashers.RandomSecretHasher"]
PASSWORD_RESET_TIMEOUT = 24 * 3600
LOGIN_REDIRECT_URL = "/"

SIGNUP = env.choice("TEAMLORE_SIGNUP", "open", "invitation")
ACCOUNT_ADAPTER = "teamlore.dashboard.adapters.AccountAdapter"
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
ACCOUNT_EMAIL_VERIFICATION = "mandatory"
ACCOUNT_LOGIN_ON_EMAIL_CONFIRMATION = True
ACCOUNT_EMAIL_SUBJECT_PREFIX = "[Teamlore] "
ACCOUNT_EMAIL_NOTIFICATIONS = True
ACCOUNT_REAUTHENTICATION_REQUIRED = True
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_DEFAULT_HTTP_PROTOCOL = urlsplit(PUBLIC_URL).scheme
ALLAUTH_TRUSTED_PROXY_COUNT = int(env.choice("TEAMLORE_TRUSTED_PROXIES", *"012345"))
MFA_TOTP_ISSUER = "Teamlore"


def _app(prefix: str, **more: Any) -> dict[str, Any]:
    app = {"client_id": env.text(f"{prefix}_CLIENT_ID"), "secret": env.text(f"{prefix}_SECRET")}
    if not all(app.values()):
        raise ImproperlyConfigured(f"Set both {prefix}_CLIENT_ID and {prefix}_SECRET.")
    return app | more


SOCIALACCOUNT_ADAPTER = "teamlore.dashboard.adapters.SignOnAdapter"
# The operator chose these providers, so an address that one has verified opens its account.
SOCIALACCOUNT_EMAIL_AUTHENTICATION = SOCIALACCOUNT_EMAIL_AUTHENTICATION_AUTO_CONNECT = True
SOCIALACCOUNT_PROVIDERS: dict[str, Any] = {}
if env.text("TEAMLORE_GITHUB_CLIENT_ID") or env.text("TEAMLORE_GITHUB_SECRET"):
    SOCIALACCOUNT_PROVIDERS["github"] = {"SCOPE": ["user:email"], "APP": _app("TEAMLORE_GITHUB")}
if _issuer := env.url("TEAMLORE_OIDC_ISSUER", "https", "http"):
    _name = env.text("TEAMLORE_OIDC_NAME", "single sign-on")
    SOCIALACCOUNT_PROVIDERS["openid_connect"] = {
        "OAUTH_PKCE_ENABLED": True,
        "APP": _app(
            "TEAMLORE_OIDC", provider_id="sso", name=_name, settings={"server_url": _issuer}
        ),
    }

_mail = urlsplit(env.url("TEAMLORE_EMAIL_URL", "smtp", "smtps"))
EMAIL_BACKEND = "teamlore.ops.mail.PrintedMail"
DEFAULT_FROM_EMAIL = env.text("TEAMLORE_EMAIL_FROM", f"teamlore@{urlsplit(PUBLIC_URL).hostname}")
if _mail.scheme:
    EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    EMAIL_USE_SSL = _mail.scheme == "smtps"
    # Only a relay on this machine is spoken to in the clear.
    EMAIL_USE_TLS = not EMAIL_USE_SSL and _mail.hostname not in ("127.0.0.1", "localhost", "::1")
    EMAIL_HOST = _mail.hostname or ""
    try:
        EMAIL_PORT = _mail.port or (465 if EMAIL_USE_SSL else 587)
    except ValueError:
        raise ImproperlyConfigured("TEAMLORE_EMAIL_URL must have a number as its port.") from None
    EMAIL_HOST_USER = unquote(_mail.username or "")
    EMAIL_HOST_PASSWORD = unquote(_mail.password or "")
    EMAIL_TIMEOUT = 10

CLIENT_PACKAGE = env.text("TEAMLORE_CLIENT_PACKAGE", "./client")
ALLOWED_ORIGINS = env.origins("TEAMLORE_ALLOWED_ORIGINS")

OAUTH2_PROVIDER_APPLICATION_MODEL = "accounts.Application"
OAUTH2_PROVIDER_GRANT_MODEL = "accounts.Grant"
OAUTH2_PROVIDER_ACCESS_TOKEN_MODEL = "accounts.AccessToken"
OAUTH2_PROVIDER_REFRESH_TOKEN_MODEL = "accounts.RefreshToken"
OAUTH2_PROVIDER_ID_TOKEN_MODEL = "accounts.IDToken"
# It warns of http redirects, which `accounts.oauth.clients` allows only on loopback.
SILENCED_SYSTEM_CHECKS = ["oauth2_provider.W008"]
REFRESH_TOKEN_SECONDS = 90 * 24 * 3600
OAUTH2_PROVIDER = {
    "OAUTH2_VALIDATOR_CLASS": "accounts.oauth.validator.TeamValidator",
    "OIDC_ISS_ENDPOINT": PUBLIC_URL,
    "SCOPES": {"read": "Read", "write": "Write", "offline_access": "Stay connected"},
    "DEFAULT_SCOPES": ["read", "write"],
    "ACCESS_TOKEN_EXPIRE_SECONDS": 8 * 3600,  # Every request checks the membership anyway.
    "REFRESH_TOKEN_EXPIRE_SECONDS": REFRESH_TOKEN_SECONDS,
    "REFRESH_TOKEN_REUSE_PROTECTION": True,
    "OAUTH2_GRANT_TYPES_SUPPORTED": ["authorization_code", "refresh_token"],
    "OAUTH2_RESPONSE_TYPES_SUPPORTED": ["code"],
    "OAUTH2_TOKEN_ENDPOINT_AUTH_METHODS_SUPPORTED": [
        "none",
        "client_secret_basic",
        "client_secret_post",
    ],
    "CLIENT_SECRET_HASHER": "random_secret",
    "DCR_ENABLED": True,
    "CIMD_ENABLED": env.choice("TEAMLORE_CLIENT_DOCUMENTS", "on", "off") == "on",
    "CIMD_METADATA_FETCHER": "accounts.oauth.clients.MetadataFetcher",
    "CIMD_MAX_CONCURRENT_FETCHES": 2,  # Each holds one of the threads that serve requests.
    "ALLOW_LOCALHOST_LOOPBACK": True,
    "ALLOWED_REDIRECT_URI_SCHEMES": ["https", "http", "cursor", "vscode", "vscode-insiders"],
    **{
        f"COMPLIANT_BCP_RFC9700_{rule}": True
        for rule in (
            "PKCE_METHOD",
            "AUTHZ_RESPONSE_ISS",
            "TOKEN_STORAGE",
            "IMPLICIT_GRANT",
            "PASSWORD_GRANT",
            "ACCESS_TOKEN_TRANSPORT",
        )
    },
}
