import inspect
import io
import json
import re
from typing import Literal, get_args, get_origin, get_type_hints, is_typeddict
from urllib.parse import parse_qsl, urlsplit

import pytest

import teamlore_client as lore
from teamlore_client import Client, records, transport
from tests.laptop import serving
from tests.support import texts, work

SENT = {
    "remember": records.NewMemory,
    "edit_memory": records.MemoryEdit,
    "list_memories": records.MemoryListing,
    "recall": records.RecallOptions,
    "briefing": records.BriefingOptions,
    "ingest": records.IngestOptions,
    "import_file": records.ImportOptions,
    "export": records.ExportOptions,
    "list_jobs": records.JobListing,
    "list_subjects": records.SubjectListing,
}
READ = {
    "identify": records.Identity,
    "remember": records.Written,
    "get_memory": records.Memory,
    "recall": records.RecallResults,
    "briefing": records.Briefing,
    "ingest": records.Job,
    "import_file": records.Job,
    "get_job": records.Job,
    "report_tree": records.TreeReport,
    "erase_subject": records.Erased,
}
LISTED = {
    "list_mirrors": records.Mirror,
    "list_namespaces": records.Namespace,
    "list_jobs": records.JobSummary,
    "list_subjects": records.Subject,
}
TYPES = {str: "string", bool: "boolean", int: "integer", float: "number", type(None): "null"}


@pytest.fixture
def client(network, owner):
    return Client(network.url, owner.key, namespace="Shop")


@pytest.fixture
def pauses(monkeypatch):
    taken = []
    monkeypatch.setattr(transport, "sleep", taken.append)
    return taken


class Schema:
    def __init__(self, document):
        self.parts = document["components"]["schemas"]
        self.operations = {
            one["operationId"]: one | {"method": method.upper(), "path": path}
            for path, methods in document["paths"].items()
            for method, one in methods.items()
        }

    def choices(self, schema):
        if "$ref" in schema:
            return self.choices(self.parts[schema["$ref"].rpartition("/")[2]])
        several = schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf")
        return [one for part in several for one in self.choices(part)] if several else [schema]

    def input(self, name):
        operation = self.operations[name]
        if body := operation.get("requestBody", {}).get("content", {}).get("application/json"):
            return body["schema"]
        query = {one["name"]: one["schema"] for one in operation["parameters"]}
        return {"type": "object", "properties": query}

    def output(self, name):
        answer = next(one for code, one in self.operations[name]["responses"].items() if code < "3")
        return self.choices(answer["content"]["application/json"]["schema"])[0]

    def faults(self, hint, schema, place, *, is_read):
        """Where a declared type is not what the schema says."""
        choices = self.choices(schema)
        hints = get_args(hint) if type(None) in get_args(hint) else [hint]
        if is_read and type(None) not in hints and {"type": "null"} in choices:
            yield f"{place} may be null"
        hint = hints[0]
        name = TYPES.get(hint) or {list: "array", Literal: "string"}.get(get_origin(hint), "object")
        match = next((one for one in choices if one.get("type") == name), None)
        if match is None:
            yield f"{place} is no {name}"
        elif get_origin(hint) is Literal:
            ours, theirs = set(get_args(hint)), set(match["enum"])
            yield from (f"{place}: {one}" for one in (theirs - ours if is_read else ours - theirs))
        elif name == "array":
            yield from self.faults(get_args(hint)[0], match["items"], place, is_read=is_read)
        elif is_typeddict(hint):
            for field, inner in get_type_hints(hint).items():
                declared = match["properties"].get(field, {})
                yield from self.faults(inner, declared, f"{place}.{field}", is_read=is_read)


@pytest.fixture
def schema(http):
    return Schema(http.get("/api/v1/schema").json())


def test_its_types_are_those_of_the_openapi_schema(schema):
    sent = [(hint, schema.input(name), name, False) for name, hint in SENT.items()]
    read = [(hint, schema.output(name), name, True) for name, hint in READ.items()]
    read += [
        (list[hint], schema.output(name)["properties"]["results"], name, True)
        for name, hint in LISTED.items()
    ]
    faults = [
        fault for *one, is_read in sent + read for fault in schema.faults(*one, is_read=is_read)
    ]
    assert faults == []
    wrong = schema.faults(records.Briefing, schema.output("recall"), "x", is_read=True)
    assert list(wrong) == ["x.text is no string", "x.memory_ids is no array"]


