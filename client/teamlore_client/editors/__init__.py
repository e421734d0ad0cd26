"""One adapter for each editor: where its settings are, and how its hooks speak."""

from teamlore_client.editors.claude_code import ClaudeCode
from teamlore_client.editors.codex import Codex
from teamlore_client.editors.cursor import Cursor
from teamlore_client.editors.gemini import Gemini
from teamlore_client.editors.vscode import VsCode

EDITORS = {one.id: one for one in (ClaudeCode(), Codex(), Gemini(), Cursor(), VsCode())}
