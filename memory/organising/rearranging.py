"""Rename, merge, delete and restore namespaces, and move memories between them."""

from datetime import datetime
from typing import Any
from uuid import UUID

from django.contrib.postgres.fields import ArrayField
from django.db.models import Exists, F, Func, OuterRef, Q, QuerySet, TextField, Value
from django.db.models.functions import Concat
from django.utils import timezone
from pydantic import BaseModel, Field

from accounts import audit, keys
from accounts.base import sql
from accounts.base.errors import Conflict, Invalid, NotFound
from accounts.base.inputs import Input
from accounts.namespace_names import DEFAULT, PRIVATE, NamespaceName, is_private
from accounts.principal import Principal, Scope
from accounts.tenancy import enter_team
from memory import access
from memory.access import namespaces, quota
from memory.changes.history import Change
from memory.lifecycle.upkeep import UNDO_PERIOD
from memory.models import Document, Engram, Mention, Namespace, Session, Status
from memory.organising import consequences
from memory.organising.consequences import Consequences
from memory.organising.policies import NamespaceDetails
from memory.review.decisions import Changed, Relocation, changed
from memory.text.redaction import scrub

BATCH = 2000
_REORGANISE = "reorganise namespaces"
_AS_ARRAY: dict[str, Any] = {
    "template": "ARRAY[%(expressions)s]::text[]",
    "output_field": ArrayField(TextField()),
}

_SHARE_ROWS = """
    INSERT INTO {table} (team_id, namespace_id, {column})
    SELECT team_id, %s, {column} FROM {table} WHERE namespace_id = %s ON CONFLICT DO NOTHING
"""


class OneNamespace(Input):
    name: NamespaceName


class Redirection(OneNamespace):
    to: NamespaceName


class Merged(NamespaceDetails):
    change: UUID = Field(description="Restore the old namespace and undo this to move them back.")


class Deleted(BaseModel):
    name: str
    erased_at: datetime


def rename(principal: Principal, request: Redirection) -> NamespaceDetails:
    """The old name stays as an alias, so agents that still use it carry on."""
    request, _ = scrub(request)
    with enter_team(principal.team_id):
        namespace = _lock_shared(principal, request.name, "name")
        if is_private(request.to) or DEFAULT in (namespace.name, request.to):
            raise Invalid(f"{DEFAULT} and {PRIVATE} keep their names; merge instead.", field="to")
        if any(space.id != namespace.id for space in namespaces.readable(principal, [request.to])):
            raise Conflict("A namespace has this name already; merge into it instead.", field="to")
        keys.follow_rename(principal.team_id, namespace.name, request.to)
        old, namespace.name = namespace.name, request.to
        namespace.aliases = sorted({old, *namespace.aliases} - {request.to})
        return _save(principal, namespace, "renamed", old, name=(old, request.to))


def merge(principal: Principal, request: Redirection) -> Merged:
    with enter_team(principal.team_id), Change(principal, "moved") as change:
        _begin(principal)
        source, target = _to_merge(principal, request)
        _absorb(change, source, target)
        names = (source.name, target.name)
        merged = _save(principal, target, "merged_into", target.name, namespace=names)
        return Merged(**dict(merged), change=change.id)


def preview_merge(principal: Principal, request: Redirection) -> Consequences:
    with enter_team(principal.team_id):
        return consequences.of_transfer(principal, *_to_merge(principal, request))


def delete(principal: Principal, request: OneNamespace) -> NamespaceDetails:
    """It is hidden at once, can be restored for 30 days, and is then removed by upkeep."""
    with enter_team(principal.team_id):
        namespace = _lock_shared(principal, request.name, "name")
        namespace.deleted_at = timezone.now()
        return _save(principal, namespace, "deleted", namespace.name)


def preview_deletion(principal: Principal, request: OneNamespace) -> Consequences:
    with enter_team(principal.team_id):
        namespace = _find_shared(principal, request.name, "name")
        return Consequences(
            source=namespace.name,
            affected=consequences.held_by(namespace),
            losing=consequences.limited_to(principal, namespace.name),
        )


def list_deleted(principal: Principal) -> list[Deleted]:
    """Those that can be restored, which a merged one cannot be by itself."""
    principal.require_oversight(_REORGANISE)
    with enter_team(principal.team_id):
        latest = _deleted().order_by("name", "-deleted_at").distinct("name")
        return [
            Deleted(name=one.name, erased_at=one.deleted_at + UNDO_PERIOD)
            for one in latest.filter(~Exists(_heirs(OuterRef("name"), OuterRef("deleted_at"))))
            if one.deleted_at
        ]


def restore(
    principal: Principal, request: OneNamespace, *, even_if_merged: bool = True
) -> NamespaceDetails:
    """What was written under its name meanwhile joins it. A merged one comes back empty, for the
    caller to undo the merge's change."""
    with enter_team(principal.team_id), Change(principal, "moved") as change:
        _begin(principal)
        namespace = _deleted().filter(name=request.name).order_by("deleted_at").last()
        if namespace is None or namespace.deleted_at is None:
            raise NotFound("No namespace of this name was deleted lately.", field="name")
        if not even_if_merged and (heir := _heirs(namespace.name, namespace.deleted_at).first()):
            raise Conflict(
                f"{namespace.name} was merged into {heir.name}, which has its memories now.",
                field="name",
            )
        kept = Engram.objects.filter(sql.among("namespace_id", namespace.with_parts()))
        kept = kept.exclude(status=Status.FORGOTTEN)
        quota.recount(principal.team_id)  # The estimate leaves out what was deleted before it.
        quota.require_room(principal.team_id, kept.count())
        present = Namespace.objects.filter(subject="", owner=None, deleted_at=None)
        if stand_in := present.filter(name=namespace.name).first():
            if stand_in.aliases or stand_in.created_at < namespace.deleted_at:
                raise Conflict("Another namespace has this name; rename it first.", field="name")
            _absorb(change, stand_in, namespace)
            stand_in.delete()
        taken = {namespace.name, *present.values_list("name", flat=True)}
        namespace.aliases = sorted(set(namespace.aliases) - taken)
        names = [namespace.name, *namespace.aliases]
        for other in present.filter(aliases__overlap=names):
            other.aliases = sorted(set(other.aliases) - set(names))
            _store(other)
        namespace.deleted_at = None
        restored = _save(principal, namespace, "restored", namespace.name)
        quota.recount(principal.team_id)
        return restored


