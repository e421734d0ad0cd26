"""Time mem0 in its own virtual environment, which `benchmarks.recall_speed` starts it in.

It reads one JSON request a line, and answers each with the seconds that its calls took.
"""

import json
import os
import sys
import time
from typing import Any

os.environ["MEM0_TELEMETRY"] = "false"


def in_process(database: str, folder: str) -> Any:
    from mem0 import Memory

    store = {"connection_string": database, "embedding_model_dims": 384}
    embedder = {"model": "sentence-transformers/all-MiniLM-L6-v2"}
    no_llm = {"api_key": "unused", "openai_base_url": "http://127.0.0.1:9/v1"}
    return Memory.from_config(
        {
            "vector_store": {"provider": "pgvector", "config": store},
            "embedder": {"provider": "huggingface", "config": embedder},
            "llm": {"provider": "openai", "config": no_llm},
            "history_db_path": f"{folder}/history.db",
        }
    )


def main() -> None:
    answers, sys.stdout = sys.stdout, sys.stderr
    memory = in_process(sys.argv[1], sys.argv[2])
    calls = {
        "add": lambda text, user: memory.add(text, user_id=user, infer=False),
        "search": lambda text, user: memory.search(text, top_k=10, filters={"user_id": user}),
    }
    for request in map(json.loads, sys.stdin):
        seconds = []
        for text in request["texts"]:
            started = time.perf_counter()
            calls[request["call"]](text, request["user"])
            seconds.append(time.perf_counter() - started)
        print(json.dumps(seconds), file=answers, flush=True)


if __name__ == "__main__":
    main()
