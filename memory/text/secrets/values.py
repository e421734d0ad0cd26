"""Tell a secret from what often stands in its place: a placeholder, a variable or a word."""

import re

from memory.text.terms import STOP_WORDS

_TEMPLATE = re.compile(
    r"""
    \$[{(] | \{\{ | \#\{ | %[({] | <%
    | (?: <[^<>]*>? | \{[^{}]*\}? | \[[^\[\]]*\]? | \$(?:env:)?(?:[A-Z_][A-Z\d_]*|[a-z_]+|\d)
        | %\w+% | %s | :[a-z_]+ | \?
      )$
    """,
    re.VERBOSE,
)
_MASK = re.compile(r"(?:[A-Za-z\d]{1,10}[_-]){0,3}[xX*•#_.…-]+|.{0,24}(?:\.\.\.|…|\*{3,}|[xX]{6,})")
_STAND_IN = re.compile(
    r"""
    (?:[a-z]{2,6}[_-]){0,2}(?:your|insert|enter|replace|example|placeholder|dummy|fake|redacted)
        [a-z_ -]*
    | [a-z_ -]*[_ -]here | change[_ -]?(?:me|this|it)
    | (?:(?:my|the|some|new|old|db|user)[_ -]?)?(?:pass(?:word|wd|phrase)?|pwd?|token|(?:api.?)?key)
    """,
    re.VERBOSE | re.IGNORECASE,
)
_CODE = re.compile(
    r"""
    (?:[A-Za-z_]+(?:\.|::))*[A-Z_]?[a-z_]{3,}(?:[A-Z][a-z]+)*[(\[][\w.=()\[\]]*   # a call
    | [A-Za-z_.]+\.[A-Za-z_]+\([\w.=()]*
    | \(?(?:[A-Za-z_][A-Za-z_]+\d?\.)+[A-Za-z_]+                             # an attribute
    | (?:process\.env|settings|secrets|config|var|self)\.[\w.]+
    | [A-Z][A-Z\d]*(?:_[A-Z][A-Z\d]*)+                                       # a constant
    | (?:[a-z]+_)+(?:password|pass|pwd|secret|token|key|hash)
    | [a-z]+(?:[A-Z][a-z]+)*(?:Password|Secret|Token|Key|Hash)
    """,
    re.VERBOSE,
)
_LOCATION = re.compile(
    r"""
    (?:[A-Z\d]+_)+(?:PASSWORD|PASS|PWD|TOKEN|KEY)                            # a setting
    | (?:~|\.\.?)/.* | /[a-z]{2,}/[\w./-]* | [a-z]+(?:/[a-z_.\d-]+)+             # a path
    | [a-z][a-z\d+]*://.* | (?:arn|vault|env|file|ssm):.*                     # a place in a store
    """,
    re.VERBOSE,
)
_DESCRIPTIONS = frozenset(
    """
    true false yes no on off none null nil undefined empty blank unset set unknown todo tbd n/a
    str string secretstr text varchar char bytes int bool boolean any optional required mandatory
    hidden masked encrypted hashed plain plaintext expired invalid incorrect wrong missing same
    enabled disabled rotated changed unchanged reset removed generated random default prompt
    bcrypt scrypt vault keychain bitwarden lastpass bearer basic read write see ask
    confirmed nullable sometimes current_password erforderlich pflicht keins keines leer siehe
    obligatoire requis aucun obligatorio ninguna obbligatoria verplicht geen
    """.split()  # noqa: SIM905
)
_TECHNICAL_TERM = re.compile(
    r"""
    (?:argon2|pbkdf2|(?:scram-|hmac-)?sha-?\d|md5|base(?:32|64)|aes-?\d|rsa-?\d|utf-?\d|oauth2
       |[hre]s(?:256|384|512)|ed25519|x\.?509|1password|2fa|k8s|auth0)\d*(?:id|url)?(?:-[a-z\d]+)*
    | \d+(?:[-–]\d+)?\+?-?(?:char|character|digit|bit|byte|word|minute|min|hour|day)s?
    | \d{1,3}-[^\W\d_]{4,}                                                   # 12-stellig
    | v?\d{1,4}(?:[.:/-]\d{1,4})+ | [\d.]+%
    | (?:pr|mr|issue)?\#\d+ | (?-i:[A-Z]{2,8}-\d+ | @[a-z]+ | [a-z]+(?:_[a-z]+)*_v\d)
    """,
    re.VERBOSE | re.IGNORECASE,
)
# As Laravel and its like write them: `required|confirmed|min:8`.
_VALIDATION = re.compile(
    r"(?=(?:.*\|)?(?:required|nullable|sometimes|string|confirmed|min:\d|max:\d))"
    r"[a-z_]++(?::[^|]*+)?(?:\|[a-z_]++(?::[^|]*+)?)*+"
)
_WORDS = re.compile(r"\(?[^\W\d_]+(?:[-_/'’][^\W\d_]+)*[!?]*")
_NAME = re.compile(r"[a-z]+\d?(?:[-_./](?:[a-z]+\d?|\d{1,4}))*")
_CASE_CHANGE = re.compile(r"[a-z][A-Z]")
_CAMEL_CASE = re.compile(r"[A-Z]*+(?:[A-Z]?[a-z]{2,}+)*+[A-Z]*+s?")
_LONGEST_STAND_IN = 200