def move(principal: Principal, request: Relocation) -> Changed:
    principal.require(Scope.ADMIN, "move memories")
    request, _ = scrub(request)
    with enter_team(principal.team_id), Change(principal, "moved") as change:
        namespaces.hold_still(principal.team_id, to_reorganise=True)
        target = namespaces.writable(principal, request.namespace)
        engrams = access.lock(principal, request.ids, field="ids")
        _require_shared(target.name, engrams)
        change.set_state(engrams, namespace_id=target.id)
        return changed(principal, change.id, engrams)


def preview_move(principal: Principal, request: Relocation) -> Consequences:
    """Of memories that lie in one namespace."""
    principal.require(Scope.ADMIN, "move memories")
    name = namespaces.destination(principal, request.namespace)
    with enter_team(principal.team_id):
        engrams = access.all_of(access.visible(principal), request.ids, "ids")
        _require_shared(name, engrams)
        found = Namespace.objects.filter(id__in=namespaces.readable_ids(principal, [name]))
        source, target = engrams[0].namespace, found.first() or Namespace(name=name)
        if source.id == target.id:
            raise Invalid("It is in this namespace already.", field="namespace")
        return consequences.of_transfer(principal, source, target, [one.id for one in engrams])


def _require_shared(target: str, engrams: list[Engram]) -> None:
    if is_private(target) or any(engram.namespace.is_private for engram in engrams):
        raise Invalid(
            f"Memories leave {PRIVATE} by promotion, and never move into it.", field="ids"
        )


def _deleted() -> QuerySet[Namespace]:
    return Namespace.objects.filter(subject="", owner=None).exclude(deleted_at=None)


def _heirs(name: str | OuterRef, deleted_at: datetime | OuterRef) -> QuerySet[Namespace]:
    """Those that took this name as an alias, by a merge."""
    aliases = Func(name if isinstance(name, OuterRef) else Value(name), **_AS_ARRAY)
    outlived = Q(deleted_at=None) | Q(deleted_at__gt=deleted_at)
    shared = Namespace.objects.filter(subject="")
    return shared.filter(outlived, aliases__contains=aliases, created_at__lt=deleted_at)


def _to_merge(principal: Principal, request: Redirection) -> tuple[Namespace, Namespace]:
    source = _find_shared(principal, request.name, "name")
    target = _find_shared(principal, request.to, "to")
    if source.id == target.id or source.name == DEFAULT:
        raise Invalid(f"Name two different namespaces, and keep {DEFAULT}.", field="name")
    return source, target


def _absorb(change: Change, source: Namespace, target: Namespace) -> None:
    _pour(change, source, target)
    # A subject's part goes over whole, unless the subject has one there too.
    for part in source.parts().filter(subject__in=target.parts().values("subject")).order_by("id"):
        _pour(change, part, target.parts().get(subject=part.subject))
        part.delete()
    source.parts().update(**target.inherited())
    target.aliases = sorted({source.name, *source.aliases, *target.aliases})
    source.deleted_at = timezone.now()
    source.save()


def _begin(principal: Principal) -> None:
    principal.require_oversight(_REORGANISE)
    namespaces.hold_still(principal.team_id, to_reorganise=True)


def _lock_shared(principal: Principal, name: str, field: str) -> Namespace:
    _begin(principal)
    return _find_shared(principal, name, field)


def _find_shared(principal: Principal, name: str, field: str) -> Namespace:
    principal.require_oversight(_REORGANISE)
    found = [
        space
        for space in namespaces.readable(principal, [name], field=field)
        if not space.is_private
    ]
    if not found:
        raise NotFound("The team has no namespace of this name.", field=field)
    return Namespace.objects.get(id=found[0].id)


def _pour(change: Change, source: Namespace, target: Namespace) -> None:
    engrams = access.locked(Engram.objects.filter(namespace=source))
    while change.set_state(engrams.all()[:BATCH], namespace_id=target.id):
        change.flush()
    sessions = Session.objects.filter(namespace=source)
    taken = Session.objects.filter(namespace=target, actor=OuterRef("actor"), key=OuterRef("key"))
    sessions.filter(Exists(taken)).update(
        key=Concat(F("key"), Value(f" ({source.id})"), output_field=TextField())
    )
    for model in (Session, Document, Mention):
        model.objects.filter(namespace=source).update(namespace=target)
    for table, column in [("memory_tombstone", "fingerprint"), ("memory_activeday", "day")]:
        sql.execute(_SHARE_ROWS.format(table=table, column=column), [target.id, source.id])


def _store(namespace: Namespace) -> None:
    Namespace.objects.get(id=namespace.id).parts().update(**namespace.inherited())
    namespace.save()


def _save(
    principal: Principal, namespace: Namespace, action: str, known_as: str, /, **changes: Any
) -> NamespaceDetails:
    _store(namespace)
    audit.record(principal, f"namespace.{action}", namespace.id, known_as, **changes)
    return NamespaceDetails.model_validate(namespace)
