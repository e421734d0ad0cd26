"""What Kappa's results share: its counts, its source ids, and stored text inside Markdown."""

import unicodedata
from collections.abc import Iterable
from typing import Any

from pydantic import AfterValidator, Field

from accounts.principal import Principal
from memory.dialects import contributions
from memory.dialects.profiles import Profile
from memory.graph.concepts import Evidence
from memory.reading import wording
from memory.text import fields

DEFAULT_FILENAME = "text_input"
CHUNK = "_chunk"

_GROUNDING = [(0.7, "Strong"), (0.3, "Moderate"), (0, "Weak"), (-0.3, "Negative")]
_LOOKALIKES = str.maketrans({"|": "/", "<": "‹", ">": "›", "`": "'", '"': "'"})


def count(default: int, most: int) -> tuple[Any, ...]:
    """Annotations for a number where 0 means the default, and too much means the most."""
    return Field(ge=0), fields.Number, AfterValidator(lambda number: min(number or default, most))


def inline(text: str, limit: int = 300) -> str:
    return wording.one_line(text, limit)


def as_data(text: str, limit: int = 60) -> str:
    """For a list or a table, which it cannot close, and with nothing that a person cannot see."""
    seen = (c for c in inline(text, limit) if not unicodedata.category(c).startswith("C"))
    return "".join(seen).translate(_LOOKALIKES)


def page(lines: Iterable[str]) -> str:
    return "\n".join(lines)


def percent(share: float) -> str:
    return f"{share:.0%}"


def documents(profile: Profile) -> str:
    return f"Documents: {', '.join(map(inline, profile.ontologies))}"


def grounding(profile: Profile) -> str:
    word = next((word for least, word in _GROUNDING if profile.grounding >= least), "Contradicted")
    return f"Grounding: {word} ({profile.grounding:.2f})"


def source_of(principal: Principal, evidence: Evidence) -> tuple[str, int]:
    """Its source's id and paragraph. A memory is a source of one paragraph."""
    if evidence.job is None:
        return str(evidence.memory), 1
    paragraph = contributions.chunk_quoted(principal, evidence.job, evidence.quote) + 1
    return f"{evidence.job}{CHUNK}{paragraph}", paragraph


def quotes(principal: Principal, evidence: Iterable[Evidence], limit: int) -> Iterable[str]:
    for number, one in enumerate(evidence, start=1):
        source_id, paragraph = source_of(principal, one)
        yield f'{number}. {inline(one.ontology)} (para {paragraph}): "{inline(one.quote, limit)}"'
        yield f"   Source ID: {source_id}"
