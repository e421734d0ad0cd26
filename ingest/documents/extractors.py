"""Choose between the LLM, if the operator set one, and local extraction."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial

from django.conf import settings

from accounts.models import Usage
from accounts.plans import usage
from accounts.principal import Principal
from ingest.extraction import Extraction, extract, llm, person
from ingest.extraction.person import restating
from ingest.extraction.results import MAX_LESSONS
from ingest.extraction.verdicts import REJECTED, TAKEN_BACK

Asking = Callable[[llm.LlmConfig], llm.LlmResult]


@dataclass(frozen=True)
class Outcome:
    extraction: Extraction
    tokens: int = 0
    note: str = ""


def extract_window(sender: Principal, text: str, context: str) -> Outcome:
    if not text.strip():
        return Outcome(Extraction())
    ask = partial(llm.extract_with_llm, text, context=context)
    return _with_llm(sender, context + text, extract(text, context=context), ask, _combined)


def extract_person(sender: Principal, text: str, context: str, said_at: datetime) -> Outcome:
    if not text.strip():
        return Outcome(Extraction())
    ask = partial(restating.restate, text, said_at, context=context)
    return _with_llm(sender, context + text, person.extract(text, context=context), ask, _restated)


def _with_llm(
    sender: Principal,
    sent: str,
    local: Extraction,
    ask: Asking,
    combine: Callable[[Extraction, Extraction], Extraction],
) -> Outcome:
    if not settings.LLM_BASE_URL:
        return Outcome(local)
    try:
        result = _ask_llm(sender, sent, ask)
    except llm.LlmFailure as failure:
        note = f"Extracted locally, without the LLM: {failure.reason}"
        return Outcome(local, failure.tokens, note)
    return Outcome(combine(result.extraction, local), result.tokens)


def _restated(judged: Extraction, local: Extraction) -> Extraction:
    return replace(local, statements=judged.statements)


def _combined(judged: Extraction, local: Extraction) -> Extraction:
    """What the text lists as lessons stands, and what it takes back falls, whoever reads it."""
    lessons = [one for one in local.statements if one.is_listed_lesson]
    withdrawn = [one for one in local.left_out if one.reason in (REJECTED, TAKEN_BACK)]
    settled = [*(one.text for one in lessons), *(one.text for one in withdrawn)]
    others = [
        one
        for one in judged.statements
        if not any(one.text in text or text in one.text for text in settled)
    ]
    statements = (*lessons, *others[: max(MAX_LESSONS - len(lessons), 0)])
    return replace(
        judged, statements=statements, left_out=tuple(withdrawn), passages=local.passages
    )


def _ask_llm(sender: Principal, sent: str, ask: Asking) -> llm.LlmResult:
    """The estimate is charged first and corrected after, so parallel jobs cannot pass the cap."""
    config = llm.LlmConfig(
        settings.LLM_BASE_URL,
        settings.LLM_API_KEY,
        settings.LLM_MODEL,
        settings.LLM_TIMEOUT,
        settings.LLM_MAX_REPLY_TOKENS,
        settings.LLM_REASONING_EFFORT,
    )
    reserved, spent = llm.estimate_tokens(sent, config), 0
    usage.add(sender, Usage.Meter.LLM_TOKENS, reserved)
    try:
        if usage.llm_tokens_left(sender.team_id) < 0:
            raise llm.LlmFailure("the team has used its tokens for today", 0)
        result = ask(config)
        spent = result.tokens
        return result
    except llm.LlmFailure as failure:
        spent = failure.tokens
        raise
    finally:
        usage.add(sender, Usage.Meter.LLM_TOKENS, spent - reserved)
