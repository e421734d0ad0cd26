from rest_framework.views import APIView

from accounts.principal import Principal
from memory.review import decisions, inbox
from memory.review.decisions import Changed, Decision, Relocation, Resolutions
from teamlore.api.endpoint import endpoint
from teamlore.api.paging import LinkedPage


class Inbox(LinkedPage[inbox.InboxItem]):
    pass


class ReviewView(APIView):
    @endpoint("list_review", {200: Inbox}, query=inbox.InboxListing, for_subjects=True)
    def get(self, principal: Principal, listing: inbox.InboxListing) -> Inbox:
        """The memories that wait for a person, newest first, each with the reasons."""
        return Inbox.of(inbox.list_inbox(principal, listing), self.request)

    @endpoint("review", {200: Changed}, body=Decision, idempotent=True, for_subjects=True)
    def post(self, principal: Principal, decision: Decision) -> Changed:
        """Make one decision for up to 100 memories, all or none."""
        return decisions.decide(principal, decision)


class ResolveView(APIView):
    @endpoint("resolve_pairs", {200: Changed}, body=Resolutions, idempotent=True, for_subjects=True)
    def post(self, principal: Principal, request: Resolutions) -> Changed:
        """Settle conflicts or duplicates: in each pair, `keep` supersedes `retire`."""
        return decisions.resolve(principal, request)


class PromoteView(APIView):
    @endpoint("promote_memories", {200: Changed}, body=Relocation, idempotent=True)
    def post(self, principal: Principal, request: Relocation) -> Changed:
        """Share private memories with the team."""
        return decisions.promote(principal, request)
