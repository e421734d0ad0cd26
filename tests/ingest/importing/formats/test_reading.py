"""From a file's bytes to checked rows, which needs no database."""

import gzip
import io
import json
import lzma
import zipfile
from datetime import datetime
from pathlib import Path

import openpyxl
import pytest

from accounts.base.errors import ServiceError
from ingest.importing import formats, limits
from ingest.importing.dates import Dates
from ingest.importing.formats.decoding import as_text
from ingest.importing.staging import Staging, surveyed

SAMPLES = Path(__file__).parents[3] / "data/importing"
TABLE = (SAMPLES / "rules.csv").read_text()


def rows(content, filename="", date_order=None):
    file = io.BytesIO(content.encode() if isinstance(content, str) else content)
    staging = Staging(Dates(date_order), None, "default")
    entries = formats.read(file, formats.Reading(filename, has_private=True))
    return list(staging.rows(list(surveyed(entries, staging.dates))))


def read(content, **options):
    return [row.get("data") or row["reason"] for row in rows(content, **options)]


def rules(content):
    return [(one.get("heading"), one["text"]) for one in read(content)]


def workbook(*sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for cells in sheets:
        sheet = book.create_sheet()
        for row in cells:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def test_each_rule_is_verbatim_with_its_code_and_its_heading():
    content = (SAMPLES / "CLAUDE.md").read_text()
    assert rules(content) == [
        ("Orchard", "The café's orders go through the\nbilling service first."),
        ("Orchard > Testing", "Run the tests before **every** commit:\n\n```sh\nmake test\n```"),
        ("Orchard > Testing", "Don’t mock the database\n- except in the linter's tests"),
        ("Orchard > Testing", "Seed a new database with:\n\n```sh\nmake seed\n```"),
        ("Orchard > Testing", "Never do these:\n\n- Push to main\n- Skip review"),
        ("Orchard > Style > Python", "Use type annotations."),
        ("Orchard > Style > Python", "Keep functions short."),
    ]
    assert [row["line"] for row in rows(content)] == [4, 9, 14, 16, 22, 30, 31]


def test_a_cursor_rules_front_matter_is_metadata():
    [rule] = read("---\ndescription: React\nglobs: *.tsx\nalwaysApply:\n---\n- Use hooks.\n")
    assert (rule["heading"], rule["metadata"]) == (
        "React",
        {"description": "React", "globs": "*.tsx"},
    )


@pytest.mark.parametrize(
    "lines",
    [
        ["Use pnpm, not npm", "Use tabs, not spaces"],
        ["Check content, notes, and titles.", "Be brief."],
        ["[Docs](docs/) come first.", "Keep them short."],
        ["Notes", "Use pnpm."],
    ],
)
def test_plain_text_has_a_rule_on_each_line_and_is_taken_for_nothing_else(lines):
    assert [text for _, text in rules("\n".join(lines))][-1] == lines[-1]
    assert [text for _, text in rules("\n".join(f"• {one}" for one in lines))] == lines


@pytest.mark.parametrize("sample", sorted(SAMPLES.iterdir()), ids=lambda path: path.name)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_another_encoding_and_crlf_give_the_same_rows(sample, encoding):
    text = sample.read_text()
    assert read(text.replace("\n", "\r\n").encode(encoding)) == read(text)


@pytest.mark.parametrize("name", ["engrams.yaml", "mem0.json", "mnemo.jsonl", "rules.csv"])
def test_a_file_copied_out_of_a_chat_gives_the_same_rows(name):
    text = (SAMPLES / name).read_text()
    assert read(f"```{name.partition('.')[2]}\n{text}```\n") == read(text)


def test_json_may_have_comments_any_order_of_keys_and_numbers_as_text():
    text = (SAMPLES / "inspect.json").read_text()
    backwards = json.dumps(dict(reversed(json.loads(text).items())))
    untidy = backwards.replace("0.9", '"0.9"').replace('"semantic"', '" Semantic"')
    assert read(f"// Saved in April\n{untidy}") == read(text)


def test_our_export_is_still_ours_as_a_json_list():
    lines = [{"type": "header", "format": "teamlore", "version": 1}]
    lines += [{"type": "concept", "label": "Kafka"}, {"type": "end"}]
    assert [row["type"] for row in rows(json.dumps(lines))] == ["concept"]


def test_an_accent_far_into_a_file_still_decides_its_encoding():
    content = "<!--\n" + ("filler " * 100 + "\n") * 500 + "-->\n- Zoë’s café costs 5 €.\n"
    assert rules(content.encode("cp1252")) == [("", "Zoë’s café costs 5 €.")]


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1251", "Перед выпуском всегда запускайте миграции базы данных и проверяйте журналы."),
        ("shift_jis", "リリースの前には、必ずデータベースの移行を実行してください。"),
        (
            "cp1250",
            "Zawsze uruchamiaj testy przed wysłaniem zmian. Hasła nie mogą trafić do repozytorium.",
        ),
        ("cp1250", "Před nasazením vždy spusťte testy. Změny v databázi řeší tým až ve čtvrtek."),
        (
            "cp1254",
            "Dağıtımdan önce her zaman testleri çalıştırın. Şifreleri asla depoya göndermeyin.",
        ),
        ("cp1252", "Nunca subas contraseñas. La configuración está en el módulo común."),
        ("cp1252", "Les déploiements sont gelés le vendredi, même à l'été."),
    ],
)
def test_other_scripts_in_their_own_encodings_are_detected(encoding, text):
    assert rules(f"- {text}".encode(encoding)) == [("", text)]


