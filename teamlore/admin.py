"""The operator's site. No table that holds a team's text is registered, and none could be read."""

from allauth.account.decorators import secure_admin_login
from django.contrib import admin
from django.db.models import Count, QuerySet
from django.http import HttpRequest

from accounts.models import Membership, Plan, Team, User

site = admin.AdminSite()
site.site_header = site.site_title = "Teamlore operator"
# Through allauth, or this sign-in would skip its rate limits and second factor.
site.login = secure_admin_login(site.login)  # type: ignore[method-assign]


class OnlyEdited(admin.ModelAdmin):
    """Teams and people are made and removed through services, which look after their data."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False


class Members(admin.TabularInline):
    model = Membership
    fields = readonly_fields = ("user", "role", "created_at")
    can_delete = False
    max_num = 0


@admin.register(Team, site=site)
class TeamAdmin(OnlyEdited):
    list_display = ("slug", "name", "plan", "members", "memories_counted", "created_at")
    list_filter = ("plan",)
    search_fields = ("slug", "name", "memberships__user__email")
    readonly_fields = ("slug", "memories_counted", "created_at", "maintained_at", "deleted_at")
    fields = ("name", "plan", "llm_tokens_per_day", *readonly_fields)
    inlines = (Members,)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Team]:
        return super().get_queryset(request).annotate(members=Count("memberships", distinct=True))

    def save_model(self, request: HttpRequest, obj: Team, form: object, change: bool) -> None:
        obj.save(update_fields=["name", "plan", "llm_tokens_per_day"])  # Workers write the rest.

    @admin.display(ordering="members")
    def members(self, team: Team) -> int:
        return vars(team)["members"]


@admin.register(Plan, site=site)
class PlanAdmin(admin.ModelAdmin):
    list_display = ("name", "memories", "ingested_words", "members", "requests_a_minute")

    def get_readonly_fields(self, request: HttpRequest, obj: Plan | None = None) -> list[str]:
        return ["name"] if obj else []


@admin.register(User, site=site)
class UserAdmin(OnlyEdited):
    list_display = ("email", "is_active", "is_staff", "last_login")
    search_fields = ("email",)
    readonly_fields = ("email", "is_staff", "date_joined", "last_login")
    fields = ("is_active", *readonly_fields)