def test_every_method_makes_a_request_that_the_schema_has(client, network, schema):
    saved = client.remember("Carts live in Redis.", tags=["cart"])
    id, job = saved["id"], client.ingest("We decided that invoices live in Glacier.")
    work()
    calls = {
        "me": client.me()["namespace"] == "shop",
        "remember": saved["namespace"] == "shop",
        "remember_all": len(client.remember_all([{"text": "Tea is free."}])) == 1,
        "memory": client.memory(id)["tags"] == ["cart"],
        "memories": texts(client.memories(tag="cart")) == ["Carts live in Redis."],
        "edit": client.edit(id, entity="cart")["entity"] == "cart",
        "feedback": client.feedback(id, "helpful")["id"] == id,
        "forget": client.forget(id)["status"] == "forgotten",
        "restore": client.restore(id)["status"] == "active",
        "recall": client.recall("Where do carts live?")["results"][0]["id"] == id,
        "briefing": id in client.briefing(task="carts", mode="full")["memory_ids"],
        "ingest": job["namespace"] == "shop",
        "wait": client.wait(job)["status"] == "completed",
        "job": client.job(job["id"])["progress"] == 1,
        "jobs": [one["id"] for one in client.jobs()] == [job["id"]],
        "import_file": client.import_file(io.BytesIO(b"- Use tabs."))["type"] == "import",
        "export": b"Carts live" in b"".join(client.export(format="csv")),
        "about": client.about("a/b").remember("I like tea.")["subject"] == "a/b",
        "subjects": [one["subject"] for one in client.subjects(starting="a")] == ["a/b"],
        "erase_subject": client.erase_subject("a/b")["memories"] == 1,
        "mirrors": client.mirrors("shop") == [],
        "namespaces": client.namespaces()[0]["name"] == "shop",
        "report_tree": client.report_tree("a/b c", b"100644 blob abcd\tx.py")["files"] == 1,
    }
    methods = {name for name, _ in inspect.getmembers(Client, inspect.isfunction) if name[0] != "_"}
    assert calls == dict.fromkeys(methods - {"request", "pages", "mcp"}, True)
    for method, target, _ in network.requests:
        address = urlsplit(target)
        [operation, *_] = (
            one
            for one in schema.operations.values()
            if one["method"] == method
            and re.fullmatch(re.sub("{.*?}", ".+", one["path"]), address.path)
        )
        declared = {one["name"] for one in operation.get("parameters", [])}
        assert dict(parse_qsl(address.query)).keys() <= declared


def test_a_client_for_a_subject_names_it_in_every_call(client):
    ana = client.about("ana")
    id = ana.remember("I like tea.", metadata={"plan": "pro"})["id"]
    job = client.ingest([{"role": "user", "content": "I live in Ghent."}], subject="ana")
    work()
    assert texts(client.wait(job)["memories"]) == ["I live in Ghent."]
    assert ana.edit(id, tags=["drink"])["subject"] == ana.recall("tea")["results"][0]["subject"]
    assert texts(ana.memories(metadata={"plan": "pro"})) == ["I like tea."]
    assert b"Ghent" in b"".join(ana.export())
    assert (ana.me()["namespace"], list(client.memories())) == ("shop", [])
    for method, subject in [(client.about, ""), (client.about, None), (ana.export, "bo")]:
        with pytest.raises(lore.LoreError):
            method(subject=subject)


def test_a_list_is_paged_at_the_address_that_was_given(client, network, owner):
    owner.remember_all(
        [f"Rule {n} is about {word}." for n, word in enumerate("abcde")], namespace="shop"
    )
    owner.remember("The blog runs on Hugo.", namespace="blog")
    assert len(list(client.memories(limit=2))) == 5
    assert len(network.requests) == 3


def test_a_write_whose_answer_was_lost_is_done_once(client, network, owner, monkeypatch):
    network.state = "lossy"
    monkeypatch.setattr(transport, "sleep", lambda _: setattr(network, "state", "up"))
    assert client.remember("Carts live in Redis.")["outcome"] == "created"
    assert (len(network.requests), len(owner.memories())) == (2, 1)
    network.state = "lossy"
    with pytest.raises(lore.Unreachable):
        client.import_file(b"- Use tabs.")
    assert len(owner.get("/jobs")["results"]) == 1


def test_it_waits_as_long_as_it_is_told_to_within_reason(pauses):
    answers = [(429, {"Retry-After": 7}, b"{}"), (502, {}, b"<h1>"), (200, {}, b'{"team": "a"}')]
    answers.append((429, {"Retry-After": 3600}, json.dumps({"detail": "Slow down."}).encode()))
    with serving(lambda *_: answers.pop(0)) as url:
        assert Client(url, "tl_x").me() == {"team": "a"}
        with pytest.raises(lore.RateLimited, match="Slow down") as refusal:
            Client(url, "tl_x").me()
    assert (pauses, refusal.value.retry_after) == ([7, 0.5], 3600)


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        ((302, {"Location": "/elsewhere"}, b""), "redirects to /elsewhere"),
        ((200, {}, b"<html>Sign in to the wifi"), "did not answer as a Teamlore service"),
        ((404, {}, b"<html>"), "status 404"),
        ((200, {"Content-Length": 99}, b"{}"), "broke off"),
    ],
)
def test_what_is_not_the_service_is_said_to_be_so(answer, said):
    with serving(lambda *_: answer) as url, pytest.raises(lore.Unreachable, match=said):
        Client(url, "tl_x", retries=0).me()


def test_a_refusal_has_its_own_class_and_names_the_field(client, network):
    with pytest.raises(lore.Invalid) as refusal:
        client.remember("x", tagz=["a"])
    assert "Did you mean tags?" in refusal.value.fields["tagz"]
    with pytest.raises(lore.Unauthenticated, match="not known"):
        Client(network.url, "tl_unknown").me()
    with pytest.raises(lore.NotFound):
        client.memory("../keys")


@pytest.mark.parametrize(
    ("given", "url"),
    [
        (" https://Lore.example/mcp?namespace=a ", "https://lore.example"),
        ("lore.example", "https://lore.example"),
        ("localhost:8000/api/v1", "http://localhost:8000"),
    ],
)
def test_any_address_of_the_service_will_do(given, url):
    assert Client(given).url == url