def test_a_table_is_read_by_its_headers():
    assert read(TABLE)[0] == {
        "text": "Invoices go out on Mondays, not Fridays.",
        "namespace": "default",
        "kind": "decision",
        "tags": ["billing", "money"],
        "confidence": 0.9,
        "occurred_at": "2026-03-04T00:00:00Z",
        "metadata": {"owner": "Zoë"},
    }


UNTIDY = """\
Notes;;;;;
Exported in March;;;;;

 TEXT ;Kind;Tags; Date;Confidence ;owner
Invoices go out on Mondays, not Fridays.;Decision;billing, money;04/03/2026;0,9;Zoë
;;;;;
"The café’s till rounds to 5 €." ;gotcha;till;25/03/2026;75%;René

"Say ""member"", never ""user"".";convention;;1 Dec 2025;1;Ana
"""


@pytest.mark.parametrize("delimiter", ";\t")
def test_an_untidy_table_gives_the_same_rows(delimiter):
    assert read(UNTIDY.replace(";", delimiter)) == read(TABLE)


def test_a_workbook_gives_the_same_rows():
    cells = [["Our rules"], [], ["Text", "kind", "tags", "date", "confidence", "owner"]]
    for one in read(TABLE):
        day = datetime.fromisoformat(one["occurred_at"]).replace(tzinfo=None)
        tags = ", ".join(one.get("tags", []))
        cells.append(
            [one["text"], one["kind"], tags, day, one["confidence"], *one["metadata"].values()]
        )
    assert read(workbook([["Budget", 1]], cells)) == read(TABLE)


def test_a_broken_row_of_a_table_costs_only_itself():
    found = rows('text,kind\n"Two\nlines.",fact\nOne, two, three,fact\n"Open,fact\nLast.,fact\n')
    assert [(row["line"], "data" in row) for row in found] == [
        (2, True),
        (4, False),
        (5, False),
        (6, True),
    ]


@pytest.mark.parametrize(
    "spelling",
    ["2026/03/04", "4 March 2026", "Mar 4, 2026", "04.03.2026", "04-Mar-26", "20260304", "46085",
     "1772582400", "1772582400000", "2026年3月4日", "2026-03-03 16:00 PST"],
)  # fmt: skip
def test_dates_may_be_spelt_in_many_ways(spelling):
    [row] = read(json.dumps([{"text": "A.", "date": spelling}]))
    assert row["occurred_at"] == "2026-03-04T00:00:00Z"


def test_day_and_month_are_never_guessed():
    table = "text,date\nA.,03/04/2026\n"
    assert '"03/04/2026" is ambiguous: the day or the month' in read(table)[0]
    assert "ambiguous" in read(table + "B.,13/04/2026\nC.,04/13/2026\n")[0]
    assert read(table + "B.,04/13/2026\n")[0]["occurred_at"].startswith("2026-03-04")
    assert read(table, date_order="day_first")[0]["occurred_at"].startswith("2026-04-03")
    for partial in ("March", "March 2026", "2026-03-04 10:00 IST"):
        assert "not a whole date" in read(f"text,date\nA.,{partial}\n")[0]


