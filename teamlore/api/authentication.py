from dataclasses import replace
from typing import Any
from urllib.parse import unquote

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import BaseAuthentication
from rest_framework.request import Request

from accounts.admission import admit
from accounts.base.inputs import Input
from accounts.namespace_names import NamespaceName
from accounts.principal import Principal
from memory.text.redaction import scrub


class Home(Input):
    """Ties a call to a project, as it does a connection over MCP."""

    namespace: NamespaceName


class BearerAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[None, Principal]:
        principal = admit(request.META.get("HTTP_AUTHORIZATION", ""), request.path)
        if named := request.META.get("HTTP_TEAMLORE_NAMESPACE"):
            home, _ = scrub(Home.parse({"namespace": unquote(named)}))
            principal = replace(principal, home_namespace=home.namespace)
        return None, principal


class BearerScheme(OpenApiAuthenticationExtension):
    target_class = BearerAuthentication
    name = "ApiKey"

    def get_security_definition(self, auto_schema: object) -> dict[str, Any]:
        return {"type": "http", "scheme": "bearer", "description": "An API key: `tl_...`"}
