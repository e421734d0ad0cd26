from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import TestTeam, ids, texts

NOTES = {
    "jwt": "Token expiry is checked in src/auth/jwt_utils.py, with 30 seconds of leeway.",
    "user": "getUserById returns null for suspended accounts.",
    "4012": "ERR_4012 is raised when the upstream ledger is read-only.",
    "4021": "ERR_4021 is raised when the upstream ledger is read-only for maintenance.",
    "pool": "PgBouncer runs in transaction mode, so expect DuplicatePreparedStatementError.",
    "chinese": "部署前必须运行数据库迁移",
    "other chinese": "周五下午不要发布新版本",
    "russian": "Перед выкладкой нужно обновить сертификаты",
    "thai": "ต้องสำรองข้อมูลก่อนอัปเกรดระบบ",
    "accents": "Zoë owns the café loyalty integration.",
    "blue green": "We use a blue green rollout for the gateway.",
    "green blue": "The rollout dashboard shows green, then blue.",
}


@pytest.fixture(scope="module")
def notes(http):
    owner = TestTeam(http).owner
    owner.remember_all(NOTES.values(), kind="fact")
    return owner


@pytest.mark.parametrize(
    ("query", "note"),
    [
        ("jwt_utils", "jwt"),
        ("JwtUtils", "jwt"),
        ("/home/ana/shop/src/auth/jwt_utils.py", "jwt"),
        (r"C:\work\shop C:\work\shop\README.md C:\work\shop\src\auth\jwt_utils.py", "jwt"),
        ("get user by id", "user"),
        ("GET_USER_BY_ID", "user"),
        ("ERR_4012", "4012"),
        ("err-4021", "4021"),
        ("数据库迁移", "chinese"),
        ("СЕРТИФИКАТЫ", "russian"),
        ("สำรองข้อมูล", "thai"),
        ("zoe CAFE", "accents"),
        ('"blue green" rollout', "blue green"),
        ('"green, then blue"', "green blue"),
        (
            "Traceback (most recent call last):\n"
            + "".join(f'  File "/app/lib/mod{n}.py", line {n}, in step{n}\n' for n in range(60))
            + 'asyncpg.DuplicatePreparedStatementError: prepared statement "s1" already exists',
            "pool",
        ),
    ],
    ids=lambda value: ascii(value[:30]),
)
def test_the_right_note_comes_first(notes, query, note):
    assert texts(notes.recall(query))[:1] == [NOTES[note]]


@pytest.mark.parametrize(
    "query", ["best ramen in Osaka", "今天天气怎么样", "Где купить зимние шины"]
)
def test_an_unrelated_query_gets_silence_in_any_script(notes, query):
    answer = notes.post("/recall", query=query)
    assert (answer["results"], answer["message"]) == (
        [],
        "No stored memory is relevant to this query.",
    )


def test_or_separates_alternatives(notes):
    assert set(texts(notes.recall("getUserById OR loyalty OR ramen"))) == {
        NOTES["user"],
        NOTES["accents"],
    }


@pytest.mark.parametrize(
    "query", [r"C:\a\b & !(x:*)", "'; --", "%s %(x)s {0}", '"', "OR", " OR ", "/", "the"]
)
def test_syntax_is_never_an_error(notes, query):
    assert len(notes.recall(query, min_score=0)) == 10


@settings(max_examples=40)
@given(
    st.text(st.characters(codec="utf-8", exclude_characters="\x00"), min_size=1).filter(str.strip)
)
def test_any_query_gets_ordered_scores_from_0_to_1(notes, query):
    scores = [memory["score"] for memory in notes.recall(query, min_score=0)]
    assert scores == sorted(scores, reverse=True)
    assert scores[-1] >= 0
    assert scores[0] < 0.85


def test_a_star_lists_the_newest_first_within_the_filters(owner):
    for month, kind in [(3, "fact"), (6, "task"), (1, "fact")]:
        owner.remember(f"Month {month}.", kind=kind, occurred_at=f"2026-0{month}-01")
    assert texts(owner.recall("*")) == ["Month 6.", "Month 3.", "Month 1."]
    assert texts(owner.recall("*", kinds=["fact"], limit=1)) == ["Month 3."]