def zipped(size):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", b" " * size)
    return file.getvalue()


LAUGHS = "engrams:\n- &a0 [ha]\n" + "".join(
    f"- statement: x\n  more: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(12)
)
UNFIT = {
    "YAML aliases": LAUGHS,
    "no finished anchor": "engrams:\n- &self [*self]\n",
    "Line 1 is nested": "[" * 100_000,
    "Line 2 is nested": '{"text": "a"}\n' + '{"a":' * 50_000,
    "Line 3 is nested": "engrams:\n- statement: x\n  a: " + "[" * 40 + "]" * 40,
    "32 MiB when unpacked": gzip.compress(bytes(33 * 2**20), 9),
    "1 MiB when unpacked": zipped(2**20 + 1),
    "20 memories": "text\n" + "A.\n" * 21,
    "200 columns": "text," + ",".join(f"c{n}" for n in range(200)),
    "no xlsx workbook": zipped(1),
    "damaged or cut short": gzip.compress(b"- A rule.")[:-9],
    "SQLite database is damaged": b"SQLite format 3\0" + bytes(200),
    "binary": bytes(range(256)) * 9,
    "other than one round of gzip": lzma.compress(b"- A rule."),
    "PDF": b"%PDF-1.7",
    "not valid JSON at line 3": '[\n{"text": "a"},\n{"text": }\n]',
    "not valid YAML at line 3": "engrams:\n- statement: a\n b: [",
    "No column is headed": "name,kind\nAna,decision\nBo,fact\n",
    "a header, and no rows": workbook([["Budget", 1]], [["text", "kind"]]),
    "no rows under it": "text,kind\n,\n",
    "It has no rows": workbook([]),
    "1,000 lines": gzip.compress(b"text,kind\nA.,fact" + b"\n" * 1001),
    "1,000 rows": workbook(*[[["text"], ["A."], *[[]] * 600, ["B."]]] * 2),
    "up to version": '{"type": "header", "format": "teamlore", "version": 99}\n',
}


@pytest.mark.parametrize("cause", UNFIT)
def test_a_file_that_is_unfit_or_past_a_limit_is_refused_with_the_cause(monkeypatch, cause):
    monkeypatch.setattr(limits, "MAX_MEMORIES", 20)
    monkeypatch.setattr(limits, "MAX_LINES", 1000)
    monkeypatch.setattr(limits, "MAX_WORKBOOK_BYTES", 2**20)
    with pytest.raises(ServiceError, match=f"^file: .*{cause}"):
        rows(UNFIT[cause])


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (
            "Use pnpm.\nNever push to main.\n---\nBe brief.",
            ["Use pnpm.", "Never push to main.", "Be brief."],
        ),
        (
            "## Rules\n### Never commit env files\n### Always use pnpm",
            ["Never commit env files", "Always use pnpm"],
        ),
        (
            "Never deploy on a Friday without first running\n`scripts/check-readiness.sh`.",
            None,
        ),
        ("Notes\n\n- Use pnpm.\n- Use tabs.", ["Use pnpm.", "Use tabs."]),
        (
            "- Framework: Next.js\n\n```js\n  content: [a]\n```",
            ["Framework: Next.js\n\n```js\n  content: [a]\n```"],
        ),
        (
            '[{"rule": "Use pnpm", "notes": []}, {"rule": "Use tabs", "notes": ["ask"]}]',
            ["Use pnpm", "Use tabs"],
        ),
        ('{"rules": ["Use pnpm"], "gotchas": ["Mind the cache"]}', ["Use pnpm", "Mind the cache"]),
        ("Description:,Team rules,\nid,text,kind\n1,Use pnpm,convention", ["Use pnpm"]),
        (
            "Decision,Date,Notes\nUse Postgres,2026-03-01,ask\nDrop Redis,2026-03-02,",
            ["Use Postgres", "Drop Redis"],
        ),
    ],
)
def test_no_rule_is_lost_split_or_taken_for_something_else(content, expected):
    assert [text for _, text in rules(content)] == (expected or [content])


