import os

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "teamlore.settings")
django.setup()

from teamlore.server.router import Router  # noqa: E402  It imports models.

application = Router()
