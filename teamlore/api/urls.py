from django.urls import path
from drf_spectacular.views import SpectacularJSONAPIView, SpectacularSwaggerSplitView

from teamlore.api import concepts, jobs, memories, namespaces, recall

urlpatterns = [
    path("memories", memories.MemoriesView.as_view()),
    path("memories/batch", memories.BatchView.as_view()),
    path("memories/<uuid:id>", memories.MemoryView.as_view()),
    path("memories/<uuid:id>/restore", memories.RestoreView.as_view()),
    path("recall", recall.RecallView.as_view()),
    path("briefing", recall.BriefingView.as_view()),
    path("sources/search", recall.SourceSearchView.as_view()),
    path("status", recall.StatusView.as_view()),
    path("ingest", jobs.IngestView.as_view()),
    path("jobs", jobs.JobsView.as_view()),
    path("jobs/<uuid:id>", jobs.JobView.as_view()),
    path("jobs/<uuid:id>/approve", jobs.ApproveJobView.as_view()),
    path("jobs/<uuid:id>/cancel", jobs.CancelJobView.as_view()),
    path("jobs/<uuid:id>/retry", jobs.RetryJobView.as_view()),
    path("concepts", concepts.ConceptsView.as_view()),
    path("concepts/<uuid:id>", concepts.ConceptView.as_view()),
    path("concepts/<uuid:id>/neighbours", concepts.NeighboursView.as_view()),
    path("concepts/<uuid:id>/path/<uuid:to>", concepts.PathView.as_view()),
    path("ontologies", concepts.OntologiesView.as_view()),
    path("namespaces", namespaces.NamespacesView.as_view()),
    path("schema", SpectacularJSONAPIView.as_view(), name="schema"),
    path("docs", SpectacularSwaggerSplitView.as_view(url_name="schema")),
]
