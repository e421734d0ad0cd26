"""Memories as resources, which a person can attach to a conversation."""

from uuid import UUID

import mcp_types as types

from accounts.base.errors import NotFound
from accounts.principal import Principal
from memory.reading import wording
from memory.reading.listing import MemoryListing, get_memory, list_memories
from memory.reading.records import Memory
from memory.text.visible import all_visible, visible
from teamlore.mcp.dialect import as_json
from teamlore.mcp.native.descriptions import structured

_PREFIX = "teamlore://memories/"
_JSON = "application/json"
_TITLE_CHARS = 80


class MemoryResources:
    templates = [
        types.ResourceTemplate(
            name="memory",
            uri_template=f"{_PREFIX}{{id}}",
            description="One memory, by its id.",
            mime_type=_JSON,
        )
    ]

    def listing(self, principal: Principal) -> types.ListResourcesResult:
        """Only the newest, since clients fetch every page of a list as soon as they connect."""
        page = list_memories(principal, MemoryListing(limit=100))
        return types.ListResourcesResult(resources=[_resource(one) for one in page.results])

    def read(self, principal: Principal, uri: str) -> types.ReadResourceResult:
        try:
            memory_id = UUID(uri.removeprefix(_PREFIX) if uri.startswith(_PREFIX) else "")
        except ValueError:
            raise NotFound(f"There is no such resource; use {_PREFIX}<id>.") from None
        text = as_json(all_visible(structured(get_memory(principal, memory_id))))
        return types.ReadResourceResult(
            contents=[types.TextResourceContents(uri=uri, mime_type=_JSON, text=text)]
        )


def _resource(memory: Memory) -> types.Resource:
    return types.Resource(
        uri=f"{_PREFIX}{memory.id}",
        name=str(memory.id),
        title=wording.one_line(visible(memory.text), _TITLE_CHARS),
        description=visible(f"A memory of the kind {memory.kind}, in {memory.namespace}."),
        mime_type=_JSON,
    )
