from memory import tasks
from memory.search import passages, reembedding, reindexing
from memory.text.terms import terms
from tests.support import texts

RUSSIAN = "Ошибки оплаты пишем в журнал"


def test_an_older_index_answers_until_it_is_brought_up_to_date(team, monkeypatch):
    owner = team.owner
    with monkeypatch.context() as as_released:
        as_released.setattr(passages, "indexed", terms)
        owner.remember_all(["Invoices are kept in S3.", "Release 2.1.0 added SSO.", RUSSIAN])
    reembedding.advance(team.id)
    assert texts(owner.recall("журнал")) == [RUSSIAN]
    assert texts(owner.recall("2.1.0")) == ["Release 2.1.0 added SSO."]
    assert owner.recall("ошибка") == []

    monkeypatch.setattr(reindexing, "BATCH", 2)
    assert reindexing.advance(team.id)
    assert texts(owner.recall("invoices")) == ["Invoices are kept in S3."]
    monkeypatch.setattr(reembedding, "teams_behind", type(team.model).objects.none)
    tasks.apply_embedding_model()
    assert texts(owner.recall("ошибка")) == [RUSSIAN]
    assert team.id not in reindexing.teams_behind()
