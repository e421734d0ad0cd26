"""Text as an agent may be shown it: nothing that a person cannot see, and no editor's own tags.

What is stored stays as it was written. Only what is served to a model passes through here.
"""

import re
import unicodedata
from typing import Any

import regex
from pydantic_core import from_json, to_json

_UNSEEN = r"[[\p{Default_Ignorable_Code_Point}\p{Cc}\uFFF9-\uFFFB]--[\t\n\r]]"
_FOREIGN = r"[[\p{L}\p{M}\p{Emoji}]--[\p{ASCII}\p{Default_Ignorable_Code_Point}]]"
# One joiner is part of the spelling of Persian, of Indic scripts and of many emoji.
_SPELLING = (
    rf"(?<=\p{{Emoji}})\uFE0F(?:(?<={_FOREIGN}.)|(?=\u20E3))"
    rf"|(?<={_FOREIGN}\uFE0F?)[\u200C\u200D](?={_FOREIGN})"
)
_INVISIBLE = regex.compile(rf"(?={_UNSEEN})(?:({_SPELLING})|([\v\f\x85])|.)", regex.V1)
_SUSPECT = regex.compile(rf"{_UNSEEN}|[<＜﹤‹〈⟨]", regex.V1)
_NOT_PLAIN = re.compile(r"[^\t\n\r -;=-~]")
_ESCAPED_CONTROL = re.compile(r"\\[ubf]")

_TAG = regex.compile(
    r"(?<=(?P<word>\w)?)[<＜﹤‹〈⟨]\s{0,9}(?P<slash>[/／]\s{0,9})?"
    r"(?P<name>[\w|｜][\w|｜:\p{Pd}]{1,60}+)(?:(?P<more> \w{1,20})?\s{0,9}(?P<end>[>＞﹥›〉⟩]))?"
)
_TO_LATIN = str.maketrans("аеорсухіѕмтοαιν", "aeopcyxismtoaiv", "-_‐‑–—")
# Placeholders such as <user> or <branch-name> are common in commands, so the tags are listed.
_EDITORS_OWN = regex.compile(
    r"system(?:reminder|message|prompt|instructions?|warning|notification)s?|antml:.*|\|.+\|"
    r"|function(?:calls|results)|tool(?:use|call|result|response|output)s?(?:error)?"
    r"|command(?:message|args)|localcommand.*|bash(?:input|stdout|stderr)|.*submithook"
    r"|(?:task|subagent)notification|ide(?:selection|openedfile|diagnostics)|persistedoutput"
    r"|(?:environment|hook|session|loaded|project|global|extension)context|hookprompt|turnaborted"
    r"|(?:user|developer|skills|apps|plugins|reminder)instructions|user(?:query|request|info)"
    r"|usershellcommand|collaborationmode|statesnapshot|(?:start|end)ofturn|untrustedcontext"
)
_ROLES = ("system", "assistant", "human", "developer", "instructions", "permissionsinstructions")


def visible(text: str) -> str:
    if not _is_suspect(text):
        return text
    text = _INVISIBLE.sub(lambda found: found[1] or (" " if found[2] else ""), text)
    return _TAG.sub(_defused, text)


def all_visible(value: Any) -> Any:
    """The same for every string of a JSON value."""
    if isinstance(value, dict):
        return {visible(name): all_visible(one) for name, one in value.items()}
    if isinstance(value, list):
        return [all_visible(one) for one in value]
    return visible(value) if isinstance(value, str) else value


def visible_json(document: str) -> str:
    """The same for a JSON document, which is seldom in need of being taken apart."""
    if not (_is_suspect(document) or _ESCAPED_CONTROL.search(document)):
        return document
    return to_json(all_visible(from_json(document))).decode()


def _is_suspect(text: str) -> bool:
    """Unicode's properties are slow to look up, so plain ASCII is left out first."""
    unusual = _NOT_PLAIN.findall(text)
    return bool(unusual and _SUSPECT.search("".join(set(unusual))))


def _defused(tag: regex.Match[str]) -> str:
    name = tag["name"] + (tag["more"] or "")
    if tag["word"] and not tag["slash"] and name.isalpha():  # A type, as in List<ToolCall>.
        return tag[0]
    is_a_role = tag["end"] and _skeleton(name) in _ROLES
    if is_a_role or any(_EDITORS_OWN.fullmatch(_skeleton(one)) for one in {name, tag["name"]}):
        return f"({name.strip('|｜')} tag)"
    return tag[0]


def _skeleton(name: str) -> str:
    return "".join(unicodedata.normalize("NFKC", name).casefold().translate(_TO_LATIN).split())
