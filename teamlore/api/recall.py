from django.conf import settings
from pydantic import BaseModel, Field
from rest_framework.views import APIView

from accounts.principal import Principal
from memory.briefing import Briefing, BriefingRequest, brief
from memory.briefing.hints import HintRequest, Hints, hint
from memory.recall import RecallRequest, RecallResults, recall
from memory.search import reembedding
from memory.sources import searching
from teamlore.api.endpoint import endpoint


class SearchStatus(BaseModel):
    embedding_model: str
    embedding_progress: float = Field(description="Under 1 while a new model is being applied.")


class RecallView(APIView):
    @endpoint(
        "recall", {200: RecallResults}, body=RecallRequest, for_agents=True, for_subjects=True
    )
    def post(self, principal: Principal, request: RecallRequest) -> RecallResults:
        """Find the memories that are relevant to a query, best first."""
        return recall(principal, request)


class BriefingView(APIView):
    @endpoint("briefing", {200: Briefing}, body=BriefingRequest, for_agents=True, for_subjects=True)
    def post(self, principal: Principal, request: BriefingRequest) -> Briefing:
        """What to know when work starts, ranked for a task and within a token budget."""
        return brief(principal, request)


class HintsView(APIView):
    @endpoint("hints", {200: Hints}, body=HintRequest, for_agents=True)
    def post(self, principal: Principal, request: HintRequest) -> Hints:
        """Up to three memories that clearly apply to a prompt or to files. Usually none does."""
        return hint(principal, request)


class SourceSearchView(APIView):
    @endpoint(
        "search_sources",
        {200: searching.SourcePassages},
        body=searching.SourceSearch,
        for_agents=True,
        for_subjects=True,
    )
    def post(self, principal: Principal, search: searching.SourceSearch) -> BaseModel:
        """Search the text of ingested documents, including what did not become a memory."""
        return searching.search_sources(principal, search)


class StatusView(APIView):
    @endpoint("search_status", {200: SearchStatus})
    def get(self, principal: Principal) -> SearchStatus:
        """The embedding model, and how far it has been applied to the team's memories."""
        progress = round(reembedding.progress(principal.team_id), 2)
        return SearchStatus(embedding_model=settings.EMBEDDING_MODEL, embedding_progress=progress)
