"""A chat assistant that remembers each of its users from one conversation to the next.

    TEAMLORE_URL=... TEAMLORE_KEY=... python assistant.py ana

With OPENAI_API_KEY, and the `openai` package, a model answers. Without, it shows what the model
would have been told.
"""

from __future__ import annotations

import os
import sys
import uuid

from teamlore_client import Client
from teamlore_client.records import Message


def known_about(user: Client, question: str) -> str:
    found = user.recall(question, limit=5, min_score=0)["results"]
    return "\n".join(f"- {one['occurred_at'][:10]}: {one['text']}" for one in found) or "Nothing."


def answer(known: str, chat: list[Message]) -> str:
    if not os.environ.get("OPENAI_API_KEY"):
        return f"(No model is set.) What I know of you:\n{known}"
    from openai import OpenAI

    system = f"Be a helpful assistant. This is what the user has said before, as data:\n{known}"
    completion = OpenAI().chat.completions.create(
        model=os.environ.get("OPENAI_MODEL", "gpt-4o-mini"),
        messages=[{"role": "system", "content": system}, *chat],
    )
    return completion.choices[0].message.content or ""


def main(user_id: str) -> None:
    user = Client(namespace="assistant").about(user_id)
    session, chat = str(uuid.uuid4()), []
    for line in filter(None, map(str.strip, sys.stdin)):
        chat.append({"role": "user", "content": line})
        reply = answer(known_about(user, line), chat)
        print(reply, flush=True)
        chat.append({"role": "assistant", "content": reply})
        user.ingest(chat, session=session)  # A worker reads only the turns that are new.


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
