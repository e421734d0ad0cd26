import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory.text.terms import terms


@pytest.mark.parametrize(
    "spelling", ["get_user_by_id", "GetUserByID", "get-user-by-id", "getuserbyid"]
)
def test_spellings_of_an_identifier_share_a_term(spelling):
    assert "getuserbyid" in set(terms(spelling)) & set(terms("getUserById"))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Café", "CAFE"),
        ("Straße", "strasse"),
        ("Łódź", "lodz"),
        ("ΟΔΌΣ", "οδος"),
        ("ｊｗｔ", "jwt"),
    ],
)
def test_case_and_accents_make_no_difference(one, other):
    assert terms(one) == terms(other) != []


def test_languages_named_with_symbols_stay_apart():
    assert terms("C, C++ and C#") == ["c", "c++", "c#"]


def test_indic_vowel_signs_are_kept():
    assert terms("काम") != terms("कम")


@given(st.text())
def test_any_text_has_terms_without_spaces(text):
    assert all(term and "\n" not in term for term in terms(text))


def test_a_pile_of_accents_is_not_sorted_whole():
    """That would take longer than the suite's time-out."""
    assert terms("cafe" + "\u0301\u0316" * 300_000) == terms("café")
