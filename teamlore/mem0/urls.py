from django.urls import include, path, re_path

from teamlore.mem0 import adding, views
from teamlore.mem0.routing import route

routes = [
    path("v1/ping/", route(GET=views.ping)),
    path("v3/memories/add/", route(POST=adding.add)),
    path("v3/memories/search/", route(POST=views.search)),
    path("v3/memories/", route(POST=views.get_all)),
    path("v1/memories/", route(DELETE=views.delete_all)),
    path("v1/memories/<uuid:id>/", route(GET=views.get, PUT=views.update, DELETE=views.delete)),
    path("v1/memories/<uuid:id>/history/", route(GET=views.history)),
    path("v1/batch/", route(PUT=views.batch_update, DELETE=views.batch_delete)),
    path("v1/feedback/", route(POST=views.give_feedback)),
    path("v1/event/<uuid:id>/", route(GET=adding.event)),
    path("v1/entities/", route(GET=views.entities)),
    path("v2/entities/<type>/<path:name>/", route(DELETE=views.delete_entity)),
]

urlpatterns = [
    path("", include(routes)),
    re_path("^[/]", include(routes)),  # The TypeScript client keeps a final slash of its host.
    re_path(
        r"^/?v1/memories/(?!search/)[^/]+/(?:history/)?$",
        route(**dict.fromkeys(("GET", "PUT", "DELETE"), views.unknown_id)),
    ),
    re_path("", route()),
]
