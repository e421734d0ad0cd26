"""Read labelled data for extraction.

A `.json` file has `sessions`, each with `text`, `concepts` and optionally `durable` and
`ephemeral` sentences. In a `.txt` file, a session opens with `=== style | concept; concept` and
marks sentences as `{G The proxy strips headers.}`, with the letters in `MARKS`. Whatever is not
marked is passing status.
"""

import json
from dataclasses import dataclass, field
from pathlib import Path

import regex

DATA = Path(__file__).parent / "data" / "extraction"
MARKS = {
    "D": "decision",
    "P": "preference",
    "C": "convention",
    "G": "gotcha",
    "R": "correction",
    "T": "terminology",
    "H": "procedure",
    "F": "fact",
    "O": "task",
}

_MARKED = regex.compile(r"\{([A-Z]) ([^{}]+)\}")


@dataclass(frozen=True)
class Session:
    text: str
    concepts: list[str]
    durable: list[str] = field(default_factory=list)
    ephemeral: list[str] = field(default_factory=list)
    kinds: dict[str, str] = field(default_factory=dict)
    """The kind of each marked sentence."""


def read_sessions(path: Path) -> list[Session]:
    if path.suffix == ".json":
        return [Session(**entry) for entry in json.loads(path.read_text("utf-8"))["sessions"]]
    return [_marked_session(header, body) for header, body in _sections(path)]


def read_labelled_sentences(path: Path) -> list[tuple[str, str]]:
    """Each sentence with its label, which is a kind or "passing"."""
    return [(line, label) for label, body in _sections(path) for line in body.splitlines()]


def _sections(path: Path) -> list[tuple[str, str]]:
    parts = (part.partition("\n") for part in path.read_text("utf-8").split("\n=== ")[1:])
    return [(header, body.strip()) for header, _, body in parts]


def _marked_session(header: str, body: str) -> Session:
    kinds = {sentence: MARKS[mark] for mark, sentence in _MARKED.findall(body)}
    # Split here and not by the extractor, whose mistakes would otherwise go uncounted.
    pieces = regex.split(r"(?<=[.!?]) |\n", _MARKED.sub("\0", body))
    unmarked = (regex.sub(r"^.{0,24}?:\** |^[\s*\d.-]+", "", piece) for piece in pieces)
    return Session(
        text=_MARKED.sub(r"\2", body),
        concepts=header.partition(" | ")[2].split("; "),
        durable=[sentence for sentence, kind in kinds.items() if kind != "task"],
        ephemeral=[piece for piece in unmarked if "\0" not in piece and len(piece.split()) > 3],
        kinds=kinds,
    )
