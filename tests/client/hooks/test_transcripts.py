import json

import pytest

from teamlore_client import wording
from teamlore_client.hooks import transcripts

ASKED, ANSWERED = "Where do invoices go?", "To S3."


def codex(role, *texts):
    content = [{"type": "input_text", "text": text} for text in texts]
    return {
        "type": "response_item",
        "payload": {"type": "message", "role": role, "content": content},
    }


RECORDS = {
    "claude-code": [
        {"type": "api-request-blob", "message": {"role": "user", "content": ASKED}},
        {"isMeta": True, "message": {"role": "user", "content": "A skill's text."}},
        {"message": {"role": "user", "content": "<bash-stdout>root:x</bash-stdout>"}},
        {"message": {"role": "user", "content": f"<system-reminder>a</system-reminder>{ASKED}"}},
        {"message": {"role": "assistant", "content": [{"type": "thinking", "text": "Hm."}]}},
        {"message": {"role": "assistant", "content": ANSWERED}},
    ],
    "codex": [
        codex("developer", "Our briefing."),
        codex(
            "user",
            "# AGENTS.md instructions for /a",
            "<environment_context>a</environment_context>",
        ),
        codex("user", ASKED),
        {"type": "response_item", "payload": {"type": "function_call_output", "output": "root:x"}},
        codex("assistant", ANSWERED),
    ],
    "gemini": [
        {
            "id": "1",
            "type": "user",
            "content": [
                {"text": f"{ASKED}\n--- Content from referenced files ---"},
                {"text": "root:x"},
            ],
        },
        {"id": "2", "type": "gemini", "content": "To"},
        {"id": "2", "type": "gemini", "content": ANSWERED, "toolCalls": [{"result": "root:x"}]},
    ],
    "cursor": [
        {"role": "user", "message": {"content": f"<user_query>{ASKED}</user_query>"}},
        {"role": "assistant", "message": {"content": [{"type": "text", "text": ANSWERED}]}},
    ],
}


@pytest.mark.parametrize("editor", RECORDS)
def test_only_what_was_said_is_kept(tmp_path, editor):
    path = tmp_path / "transcript.jsonl"
    path.write_text("\n".join([*map(json.dumps, RECORDS[editor]), '{"cut sho']))
    said = [(one["role"], one["content"]) for one in transcripts.messages(path)]
    assert said == [("user", ASKED), ("assistant", ANSWERED)]


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("a<PRIVATE>b</private>c", "ac"),
        ("a<private>b<private>c</private>d</private>e", "ae"),
        ("a<private why='x'>b", "a"),
    ],
)
def test_private_passages_are_removed(text, kept):
    assert wording.without_private(text) == kept
