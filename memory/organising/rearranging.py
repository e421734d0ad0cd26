"""Rename, merge, delete and restore namespaces, and move memories between them."""

from uuid import UUID

from django.db.models import Exists, F, OuterRef, TextField, Value
from django.db.models.functions import Concat
from django.utils import timezone
from pydantic import Field

from accounts import audit, keys
from accounts.base import sql
from accounts.base.errors import Conflict, Invalid, NotFound
from accounts.base.inputs import Input
from accounts.namespace_names import DEFAULT, PRIVATE, NamespaceName
from accounts.principal import Principal, Scope
from accounts.tenancy import enter_team
from memory import access
from memory.access import namespaces
from memory.changes.history import Change
from memory.models import Document, Engram, Mention, Namespace, Session
from memory.organising.policies import NamespaceDetails
from memory.review.decisions import Changed, Relocation, changed
from memory.text.redaction import scrub

BATCH = 2000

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


def rename(principal: Principal, request: Redirection) -> NamespaceDetails:
    """The old name stays as an alias, so agents that still use it carry on."""
    request, _ = scrub(request)
    with enter_team(principal.team_id):
        namespace = _lock_shared(principal, request.name, "name")
        if request.to == PRIVATE or DEFAULT in (namespace.name, request.to):
            raise Invalid(f"{DEFAULT} and {PRIVATE} keep their names; merge instead.", field="to")
        if any(space.id != namespace.id for space in namespaces.readable(principal, [request.to])):
            raise Conflict("A namespace has this name already; merge into it instead.", field="to")
        keys.follow_rename(principal.team_id, namespace.name, request.to)
        namespace.aliases = sorted({namespace.name, *namespace.aliases} - {request.to})
        namespace.name = request.to
        return _save(principal, namespace, "renamed")


def merge(principal: Principal, request: Redirection) -> Merged:
    with enter_team(principal.team_id), Change(principal, "moved") as change:
        source = _lock_shared(principal, request.name, "name")
        target = _lock_shared(principal, request.to, "to")
        if source.id == target.id or source.name == DEFAULT:
            raise Invalid(f"Name two different namespaces, and keep {DEFAULT}.", field="name")
        engrams = access.locked(Engram.objects.filter(namespace=source))
        while change.set_state(engrams.all()[:BATCH], namespace_id=target.id):
            change.flush()
        _move_the_rest(source, target)
        target.aliases = sorted({source.name, *source.aliases, *target.aliases})
        source.deleted_at = timezone.now()
        source.save()
        return Merged(**dict(_save(principal, target, "merged_into")), change=change.id)


def delete(principal: Principal, request: OneNamespace) -> NamespaceDetails:
    """It is hidden at once, can be restored for 30 days, and is then removed by upkeep."""
    with enter_team(principal.team_id):
        namespace = _lock_shared(principal, request.name, "name")
        namespace.deleted_at = timezone.now()
        return _save(principal, namespace, "deleted")


def restore(principal: Principal, request: OneNamespace) -> NamespaceDetails:
    with enter_team(principal.team_id):
        _begin(principal)
        shared = Namespace.objects.filter(owner=None)
        namespace = (
            shared.filter(name=request.name).exclude(deleted_at=None).order_by("deleted_at").last()
        )
        if namespace is None:
            raise NotFound("No namespace of this name was deleted lately.", field="name")
        present = shared.filter(deleted_at=None)
        if present.filter(name=namespace.name).exists():
            raise Conflict("A new namespace has this name; rename that one first.", field="name")
        namespace.aliases = sorted(
            set(namespace.aliases) - set(present.values_list("name", flat=True))
        )
        names = [namespace.name, *namespace.aliases]
        for other in present.filter(aliases__overlap=names):
            other.aliases = sorted(set(other.aliases) - set(names))
            other.save()
        namespace.deleted_at = None
        return _save(principal, namespace, "restored")


def move(principal: Principal, request: Relocation) -> Changed:
    principal.require(Scope.ADMIN, "move memories")
    request, _ = scrub(request)
    with enter_team(principal.team_id), Change(principal, "moved") as change:
        namespaces.hold_still(principal.team_id, to_reorganise=True)
        target = namespaces.writable(principal, request.namespace)
        engrams = access.lock(principal, request.ids, field="ids")
        if target.is_private or any(engram.namespace.is_private for engram in engrams):
            raise Invalid(
                f"Memories leave {PRIVATE} by promotion, and never move into it.", field="ids"
            )
        change.set_state(engrams, namespace_id=target.id)
        return changed(principal, change.id, engrams)


def _begin(principal: Principal) -> None:
    principal.require_oversight("reorganise namespaces")
    namespaces.hold_still(principal.team_id, to_reorganise=True)


def _lock_shared(principal: Principal, name: str, field: str) -> Namespace:
    _begin(principal)
    found = [
        space
        for space in namespaces.readable(principal, [name], field=field)
        if not space.is_private
    ]
    if not found:
        raise NotFound("The team has no namespace of this name.", field=field)
    return Namespace.objects.select_for_update().get(id=found[0].id)


def _move_the_rest(source: Namespace, target: Namespace) -> None:
    sessions = Session.objects.filter(namespace=source)
    taken = Session.objects.filter(namespace=target, actor=OuterRef("actor"), key=OuterRef("key"))
    sessions.filter(Exists(taken)).update(
        key=Concat(F("key"), Value(f" ({source.id})"), output_field=TextField())
    )
    for model in (Session, Document, Mention):
        model.objects.filter(namespace=source).update(namespace=target)
    for table, column in [("memory_tombstone", "fingerprint"), ("memory_activeday", "day")]:
        sql.execute(_SHARE_ROWS.format(table=table, column=column), [target.id, source.id])


def _save(principal: Principal, namespace: Namespace, action: str) -> NamespaceDetails:
    namespace.save()
    audit.record(principal, f"namespace.{action}", namespace.id)
    return NamespaceDetails.model_validate(namespace)
