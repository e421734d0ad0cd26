import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory.text.comparison import canonical, fingerprint

seeded = settings(derandomize=True, max_examples=200, deadline=None, database=None)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("CI runs on Node 22", "  ci runs\ton\nnode 22. "),
        ("CI runs on Node 22", "CI RUNS ON NODE 22!"),
        ("We host PostgreSQL docs on GitHub for iOS", "we host postgresql docs on github for ios"),
        ("Logos may be 2 MB", "logos may be 2 mb"),
        ("CI/CD is slow", "ci/cd is slow"),
        ("Use a linter", "USE A LINTER"),
        ("Run the linter before a push.", "Run linter before push"),
        ("Don’t say “maybe”", 'Do not say "maybe"'),
        ("We can't and won't", "We cannot and will not"),
        ("It's slow and we're late", "It is slow and we are late"),
        ("`MAX_ROWS` is **never** _negative_.", "MAX_ROWS is never negative"),
        ("Call `getUser()`.", "Call getUser()"),
        ("Caf\u00e9 ＡＰＩ\u00a0ﬁles", "Cafe\u0301 API files"),
        ("- Note: deploys are manual", "Deploys are manual"),
        ("部署前必须运行数据库迁移。", "部署前必须运行数据库迁移"),
    ],
)
def test_harmless_variation_is_ignored(first, second):
    assert fingerprint(first) == fingerprint(second)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Use seconds, not milliseconds", "Use milliseconds, not seconds"),
        ("We deploy on Fridays", "We never deploy on Fridays"),
        ("We deploy on Fridays", "We deploy on Fridays?"),
        ("We must deploy", "We may deploy"),
        ("It is slow", "It was slow"),
        ("It's changed", "It is changed"),
        ("No, deploy it", "No deploy it"),
        ("Use chmod -r", "Use chmod -R"),
        ("The link does 10 MB", "The link does 10 Mb"),
        ("It does 10 Mbps", "It does 10 MBps"),
        ("It draws 5 mW", "It draws 5 MW"),
        ("The limit is 500m", "The limit is 500M"),
        ("Format with %m", "Format with %M"),
        ("The field is userId", "The field is userID"),
        ("Set http_proxy", "Set HTTP_PROXY"),
        ("Import `User`", "Import `user`"),
        ("Edit src/Button.tsx", "Edit src/button.tsx"),
        ('The state is "Open"', 'The state is "open"'),
        ('Search for "the end"', 'Search for "end"'),
        ('Split on " "', 'Split on "  "'),
        ("We use C", "We use C++"),
        ("We use C#", "We use C++"),
        ("The offset is -5", "The offset is 5"),
        ("- 5 is the offset", "5 is the offset"),
        ("Wait 1.5 s", "Wait 15 s"),
        ("Allow 10² rows", "Allow 102 rows"),
        ("Keep x < 5", "Keep x <= 5"),
        ("Run git add .", "Run git add"),
        ("Run cd ..", "Run cd ."),
        ("Always call save!", "Always call save"),
        ("Edit __init__ first", "Edit init first"),
        ("Pass *args and **kwargs", "Pass args and kwargs"),
        ("~~Use npm~~", "Use npm"),
        ("Vitamin A helps", "Vitamin helps"),
        ("plan a failed", "plan failed"),
        ("A records expire", "Records expire"),
        ("A few tests fail", "Few tests fail"),
        ("Ana is an admin", "Ana is the admin"),
        ("Die Maße", "Die Masse"),
        ("if x:\n  a()\n  b()", "if x:\n  a()\nb()"),
    ],
)
def test_a_difference_in_meaning_is_kept(first, second):
    assert fingerprint(first) != fingerprint(second)


def test_texts_without_content_words_stay_apart():
    texts = ["", ".", "...", "?", "!", "👍", "👎", "+1", "-1", "***", "`", "``", "the", "a", "-"]
    assert len({canonical(text) for text in texts}) == len(texts)


@seeded
@given(st.text(st.characters() | st.sampled_from("\ud800\0`\"'*_ .!")))
def test_any_text_has_a_fingerprint_that_fits_a_bigint_and_ignores_padding(text):
    assert -(2**63) <= fingerprint(text) < 2**63
    assert fingerprint(f" {text}\n") == fingerprint(text)


@seeded
@given(
    st.lists(st.sampled_from(["not", "we", "use", "C", "C++", "5", "-5", "<", "may"])), st.data()
)
def test_other_words_or_another_order_are_never_equal(words, data):
    other = data.draw(st.permutations(words))[: data.draw(st.integers(0, len(words)))]
    assert (canonical(" ".join(words)) == canonical(" ".join(other))) == (words == other)
