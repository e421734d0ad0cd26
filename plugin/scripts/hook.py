"""The plugin's way into the hooks of the client package, which is linked in beside this file."""

import json
import sys
from pathlib import Path
from urllib.parse import quote

from teamlore_client import LoreError, api, projects
from teamlore_client.hooks import running


def headers(directory):
    """For the MCP connection, so that tool calls go where the hooks do."""
    try:
        namespace = projects.find(Path(directory)).namespace
    except (LoreError, OSError):  # The hook at the start meets the same error, and reports it.
        namespace = projects.PRIVATE
    return {api.NAMESPACE_HEADER: quote(namespace, safe="/:@")}


if sys.argv[1:2] == ["headers"]:
    print(json.dumps(headers(sys.argv[2])))
else:
    running.main("claude-code")
