"""The plugin's way into the hooks of the client package, which is linked in beside this file."""

import gc
import json
import sys
from pathlib import Path


def find_client():
    """Git for Windows checks a link out as a file. Then the marketplace's own copy is used."""
    link = Path(__file__).absolute().with_name("teamlore_client")
    if link.is_dir():
        return
    checkout = link.parents[2]
    if not (checkout / "client").is_dir():  # This is PLUGINS/cache/MARKETPLACE/NAME/VERSION.
        known = json.loads((link.parents[5] / "known_marketplaces.json").read_bytes())
        checkout = Path(known[link.parents[3].name]["installLocation"])
    sys.path.insert(0, str(checkout / "client"))


def headers(directory):
    """For the MCP connection, so that tool calls go where the hooks do."""
    from urllib.parse import quote

    from teamlore_client import LoreError, api, projects

    try:
        namespace = projects.find(Path(directory)).namespace
    except (LoreError, OSError):  # The hook at the start meets the same error, and reports it.
        namespace = projects.PRIVATE
    return {api.NAMESPACE_HEADER: quote(namespace, safe="/:@")}


def main():
    gc.disable()  # The process lasts a moment, and an editor waits for it.
    find_client()
    if sys.argv[1:2] == ["headers"]:
        print(json.dumps(headers(sys.argv[2])))
    else:
        from teamlore_client.hooks import running

        running.main("claude-code")


main()
