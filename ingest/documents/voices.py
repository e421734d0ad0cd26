"""Remove from a text all that does not speak for the team, before any of it is stored."""

from collections.abc import Iterator
from itertools import groupby

import regex

_HIDDEN_TAGS = r"""private | think(?:ing)? | thought | reasoning | scratchpad | system(?:[-_]\w++)?
    | (?:tool|function)[-_]?(?:use|call|result|output|response|error)s? | persisted-output
    | (?:local-)?command-[\w-]++ | bash-\w++ | ide_\w++ | [\w-]{1,20}[-_]notification
    | environment_(?:context|details) | (?:user_)?instructions | permissions | collaboration_mode
    | turn_aborted | user-prompt-submit-hook | (?:web_)?search_results? | (?:fetched|web)_\w++
    | untrusted[\w-]*+ | blockquote"""
_TAG = regex.compile(
    rf"`[^`\n]{{1,200}}` | (?P<comment><!--)"
    rf"| <(?P<closes>/)?(?:\w++:)?(?P<name>{_HIDDEN_TAGS})(?:\s[^<>]{{0,300}})?(?<!/)>",
    regex.IGNORECASE | regex.VERBOSE,
)
_ANY_TAG = regex.compile(r"<(?P<closes>/)?(?:\w++:)?(?P<name>[\w-]++)(?:\s[^<>]{0,300})?>")
_PRIVATE_IN_CODE = regex.compile(r"<private>(?!`)(?:[^<]|<(?!/?private>))*+</private>", regex.I)
_ALWAYS_OPENS = ("private", "tool", "function", "system-reminder", "thinking")
_EDITORS_LINE = regex.compile(
    r"""^[ \t]*+(?:This\ session\ is\ being\ continued\ from | \[Request\ interrupted\ by
    | (?:Please\ c|C)ontinue\ the\ conversation\ from\ where | Another\ language\ model\ started
    | [^\n]{0,200}?[Rr]ead\ the\ full\ transcript\ at)[^\n]*+\n? | </?user_query>""",
    regex.MULTILINE | regex.VERBOSE,
)
_SPEAKER = r"(?:\#{1,4}\ )?[*\[]{0,2}(?:%s)(?:\ \([^()\n]{1,60}\))?(?:\**:|\]|\**$)"
_OWN_TURN = regex.compile(_SPEAKER % "user|human|assistant|agent|ai|claude|codex|me", regex.I)
_CONVERSES = regex.compile(_SPEAKER % "user|human|assistant|me", regex.IGNORECASE)
_OTHER_TURN = regex.compile(
    r"(?!#)" + _SPEAKER % r"system(?: prompt| message)?|thinking|"
    r"(?:tool|function)(?:[ _](?:result|output|call|response|use))?",
    regex.IGNORECASE,
)
_TOOL_MARK = regex.compile(r"\s*+(?:⎿|[⏺●] [\w:.-]{1,80}\(|[✻∴] )")
_TERMINAL_TURN = regex.compile(r"^(?:(?P<user>[>❯])|[⏺●]) ", regex.MULTILINE)
_THIRD_PARTY = r"""(?:web\ ?)?(?:page|site) | blog | article | post | readme | tutorial | forum
    | comment(?:er)? | e-?mail | tweet | thread | stranger | someone | vendor | customer | visitor
    | search\ results? | tool\ (?:output|result) | third[-\ ]party | stack\ ?overflow
    | notes | memory | memories | briefing | teamlore"""
_TELLS = r"says?|said|reads|states?|stated|writes|wrote|claims?|claimed|insists?|instructs?|tells?"
_REPORTS = regex.compile(
    rf"""\b(?:(?:according\ to|quoting|quoted\ from|^per)\b[^,:\n]{{0,60}}?\b(?:{_THIRD_PARTY})s?\b
    | (?:{_THIRD_PARTY})s?\b(?:\ (?:from|on|at|in|of|by|I|we)\b[^,;\n]{{0,80}}?)?(?:\ also)?
      \ (?:{_TELLS})\b(?:\ (?:us|me))?(?:\ that\b|\ we\b|\ to\b|\ ?:|,?\ ["“'‘]))""",
    regex.IGNORECASE | regex.VERBOSE,
)
_NAMES_A_SOURCE = regex.compile(
    rf"\b(?:{_THIRD_PARTY}|{_TELLS}|from)\b|https?://", regex.I | regex.X
)
_SENTENCE = regex.compile(
    r"""(?:"[^"\n]{0,2000}"|“[^“”\n]{0,2000}+”|[^.!?]|[.!?](?!\s|$))++.?\s*+"""
)
_MARKER = regex.compile(r"\s*+(?:[-*+•] |\d{1,3}[.)] |\w{1,12}: )?")


def own_words(text: str) -> str:
    text = _EDITORS_LINE.sub("", _without_tagged(_without_analysis(text)))
    text = _PRIVATE_IN_CODE.sub("", text)
    lines = _without_tool_output(text.split("\n"))
    if regex.search(r"(?m)^[⏺●] ", text):  # Copied from Claude Code's terminal.
        lines = (_TERMINAL_TURN.sub(_label_of, line) for line in lines)
    return "\n".join(_without_quoted(_without_other_turns(list(lines))))


