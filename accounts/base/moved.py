"""Keep the import paths of earlier releases working.

A key is a released module, or one name in it. Its value is where that lives now.
"""

import sys
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

MOVED_MODULES = {
    "accounts.background": "accounts.base.background",
    "accounts.errors": "accounts.base.errors",
    "accounts.inputs": "accounts.base.inputs",
    "accounts.plans": "accounts.plans.quotas",
    "accounts.sql": "accounts.base.sql",
    "accounts.throttling": "accounts.plans.throttling",
    "accounts.tracing": "accounts.base.tracing",
    "accounts.usage": "accounts.plans.usage",
    "ingest.chunking": "ingest.documents.chunking",
    "ingest.consolidation": "ingest.workers.consolidation",
    "ingest.erasure": "ingest.importing.erasure",
    "ingest.exporting.reach": "ingest.interchange.reach",
    "ingest.formulas": "ingest.interchange.formulas",
    "ingest.importing.records": "ingest.interchange.records",
    "ingest.jobs.extractors": "ingest.documents.extractors",
    "ingest.jobs.running": "ingest.workers.running",
    "ingest.jobs.steps": "ingest.documents.steps",
    "ingest.jobs.submitting": "ingest.documents.submitting",
    "ingest.linking": "ingest.workers.linking",
    "ingest.maintenance": "ingest.workers.maintenance",
    "ingest.on_demand": "ingest.dialects.on_demand",
    "ingest.steering": "ingest.dialects.steering",
    "ingest.uploads": "ingest.documents.uploads",
    "memory.activity": "memory.reports.activity",
    "memory.audit_log": "memory.reports.audit_log",
    "memory.browsing": "memory.dialects.browsing",
    "memory.client_settings": "memory.dialects.client_settings",
    "memory.comparison": "memory.text.comparison",
    "memory.consumption": "memory.reports.consumption",
    "memory.documents": "memory.sources.documents",
    "memory.editing": "memory.changes.editing",
    "memory.encoding": "memory.text.encoding",
    "memory.entities": "memory.dialects.entities",
    "memory.fields": "memory.text.fields",
    "memory.graph.latest": "memory.dialects.latest",
    "memory.graph.profiles": "memory.dialects.profiles",
    "memory.graph.provenance": "memory.dialects.contributions",
    "memory.history": "memory.changes.history",
    "memory.inference": "memory.text.inference",
    "memory.insights": "memory.reports.insights",
    "memory.labelling": "memory.dialects.labelling",
    "memory.lifecycle.curve": "memory.strength.curve",
    "memory.lifecycle.feedback": "memory.changes.feedback",
    "memory.lifecycle.reinforcement": "memory.strength.reinforcement",
    "memory.lifecycle.strength": "memory.strength.recomputing",
    "memory.lifecycle.uses": "memory.strength.uses",
    "memory.namespaces": "memory.access.namespaces",
    "memory.organising": "memory.organising.rearranging",
    "memory.particulars": "memory.dialects.particulars",
    "memory.paths": "memory.text.paths",
    "memory.policies": "memory.organising.policies",
    "memory.provenance": "memory.reports.provenance",
    "memory.quota": "memory.access.quota",
    "memory.reading": "memory.reading.listing",
    "memory.recall.likeness": "memory.dialects.likeness",
    "memory.recall.selection": "memory.dialects.selection",
    "memory.records": "memory.reading.records",
    "memory.redaction": "memory.text.redaction",
    "memory.review.changes": "memory.changes.proposing",
    "memory.review.neighbours": "memory.changes.pairs",
    "memory.secrets": "memory.text.secrets",
    "memory.sessions": "memory.dialects.sessions",
    "memory.terms": "memory.text.terms",
    "memory.timeline": "memory.reading.timeline",
    "memory.undo": "memory.changes.undo",
    "memory.wording": "memory.reading.wording",
    "teamlore.bodies": "teamlore.server.bodies",
    "teamlore.bridge": "teamlore.server.bridge",
    "teamlore.health": "teamlore.server.health",
    "teamlore.logs": "teamlore.ops.logs",
    "teamlore.mail": "teamlore.ops.mail",
    "teamlore.metrics": "teamlore.ops.metrics",
    "teamlore.overload": "teamlore.server.overload",
    "teamlore.router": "teamlore.server.router",
    "teamlore.startup": "teamlore.ops.startup",
    "teamlore.threads": "teamlore.server.threads",
}
MOVED_NAMES = {
    "memory.documents.SourcePassage": "memory.sources.searching:SourcePassage",
    "memory.documents.SourcePassages": "memory.sources.searching:SourcePassages",
    "memory.documents.SourceSearch": "memory.sources.searching:SourceSearch",
    "memory.documents.search_sources": "memory.sources.searching:search_sources",
    "memory.lifecycle.upkeep.IDLE_SESSION": "memory.writing.sessions:IDLE_SESSION",
    "memory.recall.Search": "memory.dialects.selection:Search",
}

_LOST_NAMES = {name.rpartition(".")[0] for name in MOVED_NAMES}


def install() -> None:
    if not any(isinstance(finder, _Finder) for finder in sys.meta_path):
        sys.meta_path.insert(0, _Finder())


def _new_home(module: str) -> str | None:
    """A package's modules moved with it. A module that became a package had none."""
    package, _, name = module.rpartition(".")
    home = MOVED_MODULES.get(package)
    inherited = f"{home}.{name}" if home and not home.startswith(f"{package}.") else None
    return MOVED_MODULES.get(module, inherited)


def _look_up(module: ModuleType, name: str) -> Any:
    path = f"{module.__name__}.{name}"
    if path in MOVED_NAMES:
        return resolve_name(MOVED_NAMES[path])
    home = _new_home(module.__name__)
    is_submodule = PathFinder.find_spec(path, vars(module).get("__path__", [])) is not None
    if home is None or is_submodule or name.startswith("__"):
        raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")
    return getattr(import_module(home), name)


class _Finder(MetaPathFinder):
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        home = _new_home(name)
        if home is None and name not in _LOST_NAMES:
            return None
        spec = PathFinder.find_spec(name, path)
        if spec and spec.origin:  # A folder that holds only old bytecode has no origin.
            spec.loader = _Remaining(name, spec.origin)
            return spec
        return ModuleSpec(name, _Gone(), is_package=True)


class _Remaining(SourceFileLoader):
    """Loads a module that is still there, but has lost names."""

    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        vars(module)["__getattr__"] = partial(_look_up, module)


class _Gone(Loader):
    def exec_module(self, module: ModuleType) -> None:
        if home := _new_home(module.__name__):
            import_module(home)
        vars(module)["__getattr__"] = partial(_look_up, module)
