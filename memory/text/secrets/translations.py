"""Secrets that are named in a language other than English."""

import re

from memory.text.secrets.rule import Rule
from memory.text.secrets.values import is_literal, looks_generated, looks_like_password

PASSWORD_WORDS = [
    *"passwort kennwort contraseña senha palavra-passe wachtwoord lösenord adgangskode".split(),  # noqa: SIM905
    *"passord salasana hasło heslo jelszó şifre parola пароль паролем".split(),  # noqa: SIM905
    *("密码", "密碼", "口令", "パスワード", "暗証番号", "비밀번호", "패스워드"),
    *("mot de passe", "mật khẩu", "kata sandi", "password"),
]
KEY_WORDS = """
    schlüssel geheimnis clé jeton clave chave chiave sleutel nyckel klucz anahtar ключ токен секрет
    密钥 密鑰 秘钥 令牌 キー トークン シークレット 토큰 키 token key
    """.split()  # noqa: SIM905

_VERB = r"(?:ist|lautet|est|es|é|è|är|er|jest|to|là|adalah|это|[—–])"
_WHOSE = r"(?: (?:für|von|des|der|du|de|del|do|da|di|pour|para|per|voor|för|dla|для|от|к|api)\b"
_WHOSE += r"(?: [\w.@/'-]{1,40}){0,3}?)?"
_CLOSE = r"""(?:\\?["'`])?\*{0,2}"""
_COLON = r"[ \u00a0]?[:=：＝]\*{0,2}[ \t\u3000]{0,8}"
_PARTICLE = r" ?(?:就是|是|为|為|改为|改成|设为|设置为|は|를|는|은)[、:： ]{0,2}"
# A value ends where a script without spaces goes on, or before its sentence's punctuation.
_VALUE = (
    r"""\\?["'`“„«「]?"""
    r"(?P<secret>(?:(?![.,;:)]{1,4}(?:\s|$))[!#-&(-\[\]-_a-~\u00c0-\u052f]){1,200}+)"
)
_LINE_END = r"""(?=\\?["'`“”»」]|[ \t]{0,40}+(?:\r?\n|$))"""


def _rule(kind: str, names: list[str], rest: str) -> Rule:
    """The English names are here only for the words that join them to a value."""
    foreign = "|".join(name for name in names if name not in ("password", "token", "key"))
    joined = rf"(?:{foreign}){_CLOSE}{_WHOSE}{_COLON}"
    joined += rf"|(?:{'|'.join(names)}){_CLOSE}(?:{_WHOSE} (?!to ){_VERB}:? |{_PARTICLE})"
    accepts = looks_like_password if kind == "password" else _is_long_key
    return Rule(
        kind, re.compile(rf"(?:{joined}|(?:{foreign}) ){rest}", re.I), tuple(names), accepts
    )


def _is_long_key(value: str) -> bool:
    return len(value) >= 16 and looks_generated(value)


def _is_ascii_word(value: str) -> bool:
    return value.isascii() and value.isalnum() and is_literal(value)


_FOREIGN_PASSWORDS = PASSWORD_WORDS[:-1]
TRANSLATED_RULES = [
    _rule("password", PASSWORD_WORDS, _VALUE),
    _rule("secret", KEY_WORDS, _VALUE),
    # Alone after a colon, even a dictionary word is the password.
    Rule(
        "password",
        re.compile(rf"(?:{'|'.join(_FOREIGN_PASSWORDS)}){_CLOSE}{_COLON}{_VALUE}{_LINE_END}", re.I),
        tuple(_FOREIGN_PASSWORDS),
        _is_ascii_word,
    ),
]
