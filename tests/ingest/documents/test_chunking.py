import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.documents.chunking import MAX_CHARS, MAX_WORDS, chunk_spans

SENTENCE = "The worker reads one message and writes ten short rows. "


def chunks(text):
    return [text[start:end] for start, end in chunk_spans(text)]


def test_empty_text_has_no_chunks():
    assert chunk_spans("") == []


def test_a_long_summary_stays_whole():
    assert chunks(SENTENCE * 69) == [SENTENCE * 69]


def test_prose_is_cut_between_sentences_at_about_500_words():
    assert chunks(SENTENCE * 150) == [SENTENCE * 50] * 3


def test_a_heading_is_preferred_to_a_nearer_paragraph():
    text = f"{SENTENCE * 35}\n\n## Next\n{SENTENCE * 15}\n\n{SENTENCE * 40}"
    assert chunks(text)[1].startswith("## Next")


def test_a_transcript_is_cut_between_turns():
    text = f"User: {SENTENCE * 7}\nAssistant: {SENTENCE * 6}\n" * 20
    assert {chunk.split(":")[0] for chunk in chunks(text)} <= {"User", "Assistant"}


def test_a_code_block_stays_whole():
    code = "```python\n" + "# a comment\n\ntotal = 1\n" * 40 + "```\n"
    assert any(code in chunk for chunk in chunks(f"{SENTENCE * 40}\n{code}{SENTENCE * 40}"))


@pytest.mark.parametrize("unit", ["a", " ", "\n", "数", "```\n", "a "])
def test_text_without_usable_breaks_is_capped(unit):
    found = chunks(unit * 30_000)
    assert max(map(len, found)) <= MAX_CHARS
    assert max(len(chunk.split()) for chunk in found) <= MAX_WORDS


@settings(deadline=None, max_examples=40)
@given(st.lists(st.sampled_from([SENTENCE * 20, "\n", "\n\n", "# A\n", "```\n", "x" * 5_000])))
def test_chunks_cover_the_text_exactly(parts):
    found = chunks("".join(parts))
    assert "".join(found) == "".join(parts)
    assert all(found)
