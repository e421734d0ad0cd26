"""Find what in a migration would break, or block, the release that is still running."""

from django.contrib.postgres import operations as postgres
from django.db import migrations, models

from accounts.migration_operations import IsolateByTeam

_HARMLESS = (
    migrations.CreateModel,
    migrations.AlterModelOptions,
    migrations.AlterModelManagers,
    migrations.RemoveIndex,
    migrations.RenameIndex,
    migrations.RemoveConstraint,
    postgres.AddIndexConcurrently,
    postgres.ValidateConstraint,
    IsolateByTeam,
)
_TWO_RELEASES = (
    "the previous release still uses it; stop using it in one release, drop it in the next"
)
_ADVICE = {
    migrations.RemoveField: _TWO_RELEASES,
    migrations.DeleteModel: _TWO_RELEASES,
    migrations.RenameField: "the previous release uses the old name; keep it with db_column",
    migrations.RenameModel: "the previous release uses the old name; keep it with db_table",
    migrations.AddIndex: "it blocks writes; use AddIndexConcurrently",
    migrations.AddConstraint: "it blocks writes, and the previous release may break it",
}
_UNKNOWN = "no rule can tell that it is safe; say why in the migration's `safe_because`"


def hazards(migration, state, released):
    """`state` is the project before the migration, and `released` what the old code knows."""
    if getattr(migration, "safe_because", ""):
        return []
    found, state = [], state.clone()
    for operation in migration.operations:
        only_state = isinstance(operation, migrations.SeparateDatabaseAndState)
        for step in operation.database_operations if only_state else [operation]:
            if advice := _hazard(step, migration.app_label, state, released):
                found.append(f"{migration}: {step.describe()}: {advice}")
        operation.state_forwards(migration.app_label, state)
    return found


def _hazard(operation, app, state, released):
    if isinstance(operation, _HARMLESS):
        return None
    names = (getattr(operation, name, None) for name in ("model_name", "old_name", "name"))
    model = next(filter(None, names), "").lower()
    if model and (app, model) not in released.models:
        return None
    if isinstance(operation, migrations.AddField):
        return _adding(operation.field)
    if isinstance(operation, migrations.AlterField):
        return _altering(state.models[app, model].fields[operation.name], operation.field)
    return _ADVICE.get(type(operation), _UNKNOWN)


def _adding(field):
    if field.many_to_many:
        return None
    if not field.null and field.db_default is models.NOT_PROVIDED:
        return "the previous release inserts rows without it; give it db_default or null=True"
    if field.unique or field.db_index:
        return "its index blocks writes; use db_index=False, and then AddIndexConcurrently"
    return None


def _altering(old, new):
    (old_type, _, before), (new_type, _, after) = old.deconstruct()[1:], new.deconstruct()[1:]
    changed = {name for name in before | after if before.get(name) != after.get(name)}
    changed -= {*old.non_db_attrs, "default"} - {"db_column"}
    if new.null:
        changed.discard("null")
    if "db_default" in after:
        changed.discard("db_default")
    if type(new) is models.CharField and (new.max_length or 1e9) >= (old.max_length or 1e9):
        changed.discard("max_length")
    if changed or old_type != new_type:
        return "it narrows or rewrites a column; add a new one, and fill it in batches"
    return None
