"""The plugin in the real Claude Code, whose model is a script on loopback."""

import json
import os

from tests.interop.programs import BIN, HERE, run, serving
from tests.plugin.test_hooks import NAMESPACE, SUMMARY, clone
from tests.support import texts, work

ROOT = HERE.parent.parent
REMEMBER = "mcp__plugin_teamlore_teamlore__remember"
LESSON = "Carts live in Redis."


class Model:
    """It saves one lesson if it has the tool, and from then on only sums up."""

    def __init__(self):
        self.prompts, self.has_saved = [], False

    def __call__(self, request, body):
        if not request.path.partition("?")[0].endswith("/v1/messages"):
            return 404, "application/json", b"{}"
        self.prompts.append(body.decode())
        saves = REMEMBER in body.decode() and not self.has_saved
        self.has_saved |= saves
        block = {"type": "text", "text": ""}
        delta = {"type": "text_delta", "text": f"<summary>{SUMMARY}</summary>"}
        if saves:
            block = {"type": "tool_use", "id": "toolu_1", "name": REMEMBER, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps({"text": LESSON})}
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {"id": f"msg_{len(self.prompts)}", "role": "assistant", "model": "script"}
        events = {
            "message_start": {"message": message | {"content": [], "usage": usage}},
            "content_block_start": {"index": 0, "content_block": block},
            "content_block_delta": {"index": 0, "delta": delta},
            "content_block_stop": {"index": 0},
            "message_delta": {
                "delta": {"stop_reason": "tool_use" if saves else "end_turn"},
                "usage": usage,
            },
            "message_stop": {},
        }
        stream = (f"event: {k}\ndata: {json.dumps({'type': k} | v)}\n\n" for k, v in events.items())
        return 200, "text/event-stream", "".join(stream).encode()


def test_the_plugin_is_valid_and_runs_the_loop(owner, tmp_path):
    owner.remember("Never force-push to main.", namespace=NAMESPACE)
    project, model = clone(tmp_path / "shop", "git@git.example.com:acme/shop.git"), Model()
    with serving(model) as address:
        environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(tmp_path),
            "ANTHROPIC_BASE_URL": address,
            "ANTHROPIC_API_KEY": "made-up",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }

        def claude(*arguments):
            return run(BIN / "claude", *arguments, cwd=project, env=environment)

        for folder in (ROOT, ROOT / "plugin"):
            assert "Validation passed" in claude("plugin", "validate", folder)
        claude("plugin", "marketplace", "add", ROOT)
        url, key = f"url={owner.http.base_url.join('/mcp')}", f"api_key={owner.key}"
        claude("plugin", "install", "teamlore@teamlore", "--config", url, "--config", key)
        claude("-p", "Hello.", "--allowedTools", REMEMBER)
        assert any("force-push" in prompt for prompt in model.prompts)
        claude("-p", "/compact", "--continue")
    work()
    assert texts(owner.memories(namespace=NAMESPACE))[:2] == [SUMMARY, LESSON]