def test_a_long_lead_in_stays_with_each_of_its_items():
    lead_in = "Ask a maintainer before you do any of these"
    assert rules(f"{lead_in}:" + "\n- Force-push" * 100)[-1] == (lead_in, "Force-push")


def test_a_private_key_in_plain_text_is_redacted_whole():
    body = "MC4CAQAwBQYDK2VwBCIEI" + "Zx9Qw8Er7Ty6" * 3
    marks = [f"-----{word} PRIVATE KEY-----" for word in ("BEGIN", "END")]
    assert body not in str(read(f"{marks[0]}\n{body}\n{marks[1]}"))


def test_a_list_that_was_not_read_is_named():
    reading = formats.Reading("", has_private=True)
    list(formats.read(io.BytesIO(b'{"rules": ["Use pnpm"], "tips": ["Mind the cache"]}'), reading))
    assert reading.notes == ["The list tips was not read; call it memories to import it."]


def notes(content):
    reading = formats.Reading("", has_private=True)
    list(formats.read(io.BytesIO(content.encode()), reading))
    return reading.notes


def test_a_confidence_that_is_no_number_is_kept_and_noted():
    table = "text,confidence\nA.,0.5\nB.,low\nC.,high\n"
    assert read(table)[1]["metadata"] == {"confidence": "low"}
    assert notes(table) == [
        "Line 3 and 1 more: The confidence is not a number, so it is kept as metadata."
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "shift_jis"])
def test_a_sample_that_ends_within_a_large_file_still_tells_its_encoding(encoding):
    texts = [f"リリースの前には、必ず移行を実行してください。 {number}" for number in range(6000)]
    reading, file = formats.Reading("", False), io.BytesIO("\n".join(texts).encode(encoding))
    assert as_text(file, reading).read().split("\n") == texts


def test_rows_that_each_leave_a_quotation_open_are_read_once():
    """Reading on to the file's end from each would take longer than the suite's time-out."""
    table = "text,kind\n" + 'Rule 1","fact\n' * 50_000 + '"Two\nlines.",fact\nLast.,fact\n'
    *_, two, last = formats.read(io.BytesIO(table.encode()), formats.Reading("", False))
    assert [(one.line, one.fields["text"]) for one in (two, last)] == [
        (50_002, "Two\nlines."),
        (50_004, "Last."),
    ]


def test_stray_cells_and_separators_at_a_sheet_s_far_ends_change_nothing():
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"], book.active["A2"], book.active["A1048576"] = "text", "A.", " "
    book.save(file)
    assert read(file.getvalue()) == read(f"text{',' * 300}\nA.{',' * 300}\n", filename="a.csv")


def test_utf_8_is_never_second_guessed():
    text = "\U000b80eb¨Ç©¦¼¡· Ã\U0010fe05x ├── ¾"
    assert read(json.dumps([text], ensure_ascii=False))[0]["text"] == text


def test_a_workbook_with_an_impossible_style_is_refused():
    whole, file = zipfile.ZipFile(io.BytesIO(workbook([["text"], ["A."]]))), io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name in whole.namelist():
            archive.writestr(name, whole.read(name).replace(b'fontId="0"', b'fontId="99999999999"'))
    with pytest.raises(ServiceError, match="no xlsx workbook that opens"):
        rows(file.getvalue())


@pytest.mark.parametrize("word", ["café", "don’t", "“frozen”", "Mon – Fri", "£5", "Müller", "à la"])
def test_one_windows_character_in_an_english_table_is_read_right(word):
    table = "text,kind\r\n" + "Always run the tests before a release.,fact\r\n" * 40
    assert read(f"{table}We say {word} here.,fact\r\n".encode("cp1252"))[-1]["text"] == (
        f"We say {word} here."
    )


@pytest.mark.parametrize(
    "text", ["a → b → c", "├── a └── b", "°C ± 5 × 3 ÷ 2", "\x1b[32mok\x1b[0m"]
)
def test_utf_8_that_is_mostly_signs_stays_as_it_is(text):
    reading = formats.Reading("", False)
    assert (as_text(io.BytesIO(text.encode()), reading).read(), reading.notes) == (text, [])
