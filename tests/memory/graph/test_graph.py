import pytest

from ingest.workers import linking, running
from memory.graph.labels import key_of, same_concept
from memory.models import Concept
from tests.support import fields_at_fault, ids, in_parallel, work


def concept(caller, label):
    return caller.get("/concepts", query=label)["results"][0]


def labels(concepts):
    return [one["label"] for one in concepts]


def links(graph):
    label = {one["id"]: one["label"].lower() for one in graph["concepts"]}
    return [(label[link["source"]], link["type"], label[link["target"]]) for link in graph["links"]]


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("Retry Budgets", "the retry budget", True),
        ("visibility_timeout", "visibilityTimeout", True),
        ("Postgres", "PostgreSQL", True),
        ("caching layer", "cache layer", True),
        ("web socket", "WebSockets", True),
        ("APIs", "API", True),
        ("C", "C++", False),
        ("C++", "C#", False),
        ("HTTP", "HTTPS", False),
        ("Java", "JavaScript", False),
        ("Node 20", "Node 22", False),
        ("read lock", "write lock", False),
        ("Redis", "Redis broker", False),
    ],
)
def test_labels_name_one_concept_only_when_they_are_variants(one, other, same):
    assert same_concept(key_of(one), key_of(other)) == same


def test_a_concept_met_again_is_merged_and_moves_up(owner):
    first = owner.ingest("We decided to keep the ledger in Postgres.", ontology="alpha")
    owner.ingest("We decided to send events through Kafka.", ontology="alpha")
    assert "Postgres" not in labels(owner.get("/concepts", limit=1)["results"])
    owner.ingest("PostgreSQL must be vacuumed weekly.", ontology="beta")
    latest = owner.get("/concepts")["results"][0]
    assert (latest["id"] in ids(first["concepts"]), latest["epoch"], latest["ontology"]) == (
        True,
        3,
        "beta",
    )
    details = owner.get(f"/concepts/{latest['id']}")
    assert {details["label"], *details["aliases"]} == {"Postgres", "PostgreSQL"}
    assert (details["ontologies"], len(details["evidence"])) == (["alpha", "beta"], 2)
    assert "Kafka" not in labels(owner.get("/concepts", ontology="beta")["results"])
    assert [one["name"] for one in owner.get("/ontologies")["results"]] == ["beta", "alpha"]


def test_an_abbreviation_joins_the_concept_that_it_was_given_for(owner):
    owner.ingest("Strong customer authentication (SCA) is required above 30 EUR.")
    later = owner.ingest("SCA must be requested again after five payments.")
    assert concept(owner, "strong customer authentication")["id"] in ids(later["concepts"])


def test_edges_are_typed_with_evidence_and_a_path_follows_them(owner):
    text = (
        "The Checkout Service requires the Retry Budget. The Retry Budget prevents queue overload."
    )
    owner.ingest(text)
    start, goal = concept(owner, "checkout service"), concept(owner, "queue overload")
    near = owner.get(f"/concepts/{start['id']}/neighbours")
    assert links(near) == [("checkout service", "requires", "retry budget")]
    assert near["links"][0]["quote"] in text
    path = owner.get(f"/concepts/{start['id']}/path/{goal['id']}")
    assert [link[1] for link in links(path)] == ["requires", "prevents"]
    assert [one["distance"] for one in path["concepts"]] == [0, 1, 2]
    explored = owner.call_tool("explore", {"concept": "Checkout Service", "to": "queue overload"})
    assert explored.structured_content["path"] == path


def test_unconnected_concepts_have_an_empty_path(owner):
    owner.ingest("We chose Kafka.")
    owner.ingest("We chose Figma.")
    path = f"/concepts/{concept(owner, 'Kafka')['id']}/path/{concept(owner, 'Figma')['id']}"
    assert owner.get(path) == {"concepts": [], "links": []}


def test_concepts_of_different_agents_link_by_meaning(team):
    one, other = team.service(name="planner"), team.service(name="coder")
    one.ingest("We rely on distributed consensus so that the replicas agree. The logo is teal.")
    other.ingest(
        "Leader election happens whenever a node in the cluster fails. Invoices use Helvetica."
    )
    near = one.get(f"/concepts/{concept(one, 'distributed consensus')['id']}/neighbours")
    assert ("leader election", "related_to", "distributed consensus") in links(near)
    assert "Helvetica" not in labels(near["concepts"])


def test_a_memory_written_directly_joins_the_graph_and_leaves_it_when_changed(team, owner):
    memory = owner.remember("The Billing Service requires Kafka.")
    work()
    [evidence] = owner.get(f"/concepts/{concept(owner, 'Kafka')['id']}")["evidence"]
    assert (evidence["memory"], evidence["quote"]) == (memory["id"], memory["text"])
    owner.edit(memory, text="The Billing Service requires RabbitMQ.")
    work()
    assert set(labels(owner.get("/concepts")["results"])) == {"Billing Service", "RabbitMQ"}
    with team.entered():
        assert Concept.objects.count() == 2
    owner.forget(memory)
    assert owner.get("/concepts")["results"] == []


def test_concurrent_jobs_make_no_twin_concepts(team, owner):
    for number in range(8):
        owner.post("/ingest", text=f"Kafka must keep partition {number} for a week.")
    assert all(in_parallel(lambda _: running.run_next_step(), range(2)))
    in_parallel(lambda _: work(), range(4))
    assert labels(owner.get("/concepts")["results"]).count("Kafka") == 1
    assert owner.get(f"/concepts/{concept(owner, 'Kafka')['id']}")["mentions"] == 8
    assert sorted(job["epoch"] for job in owner.get("/jobs")["results"]) == list(range(1, 9))


def test_a_bad_depth_is_refused(owner):
    owner.ingest("We chose Kafka.")
    path = f"/concepts/{concept(owner, 'Kafka')['id']}/neighbours"
    assert fields_at_fault(owner.request("GET", path, depth=99)) == ["depth"]


def test_a_memory_that_extraction_fails_on_does_not_hold_up_the_others(owner, monkeypatch):
    extract = linking.extract_concepts
    monkeypatch.setattr(
        linking, "extract_concepts", lambda text: extract(text) if "Kafka" in text else 1 / 0
    )
    owner.remember_all(["We chose Figma.", "We chose Kafka."])
    work()
    assert labels(owner.get("/concepts")["results"]) == ["Kafka"]


def test_every_link_of_a_limited_neighbourhood_has_both_its_ends(owner):
    job = owner.ingest(
        "We decided that Alpha requires Kafka. We decided that Alpha requires Redis. "
        "We decided that Alpha requires Vault. We decided that Kafka requires Redis. "
        "We decided that Redis requires Vault."
    )
    alpha = next(concept for concept in job["concepts"] if concept["label"] == "Alpha")
    graph = owner.get(f"/concepts/{alpha['id']}/neighbours", depth=2, limit=1)
    ends = {link[end] for link in graph["links"] for end in ("source", "target")}
    assert ends == {concept["id"] for concept in graph["concepts"]}
