from django.urls import include, path

urlpatterns = [path("api/v1/", include("teamlore.api.urls"))]

handler400 = "teamlore.api.problems.bad_request"
handler404 = "teamlore.api.problems.not_found"
handler500 = "teamlore.api.problems.server_error"
