import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.comparison import conflicts_among, measure
from memory.text.comparison import Relation, canonical, relate
from memory.text.encoding import get_encoder

ROOT = Path(__file__).parents[4]


def relation_of(old, new):
    encoder = get_encoder()
    return relate(old, new, float(encoder.encode(old).vector @ encoder.encode(new).vector))


def load(path):
    return json.loads((ROOT / path).read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (
            "Timestamps are in seconds, not milliseconds",
            "Timestamps are in milliseconds, not seconds",
        ),
        ("We deploy on Fridays", "We never deploy on Fridays"),
        ("We only deploy on Fridays", "We never deploy on Fridays"),
        ("We deploy on Fridays", "We deploy on Mondays"),
        ("CI runs on Node 20", "CI runs on Node 22"),
        ("Staging runs Postgres 15", "Staging runs Postgres 16"),
        ("The cache is enabled in tests", "The cache is disabled in tests"),
        ("The parser is safe for user input", "The parser is unsafe for user input"),
        ("The worker calls the scheduler", "The scheduler calls the worker"),
        ("We use npm for package management", "We use pnpm for package management"),
        ("Copy the folder with cp -r", "Copy the folder with cp -R"),
        ("Require Node >=20", "Require Node <20"),
        ("Lives in Leeds", "Lives in Bristol"),
        ("Wir deployen freitags", "Wir deployen freitags nicht"),
        ("Backups werden sieben Tage aufbewahrt", "Backups werden vierzehn Tage aufbewahrt"),
        ("Мы деплоим по пятницам", "Мы не деплоим по пятницам"),
        ("Nous déployons le vendredi", "Nous ne déployons pas le vendredi"),
        ("金曜日にデプロイします", "金曜日にデプロイしません"),
        ("タイムアウトは三十秒です", "タイムアウトは六十秒です"),
        ("금요일에 배포합니다", "금요일에 배포하지 않습니다"),
        ("部署前必须运行3次迁移", "部署前必须运行5次迁移"),
    ],
)
def test_a_changed_value_a_negation_or_a_swap_is_a_conflict(old, new):
    assert relation_of(old, new) is Relation.CONFLICT
    assert relation_of(new, old) is Relation.CONFLICT


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Staging uses PG 15", "Production uses PG 16"),
        ("The ops team manages Terraform", "The ops team manages PagerDuty"),
        ("`MAIL_BACKEND`: the class that sends it", "`SMS_BACKEND`: the class that sends it"),
        ("| `list` | `Vec<T>` |", "| `dict` | `HashMap<K, V>` |"),
        ("Ошибки оплаты пишем в журнал", "Возвраты занимают пять дней"),
        (
            "Run the linter before you push, and never silence a warning without a comment",
            "Run the linter on generated code too, since the templates drift from the style guide",
        ),
        ("Tier 1 gets 100 requests", "Tier 2 gets 500 requests"),
        ("The idle timeout is 5 seconds", "The login timeout is 9 seconds"),
    ],
)
def test_a_statement_about_another_subject_is_unrelated(old, new):
    assert relation_of(old, new) is Relation.UNRELATED


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("The worker calls the scheduler", "The scheduler is called by the worker"),
        ("Backups are kept for 14 days", "We keep backups for two weeks"),
        ("The cache is disabled", "The cache is not enabled"),
        ("Run lint before the tests", "Run the tests after lint"),
        ("We support Linux and macOS", "We support macOS and Linux"),
    ],
)
def test_a_rewording_is_similar(old, new):
    assert relation_of(old, new) is Relation.SIMILAR


@pytest.mark.parametrize("separator", [". ", " and "])
def test_a_change_at_the_end_of_a_long_text_is_seen(separator):
    start = separator.join(f"step {number} copies a file" for number in range(1000)) + separator
    assert relate(start + "we wait 5 seconds", start + "we wait 9 seconds", 1) is Relation.CONFLICT


@pytest.mark.parametrize(
    "path", ["teamlore/demo/devteam.json", "benchmarks/data/pairs_held_out.json"]
)
def test_labelled_pairs_meet_the_targets(path):
    figures = measure(load(path)["pairs"])
    assert figures.wrongly_merged.count == 0
    assert figures.duplicates_found.rate >= 0.8
    assert figures.contradictions_flagged.rate >= 0.8
    assert figures.false_conflicts.rate <= 0.15


def test_a_team_s_distinct_memories_raise_almost_no_conflicts():
    flagged = conflicts_among([m["text"] for m in load("teamlore/demo/devteam.json")["memories"]])
    assert flagged.total > 20
    assert flagged.rate <= 0.03


WORDS = "we not never now use from to before is the a 5 1.5 v2 days MB `x` -r , . off 库 \ud800 İ ²"
sentences = st.lists(st.sampled_from(WORDS.split()), max_size=8).map(" ".join) | st.text()


@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(sentences, sentences, st.floats(-1, 1))
def test_only_the_strict_test_makes_two_texts_the_same(old, new, cosine):
    assert (relate(old, new, cosine) is Relation.SAME) == (canonical(old) == canonical(new))
