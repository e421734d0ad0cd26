from django.urls import include, path

from teamlore import admin

urlpatterns = [
    path("api/v1/", include("teamlore.api.urls")),
    path("mem0/", include("teamlore.mem0.urls")),
    path("", include("teamlore.dashboard.urls")),
    path("", include("teamlore.oauth.urls")),
    path("accounts/", include("allauth.urls")),
    path("admin/", admin.site.urls),
]

handler400 = "teamlore.api.problems.bad_request"
handler403 = "teamlore.dashboard.errors.forbidden"
handler404 = "teamlore.dashboard.errors.not_found"
handler429 = "teamlore.dashboard.errors.too_many_attempts"
handler500 = "teamlore.dashboard.errors.server_error"
