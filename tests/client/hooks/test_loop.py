import json
import socket

from tests.laptop import NAMESPACE, context_of, put
from tests.support import wait_for

RULE = "Never force-push to main."
TRAP = "Refunds must be rounded on the invoice total, because rounding each line loses cents."
ANCHORED = "src/cart.py must not import the ORM, because it also runs in the edge worker."
SUMMARY = "We decided to store invoices in S3 because the database was too large."
ABOUT_REFUNDS = "Why do refunds lose cents when each invoice line is rounded?"


def edit(laptop, name="src/cart.py", tool="Edit", **more):
    given = {"file_path": str(laptop.project / name)}
    return laptop.hook("PostToolUse", tool_name=tool, tool_input=given, **more)


def jobs(caller):
    return [job["namespace"] for job in caller.get("/jobs")["results"]]


def test_what_clearly_applies_is_shown_once_until_the_context_is_lost(laptop, owner, network):
    put(laptop.project, {"src/cart.py": "", "src/tax.py": ""})
    owner.remember(RULE, namespace=NAMESPACE)
    assert RULE in context_of(laptop.hook("SessionStart"))
    trap, _ = owner.remember_all([TRAP, ANCHORED], namespace=NAMESPACE)
    for prompt in ("May I force-push to main?", "Please translate the landing page."):
        assert laptop.hook("UserPromptSubmit", prompt=prompt) == {}
    hint = context_of(laptop.hook("UserPromptSubmit", prompt=ABOUT_REFUNDS))
    assert f"▸ {TRAP} (id {trap['id']}, " in hint
    assert laptop.hook("UserPromptSubmit", prompt=ABOUT_REFUNDS) == edit(laptop, "src/tax.py") == {}
    assert ANCHORED in context_of(edit(laptop, tool="Read"))
    assert ANCHORED in context_of(edit(laptop, agent_id="a1"))
    network.requests.clear()
    assert edit(laptop) == edit(laptop, "../outside") == {}
    assert laptop.hook("UserPromptSubmit", prompt="thanks <private>a b c d e f</private>") == {}
    assert network.requests == []
    off = {"TEAMLORE_BRIEFING": "off"}
    assert laptop.hook("SessionStart", source="compact", environment=off) == {}
    assert TRAP in context_of(
        laptop.hook("UserPromptSubmit", prompt=ABOUT_REFUNDS, environment=off)
    )


def test_lessons_are_asked_for_once_and_only_after_real_work(laptop):
    edit(laptop, tool="Read")
    assert laptop.hook("Stop") == {}
    for passed_over in ({"stop_hook_active": True}, {"environment": {"TEAMLORE_LESSONS": "off"}}):
        edit(laptop)
        assert laptop.hook("Stop", **passed_over) == {}
    assert laptop.hook("Stop") == {}, "This turn did nothing."
    edit(laptop)
    asked = laptop.hook("Stop")
    assert asked["decision"] == "block"
    assert all(
        word in asked["reason"] for word in ("three", "`cues`", "`paths`", "feedback", "None")
    )
    edit(laptop)
    assert laptop.hook("Stop") == {}


def test_an_outage_is_told_once_and_a_summary_arrives_once_after_it(laptop, network, owner):
    network.state = "down"
    assert "cannot be reached" in laptop.hook("SessionStart")["systemMessage"]
    assert laptop.hook("UserPromptSubmit", prompt=ABOUT_REFUNDS) == {}
    assert len(network.requests) == 1
    assert laptop.hook("SessionStart", session_id="s2") == {}
    network.state = "lossy"
    laptop.hook("PostCompact", compact_summary=f"{SUMMARY}<private>Dana is leaving.</private>")
    assert (len(laptop.waiting()), "Dana" in str(network.requests)) == (1, False)
    network.state = "up"
    assert "systemMessage" not in laptop.hook("SessionStart")
    assert (jobs(owner), laptop.waiting()) == ([NAMESPACE], [])
    network.state = "down"
    assert "cannot be reached" in laptop.hook("SessionStart")["systemMessage"]


def test_after_a_key_is_revoked_writes_wait_for_that_person_in_that_team(laptop, team, outsider):
    owner, old = team.owner, team.another_key(team.owner)
    laptop.environment["TEAMLORE_KEY"] = old.key
    laptop.hook("SessionStart")
    owner.ok("DELETE", f"/keys/{old.principal.key_id}")
    assert laptop.hook("PostCompact", compact_summary=SUMMARY) == {}
    assert (
        "revoked; make a new one. Run `lore login`" in laptop.hook("SessionStart")["systemMessage"]
    )
    assert laptop.hook("SessionStart") == {}
    for other in (outsider, team.member()):
        laptop.hook("SessionStart", environment={"TEAMLORE_KEY": other.key})
        assert jobs(other) == []
    laptop.hook("SessionStart", environment={"TEAMLORE_KEY": owner.key})
    assert jobs(owner) == [NAMESPACE]


