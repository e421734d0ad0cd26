"""Leave out the rules for other files, and those that the caller's editor has loaded already."""

from pydantic import Field

from accounts.base import sql
from accounts.base.inputs import Input
from memory.search.scope import Scope
from memory.text import fields, globs

MAX_GLOBS = 2000

_GLOBS = f"""
    SELECT DISTINCT unnest(paths) FROM memory_engram
    WHERE team_id = %(team)s AND namespace_id = ANY(%(namespaces)s::bigint[]) AND paths <> '{{}}'
    LIMIT {MAX_GLOBS}
"""
_APPLIES = "(e.paths = '{}' OR e.paths && %(covering)s::text[])"
_NOT_LOADED = "(e.mirror_digest IS NULL OR e.source <> ALL(%(loaded)s::text[]))"


class Workplace(Input):
    paths: fields.Files = Field([], description="The files that you are working on.")
    loaded: fields.Files = Field([], description="Mirrored files that your editor loads itself.")

    def narrow(self, scope: Scope) -> Scope:
        if self.loaded:
            scope = scope.where_usually(_NOT_LOADED, loaded=self.loaded)
        if self.paths:
            stored = [glob for (glob,) in sql.fetch(_GLOBS, scope.parameters)]
            scope = scope.where_usually(_APPLIES, covering=globs.covering(stored, self.paths))
        return scope
