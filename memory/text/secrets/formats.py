"""Secrets known by their own shape, which detect-secrets lacks or finds only in part."""

import re

from memory.text.secrets.rule import Rule
from memory.text.secrets.values import is_filled_in

# A token may follow an escape such as `\n` or `%3D` directly.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"
_HYPHENATED_WORDS = re.compile(r"[a-z]{1,15}\d{0,3}(?:[-_](?:[a-z]{1,15}\d{0,3}|\d{1,4}))+")

_KEY_LABEL = r"[A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?"
_FILLER = r"\s>\"',+#"
_KEY_GAP = rf"(?:[{_FILLER}]|\\{{1,2}}[nr]){{0,80}}+"
_HEADER_NAME = r"(?:Proc-Type|DEK-Info|Version|Comment): "
# A header holds no other and ends in no gap, so several of them can be read in only one way.
_KEY_HEADER = rf"{_HEADER_NAME}(?:(?:(?!{_HEADER_NAME})[^\n\\]){{1,100}}(?<![{_FILLER}]))?"
_PRIVATE_KEY = re.compile(
    rf"(?:-{{4,5}} ?)?BEGIN {_KEY_LABEL} ?-{{0,5}}(?:"
    # The search for the end stops at the next beginning, which keeps it linear.
    rf"(?:(?!BEGIN |END )[\s\S])*+END {_KEY_LABEL}(?: ?-{{4,5}})?"
    # A key that was cut short has no last line.
    rf"|(?:{_KEY_GAP}{_KEY_HEADER}){{0,4}}(?:{_KEY_GAP}[A-Za-z0-9+/=]{{16,}}+)++)"
)
_PUTTY_KEY = re.compile(r"Private-Lines: \d+\s+(?P<secret>(?:\s{0,4}[A-Za-z0-9+/=]{16,}+)++)")
_KEY_FRAME = re.compile(rf"(?:BEGIN|END) {_KEY_LABEL}")


def _has_key_material(block: str) -> bool:
    """A sentence that only names the first and the last line is no key."""
    body = _KEY_FRAME.sub("", block).strip("- \r\n")
    return bool(re.search(r"[A-Za-z0-9+/]{16}", body) or re.fullmatch(r"[\w+/=]+", body))


def _is_token(value: str) -> bool:
    return is_filled_in(value) and not _HYPHENATED_WORDS.fullmatch(value)


def _prefixed(kind: str, prefixes: str, body: str) -> Rule:
    starts = prefixes.split()
    pattern = re.compile(rf"{_START}(?:{'|'.join(map(re.escape, starts))}){body}", re.ASCII)
    return Rule(kind, pattern, tuple(start.lower() for start in starts), _is_token)


FORMAT_RULES = [
    Rule("private_key", _PRIVATE_KEY, ("private key",), _has_key_material),
    Rule("private_key", _PUTTY_KEY, ("private-lines",)),
    _prefixed("private_key", "AGE-SECRET-KEY-1", r"[A-Z\d]{50,}"),
    _prefixed("teamlore_key", "tl_", r"[A-Za-z\d]{40,}"),
    _prefixed("anthropic_key", "sk-ant-", r"[\w-]{20,}"),
    _prefixed("openai_key", "sk-proj- sk-svcacct- sk-admin-", r"[\w-]{20,}"),
    _prefixed("api_key", "sk- sk-or-v1- gsk_ xai- pplx- r8_ lin_api_ ntn_", r"[A-Za-z\d]{30,}"),
    _prefixed("github_token", "github_pat_", r"\w{22,}"),
    _prefixed("github_token", "ghp_ gho_ ghu_ ghs_ ghr_", r"[A-Za-z\d]{20,}"),
    _prefixed("google_key", "AIza GOCSPX- ya29.", r"[\w-]{28,}"),
    _prefixed("huggingface_token", "hf_", r"[A-Za-z\d]{30,}"),
    _prefixed("npm_token", "npm_", r"[A-Za-z\d]{36,}"),
    _prefixed("stripe_key", "sk_live_ sk_test_ rk_test_ whsec_", r"[A-Za-z\d]{16,}"),
    _prefixed("slack_token", "xapp-1- xoxe-1-", r"[\w-]{30,}"),
    _prefixed("docker_token", "dckr_pat_", r"[\w-]{20,}"),
    _prefixed("vault_token", "hvs. hvb.", r"[\w-]{24,}"),
    _prefixed("digitalocean_token", "dop_v1_ doo_v1_", r"[a-f\d]{64,}"),
    _prefixed("shopify_token", "shpat_ shpss_", r"[a-f\d]{32,}"),
    _prefixed("atlassian_token", "ATATT3", r"[\w=-]{40,}"),
    _prefixed("grafana_token", "glsa_ glc_", r"[\w=]{32,}"),
    _prefixed("sentry_token", "sntrys_ sntryu_", r"[\w+/=]{40,}"),
    _prefixed("jwt", "eyJ", r"[\w-]{8,512}+(?:\.[\w-]{8,}+)(?:\.[\w-]++){0,3}"),
    Rule(
        "webhook_token",
        re.compile(r"discord(?:app)?\.com/api/webhooks/\d+/(?P<secret>[\w-]{30,})", re.ASCII),
        ("/api/webhooks/",),
    ),
]
