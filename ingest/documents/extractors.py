"""Choose between the LLM, if the operator set one, and local extraction."""

from dataclasses import dataclass, replace

from django.conf import settings

from accounts.models import Usage
from accounts.plans import usage
from accounts.principal import Principal
from ingest.extraction import Extraction, extract, find_passages, llm


@dataclass(frozen=True)
class Outcome:
    extraction: Extraction
    tokens: int = 0
    note: str = ""


def extract_window(sender: Principal, text: str, context: str) -> Outcome:
    if not text.strip():
        return Outcome(Extraction())
    if not settings.LLM_BASE_URL:
        return Outcome(extract(text, context=context))
    try:
        result = _ask_llm(sender, text, context)
    except llm.LlmFailure as failure:
        note = f"Extracted locally, without the LLM: {failure.reason}"
        return Outcome(extract(text, context=context), failure.tokens, note)
    passages = find_passages(text, context=context)
    return Outcome(replace(result.extraction, passages=passages), result.tokens)


def _ask_llm(sender: Principal, text: str, context: str) -> llm.LlmResult:
    """The estimate is charged first and corrected after, so parallel jobs cannot pass the cap."""
    config = llm.LlmConfig(
        settings.LLM_BASE_URL, settings.LLM_API_KEY, settings.LLM_MODEL, settings.LLM_TIMEOUT
    )
    reserved, spent = llm.estimate_tokens(context + text), 0
    usage.add(sender, Usage.Meter.LLM_TOKENS, reserved)
    try:
        if usage.llm_tokens_left(sender.team_id) < 0:
            raise llm.LlmFailure("the team has used its tokens for today", 0)
        result = llm.extract_with_llm(text, config, context=context)
        spent = result.tokens
        return result
    except llm.LlmFailure as failure:
        spent = failure.tokens
        raise
    finally:
        usage.add(sender, Usage.Meter.LLM_TOKENS, spent - reserved)