def test_a_write_that_is_refused_is_kept_and_holds_up_no_other(laptop, team):
    laptop.environment["TEAMLORE_KEY"] = team.member(namespaces=["blog"]).key
    laptop.hook("PostCompact", compact_summary=SUMMARY)
    laptop.hook("PostCompact", compact_summary=SUMMARY, environment={"TEAMLORE_NAMESPACE": "blog"})
    assert "limited to blog" in laptop.hook("SessionStart")["systemMessage"]
    [kept] = laptop.home.glob(".teamlore/accounts/*/*.refused")
    assert (SUMMARY in kept.read_text(), jobs(team.owner)) == (True, ["blog"])


def test_it_gives_up_on_a_service_that_hangs_and_on_input_that_it_cannot_read(laptop):
    with socket.create_server(("127.0.0.1", 0)) as never_answers:
        url = f"http://127.0.0.1:{never_answers.getsockname()[1]}"
        assert (
            "no answer"
            in laptop.hook("SessionStart", environment={"TEAMLORE_URL": url})["systemMessage"]
        )
    assert laptop.lore("hook", "codex", stdin="{") == laptop.lore("hook", "emacs") == ""


def test_a_transcript_is_sent_only_by_choice_and_only_what_was_said(laptop, network, owner):
    said = [
        {"role": "user", "content": "Where do invoices go? <private>Dana is leaving."},
        {"role": "user", "content": [{"type": "tool_result", "content": "root:x:0:0"}]},
        {"role": "assistant", "content": [{"type": "text", "text": SUMMARY}]},
    ]
    path = laptop.home / "transcript.jsonl"
    path.write_text("\n".join(json.dumps({"message": one}) for one in said))
    laptop.hook("SessionEnd", transcript_path=str(path), session_id="unsent")
    laptop.lore("connect", "claude-code", "--transcripts", "on")
    laptop.hook("SessionEnd", transcript_path=str(path))
    wait_for(lambda: jobs(owner), seconds=30)
    [sent] = (
        json.loads(body) for _, target, body in network.requests if target.endswith("/ingest")
    )
    assert [one["content"] for one in sent["messages"]] == ["Where do invoices go?", SUMMARY]
    assert sent["session"] == "s1"


def test_each_editor_is_answered_in_its_own_format(laptop, owner):
    put(laptop.project, {"src/cart.py": "", "my notes.md": ""})
    owner.remember(RULE, namespace=NAMESPACE)
    cursor = {"conversation_id": "c", "workspace_roots": [str(laptop.project)], "cwd": ""}
    assert RULE in laptop.hook("sessionStart", "cursor", **cursor)["additional_context"]
    assert laptop.hook("SessionStart", "claude-code", cursor_version="3") == {}
    for editor in ("codex", "gemini", "vscode"):
        assert RULE in context_of(laptop.hook("SessionStart", editor))
    owner.remember(ANCHORED, namespace=NAMESPACE)
    patch = "*** Begin Patch\n*** Update File: src/cart.py\n@@\n-a\n+b\n*** End Patch"
    touches = [
        ("PostToolUse", "codex", "apply_patch", {"command": patch}, {}),
        ("AfterTool", "gemini", "run_shell_command", {"command": "cat 'src/cart.py'|wc"}, {}),
        ("PostToolUse", "vscode", "editFiles", {"files": ["src/cart.py"]}, {}),
        ("postToolUse", "cursor", "Write", {"file_path": "src/cart.py"}, cursor),
    ]
    for event, editor, tool, given, more in touches:
        calls = 3 if editor in ("vscode", "cursor") else 1
        answers = [
            laptop.hook(event, editor, tool_name=tool, tool_input=given, **more)
            for _ in range(calls)
        ]
        assert str(answers).count(ANCHORED) == 1
    assert laptop.hook("Stop", "vscode")["hookSpecificOutput"]["decision"] == "block"
    stop = cursor | {"status": "completed", "loop_count": 0}
    assert "remember" in laptop.hook("stop", "cursor", **stop)["followup_message"]
    laptop.hook("PreCompress", "gemini", trigger="manual")
    assert RULE in context_of(laptop.hook("BeforeAgent", "gemini", prompt="go"))
