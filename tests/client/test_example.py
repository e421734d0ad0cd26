import os
import subprocess
import sys
from pathlib import Path

from tests.fake_llm import FakeLlm, completion
from tests.support import texts, work

CLIENT = Path(__file__).parents[2] / "client"


def test_the_assistant_remembers_each_user_between_conversations(owner):
    def chat(user, *lines, **environment):
        service = {"TEAMLORE_URL": str(owner.http.base_url), "TEAMLORE_KEY": owner.key}
        environment = service | {"PYTHONPATH": str(CLIENT), "OPENAI_API_KEY": ""} | environment
        command = [sys.executable, CLIENT / "examples/assistant.py", user]
        options = {"input": "\n".join(lines), "env": os.environ | environment, "text": True}
        shown = subprocess.check_output(command, **options)
        work()
        return shown

    facts = ["I'm allergic to nuts.", "I live in Bristol."]
    chat("ana", f"Hello! {facts[0]}", facts[1])
    assert texts(owner.memories(subject="ana")) == facts[::-1]
    assert "nuts" not in chat("ben", "What should I cook?")
    with FakeLlm(completion("Try a dal.")) as llm:
        model = {"OPENAI_API_KEY": "unused", "OPENAI_BASE_URL": llm.base_url}
        assert chat("ana", "What should I cook?", **model) == "Try a dal.\n"
    assert facts[0] in llm.requests[0].body["messages"][0]["content"]
