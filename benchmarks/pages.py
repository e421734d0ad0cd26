"""How long the dashboard's pages take, for a team that the caller has filled."""

import time
from collections.abc import Mapping
from statistics import median

import httpx2

from benchmarks.service import Api

PAGES = ["", "review", "review/waiting", "memories", "memories?kind=procedure&tag=none"]
PAGES += ["memories?q=refund+policy", "concepts", "jobs", "sessions", "settings/usage", "briefing"]
VISITS = 15


def compare(apis: Mapping[str, Api]) -> None:
    """The teams take turns at each page, so that all meet the same machine."""
    browsers = {name: _signed_in(api) for name, api in apis.items()}
    for page in PAGES:
        seconds: dict[str, list[float]] = {name: [] for name in browsers}
        for _ in range(VISITS):
            for name, browser in browsers.items():
                started = time.perf_counter()
                browser.get(page).raise_for_status()
                seconds[name].append(time.perf_counter() - started)
        medians = (f"{median(taken) * 1000:.0f} ms at {name}" for name, taken in seconds.items())
        print(f"Page {page or 'overview'}: {', '.join(medians)}", flush=True)


def _signed_in(api: Api) -> httpx2.Client:
    from django.test import Client

    from accounts.authentication import authenticate
    from accounts.models import Team, User

    principal, client = authenticate(f"Bearer {api.key}"), Client()
    client.force_login(User.objects.get(id=principal.user_id))
    return httpx2.Client(
        base_url=f"http://127.0.0.1:{api.port}/t/{Team.objects.get(id=principal.team_id).slug}/",
        cookies={"sessionid": client.cookies["sessionid"].value},
        timeout=60,
    )
