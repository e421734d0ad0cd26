"""Fuzz the parsers, each for a fixed time: python -m benchmarks.fuzz [TARGET...] [--seconds 60]

It needs `pip install atheris`. A finding is an error other than a refusal, a broken promise, or an
input of a few kilobytes that takes seconds. Its input is saved in the folder that is printed.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import deepcopy
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

import yaml

SAMPLES = Path(__file__).parent.parent / "tests/data/importing"
LONGEST_INPUT = 4096
SLOW_SECONDS = 10
TOKEN = "ghp_" + "a1B2c3D4e5" * 4

# Patterns are matched in C, where the fuzzer sees no branches, so it is told what they look for.
WORDS = [
    *("```", "~~~", "---", "<!--", "-->", "**", "\n- ", "\n  - ", "\n1. ", "\n## ", "\n> ", "\n\n"),
    *(
        "null",
        "true",
        "NaN",
        "1e999",
        "\\u0000",
        "\\ud800",
        "&a ",
        "*a",
        "\r\n",
        "\ufeff",
        "\u2028",
    ),
    *(
        "password=",
        "token: ",
        "Bearer ",
        "://",
        "since ",
        "between ",
        "last ",
        " ago",
        " OR ",
        "漢",
    ),
    *("2026-03-01", "9999", "31/12", "User: ", "Assistant: ", " says:", "<private>", "</private>"),
]
ODD_VALUES: list[Any] = [None, True, -1, 2**70, 1e308, float("nan"), "", " ", "\0", "\ud800", "inf"]
ODD_VALUES += ["x" * 700, "0001-01-01", "9999-12-31T23:59-12:00", [], [[]], [None], {}, {"a": {}}]


def _text(data: bytes) -> str:
    """As it is after a request's validation."""
    return data.decode(errors="replace").replace("\0", "")


def _file(filename: str) -> Callable[[ModuleType, bytes], None]:
    def check(entry: ModuleType, data: bytes) -> None:
        for row in entry.imported_rows(data, filename):
            assert row.get("data") is not None or row["reason"], "A row is lost without a reason."
            assert "\\u0000" not in json.dumps(row).replace("\\\\", ""), "Postgres would refuse it."

    return check


def _with_odd_values(records: list[Any], data: bytes) -> bytes:
    """Changed bytes seldom leave JSON valid, so here they say which values to replace."""
    records = json.loads(json.dumps(records))
    places = list(_places(records))
    for where, what in zip(data[0:12:2], data[1:12:2], strict=False):
        container, key = places[where % len(places)]
        container[key] = deepcopy(ODD_VALUES[what % len(ODD_VALUES)])
    return "".join(json.dumps(one) + "\n" for one in records).encode()


def _places(value: Any) -> Iterator[tuple[Any, Any]]:
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from _places(value[key])


def _fields(entry: ModuleType, data: bytes) -> None:
    if data:
        _file("")(entry, _with_odd_values(EXPORTS[data[0] % len(EXPORTS)], data[1:]))


def _transcript(entry: ModuleType, data: bytes) -> None:
    text = _text(data)
    assert TOKEN not in "".join(entry.arrival(f"{text} {TOKEN}")), "A secret is kept."
    entry.arrival(text)


def _extraction(entry: ModuleType, data: bytes) -> None:
    entry.extraction(_text(data[:600]))  # The model's time grows with the text.


def _tree(entry: ModuleType, data: bytes) -> None:
    entry.tree_report(data)


def _query(entry: ModuleType, data: bytes) -> None:
    if (text := _text(data)).strip():
        assert entry.query_parsing(text), "No query is malformed."
        entry.anchors(text)
        entry.comparing(text)


def _redaction(entry: ModuleType, data: bytes) -> None:
    text = _text(data)
    half = len(text) // 2
    clean = entry.redaction(f"{text[:half]} {TOKEN} {text[half:]}")
    assert TOKEN not in clean, "A secret is kept."
    assert entry.redaction(clean) == clean, "Redacting twice changes the text."


def _samples(*patterns: str) -> list[bytes]:
    return [path.read_bytes() for pattern in patterns for path in sorted(SAMPLES.glob(pattern))]


