"""What a person has chosen for the loop."""

from __future__ import annotations

import os

from teamlore_client import home

CHOICES = {
    "briefing": ("summary", "full", "off"),
    "hints": ("on", "off"),
    "lessons": ("on", "off"),
    "transcripts": ("off", "on"),
}
"""The first of each is the default."""

_SYNONYMS = {"true": "on", "yes": "on", "1": "on", "false": "off", "no": "off", "0": "off"}


def get(name: str) -> str:
    """From the environment, or else the plugin's options, or else what `lore connect` stored."""
    variables = (f"TEAMLORE_{name.upper()}", f"CLAUDE_PLUGIN_OPTION_{name.upper()}")
    for given in (*map(os.environ.get, variables), _stored().get(name)):
        value = str(given).strip().lower()
        if (value := _SYNONYMS.get(value, value)) in CHOICES[name]:
            return value
    return CHOICES[name][0]


def store(chosen: dict[str, str]) -> None:
    home.write(home.folder() / "preferences.json", {**_stored(), **chosen})


def _stored() -> dict[str, str]:
    return home.read(home.folder() / "preferences.json")
