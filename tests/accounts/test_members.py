import pytest
from django.core import mail

from accounts import invitations
from accounts.base.errors import Forbidden, NotFound, QuotaFull
from accounts.models import User
from tests.support import Caller, TestTeam, an_email, database_dump, in_parallel, texts


def path_of(caller):
    return f"/members/{caller.principal.user_id}"


def secret_of(invited):
    return invited["link"].rpartition("/")[2]


def newcomer():
    return User.objects.create_user(an_email())


def test_an_invitation_by_email_lets_in_only_that_person_and_only_once(owner):
    user = newcomer()
    invited = owner.post("/invitations", email=user.email.upper(), role="viewer")
    assert invited["link"] in mail.outbox[-1].body
    assert secret_of(invited) not in database_dump()
    with pytest.raises(Forbidden):
        invitations.accept(newcomer(), secret_of(invited))
    assert invitations.accept(user, secret_of(invited)).role == "viewer"
    with pytest.raises(NotFound):
        invitations.accept(user, secret_of(invited))


def test_a_link_lets_in_anyone_for_a_week_and_changes_no_members_role(team, owner, clock):
    viewer = User.objects.get(id=team.member("viewer").principal.user_id)
    secret = secret_of(owner.post("/invitations", role="admin"))
    roles = [invitations.accept(user, secret).role for user in (newcomer(), newcomer(), viewer)]
    assert roles == ["admin", "admin", "viewer"]
    clock(days=8)
    with pytest.raises(NotFound):
        invitations.accept(newcomer(), secret)


def test_an_invitation_ends_when_withdrawn_or_when_its_sender_is_no_longer_an_admin(team, owner):
    admin = team.member("admin")
    withdrawn, orphaned = owner.post("/invitations"), admin.post("/invitations")
    owner.ok("DELETE", f"/invitations/{withdrawn['id']}")
    owner.ok("PATCH", path_of(admin), {"role": "member"})
    for invited in (withdrawn, orphaned):
        with pytest.raises(NotFound):
            invitations.accept(newcomer(), secret_of(invited))


def test_people_who_join_at_once_do_not_pass_the_plans_members(http):
    owner = TestTeam(http, plan="free").owner
    secret = secret_of(owner.post("/invitations"))

    def join(user):
        try:
            return invitations.accept(user, secret)
        except QuotaFull:
            return None

    in_parallel(join, [newcomer() for _ in range(8)])
    assert len(owner.get("/members")["results"]) == 5
    assert owner.request("POST", "/invitations", {}).status_code == 402


def test_only_owners_make_change_or_remove_owners(team, owner):
    admin, second = team.member("admin"), team.member("owner")
    assert admin.request("PATCH", path_of(admin), {"role": "owner"}).status_code == 403
    assert admin.request("PATCH", path_of(second), {"role": "member"}).status_code == 403
    assert admin.request("DELETE", path_of(second)).status_code == 403
    owner.ok("DELETE", path_of(second))


def test_a_team_always_has_an_owner(team, owner):
    assert owner.request("DELETE", path_of(owner)).status_code == 409
    owners = [owner, team.member("owner")]
    statuses = in_parallel(
        lambda one: one.request("PATCH", path_of(one), {"role": "admin"}).status_code, owners
    )
    assert sorted(statuses) == [200, 409]


def test_handing_over_makes_the_owner_an_admin(team, owner):
    member = team.member()
    owner.post(f"{path_of(member)}/transfer")
    assert (owner.principal.role, member.principal.role) == ("admin", "owner")


def test_removal_ends_keys_keeps_team_memories_and_purges_private_ones_in_30_days(
    team, owner, clock
):
    member = team.member()
    member.remember("Staging runs Postgres 16.")
    member.remember("My notes are in wombat-4410.", namespace="@me")
    owner.remember("My notes are in numbat-5520.", namespace="@me")
    assert [key["name"] for key in owner.ok("DELETE", path_of(member))["keys"]] == ["agent"]
    assert member.request("GET", "/memories").status_code == 401
    clock(days=29)
    team.maintain()
    assert "wombat-4410" in database_dump()
    clock(days=2)
    team.maintain()
    assert "wombat-4410" not in database_dump()
    assert texts(owner.memories()) == ["My notes are in numbat-5520.", "Staging runs Postgres 16."]


def test_someone_who_comes_back_in_time_keeps_their_private_memories(team, owner, clock):
    member = team.member()
    user = User.objects.get(id=member.principal.user_id)
    member.remember("My notes are in quoll-6630.", namespace="@me")
    owner.ok("DELETE", path_of(member))
    invitations.accept(user, secret_of(owner.post("/invitations")))
    clock(days=40)
    team.maintain()
    assert "quoll-6630" in database_dump()


def test_a_limited_admin_key_has_no_say_over_the_team(team, owner):
    limited = team.another_key(owner, scope="admin", namespaces=["web"])
    team.service(namespaces=["hidden-place"])
    assert limited.request("POST", "/invitations", {}).status_code == 403
    assert limited.request("GET", "/audit").status_code == 403
    assert [key["namespaces"] for key in limited.get("/keys")["results"]] == [["web"]]


def test_rotating_keeps_the_id_and_ends_the_old_secret(team, owner):
    service = team.service()
    key_id = service.principal.key_id
    rotated = Caller(team.http, owner.post(f"/keys/{key_id}/rotate")["secret"])
    assert rotated.principal.key_id == key_id
    assert service.request("GET", "/memories").status_code == 401


def test_rotating_gives_nobody_a_stronger_key_or_someone_elses(team, owner):
    weaker, teammate = team.another_key(owner, scope="write"), team.member()
    assert weaker.request("POST", f"/keys/{owner.principal.key_id}/rotate").status_code == 403
    assert owner.request("POST", f"/keys/{teammate.principal.key_id}/rotate").status_code == 403


def test_a_key_cannot_issue_one_that_outlives_it(team):
    member = team.member(expires_at="2900-01-01")
    assert member.request("POST", "/keys", {"name": "x"}).status_code == 403
    member.post("/keys", name="x", expires_at="2899-01-01")


def test_the_audit_log_names_who_did_what_and_pages(team, owner):
    member = team.member()
    owner.ok("PATCH", path_of(member), {"role": "viewer"})
    owner.post("/namespaces", name="shop", review="review_first")
    page = owner.get("/audit", limit=2)
    assert [(entry["action"], entry["target_name"]) for entry in page["results"]] == [
        ("namespace.policy_set", "shop"),
        ("member.made_viewer", member.principal.email),
    ]
    assert page["results"][0]["author"] == owner.principal.email
    assert owner.get(page["next"])["results"][0]["action"] == "key.created"


def test_an_old_link_does_not_let_a_removed_member_back_in(owner):
    user, secret = newcomer(), secret_of(owner.post("/invitations", role="admin"))
    invitations.accept(user, secret)
    owner.ok("DELETE", f"/members/{user.id}")
    with pytest.raises(Forbidden):
        invitations.accept(user, secret)
    assert len(owner.get("/members")["results"]) == 1
