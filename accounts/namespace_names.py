"""The one spelling of a namespace's name. It lives here because keys are limited by name."""

import re
import unicodedata
from typing import Annotated

from pydantic import AfterValidator

from accounts.base.inputs import label

DEFAULT = "default"
PRIVATE = "@me"
UNDER_PRIVATE = f"{PRIVATE}/"
EVERY = "*"
MAX_LENGTH = 200

_URL_REMOTE = re.compile(r"(?:git\+)?(?:https?|ssh|git)://(?:[^/]*@)?+([^/:]+)(?::\d+)?/(.+)")
_SCP_REMOTE = re.compile(r"(?:[^/@:\s]+@([^/:\s]+)|([^/@:\s]+\.[a-z]{2,})):/?(\S+)")
_HOST_AND_PATH = re.compile(r"[\w-]+(?:\.[\w-]+)+/.")
_SSH_HOST = re.compile(r"^(?:alt)?ssh\.(?=\w+\.\w)")
_AZURE = re.compile(r"^(dev\.azure\.com)/(?:v3/)?([^/]+/[^/]+)/(?:_git/)?([^/]+)$")


def is_private(name: str | None) -> bool:
    """`@me`, or one of a person's own projects under it."""
    return name == PRIVATE or (name or "").startswith(UNDER_PRIVATE)


def normalise(name: str) -> str:
    """Lower-case the name, and turn any form of a git remote into `host/path`."""
    name = unicodedata.normalize("NFC", name.strip().lower())
    if remote := _URL_REMOTE.fullmatch(name) or _SCP_REMOTE.fullmatch(name):
        name = "/".join(filter(None, remote.groups()))
    if remote or _HOST_AND_PATH.match(name):
        name = _SSH_HOST.sub("", name.rstrip("/").removesuffix(".git"))
        name = _AZURE.sub(r"\1/\2/\3", name)
    if name in (EVERY, UNDER_PRIVATE) or (name.startswith("@") and not is_private(name)):
        raise ValueError(
            f"A name cannot be {EVERY}, and only {PRIVATE} may start with @, "
            f"alone or as in {UNDER_PRIVATE}notes"
        )
    return name


NamespaceName = Annotated[str, *label(MAX_LENGTH), AfterValidator(normalise)]
NamespaceOrEvery = Annotated[
    str, *label(MAX_LENGTH), AfterValidator(lambda name: name if name == EVERY else normalise(name))
]