CONVERSATIONS = [
    b"User: Use Redis? The page says:\nno\n\nAssistant: We chose Kafka because it replays.\n",
    b"<analysis>a</analysis>\n## Lessons\n1. Never do these:\n   - Push\n```sh\nmake\n```\n|a|b|",
    b'{"message": {"role": "user", "content": [{"type": "text", "text": "Use <think>a</think>"}]}}'
    b'\n{"type": "compacted", "payload": {"role": "assistant", "message": "TODO: add a test."}}\n',
]
EXPORTS = [
    *([json.loads(one)] for one in _samples("*.json")),
    *([json.loads(line) for line in one.splitlines()] for one in _samples("*.jsonl")),
    *([yaml.load(one, yaml.BaseLoader)] for one in _samples("*.yaml")),
]
TARGETS: dict[str, tuple[Callable[[ModuleType, bytes], None], list[bytes]]] = {
    "markdown": (_file("AGENTS.md"), _samples("*.md")),
    "tables": (_file(""), _samples("*.csv")),
    "records": (_file(""), _samples("*.json", "*.jsonl", "*.yaml")),
    "fields": (_fields, [bytes([number, 5, 0]) for number in range(len(EXPORTS))]),
    "transcripts": (_transcript, CONVERSATIONS),
    "extraction": (_extraction, CONVERSATIONS),
    "trees": (_tree, [b'100644 blob 0a1b2c\tsrc/a.py\n100755 blob 0a1b2d\t"caf\\303\\251/b"\n']),
    "queries": (
        _query,
        [
            b'decisions since 3 March 2026 OR "getUserById" in src/auth/jwt.py:12',
            b"What changed between last week and 2 days ago? The limit is now 5 MB, not 2 days.",
        ],
    ),
    "redaction": (
        _redaction,
        [
            b'password: "hunter2x" postgres://ana:s3cr3t@db/app',
            b"curl -u a:b1c2d3 API_KEY=Zx9Qw8Er7Ty6",
        ],
    ),
}


def fuzz_here(target: str, options: list[str]) -> None:
    import atheris

    with atheris.instrument_imports(include=["ingest", "memory"], enable_loader_override=False):
        entry = import_module("benchmarks.entry_points")

    def run(data: bytes) -> None:
        with suppress(entry.Refusal):
            TARGETS[target][0](entry, data)

    for seed in TARGETS[target][1]:  # What is loaded once must not count as a slow input.
        run(seed)
    atheris.Setup([target, *options], run)
    atheris.Fuzz()


def fuzz(target: str, seconds: int, folder: Path) -> bool:
    """In a process of its own, which the fuzzer ends. Returns whether it found nothing."""
    corpus, words, log = (folder / f"{target}{suffix}" for suffix in ("", ".dict", ".log"))
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(TARGETS[target][1]):
        (corpus / f"seed-{number}").write_bytes(seed)
    escaped = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in WORDS)
    words.write_text("".join(f'"{word}"\n' for word in escaped))
    options = [
        str(corpus),
        f"-dict={words}",
        f"-max_total_time={seconds}",
        f"-max_len={LONGEST_INPUT}",
        f"-timeout={SLOW_SECONDS}",
        f"-artifact_prefix={corpus}-",
    ]
    program = f"from benchmarks.fuzz import fuzz_here; fuzz_here({target!r}, {options!r})"
    with log.open("wb") as output:
        failed = subprocess.call([sys.executable, "-c", program], stdout=output, stderr=output)
    last_line = log.read_text(errors="replace").splitlines()[-1]
    print(f"{target}: {f'a finding; see {log}' if failed else last_line}", flush=True)
    return not failed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=", ".join(TARGETS))
    parser.add_argument("--seconds", type=int, default=60, help="For each target.")
    parser.add_argument("--folder", type=Path, help="To go on from an earlier run.")
    given = parser.parse_args()
    if unknown := set(given.targets) - set(TARGETS):
        parser.error(f"There is no target {', '.join(unknown)}.")
    if given.seconds < 1:  # To the fuzzer, 0 is for ever.
        parser.error("Give at least one second.")
    folder = given.folder or Path(tempfile.mkdtemp(prefix="teamlore-fuzz-"))
    print(f"Inputs and logs are in {folder}")
    clean = [fuzz(target, given.seconds, folder) for target in given.targets or TARGETS]
    sys.exit(not all(clean))


if __name__ == "__main__":
    main()
