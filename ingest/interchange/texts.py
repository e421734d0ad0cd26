"""What counts as the text of a document, whether it is sent or imported."""

import regex

MAX_TEXT = 2_000_000

_NOT_TEXT = regex.compile("[\x01-\x08\x0e-\x1a\x1c-\x1f\x7f-\x9f\ufffd]")


def looks_binary(text: str) -> bool:
    sample = text[:10_000]
    return len(_NOT_TEXT.findall(sample)) > len(sample) / 20 or sample.startswith("%PDF-")
