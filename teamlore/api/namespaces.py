from rest_framework.views import APIView

from accounts.principal import Principal
from memory.lifecycle import anchors, runs
from memory.organising import policies, rearranging
from memory.organising.policies import NamespaceDetails, NamespaceList, Policy
from memory.organising.rearranging import OneNamespace, Redirection
from memory.review.decisions import Changed, Relocation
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


class RenameView(APIView):
    @endpoint("rename_namespace", {200: NamespaceDetails}, body=Redirection, idempotent=True)
    def post(self, principal: Principal, request: Redirection) -> NamespaceDetails:
        """Rename a namespace. The old name stays as an alias."""
        return rearranging.rename(principal, request)


class MergeView(APIView):
    @endpoint("merge_namespace", {200: rearranging.Merged}, body=Redirection, idempotent=True)
    def post(self, principal: Principal, request: Redirection) -> rearranging.Merged:
        """Move all of one namespace into another, which takes its names as aliases."""
        return rearranging.merge(principal, request)


class DeleteView(APIView):
    @endpoint("delete_namespace", {200: NamespaceDetails}, body=OneNamespace, idempotent=True)
    def post(self, principal: Principal, request: OneNamespace) -> NamespaceDetails:
        """Hide a namespace now, and remove it for good after 30 days."""
        return rearranging.delete(principal, request)


class RestoreView(APIView):
    @endpoint("restore_namespace", {200: NamespaceDetails}, body=OneNamespace, idempotent=True)
    def post(self, principal: Principal, request: OneNamespace) -> NamespaceDetails:
        """Bring back a namespace that was deleted or merged in the last 30 days."""
        return rearranging.restore(principal, request)


class MoveView(APIView):
    @endpoint("move_memories", {200: Changed}, body=Relocation, idempotent=True)
    def post(self, principal: Principal, request: Relocation) -> Changed:
        """Move memories to another team namespace. They keep their ids."""
        return rearranging.move(principal, request)


class TreeView(APIView):
    @endpoint("report_tree", {200: anchors.TreeReport}, file=True, idempotent=True)
    def post(self, principal: Principal, listing: bytes, namespace: str) -> anchors.TreeReport:
        """Send the output of `git ls-tree -r HEAD`, to mark memories whose files have changed."""
        target = anchors.TreeTarget.parse({"namespace": namespace})
        return anchors.report_tree(principal, target, listing)


class MaintenanceView(APIView):
    @endpoint("list_task_runs", {200: runs.Runs}, for_subjects=True)
    def get(self, principal: Principal) -> runs.Runs:
        """When each scheduled task last ran for the team, and what it did."""
        return runs.list_runs(principal)
