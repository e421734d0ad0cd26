"""The one reader of Markdown, for import and for ingest.

It goes by indentation and not by CommonMark, whose rules agents' notes and transcripts do not keep.
"""

from ingest.outline.blocks import Block, Role, ends_in_code
from ingest.outline.tree import Node, read_outline

__all__ = ["Block", "Node", "Role", "ends_in_code", "read_outline"]
