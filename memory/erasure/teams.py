"""Remove a deleted team. Nothing of it survives, so no text need be cut out of anything."""

from graphlib import TopologicalSorter

from django.apps import apps
from django.db.models import Model

from accounts.base import sql
from accounts.models import Team, TenantModel
from accounts.tenancy import enter_team
from memory.models import Webhook

BATCH = 50_000


def remove_team(team_id: int) -> None:
    """In many transactions. If it is cut short, the next run goes on."""
    with enter_team(team_id):
        Webhook.objects.filter(team_id=team_id).delete()  # Or each row would raise an event.
    for model in _referrers_first():
        table = model._meta.db_table
        for column, target in _references(model).items():
            if target is model:
                unlink = f"UPDATE {table} SET {column} = NULL"
                _until_none_is_left(team_id, unlink, table, f"{column} IS NOT NULL")
        _until_none_is_left(team_id, f"DELETE FROM {table}", table)
    with enter_team(team_id):
        Team.objects.filter(id=team_id).delete()


def _referrers_first() -> list[type[Model]]:
    """Every tenant table and what refers to one, so that a table added later is not missed."""
    order: TopologicalSorter[type[Model]] = TopologicalSorter()
    for model in apps.get_models():
        targets = set(_references(model).values()) - {model}
        if targets or issubclass(model, TenantModel):
            order.add(model, *targets)
    return list(order.static_order())[::-1]


def _references(model: type[Model]) -> dict[str | None, type[Model]]:
    """The tenant tables that this one refers to, by column."""
    return {
        field.column: field.related_model
        for field in model._meta.concrete_fields
        if field.related_model and issubclass(field.related_model, TenantModel)
    }


def _until_none_is_left(team_id: int, change: str, table: str, condition: str = "true") -> None:
    some = f"SELECT ctid FROM {table} WHERE team_id = %s AND {condition} LIMIT {BATCH}"
    changed = True
    while changed:
        with enter_team(team_id):
            changed = sql.execute(f"{change} WHERE ctid = ANY(ARRAY({some}))", [team_id]) > 0
