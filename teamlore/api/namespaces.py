from rest_framework.views import APIView

from accounts.principal import Principal
from memory import policies
from memory.policies import NamespaceDetails, NamespaceList, Policy
from teamlore.api.endpoint import endpoint


class NamespacesView(APIView):
    @endpoint("list_namespaces", {200: NamespaceList})
    def get(self, principal: Principal) -> NamespaceList:
        """The namespaces that you may read, with their policies."""
        return policies.list_namespaces(principal)

    @endpoint("set_namespace_policy", {200: NamespaceDetails}, body=Policy, idempotent=True)
    def post(self, principal: Principal, policy: Policy) -> NamespaceDetails:
        """Set a namespace's policy. Names may hold slashes, so the name goes in the body."""
        return policies.set_policy(principal, policy)
