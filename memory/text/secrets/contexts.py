"""Secrets that are known by what stands before them: a name, a flag, a header or a URL."""

import re
from collections.abc import Callable

from memory.text.secrets.rule import Rule
from memory.text.secrets.values import (
    is_key_setting,
    is_literal,
    is_quoted_literal,
    looks_generated,
    looks_like_password,
)

# A name must end in the telling word, which leaves out `password_length` and `token_url`.
_SUFFIX = r"(?:[_-](?:prod|production|staging|dev|test|live|value|base|old|new|\d{1,2}))?"
PASSWORD_NAME = (
    rf"(?=p)(?:pass(?:word|wd|phrase|code)|(?<=[a-z][_.-])(?:pass|pwd?)|(?<=;)pwd){_SUFFIX}"
)
_NOT_FOR_ACCESS = "".join(
    rf"(?<!{word})(?<!{word}[_ -])" for word in ("page", "next", "continuation", "idempotency")
)
KEY_NAME = (
    rf"(?=[acelmpst])(?:secret|(?=token){_NOT_FOR_ACCESS}token|credentials?|sessionid"
    r"|(?:api|access|secret|private|signing|encryption|master|account|auth|license|app)[_ -]?key)"
    + _SUFFIX
)
_NOT_SECRET = ("cache", "idempotency", "public", "partition", "sort", "primary", "object", "gpg")
_VAGUE_KEY_NAME = rf"""(?:(?-i:_KEY){"".join(f"(?<!{w}_key)" for w in _NOT_SECRET)}|"auth")"""
_PASSWORD_HINTS = ("pass", "pw")
_KEY_HINTS = ("secret", "token", "key", "credential", "sessionid")

_QUOTED = (
    r"""(?P<quote>\\?["'`]|[“‘])(?P<secret>(?:(?!(?P=quote)|[“”‘’])(?:\\.|.))++)"""
    r"(?:(?P=quote)|[”’])"
)
# A bare value is not another name. It ends before the next field of a query or connection string,
# and before the punctuation of the sentence around it.
_BARE = (
    r"(?P<secret>(?![=>]|[\w-]{0,30}(?:password|secret|token|key)[:=])"
    r"(?!(?:access |api )?(?:key|token|password) )"
    r"""(?:(?![&;,][\w ]{1,30}=|[.,;:)\]}]{1,4}(?:[\s"'`]|$)|\\[n"]|</|\)?\]\(|\)\.\w)"""
    r"[!#-&(-_a-~\u00a1-\u052f])++)"
)
_TOKEN = r"(?P<secret>[\w.~+/-]*[\w~+/-]=*)"
_CLOSE = r"""(?:\\?["'`])?[\]*]{0,2}"""
_ASSIGN = rf"{_CLOSE}(?:[ \t]{{0,40}}(?::=|=>|[=:：])\**|,?\s{{1,40}}\"?value\"?:)[ \t]{{0,40}}"
_TYPED_ASSIGN = r": ?(?:str|string) ?= ?"
_PROSE = (
    rf"{_CLOSE}(?: (?:for|of|on|to|in)(?: [\w.@/'-]{{1,40}}){{1,4}}?(?=:| is| was))?"
    r"(?: (?:is|was|has been))?(?: (?:now|still|set|changed|reset|rotated))?(?: to| -)?:? "
)
_RANDOM_RUN = re.compile(r"[A-Za-z0-9]{8}")
# Not `_BARE`: that reads on past the next name, so a failure at the line's end would be quadratic.
_LAST_WORD = r"(?P<secret>[A-Za-z\d\u00a1-\u052f]++)(?=[ \t]{0,40}+(?:\r?\n|$)|[ \t]{1,40}+#)"


def _rule(kind: str, pattern: str, hints: tuple[str, ...], accepts: Callable[[str], bool]) -> Rule:
    return Rule(kind, re.compile(pattern, re.IGNORECASE | re.ASCII), hints, accepts)


def _after(
    kind: str, lead: str, hints: tuple[str, ...], accepts: Callable[[str], bool]
) -> list[Rule]:
    """Rules for a quoted and for a bare value."""
    return [_rule(kind, lead + value, hints, accepts) for value in (_QUOTED, _BARE)]


def _is_word(value: str) -> bool:
    return value.isalnum() and is_literal(value)


def _is_no_variable(value: str) -> bool:
    """PowerShell's are `$camelCase`."""
    return not re.fullmatch(r"\$[A-Za-z:_.]+|\(.*", value) and is_quoted_literal(value)


def _is_long_setting(value: str) -> bool:
    return len(value) >= 16 and is_key_setting(value)


def _is_long_key(value: str) -> bool:
    """Prose names tokens and secrets by their ids and files too, so it takes more to be sure."""
    return len(value) >= 16 and bool(_RANDOM_RUN.search(value)) and looks_generated(value)


