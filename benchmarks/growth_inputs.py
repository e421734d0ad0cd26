"""Ordinary and awkward inputs for each entry point, made to any size."""

import csv
import gzip
import io
import json
import sqlite3
import tarfile
from collections.abc import Callable, Iterable
from contextlib import closing
from itertools import cycle
from typing import Any, NamedTuple

import openpyxl
import yaml

from benchmarks import corpora, synthetic
from benchmarks import entry_points as entry

TEAMS = [corpora.team(path) for path in corpora.TEAMS]


class Case(NamedTuple):
    entry_point: str
    run: Callable[[Any], Any]
    name: str
    make: Callable[[int], Any]
    """Takes the size, in characters or records."""
    usual: int


def sentences(count: int) -> list[str]:
    return [one["text"] for one in synthetic.memories(TEAMS, count, seed=count)]


def prose(chars: int) -> str:
    return "\n".join(sentences(chars // 30))[:chars]


def repeated(unit: str, start: str = "", end: str = " end.") -> Callable[[int], str]:
    return lambda chars: start + unit * (chars // len(unit)) + end


def rows(count: int, text: str, **fields: Any) -> list[dict[str, Any]]:
    return [{"id": f"m{n}", text: one, **fields} for n, one in enumerate(sentences(count))]


def json_lines(records: Iterable[Any]) -> str:
    return "".join(json.dumps(one) + "\n" for one in records)


def table(count: int) -> list[list[str]]:
    return [["text", "kind", "date"], *([one, "fact", "4 Mar 2026"] for one in sentences(count))]


def as_csv(cells: list[list[str]]) -> str:
    csv.writer(file := io.StringIO()).writerows(cells)
    return file.getvalue()


def workbook(sheets: list[list[list[str]]], stray: Iterable[str] = ()) -> bytes:
    book, file = openpyxl.Workbook(), io.BytesIO()
    for cells in sheets:
        sheet = book.create_sheet()
        for row in cells:
            sheet.append(row)
        for place in stray:
            sheet[place] = " "
    book.save(file)
    return file.getvalue()


def markdown(count: int) -> str:
    items = enumerate(sentences(count))
    return "".join(f"- {one}\n" if n % 10 else f"\n## Part {n}\n\n{one}\n\n" for n, one in items)


def pensyve(count: int) -> bytes:
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE TABLE semantic_memories (predicate, object, embedding)")
        facts = (one.split(" ", 1) for one in sentences(count))
        database.executemany("INSERT INTO semantic_memories VALUES (?, ?, zeroblob(3072))", facts)
        return database.serialize()


def kappa(count: int, concepts: int) -> bytes:
    quotes = list(enumerate(sentences(count)))
    bulk = {
        "concepts": [{"concept_id": n, "label": f"Concept {n}"} for n in range(concepts)],
        "sources": [
            {"source_id": n, "file_path": f"{n // 10}.md", "full_text": one} for n, one in quotes
        ],
        "instances": [{"instance_id": n, "source_id": n, "quote": one} for n, one in quotes],
        "evidence": [{"instance_id": n, "concept_id": n % concepts} for n in range(count)],
    }
    manifest = json.dumps({"header": {"format_version": "kg-backup/2"}, "bulk": bulk}).encode()
    member = tarfile.TarInfo("backup/manifest.json")
    member.size = len(manifest)
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w:gz") as archive:
        archive.addfile(member, io.BytesIO(manifest))
    return file.getvalue()


def own_export(count: int) -> str:
    header = {"type": "header", "format": "teamlore", "version": 1}
    return json_lines([header, *rows(count, "text", type="memory"), {"type": "end"}])


def listing(paths: Iterable[str]) -> bytes:
    return "".join(f"100644 blob {'a' * 40}\t{path}\n" for path in paths).encode()


def merged_mappings(count: int) -> str:
    return f"engrams:\n- statement: A.\n  <<: [{', '.join(f'{{k{n}: 1}}' for n in range(count))}]"


def lists_after_fields(count: int) -> str:
    return "{" + "".join(f'"k{n}": "v", "data": [], ' for n in range(count)) + '"rules": ["A."]}'


def transcript(chars: int) -> str:
    """As Claude Code writes it, with tool output in every third record."""
    said = sentences(chars // 300)
    blocks = [
        {"type": "tool_result" if n % 3 == 2 else "text", "text": one} for n, one in enumerate(said)
    ]
    roles = cycle(["user", "assistant", "user"])
    return json_lines({"message": {"role": next(roles), "content": [one]}} for one in blocks)


def distinct_tags(chars: int) -> str:
    return "".join(f"<bash-{n}>a</bash-{n}>\n" for n in range(chars // 25))


_DOCUMENTS = {
    "ordinary": transcript,
    "a summary": lambda chars: markdown(chars // 150),
    "open quotation marks": repeated("“", "The page says that "),
    "distinct tags": distinct_tags,
    "stray closing tags": repeated("a </thinking>", "<thinking></thinking>"),
    "short turns": repeated("User: No.\nAssistant: Use Redis.\n"),
    "one sentence": repeated("Redis uses Kafka and not ", "We decided that "),
    "items under one lead-in": repeated("- Push\n", "Never do these:\n"),
    "wrapped lines": repeated("the cache is warmed before each\n"),
    "blank lines": repeated("\n", "Use Redis:"),
}
_TEXTS = {
    "ordinary": prose,
    "glued settings": repeated("{user:u1,password:p1},"),
    "key headers": repeated("BEGIN PRIVATE KEY" + ("Comment: " + " " * 70) * 4),
    "commands": repeated("curl -u mysql -p'"),
    "one word": repeated("aB"),
    "one path": repeated("a/"),
    "line numbers": repeated(":11", "a.py"),
    "quotation marks": repeated("'a \"b `c "),
    "spaces": repeated(" ", "a"),
    "a pile of accents": repeated("\u0301\u0316", "a"),
    "Chinese": repeated("部署前必须运行数据库迁移"),
}
_FILES: list[tuple[str, str, Callable[[int], str | bytes], int]] = [
    ("Markdown", "ordinary", markdown, 100),
    ("Markdown", "items under one lead-in", lambda n: "Never do these:\n" + "- Push\n" * n, 600),
    ("Markdown", "blank lines, gzipped", lambda n: gzip.compress(b"A rule." + b"\n" * n), 100_000),
    ("Markdown", "spaces in front matter", repeated(" ", "---\nglobs: a", "b\n---\n- A."), 6000),
    ("Markdown", "open brackets", repeated("[a](<!-- *", "- "), 3000),
    (
        "Markdown",
        "nested lists",
        lambda n: "".join(f"{'  ' * (i % 15)}- A.\n" for i in range(n)),
        300,
    ),
    (
        "Markdown",
        "headings",
        lambda n: "".join(f"{'#' * (i % 6 + 1)} Part {i}\n" for i in range(n)),
        500,
    ),
    (
        "Markdown",
        "a table",
        lambda n: "| Do | Why |\n|---|---|\n" + "| Test | It helps |\n" * n,
        300,
    ),
    ("CSV", "ordinary", lambda n: as_csv(table(n)), 100),
    ("CSV", "open quotation marks", lambda n: "text,kind\n" + 'Rule 1","fact\n' * n, 500),
    (
        "CSV",
        "blank lines, gzipped",
        lambda n: gzip.compress(b"text,kind\nA.,fact" + b"\n" * n),
        100_000,
    ),
    (
        "CSV",
        "Windows-1252",
        lambda n: ("text,kind\n" + "Zoë’s café.,fact\n" * n).encode("cp1252"),
        100,
    ),
    ("xlsx", "ordinary", lambda n: workbook([table(n)]), 100),
    ("xlsx", "a cell in the last row", lambda n: workbook([table(20)], [f"A{n}"]), 104_857),
    (
        "xlsx",
        "cells in the last column",
        lambda n: workbook([table(n)], [f"XFD{i + 1}" for i in range(n)]),
        100,
    ),
    ("JSON", "ordinary", lambda n: json.dumps(rows(n, "text"), indent=1), 100),
    ("JSON", "one long string", repeated("word ", '[{"text": "', '"}]'), 1_000_000),
    ("JSON", "lists after many fields", lists_after_fields, 300),
    ("JSON Lines", "ordinary", lambda n: json_lines(rows(n, "text")), 100),
    ("JSON Lines", "broken lines", lambda n: '{"text": "A."}\n' * 20 + "{broken\n" * n, 500),
    ("PLUR", "ordinary", lambda n: yaml.dump({"engrams": rows(n, "statement", scope="a")}), 100),
    ("PLUR", "merged mappings", merged_mappings, 2000),
    ("mnemo", "ordinary", lambda n: json_lines(rows(n, "content", importance=0.5)), 100),
    ("mem0", "ordinary", lambda n: json.dumps({"results": rows(n, "memory", user_id="a")}), 100),
    ("Pensyve", "ordinary", pensyve, 100),
    ("Kappa", "ordinary", lambda n: kappa(n, concepts=n // 2), 100),
    ("Kappa", "one concept everywhere", lambda n: kappa(n, concepts=1), 100),
    ("our export", "ordinary", own_export, 100),
]


def _encoded(make: Callable[[int], str | bytes]) -> Callable[[int], bytes]:
    return lambda size: made.encode() if isinstance(made := make(size), str) else made


CASES = [
    *(
        Case(entry_point, run, name, make, 3200)
        for entry_point, run in [
            ("Redaction", entry.redaction),
            ("Query parsing", entry.query_parsing),
            ("Terms and comparison", entry.comparing),
            ("Anchors", entry.anchors),
        ]
        for name, make in _TEXTS.items()
    ),
    Case(
        "Redaction",
        entry.metadata,
        "a long name over many values",
        lambda n: {"p" * n: [1] * (n // 4)},
        1000,
    ),
    *(
        Case(entry_point, run, name, make, usual)
        for entry_point, run, usual in [
            ("Ingest, on arrival", entry.arrival, 10_000),
            ("Ingest, extraction", entry.extraction, 2000),
        ]
        for name, make in _DOCUMENTS.items()
    ),
    *(
        Case("Tree report", entry.tree_report, name, make, usual)
        for name, make, usual in [
            (
                "ordinary",
                lambda n: listing(f"src/p{i // 20:04}/m{i:05}.py" for i in range(n)),
                5000,
            ),
            ("one name everywhere", lambda n: listing(f"p{i:05}/index.js" for i in range(n)), 5000),
            ("deep paths", lambda n: listing(f"{i}/{'a/' * n}b" for i in range(100)), 200),
        ]
    ),
    *(
        Case(f"Import: {form}", entry.importing, name, _encoded(make), usual)
        for form, name, make, usual in _FILES
    ),
]
