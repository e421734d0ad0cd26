"""The check itself: it must notice each kind of break, and allow growth."""

import copy

import pytest

from tests.compatibility import breaking, snapshot


@pytest.fixture(scope="module")
def api(stack):
    return snapshot.api_schema()


def model(schema, name):
    return schema["components"]["schemas"][name]


def field(schema, name):
    return model(schema, "NewMemory")["properties"][name]


def listing(schema):
    return schema["paths"]["/api/v1/memories"]["get"]


def found_after(change, api):
    changed = copy.deepcopy(api)
    change(changed)
    return list(breaking.in_api(api, changed))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda s: s["paths"].pop("/api/v1/recall"), "POST /api/v1/recall is gone"),
        (lambda s: listing(s)["parameters"].pop(), "is gone"),
        (lambda s: listing(s)["responses"].pop("200"), "no longer has application/json"),
        (lambda s: model(s, "NewMemory")["properties"].pop("tags"), "tags is gone"),
        (lambda s: model(s, "NewMemory")["required"].append("kind"), "kind is now required"),
        (lambda s: field(s, "text").update(maxLength=10), "narrower maxLength"),
        (lambda s: field(s, "text").update(type="integer"), "no longer takes string"),
        (lambda s: field(s, "pinned").update(default=True), "another default"),
        (lambda s: model(s, "Kind")["enum"].pop(), "narrower enum"),
        (lambda s: model(s, "Memory")["properties"].pop("text"), "results[].text is gone"),
        (lambda s: model(s, "Memory")["required"].remove("id"), "id may now be missing"),
        (lambda s: model(s, "Memory")["properties"]["text"].update(type="null"), "may now be null"),
    ],
)
def test_a_breaking_change_is_named(api, change, message):
    assert any(message in found for found in found_after(change, api))


@pytest.mark.parametrize(
    "change",
    [
        lambda s: s["paths"].update({"/api/v1/new": {}}),
        lambda s: model(s, "NewMemory")["properties"].update(colour={"type": "string"}),
        lambda s: model(s, "Memory")["properties"].update(colour={"type": "string"}),
        lambda s: model(s, "Kind")["enum"].append("rumour"),
        lambda s: field(s, "text").pop("maxLength"),
    ],
)
def test_growth_is_no_break(api, change):
    assert found_after(change, api) == []


def test_a_tool_that_goes_or_loses_an_argument_is_named(stack):
    tools = snapshot.tool_schemas()
    changed = copy.deepcopy(tools)
    del changed["/mcp forget"], changed["/mcp/mnemo memory.search"]["properties"]["limit"]
    assert sorted(breaking.in_tools(tools, changed)) == [
        "/mcp forget is gone",
        "/mcp/mnemo memory.search.limit is gone",
    ]
