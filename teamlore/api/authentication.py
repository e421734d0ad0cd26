from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import BaseAuthentication
from rest_framework.request import Request

from accounts.admission import admit
from accounts.principal import Principal


class BearerAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[None, Principal]:
        return None, admit(request.META.get("HTTP_AUTHORIZATION", ""), request.path)


class BearerScheme(OpenApiAuthenticationExtension):
    target_class = BearerAuthentication
    name = "ApiKey"

    def get_security_definition(self, auto_schema: object) -> dict[str, Any]:
        return {"type": "http", "scheme": "bearer", "description": "An API key: `tl_...`"}
