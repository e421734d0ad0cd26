import pytest

from ingest.extraction import extract, extract_concepts


def labels(found):
    return {concept.label for concept in found.concepts}


def links(text):
    return {(r.source, r.type, r.target) for r in extract_concepts(text).relations}


def test_identifiers_are_concepts_as_written():
    found = extract("The gateway calls `getUserById` from src/auth/jwt_utils.py and logs ERR_4012.")
    assert {"getUserById", "src/auth/jwt_utils.py", "ERR_4012"} <= labels(found)


def test_c_and_its_relatives_stay_apart():
    assert {"C", "C++", "C#"} <= labels(extract("The SDK requires C. Bindings use C++ and C#."))


def test_abbreviations_and_plurals_are_aliases():
    text = "Postgres archives the write-ahead log (WAL). Replicas replay write-ahead logs."
    concepts = {concept.label: concept for concept in extract(text).concepts}
    assert set(concepts["write-ahead log"].aliases) == {"WAL", "write-ahead logs"}
    assert "WAL" not in concepts


def test_a_quote_from_a_long_sentence_shows_its_concept():
    filler = "and so on, " * 60
    [quote] = extract(f"We tried it {filler}with PgBouncer {filler}too.").concepts[0].quotes
    assert "PgBouncer" in quote
    assert len(quote) <= 400


def test_a_single_memory_gives_only_a_few_concepts():
    found = extract_concepts("We chose Kafka, Redis, Postgres, Envoy, Vault and Grafana.")
    assert len(found.concepts) == 4
    assert not found.statements


@pytest.mark.parametrize(
    ("text", "link"),
    [
        ("The billing service requires Redis.", ("billing service", "requires", "Redis")),
        ("Redis is required by the billing service.", ("billing service", "requires", "Redis")),
        ("Deadlocks are often caused by lock upgrades.", ("lock upgrades", "causes", "deadlocks")),
        ("Connection pooling prevents timeouts.", ("connection pooling", "prevents", "timeouts")),
        ("Leader election is part of Raft.", ("leader election", "part_of", "Raft")),
        ("We use Celery for background jobs.", ("Celery", "used_for", "background jobs")),
        ("We replaced Webpack with Vite.", ("Vite", "replaces", "Webpack")),
        ("Webpack was replaced by Vite.", ("Vite", "replaces", "Webpack")),
        ("We migrated from MySQL to Postgres.", ("Postgres", "replaces", "MySQL")),
        ("Distributed consensus needs a quorum.", ("distributed consensus", "requires", "quorum")),
        ("Celery is used for background jobs.", ("Celery", "used_for", "background jobs")),
        ("PgBouncer is a connection pooler.", ("PgBouncer", "is_a", "connection pooler")),
        ("The scheduler in Kubernetes depends on etcd.", ("scheduler", "requires", "etcd")),
    ],
)
def test_relations_have_the_type_and_direction_that_the_text_gives(text, link):
    assert links(text) == {link}


def test_a_subject_carries_over_and():
    assert links("The gateway uses Envoy and requires TLS.") == {
        ("gateway", "uses", "Envoy"),
        ("gateway", "requires", "TLS"),
    }


@pytest.mark.parametrize(
    "text",
    [
        "The billing service does not require Redis.",
        "The billing service no longer uses Redis.",
        "No billing service requires Redis.",
        "We never use Celery for background jobs.",
        "If the billing service requires Redis, tell me.",
        "Does the billing service require Redis?",
        "Disabling Redis causes timeouts.",
    ],
)
def test_no_relation_where_the_text_does_not_assert_it(text):
    assert links(text) == set()
