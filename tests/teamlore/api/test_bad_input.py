import socket

import pytest

from tests.support import fields_at_fault

UNSTORABLE = ["log\x00tail", "half \ud800 a pair"]


def nested(depth):
    return {"a": nested(depth - 1)} if depth else 1


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({"text": None}, "text"),
        ({"text": " \n"}, "text"),
        ({"text": 5}, "text"),
        ({"text": "x" * 32_769}, "text"),
        ({"tagz": ["ci"]}, "tagz"),
        ({"kind": "rumour"}, "kind"),
        ({"tags": "ci"}, "tags"),
        ({"tags": ["x" * 101]}, "tags[0]"),
        ({"tags": [str(n) for n in range(51)]}, "tags"),
        ({"confidence": 1.1}, "confidence"),
        ({"confidence": True}, "confidence"),
        ({"confidence": float("nan")}, "confidence"),
        ({"pinned": "yes"}, "pinned"),
        ({"occurred_at": "last Tuesday"}, "occurred_at"),
        ({"occurred_at": 1700000000}, "occurred_at"),
        ({"occurred_at": "0001-01-01T00:00:00+14:00"}, "occurred_at"),
        ({"namespace": "@someone"}, "namespace"),
        ({"namespace": "two\nlines"}, "namespace"),
        ({"supersedes": ["7"]}, "supersedes[0]"),
        ({"metadata": []}, "metadata"),
        ({"metadata": nested(9)}, "metadata"),
        ({"metadata": {"a": "x" * 17_000}}, "metadata"),
        ({"metadata": {"a": float("inf")}}, "metadata"),
        *(
            ({name: bad}, name)
            for bad in UNSTORABLE
            for name in ["text", "entity", "session", "namespace"]
        ),
        *(({"tags": [bad]}, "tags[0]") for bad in UNSTORABLE),
        *(({"metadata": {bad: 1}}, "metadata") for bad in UNSTORABLE),
        *(({"metadata": {"a": [bad]}}, "metadata") for bad in UNSTORABLE),
        ({"\ud800\x00": 1}, "\\ud800\\x00"),
    ],
    ids=lambda value: ascii(value)[:40],
)
def test_a_bad_memory_is_refused_by_field_and_changes_nothing(owner, body, field):
    assert fields_at_fault(owner.request("POST", "/memories", {"text": "Fine."} | body)) == [field]
    assert owner.memories() == []


def test_values_at_the_limits_are_accepted(owner):
    memory = owner.remember(
        "語" * 32_768,
        tags=[f"{n:0100}" for n in range(50)],
        metadata=nested(8),
        session="".join(chr(0x1F300 + n) for n in range(500)),
        namespace="".join(chr(0x1F300 + n) for n in range(200)),
    )
    assert len(memory["text"]) == 32_768


@pytest.mark.parametrize("bad", UNSTORABLE, ids=ascii)
@pytest.mark.parametrize(("path", "field"), [("/recall", "query"), ("/briefing", "task")])
def test_unstorable_text_is_refused_everywhere(owner, path, field, bad):
    assert fields_at_fault(owner.request("POST", path, {field: bad})) == [field]


def test_an_ingest_refuses_half_a_pair_though_it_reads_past_a_nul(owner):
    assert fields_at_fault(owner.request("POST", "/ingest", {"text": "half \ud800"})) == ["text"]
    assert owner.post("/ingest", text="a log\x00 tail")["words"] == 3


@pytest.mark.parametrize(
    ("query", "field"),
    [
        ("tag=log%00tail", "tag"),
        ("namespace=%00", "namespace"),
        ("limit=0", "limit"),
        ("limit=101", "limit"),
        ("cursor=abc", "cursor"),
        ("tagz=ci", "tagz"),
        ("format=json", "format"),
        ("tag=a&tag=b", "tag"),
    ],
)
def test_a_bad_parameter_is_refused_by_name(owner, query, field):
    assert fields_at_fault(owner.request("GET", f"/memories?{query}")) == [field]


@pytest.mark.parametrize("path", ["/memories/%00", "/memories/%ED%A0%80", "/memories/", "/nowhere"])
def test_a_bad_path_is_a_404_problem(owner, path):
    assert fields_at_fault(owner.request("GET", path), 404) == []


def test_a_surrogate_in_a_parameter_is_no_error(owner):
    assert owner.get("/memories?tag=%ED%A0%80")["results"] == []


def test_an_unknown_field_gets_the_nearest_name(owner):
    response = owner.request("POST", "/recall", {"query": "x", "tagz": ["ci"]})
    assert response.json()["detail"] == "tagz: Unknown field. Did you mean tags?"


def test_an_unknown_parameter_or_field_stops_a_delete(owner):
    path = f"/memories/{owner.remember('Keep me.')['id']}"
    assert fields_at_fault(owner.request("DELETE", path, hard="true")) == ["hard"]
    assert fields_at_fault(owner.request("DELETE", path, {"all": True})) == ["all"]
    assert len(owner.memories()) == 1


@pytest.mark.parametrize(
    "content",
    [b"{", b"[]", b'"text"', b"\xff\xfe\xfd", b"[" * 100_000, b"1" * 5000],
    ids=lambda b: str(b[:5]),
)
def test_a_body_that_is_no_json_object_is_refused(owner, content):
    assert fields_at_fault(owner.request("POST", "/memories", content=content)) == ["body"]


def test_a_form_is_told_to_send_json(owner):
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    response = owner.request("POST", "/memories", content=b"text=x", headers=form)
    assert fields_at_fault(response, 415) == ["body"]


@pytest.mark.parametrize(
    ("memories", "field"),
    [
        ([], "memories"),
        ([{"text": "x"}] * 101, "memories"),
        ([{"text": "x"}, {}], "memories[1].text"),
    ],
    ids=["empty", "too many", "bad item"],
)
def test_a_bad_batch_names_the_item(owner, memories, field):
    assert fields_at_fault(owner.request("POST", "/memories/batch", {"memories": memories})) == [
        field
    ]
    assert owner.memories() == []


@pytest.mark.parametrize("path", ["/api/v1/ingest", "/mcp"])
def test_an_oversized_body_is_refused_before_it_is_sent(http, path):
    with socket.create_connection((http.base_url.host, http.base_url.port)) as connection:
        request = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99999999\r\n\r\n"
        connection.sendall(request.encode())
        assert connection.recv(1000).startswith(b"HTTP/1.1 413")


def test_a_chunked_body_is_read_whole(owner):
    assert (
        owner.ok("POST", "/memories", content=iter([b'{"text": ', b'"Chunked."}']))["text"]
        == "Chunked."
    )


def test_a_wrong_method_is_a_405_problem(owner):
    assert fields_at_fault(owner.request("GET", "/recall"), 405) == []


def test_an_unknown_host_is_refused(owner):
    assert (
        owner.request("GET", "/memories", headers={"Host": "elsewhere.example"}).status_code == 400
    )