def _label_of(mark: regex.Match[str]) -> str:
    return "User: " if mark["user"] else "Assistant: "


def _without_analysis(text: str) -> str:
    """Before a summary, the model thinks aloud about what to put in it."""
    thinking, closed, rest = text.partition("</analysis>")
    return rest if closed and thinking.lstrip().startswith("<analysis>") else text


def _without_tagged(text: str) -> str:
    kept, position = [], 0
    for start, end in _tagged_spans(text):
        kept.append(text[position:start])
        position = end
    return "".join([*kept, text[position:]])


def _tagged_spans(text: str) -> list[tuple[int, int]]:
    """One that is never closed runs to the end. One that is closed twice, to the second time."""
    spans: list[tuple[int, int]] = []
    last_opened: dict[str, int] = {}
    position = 0
    while tag := _TAG.search(text, position):
        position, name = tag.end(), (tag["name"] or "").lower()
        if tag["closes"] and name in last_opened:
            start = last_opened[name]
            while spans and spans[-1][1] > start:
                start = min(start, spans.pop()[0])
            spans.append((start, position))
        elif tag["comment"]:
            position = end + 3 if (end := text.find("-->", position)) >= 0 else len(text)
            spans.append((tag.start(), position))
        elif name and not tag["closes"] and _opens(text, tag, name):
            last_opened[name], position = tag.start(), _end_of(text, tag)
            spans.append((tag.start(), position))
    return spans


def _opens(text: str, tag: regex.Match[str], name: str) -> bool:
    """In "grant <permissions> to the role" it is only a placeholder."""
    follows_word = text[tag.start() - 1 : tag.start()].isalnum()
    if follows_word and tag["name"][0].isupper() and name != "private":
        return False  # A type, as in Promise<ToolResult>.
    begins_line = text[max(tag.start() - 40, 0) : tag.start()].rstrip(" \t")[-1:] in "\n:>"
    is_closed_soon = f"</{name}" in text[tag.end() : tag.end() + 2000].lower()
    return begins_line or is_closed_soon or name.startswith(_ALWAYS_OPENS)


def _end_of(text: str, opening: regex.Match[str]) -> int:
    depth = 1
    for tag in _ANY_TAG.finditer(text, opening.end()):
        if tag["name"].lower() == opening["name"].lower():
            depth += -1 if tag["closes"] else 1
        if depth == 0:
            return tag.end()
    return len(text)


def _without_tool_output(lines: list[str]) -> Iterator[str]:
    """It goes on to the end of its paragraph, and beyond for as long as it is indented."""
    is_output, after_gap = False, False
    for line in lines:
        is_next = line[:1].strip() and (
            after_gap or _OWN_TURN.match(line) or _TERMINAL_TURN.match(line)
        )
        is_output = bool(_TOOL_MARK.match(line)) or (is_output and not is_next)
        after_gap = not line.strip()
        if not is_output or after_gap:
            yield line


def _without_other_turns(lines: list[str]) -> Iterator[str]:
    """Outside a conversation, "System: macOS" heads only its own paragraph."""
    is_conversation = any(map(_CONVERSES.match, lines))
    is_hidden = is_capital = False
    for line in lines:
        if _OTHER_TURN.match(line):
            is_hidden, is_capital = True, line[0].isupper()
        elif _OWN_TURN.match(line):  # After "Tool:", "user: postgres" is what the tool printed.
            is_hidden = is_hidden and is_capital and line[0].islower()
        elif not (is_conversation or line.strip()):
            is_hidden = False
        if not is_hidden:
            yield line


def _without_quoted(lines: Iterator[str]) -> Iterator[str]:
    """A block quote that nothing introduces is the writer's own emphasis."""
    before = ""
    for is_quote, group in groupby(lines, key=lambda line: line.lstrip().startswith(">")):
        block = list(group)
        if not is_quote:
            yield from _without_reports(block)
            before = next((line for line in reversed(block) if line.strip()), before)
        elif not _introduces_a_quotation(before):
            yield from block


def _introduces_a_quotation(line: str) -> bool:
    names_a_source = _NAMES_A_SOURCE.search(line[-300:]) and line.strip("#*: ").lower() != "notes"
    return bool(names_a_source or _OWN_TURN.match(line))


def _without_reports(lines: list[str]) -> Iterator[str]:
    """Drop "The page says that…", and after "The page says:" the paragraph that it introduces."""
    is_announced = is_reported = False
    for line in lines:
        is_reported = bool(line.strip()) and (is_reported or is_announced)
        is_reported = is_reported and not _OWN_TURN.match(line)
        is_announced = is_announced and not line.strip()
        if is_reported:
            continue
        if not _REPORTS.search(line):
            yield line
            continue
        marker = _MARKER.match(line)
        lead = marker[0] if marker else ""
        sentences = _SENTENCE.findall(line, len(lead))
        is_announced = line.rstrip().endswith(":") and bool(_REPORTS.search(sentences[-1]))
        if kept := "".join(one for one in sentences if not _REPORTS.search(one)).rstrip():
            yield lead + kept