@pytest.mark.parametrize(
    ("query", "kinds"),
    [
        ("decided", {"decision"}),
        ("issue OR bug OR error OR problem", {"gotcha"}),
        ("workflow", {"procedure"}),
        ("recent decisions issues billing", {"decision", "gotcha"}),
    ],
)
def test_a_word_that_names_a_kind_finds_that_kind(owner, query, kinds):
    owner.remember("Money is stored in minor units.", kind="decision")
    owner.remember("The sandbox drops every tenth callback.", kind="gotcha")
    owner.remember("Tag the commit, then run make release.", kind="procedure")
    owner.remember("The office is in Ghent.", kind="fact")
    assert {memory["kind"] for memory in owner.recall(query)} == kinds


@pytest.mark.parametrize("query", ["shop", "/home/ana/src/shop", r"C:\src\Shop", "/src/shop/ shop"])
def test_a_namespaces_name_or_directory_finds_what_to_know_there(owner, query):
    remote = "git@example.com:acme/shop.git"
    for kind in ("decision", "preference", "task", "fact"):
        owner.remember(
            f"Something about number {len(kind)} and {kind[::-1]}.", kind=kind, namespace=remote
        )
    owner.remember("Money is in minor units.", kind="decision", namespace="ledger")
    found = owner.recall(query)
    assert {(one["namespace"], one["kind"]) for one in found} == {
        ("example.com/acme/shop", kind) for kind in ("decision", "preference", "task")
    }


def test_a_date_in_the_query_counts(owner):
    now = datetime.now(UTC)
    dated = {
        "in March 2024": owner.remember("The outage came from DNS.", occurred_at="2024-03-10"),
        "last week": owner.remember(
            "The outage came from a full disk.", occurred_at=str(now - timedelta(days=7))
        ),
        "in 2022": owner.remember(
            "The outage came from a bad certificate.", occurred_at="2022-07-01"
        ),
    }
    for when, memory in dated.items():
        assert owner.recall(f"what caused the outage {when}?")[0]["id"] == memory["id"]
    assert ids(owner.recall("what happened last week")) == [dated["last week"]["id"]]


def test_a_long_memory_is_searchable_to_its_end_by_word_and_by_meaning(owner):
    filler = "The quarterly report lists revenue by region and product line. " * 400
    memory = owner.remember(filler + "\nThe office cat Marzipan must be fed twice a day.")
    owner.remember_all([f"Revenue in region {number} grew." for number in range(12)])
    assert ids(owner.recall("Marzipan")) == [memory["id"]]
    assert owner.recall("how often does the kitten get food", min_score=0)[0]["id"] == memory["id"]
    assert len(owner.recall("quarterly report lists by product line", min_score=0)) == 10


def test_tags_and_entity_are_searchable(owner):
    memory = owner.remember("Snapshot of open work.", tags=["tier-2-pending"], entity="orchard")
    assert ids(owner.recall("tier-2-pending")) == ids(owner.recall("orchard")) == [memory["id"]]


def test_a_path_inside_a_question_does_not_list_the_namespace_of_that_name(owner):
    owner.remember_all(
        [f"Room {n} is booked." for n in range(12)], kind="decision", namespace="api"
    )
    answer = owner.remember("Upstream restarts make nginx answer 502.", namespace="api")
    assert ids(owner.recall("why does GET /v2/api give a 502 behind nginx")) == [answer["id"]]


@pytest.mark.parametrize(
    "query", ["kubernetes process error", "add error handling to the export task"]
)
def test_kind_words_in_an_ordinary_task_list_nothing(owner, query):
    for kind in ("gotcha", "task", "procedure"):
        owner.remember(f"The piano in room {len(kind)} is out of tune.", kind=kind)
    assert owner.recall(query) == []


def test_a_listing_does_not_hide_a_memory_with_those_very_words(owner):
    literal = owner.remember("Open issues are tracked in Linear.", kind="fact")
    owner.remember_all([f"Widget {n} hangs on Mac." for n in range(12)], kind="gotcha")
    assert literal["id"] in ids(owner.recall("Open issues"))


def test_a_phrase_matches_whole_words_only(owner):
    owner.remember("Rotate the certificate and trust the proxy.")
    assert owner.recall('"cat"') == owner.recall('"rust"') == []


def test_an_acronym_that_spells_a_stop_word_is_found(owner):
    memory = owner.remember("The IT department owns the VPN.")
    assert ids(owner.recall("IT")) == [memory["id"]]