def is_filled_in(value: str) -> bool:
    """Whether this is a value at all, as opposed to `<token>`, `${PASSWORD}` or `xxxx`."""
    if len(value) > _LONGEST_STAND_IN:
        return bool(value.strip("*"))
    return bool(value.strip()) and not (
        _TEMPLATE.match(value) or _MASK.fullmatch(value) or _STAND_IN.fullmatch(value)
    )


def is_quoted_literal(value: str) -> bool:
    """For a string or a URL, where code cannot stand but a description or a setting's name can."""
    words = value.lower().split()
    return (
        len(value) >= 3
        and is_filled_in(value)
        and value.lower() not in _DESCRIPTIONS
        and not _LOCATION.fullmatch(value)
        and not _is_validation(value)
        and not (len(words) > 2 and STOP_WORDS.intersection(words))
    )


def is_literal(value: str) -> bool:
    """For a place that can only hold a secret: anything but a way to fetch or describe one."""
    return is_quoted_literal(value) and not _CODE.fullmatch(value)


def is_key_setting(value: str) -> bool:
    """The same for a key or token, which is never short and has no spaces."""
    return len(value) >= 8 and " " not in value and is_literal(value)


def looks_like_password(value: str) -> bool:
    """For a place where prose could go on instead: `hunter2`, but not `hashed` or `argon2id`."""
    return (
        len(value) >= 6
        and is_literal(value)
        and not _TECHNICAL_TERM.fullmatch(value)
        and (not _WORDS.fullmatch(value) or _has_random_case(value))
    )


def looks_generated(value: str) -> bool:
    """Keys and tokens come from a machine, so `tls-cert-v2` and `3600` are something else."""
    if len(value) < 8 or " " in value or (value.isdigit() and len(value) < 16):
        return False
    if len(value) >= 24 and value.isascii() and value.isalpha() and value.islower():
        return is_literal(value)
    is_name = _NAME.fullmatch(value) and max(map(len, re.split(r"[-_./]", value))) < 16
    return not is_name and looks_like_password(value)


def _is_validation(value: str) -> bool:
    return ("|" in value or ":" in value) and bool(_VALIDATION.fullmatch(value.replace("\\|", "|")))


def _has_random_case(value: str) -> bool:
    """Camel case changes to a capital far less often than a generated string does."""
    if len(value) < 10 or not value.isascii():
        return False
    changes_often = len(_CASE_CHANGE.findall(value)) * 6 > len(value)
    return changes_often or (value.isalpha() and not _CAMEL_CASE.fullmatch(value))
