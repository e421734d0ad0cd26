from uuid import UUID

from django.urls import path
from rest_framework.views import APIView

from accounts import identity, invitations, keys, members
from accounts.oauth import connections
from accounts.principal import Principal
from memory.organising import limits
from memory.reports import audit_log
from memory.reports.consumption import Consumption, get_consumption
from teamlore.api import webhooks
from teamlore.api.endpoint import endpoint
from teamlore.api.paging import LinkedPage


class AuditLog(LinkedPage[audit_log.Entry]):
    pass


class MeView(APIView):
    @endpoint("identify", {200: identity.Identity}, for_subjects=True)
    def get(self, principal: Principal) -> identity.Identity:
        """Whose credential this is, and what it may do."""
        return identity.identify(principal)


# No route here takes an idempotency key: a stored reply would keep a secret.
class KeysView(APIView):
    @endpoint("list_keys", {200: keys.KeyList})
    def get(self, principal: Principal) -> keys.KeyList:
        """Your keys, or for an admin the team's."""
        return keys.list_keys(principal)

    @endpoint("create_key", {201: keys.IssuedKey}, body=keys.NewKey)
    def post(self, principal: Principal, new: keys.NewKey) -> keys.IssuedKey:
        """Make a key that can do no more, and for no longer, than the one that you call with."""
        return limits.create_key(principal, new)


class KeyView(APIView):
    @endpoint("revoke_key", {200: keys.KeyDetails})
    def delete(self, principal: Principal, id: UUID) -> keys.KeyDetails:
        """Revoke a key."""
        return keys.revoke_key(principal, id)


class RotateKeyView(APIView):
    @endpoint("rotate_key", {200: keys.IssuedKey})
    def post(self, principal: Principal, id: UUID) -> keys.IssuedKey:
        """Give a key a new secret. The old one ends at once."""
        return keys.rotate_key(principal, id)


class ClientsView(APIView):
    @endpoint("list_clients", {200: connections.ConnectionList})
    def get(self, principal: Principal) -> connections.ConnectionList:
        """The clients that you have connected with OAuth, or for an admin the team's."""
        return connections.list_connections(principal)


class ClientView(APIView):
    @endpoint("revoke_client", {200: connections.Connection})
    def delete(self, principal: Principal, id: UUID) -> connections.Connection:
        """End a connected client's tokens."""
        return connections.revoke_connection(principal, id)


class MembersView(APIView):
    @endpoint("list_members", {200: members.MemberList})
    def get(self, principal: Principal) -> members.MemberList:
        """The team's members."""
        return members.list_members(principal)


class MemberView(APIView):
    @endpoint("change_role", {200: members.Member}, body=members.RoleChange)
    def patch(self, principal: Principal, change: members.RoleChange, id: int) -> members.Member:
        """Change a member's role."""
        return members.change_role(principal, id, change)

    @endpoint("remove_member", {200: members.Departure})
    def delete(self, principal: Principal, id: int) -> members.Departure:
        """Remove a member, which ends their keys and tokens at once."""
        return members.remove_member(principal, id)


class TransferOwnershipView(APIView):
    @endpoint("transfer_ownership", {200: members.Member})
    def post(self, principal: Principal, id: int) -> members.Member:
        """Make this member an owner, and yourself an admin."""
        return members.transfer_ownership(principal, id)


class InvitationsView(APIView):
    @endpoint("list_invitations", {200: invitations.InvitationList})
    def get(self, principal: Principal) -> invitations.InvitationList:
        """The invitations that can still be used."""
        return invitations.list_invitations(principal)

    @endpoint("invite", {201: invitations.Invited}, body=invitations.NewInvitation)
    def post(self, principal: Principal, new: invitations.NewInvitation) -> invitations.Invited:
        """Invite one person by email, or make a link for anyone. Either lasts seven days."""
        return invitations.invite(principal, new)


class InvitationView(APIView):
    @endpoint("withdraw_invitation", {200: invitations.InvitationDetails})
    def delete(self, principal: Principal, id: UUID) -> invitations.InvitationDetails:
        """Withdraw an invitation."""
        return invitations.withdraw(principal, id)


class UsageView(APIView):
    @endpoint("get_usage", {200: Consumption})
    def get(self, principal: Principal) -> Consumption:
        """The plan's quotas, how full they are, and usage by key and day."""
        return get_consumption(principal)


class AuditView(APIView):
    @endpoint("list_audit", {200: AuditLog}, query=audit_log.AuditListing)
    def get(self, principal: Principal, listing: audit_log.AuditListing) -> AuditLog:
        """Changes to members, keys, policies and jobs, newest first."""
        return AuditLog.of(audit_log.list_entries(principal, listing), self.request)


urlpatterns = [
    path("me", MeView.as_view()),
    path("keys", KeysView.as_view()),
    path("keys/<uuid:id>", KeyView.as_view()),
    path("keys/<uuid:id>/rotate", RotateKeyView.as_view()),
    path("clients", ClientsView.as_view()),
    path("clients/<uuid:id>", ClientView.as_view()),
    path("members", MembersView.as_view()),
    path("members/<int:id>", MemberView.as_view()),
    path("members/<int:id>/transfer", TransferOwnershipView.as_view()),
    path("invitations", InvitationsView.as_view()),
    path("invitations/<uuid:id>", InvitationView.as_view()),
    path("usage", UsageView.as_view()),
    path("audit", AuditView.as_view()),
    *webhooks.urlpatterns,
]
