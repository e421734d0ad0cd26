from datetime import datetime
from uuid import UUID

from pydantic import BaseModel
from rest_framework.views import APIView

from accounts import teams
from accounts.principal import Principal
from memory.erasure.forgetting import Forgetting, Forgotten, forget_many
from memory.erasure.purging import Purge, Purged, purge_memory
from teamlore.api.endpoint import endpoint


class DeletedTeam(BaseModel):
    team: str
    deleted_at: datetime | None


class ForgetManyView(APIView):
    @endpoint("forget_many", {200: Forgotten}, body=Forgetting, idempotent=True, for_subjects=True)
    def post(self, principal: Principal, request: Forgetting) -> Forgotten:
        """Preview the memories that filters match, then send `confirm` to forget them."""
        return forget_many(principal, request)


class PurgeView(APIView):
    @endpoint("purge_memory", {200: Purged}, body=Purge, idempotent=True, for_subjects=True)
    def post(self, principal: Principal, request: Purge, id: UUID) -> Purged:
        """Erase a memory and its text from everywhere. This cannot be undone."""
        return purge_memory(principal, id, request)


class DeleteTeamView(APIView):
    @endpoint("delete_team", {200: DeletedTeam}, body=teams.TeamDeletion)
    def post(self, principal: Principal, confirmation: teams.TeamDeletion) -> DeletedTeam:
        """Delete the team and all its data. This cannot be undone."""
        team = teams.delete_team(principal, confirmation)
        return DeletedTeam(team=team.slug, deleted_at=team.deleted_at)
