from pathlib import Path

import pytest

from memory.text.forms import indexed, sought
from tests.support import texts


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("Ошибки оплаты пишем в журнал", "ошибка"),
        ("Datenbankmigrationen laufen nachts", "Migration"),
        ("Datenbankmigrationen laufen nachts", "Datenbank"),
        ("Die Migration der Datenbank ist fertig", "Datenbankmigration"),
        ("Rechnungen werden archiviert", "Rechnung"),
        ("Les journaux sont conservés un mois", "journal"),
        ("Las migraciones se ejecutan de noche", "migración"),
        ("As migrações são executadas à noite", "executar"),
        ("Le fatture sono archiviate", "fattura"),
        ("De betalingen worden gecontroleerd", "betaling"),
        ("Fakturorna sparas i ett arkiv", "faktura"),
        ("Płatności są sprawdzane codziennie", "płatność"),
        ("Faturaları için bir kayıt tutulur", "fatura"),
        ("Οι πληρωμές ελέγχονται", "πληρωμή"),
    ],
)
def test_a_word_is_found_in_another_inflection_or_compound(text, word):
    [forms] = sought(word).values()
    assert forms.keys() & set(indexed(text))


@pytest.mark.parametrize("text", ["Data lives here", "The data of the young tenant is hung up"])
def test_english_is_not_stemmed_as_another_language(text):
    assert not [term for term in indexed(text) if ":" in term]


def test_inflections_and_compounds_are_recalled(owner):
    russian, german = "Ошибки оплаты пишем в журнал", "Datenbankmigrationen laufen nachts"
    owner.remember_all([russian, german, "Refunds take five days."])
    assert texts(owner.recall("ошибка")) == [russian]
    assert texts(owner.recall("Migration")) == [german]


def test_a_language_that_the_model_lacks_does_not_match_itself(owner):
    german = Path(__file__).parents[3] / "benchmarks/data/translations/de.txt"
    owner.remember_all(german.read_text("utf-8").splitlines()[:30])
    assert owner.recall("Wo ist der Bahnhof?") == []
    assert "Paletten" in owner.recall("Wie hoch darf eine Palette sein?")[0]["text"]
