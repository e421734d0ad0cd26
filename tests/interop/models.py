"""A model that follows a script, behind each maker's API."""

import json

SUMMARY = "We decided to store invoices in S3 because the database was too large."


class Model:
    """A step is a text, or a tool's name and arguments. A request without tools is a side task."""

    def __init__(self):
        self.steps, self.prompts = [], []

    def __call__(self, request, body):
        path = request.path.partition("?")[0]
        speak = next((one for end, one in APIS.items() if path.endswith(end)), None)
        if speak is None:
            return 404, {"Content-Type": "application/json"}, b"{}"
        prompt = json.loads(body)
        self.prompts.append(json.dumps(prompt, ensure_ascii=False))
        step = f"<summary>{SUMMARY}</summary>"
        if self.steps and prompt.get("tools"):
            step = self.steps.pop(0)
        events = speak(step, f"call_{len(self.prompts)}")
        stream = "".join(map(_event, events))
        return 200, {"Content-Type": "text/event-stream"}, stream.encode()

    def first_to_hold(self, text):
        """The number of the first request that held the text, or None."""
        return next((n for n, prompt in enumerate(self.prompts) if text in prompt), None)


def _event(data):
    name = f"event: {data['type']}\n" if "type" in data else ""
    return f"{name}data: {json.dumps(data)}\n\n"


def anthropic(step, id):
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step}
    if not isinstance(step, str):
        block = {"type": "tool_use", "id": id, "name": step[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step[1])}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{id}", "role": "assistant", "model": "script", "content": []}
    reason = "end_turn" if isinstance(step, str) else "tool_use"
    return [
        {"type": "message_start", "message": message | {"usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
        {"type": "message_stop"},
    ]


def openai(step, id):
    if isinstance(step, str):
        content = [{"type": "output_text", "text": step}]
        item = {"type": "message", "id": f"msg_{id}", "role": "assistant", "content": content}
    else:
        namespace, _, name = step[0].rpartition(".")
        item = {"type": "function_call", "call_id": id, "name": name}
        item |= {"arguments": json.dumps(step[1]), "namespace": namespace or None}
    usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
    return [
        {"type": "response.created", "response": {"id": id}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": id, "usage": usage}},
    ]


def google(step, id):
    is_text = isinstance(step, str)
    part = {"text": step} if is_text else {"functionCall": {"name": step[0], "args": step[1]}}
    return [
        {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}
    ]


APIS = {"/v1/messages": anthropic, "/responses": openai, ":streamGenerateContent": google}