def _argument(command: str, flag: str) -> str:
    return rf"\b{command}\b[^\n|;&]{{0,200}}? (?-i:{flag})"


_PASSWORD_RULES = [
    # In these places even a dictionary word is the password.
    _rule(
        "password",
        rf"{PASSWORD_NAME}(?:{_TYPED_ASSIGN}|{_ASSIGN}| is | (?='))(?!`){_QUOTED}",
        _PASSWORD_HINTS,
        is_quoted_literal,
    ),
    _rule(
        "password",
        rf"{PASSWORD_NAME}(?:=|>(?=[^<]{{1,200}}</)){_BARE}",
        _PASSWORD_HINTS,
        is_literal,
    ),
    _rule("password", rf"{PASSWORD_NAME}{_ASSIGN}{_LAST_WORD}", _PASSWORD_HINTS, _is_word),
    _rule(
        "password", rf"identified (?:with \w{{1,40}} )?by {_QUOTED}", ("identified",), is_literal
    ),
    *_after(
        "password", _argument(r"(?:mysql\w{0,5}|mariadb)", "-p"), ("mysql", "maria"), is_literal
    ),
    *_after("password", _argument("redis-cli", "-a "), ("redis-cli",), is_literal),
    *_after(
        "password",
        r"securestring(?: -(?:asplaintext|force|string)){0,3} (?!-)(?=[^\n]{0,200}-asplain|['\"])",
        ("convertto-securestring",),
        _is_no_variable,
    ),
    _rule(
        "password",
        r"""["'](?P<secret>[^\s"']{1,200}+)["'] ?\| ?convertto-securestring""",
        ("convertto-securestring",),
        _is_no_variable,
    ),
    *_after("password", r"\bsshpass -p ?", ("sshpass",), is_literal),
    *_after("password", _argument("(?:login|mongo(?:sh)?)", "-p "), (" -p ",), looks_like_password),
    *_after(
        "password",
        _argument("curl", r"""(?:-u ?|--user[ =])["']?[^\s:]{0,100}:"""),
        ("curl",),
        is_literal,
    ),
    *_after(
        "password", rf"{PASSWORD_NAME}(?:{_ASSIGN}|{_PROSE})", _PASSWORD_HINTS, looks_like_password
    ),
    *_after("password", rf"\b(?:pass|pwd?){_ASSIGN}", _PASSWORD_HINTS, looks_like_password),
]

_URL_PASSWORD = (
    r"""://(?:[^\s:/\["]{0,256}+:(?!\d{1,5}[/?#,]))"""
    r"""(?P<secret>[^\s/"]{1,256}|[^\s@":]{1,256}+)@(?!sha256:|v?\d+\.\d+(?:\.\d+)?(?![.\d]))"""
)

CONTEXT_RULES = [
    _rule("password", _URL_PASSWORD, ("://",), is_quoted_literal),
    _rule("password", r"\w:(?P<secret>[^\s:]{1,256})@tcp\(", ("@tcp(",), is_quoted_literal),
    _rule(
        "bearer_token",
        rf'\bbearer[ \t]{{1,4}}(?![a-z_]+="){_TOKEN}',
        ("bearer",),
        looks_generated,
    ),
    _rule(
        "credentials",
        rf"""authorization{_ASSIGN}["']?(?:(?:basic|token|apikey|bot) )?{_TOKEN}""",
        ("authorization",),
        looks_generated,
    ),
    _rule(
        "signature",
        r"(?:[?&]sig|x-(?:amz|goog)-signature)=(?P<secret>[\w%+/=-]+)",
        ("sig",),
        looks_generated,
    ),
    *_PASSWORD_RULES,
    *_after("secret", rf"{KEY_NAME}(?-i:(?<=[A-Z]))=", _KEY_HINTS, is_key_setting),
    *_after(
        "secret",
        rf"{KEY_NAME}(?:{_TYPED_ASSIGN}|{_ASSIGN}|>(?=[^<]{{1,200}}</))",
        _KEY_HINTS,
        looks_generated,
    ),
    _rule("secret", rf"{KEY_NAME}{_ASSIGN}(?!`){_QUOTED}", _KEY_HINTS, _is_long_setting),
    *_after("secret", _VAGUE_KEY_NAME + _ASSIGN, ("_key", '"auth"'), _is_long_key),
    *_after(
        "secret",
        r"cookie: (?:[^\s;]{1,200}; ){0,9}[\w.-]{0,30}sess\w{0,8}=",
        ("cookie",),
        _is_long_key,
    ),
    *_after("secret", KEY_NAME + _PROSE, _KEY_HINTS, _is_long_key),
]
