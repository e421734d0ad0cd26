"""All settings. docs/settings.md describes the variables."""

from teamlore.settings.connections import *  # noqa: F403
from teamlore.settings.service import *  # noqa: F403
from teamlore.settings.sign_in import *  # noqa: F403
from teamlore.settings.web import *  # noqa: F403
