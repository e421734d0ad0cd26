from django.urls import path

from teamlore.oauth import consent, endpoints

app_name = "oauth2_provider"  # The toolkit finds its endpoints by these names.

urlpatterns = [
    path(".well-known/oauth-authorization-server", endpoints.server_metadata),
    path(".well-known/oauth-protected-resource", endpoints.resource_metadata),
    path(".well-known/oauth-protected-resource/<path:path>", endpoints.resource_metadata),
    path("oauth/authorize", consent.authorize, name="authorize"),
    path("oauth/token", endpoints.token, name="token"),
    path("oauth/revoke", endpoints.revoke, name="revoke-token"),
    path("oauth/register", endpoints.register, name="dcr-register"),
]
