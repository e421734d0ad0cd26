import json

import pytest

from accounts.base.errors import TooLarge
from accounts.base.json_size import MAX_PARTS, refuse_too_many_parts
from tests.mcp_support import Agent
from tests.support import fields_at_fault

MANY = {"a": [1] * MAX_PARTS}


def test_only_what_stands_outside_strings_counts():
    refuse_too_many_parts(json.dumps({"text": '["\\",' * MAX_PARTS}).encode(), "body")
    with pytest.raises(TooLarge, match="at most 1,000,000"):
        refuse_too_many_parts(json.dumps({"text": '"\\'} | MANY).encode(), "body")


def test_a_body_or_a_stringified_argument_with_too_many_parts_is_refused_unparsed(owner):
    response = owner.request("POST", "/memories", {"text": "A.", "metadata": MANY})
    assert fields_at_fault(response, 413) == ["body"]
    answer = Agent(owner, "/mcp/mnemo")("memory", action="add", content="A.", tags="1," * 2**20)
    assert "at most 1,000,000" in answer["error"]
