import uuid

import django.contrib.postgres.fields
import django.db.models.deletion
import django.utils.timezone
import pgvector.django.halfvec
import uuid6
from django.conf import settings
from django.db import migrations, models

import memory.models.graph


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        pgvector.django.VectorExtension(),
        migrations.CreateModel(
            name="Namespace",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.TextField()),
                (
                    "aliases",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), default=list, size=None
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("deleted_at", models.DateTimeField(null=True)),
                (
                    "review",
                    models.CharField(
                        choices=[("open", "Open"), ("review_first", "First")],
                        default="open",
                        max_length=20,
                    ),
                ),
                ("half_life_days", models.JSONField(default=dict, help_text="Overrides, by kind.")),
                (
                    "retention_days",
                    models.PositiveIntegerField(default=0, help_text="0 keeps memories for good."),
                ),
                (
                    "approve_above_words",
                    models.PositiveIntegerField(default=0, help_text="0 approves all."),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="accounts.team",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="IndexState",
            fields=[
                (
                    "team",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="index_state",
                        serialize=False,
                        to="accounts.team",
                    ),
                ),
                ("model", models.BigIntegerField()),
                ("progress", models.FloatField(default=0)),
                ("cursor", models.UUIDField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Concept",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                (
                    "team",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="accounts.team",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Document",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key_id", models.UUIDField(null=True)),
                ("client", models.CharField(blank=True, max_length=255)),
                ("uuid", models.UUIDField(default=uuid6.uuid7, unique=True)),
                ("actor", models.CharField(max_length=50)),
                ("ontology", models.TextField()),
                ("filename", models.TextField(blank=True)),
                (
                    "digest",
                    models.CharField(help_text="SHA-256 of the whole text as sent.", max_length=64),
                ),
                (
                    "length",
                    models.PositiveIntegerField(help_text="Characters in the whole text as sent."),
                ),
                ("words", models.PositiveIntegerField()),
                (
                    "approved",
                    models.BooleanField(default=True, help_text="If not, only its sender sees it."),
                ),
                ("topic", models.TextField(blank=True)),
                (
                    "open_items",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), default=list, size=None
                    ),
                ),
                ("left_out", models.JSONField(default=list)),
                ("epoch", models.PositiveIntegerField(null=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "continues",
                    models.ForeignKey(
                        help_text="An earlier document that this one began with. Only the rest is stored here.",
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="memory.document",
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="accounts.team",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "namespace",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, to="memory.namespace"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Engram",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key_id", models.UUIDField(null=True)),
                ("client", models.CharField(blank=True, max_length=255)),
                (
                    "uuid",
                    models.UUIDField(
                        default=uuid6.uuid7, help_text="Ordered by time, so lists page by it."
                    ),
                ),
                ("actor", models.CharField(max_length=50)),
                ("text", models.TextField()),
                (
                    "fingerprint",
                    models.BigIntegerField(
                        help_text="Equal for texts that certainly say the same."
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("decision", "Decision"),
                            ("preference", "Preference"),
                            ("convention", "Convention"),
                            ("gotcha", "Gotcha"),
                            ("correction", "Correction"),
                            ("terminology", "Terminology"),
                            ("procedure", "Procedure"),
                            ("fact", "Fact"),
                            ("task", "Task"),
                            ("episode", "Episode"),
                        ],
                        max_length=20,
                    ),
                ),
                ("entity", models.TextField(blank=True)),
                ("heading", models.TextField(blank=True)),
                (
                    "tags",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), default=list, size=None
                    ),
                ),
                ("confidence", models.FloatField(default=1.0)),
                ("metadata", models.JSONField(default=dict)),
                ("source", models.TextField(blank=True)),
                ("occurred_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("expires_at", models.DateTimeField(null=True)),
                ("version", models.PositiveIntegerField(default=1)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("active", "Active"),
                            ("pending", "Pending"),
                            ("archived", "Archived"),
                            ("superseded", "Superseded"),
                            ("forgotten", "Forgotten"),
                        ],
                        default="active",
                        max_length=20,
                    ),
                ),
                ("pinned", models.BooleanField(default=False)),
                ("reviewed", models.BooleanField(default=False)),
                (
                    "held",
                    models.BooleanField(
                        default=False,
                        help_text="Never approved, so hidden from teammates in any status.",
                    ),
                ),
                ("recorded_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("updated_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "learned_at",
                    models.DateTimeField(
                        default=django.utils.timezone.now, help_text="It ages from here."
                    ),
                ),
                (
                    "retired_at",
                    models.DateTimeField(help_text="When it stopped being believed.", null=True),
                ),
                ("position", models.PositiveIntegerField(null=True)),
                (
                    "document",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        to="memory.document",
                    ),
                ),
                (
                    "superseded_by",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="supersedes",
                        to="memory.engram",
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="accounts.team",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "namespace",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="memory.namespace",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Embedding",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "engram",
                        "part",
                        "model",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("model", models.BigIntegerField()),
                ("part", models.SmallIntegerField()),
                ("traits", models.SmallIntegerField()),
                (
                    "in_graph",
                    models.BooleanField(
                        help_text="In the HNSW index, which small teams do without."
                    ),
                ),
                ("vector", pgvector.django.halfvec.HalfVectorField()),
                ("terms", models.BinaryField(help_text="The passage's term ids, 8 bytes each.")),
                (
                    "token_signs",
                    models.BinaryField(
                        help_text="One bit for each dimension of each token vector."
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="accounts.team",
                    ),
                ),
                (
                    "engram",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="memory.engram",
                    ),
                ),
                (
                    "namespace",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="memory.namespace",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ActiveDay",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "team",
                        "namespace",
                        "day",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("day", models.DateField()),
                (
                    "team",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="accounts.team",
                    ),
                ),
                (
                    "namespace",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        to="memory.namespace",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Flag",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key_id", models.UUIDField(null=True)),
                ("client", models.CharField(blank=True, max_length=255)),
                (
                    "reason",
                    models.CharField(
                        choices=[
                            ("conflict", "Conflict"),
                            ("duplicate", "Duplicate"),
                            ("disputed", "Disputed"),
                            ("stale", "Stale"),
                            ("proposed", "Proposed"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "details",
                    models.JSONField(
                        default=dict, help_text="The changed files, or the proposed change."
                    ),
                ),
                ("raised_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("settled_at", models.DateTimeField(null=True)),
                (
                    "engram",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="flags",
                        to="memory.engram",
                    ),
                ),
                (
                    "other",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="flags_by_others",
                        to="memory.engram",
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="accounts.team",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Mention",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("label", models.TextField()),
                (
                    "key",
                    models.TextField(
                        db_collation="C", help_text="Equal for spellings of one label."
                    ),
                ),
                ("is_alias", models.BooleanField(default=False)),
                (
                    "quotes",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), default=list, size=None
                    ),
                ),
                ("salience", models.FloatField(default=0)),
                ("ontology", models.TextField()),
                (
                    "epoch",
                    models.PositiveIntegerField(
                        help_text="Null until its job completes.", null=True
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("model", models.BigIntegerField()),
                (
                    "meaning",
                    memory.models.graph.SignsField(help_text="Of the label in its context."),
                ),
                (
                    "concept",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="mentions",
                        to="memory.concept",
                    ),
                ),
                (
                    "document",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="mentions",
                        to="memory.document",
                    ),
                ),
                (
                    "engram",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="mentions",
                        to="memory.engram",
                    ),
                ),
                (
                    "namespace",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        to="memory.namespace",
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="accounts.team",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Edge",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("type", models.CharField(max_length=30)),
                ("confidence", models.FloatField()),
                ("quote", models.TextField(blank=True)),
                (
                    "team",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="accounts.team",
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="edges_out",
                        to="memory.mention",
                    ),
                ),
                (
                    "target",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="edges_in",
                        to="memory.mention",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Posting",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "team",
                        "namespace",
                        "term",
                        "draw",
                        "weight",
                        "part",
                        "engram",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("term", models.BigIntegerField()),
                (
                    "draw",
                    models.IntegerField(
                        help_text="The passage's hash; see `memory.search.statistics`."
                    ),
                ),
                (
                    "weight",
                    models.SmallIntegerField(help_text="BM25's frequency factor, in thousandths."),
                ),
                ("part", models.SmallIntegerField()),
                (
                    "engram",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="memory.engram",
                    ),
                ),
                (
                    "namespace",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="memory.namespace",
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="accounts.team",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Reinforcement",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key_id", models.UUIDField(null=True)),
                ("client", models.CharField(blank=True, max_length=255)),
                (
                    "cause",
                    models.CharField(
                        choices=[
                            ("helpful", "Helpful"),
                            ("irrelevant", "Irrelevant"),
                            ("relearned", "Relearned"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "occasion",
                    models.BigIntegerField(
                        help_text="A hash of who, and of the session or the day."
                    ),
                ),
                ("day", models.DateField()),
                (
                    "engram",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="memory.engram",
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="accounts.team",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Session",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key_id", models.UUIDField(null=True)),
                ("client", models.CharField(blank=True, max_length=255)),
                ("uuid", models.UUIDField(default=uuid.uuid4, unique=True)),
                ("actor", models.CharField(max_length=50)),
                ("key", models.TextField(help_text="The caller's own name for the session.")),
                (
                    "length",
                    models.PositiveIntegerField(
                        default=0, help_text="Positions handed out so far."
                    ),
                ),
                (
                    "participants",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), default=list, size=None
                    ),
                ),
                ("summary", models.TextField(blank=True)),
                (
                    "open_items",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), default=list, size=None
                    ),
                ),
                ("outcome", models.CharField(blank=True, max_length=20)),
                ("started_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("active_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("ended_at", models.DateTimeField(null=True)),
                (
                    "namespace",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        to="memory.namespace",
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="accounts.team",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="engram",
            name="session",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                to="memory.session",
            ),
        ),
        migrations.AddField(
            model_name="document",
            name="session",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, to="memory.session"
            ),
        ),
        migrations.CreateModel(
            name="TaskRun",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("task", models.CharField(max_length=30)),
                ("finished_at", models.DateTimeField()),
                (
                    "counts",
                    models.JSONField(
                        help_text="By namespace id, since a reader may not see them all."
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="accounts.team",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Tombstone",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "team",
                        "namespace",
                        "fingerprint",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("fingerprint", models.BigIntegerField()),
                (
                    "namespace",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        to="memory.namespace",
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="accounts.team",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="UnlinkedEngram",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("engram_id", models.BigIntegerField()),
                (
                    "team",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="accounts.team",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Use",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key_id", models.UUIDField(null=True)),
                ("client", models.CharField(blank=True, max_length=255)),
                ("actor", models.CharField(max_length=50)),
                ("query", models.TextField(blank=True)),
                (
                    "namespace_ids",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.BigIntegerField(), size=None
                    ),
                ),
                (
                    "engram_ids",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.BigIntegerField(), size=None
                    ),
                ),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                ("applied", models.BooleanField(default=False)),
                (
                    "team",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="accounts.team",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Version",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("content", models.JSONField()),
                ("replaced_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "engram",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="versions",
                        to="memory.engram",
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="accounts.team",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Chunk",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("text", models.TextField()),
                (
                    "terms",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.BigIntegerField(), default=list, size=None
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="accounts.team",
                    ),
                ),
                (
                    "document",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="chunks",
                        to="memory.document",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("document", "number"), name="one_chunk")
                ],
            },
        ),
        migrations.CreateModel(
            name="Strength",
            fields=[
                (
                    "engram",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="strength",
                        serialize=False,
                        to="memory.engram",
                    ),
                ),
                ("kind", models.CharField(max_length=20)),
                ("value", models.FloatField()),
                ("used_on", models.DateField(null=True)),
                (
                    "examined_version",
                    models.PositiveIntegerField(default=0, help_text="By consolidation."),
                ),
                (
                    "namespace",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        to="memory.namespace",
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="accounts.team",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Derivation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="accounts.team",
                    ),
                ),
                (
                    "engram",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="derivations",
                        to="memory.engram",
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="promotions",
                        to="memory.engram",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("engram", "source"), name="one_derivation")
                ],
            },
        ),
        migrations.CreateModel(
            name="Event",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key_id", models.UUIDField(null=True)),
                ("client", models.CharField(blank=True, max_length=255)),
                (
                    "change",
                    models.UUIDField(
                        help_text="Shared by the events of one action, and undone together."
                    ),
                ),
                ("action", models.CharField(max_length=30)),
                ("memory", models.UUIDField()),
                ("before", models.JSONField(default=dict)),
                ("after", models.JSONField(default=dict)),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "team",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="accounts.team",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["team", "memory"], name="event_of_memory"),
                    models.Index(fields=["team", "change"], name="event_of_change"),
                ],
            },
        ),
        migrations.CreateModel(
            name="FileTree",
            fields=[
                (
                    "namespace",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="memory.namespace",
                    ),
                ),
                ("blobs", models.JSONField(help_text="Each path's git object id, shortened.")),
                (
                    "team",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="accounts.team",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddIndex(
            model_name="namespace",
            index=models.Index(fields=["team", "name"], name="namespace_by_name"),
        ),
        migrations.AddConstraint(
            model_name="namespace",
            constraint=models.UniqueConstraint(
                condition=models.Q(("deleted_at", None)),
                fields=("team", "name", "owner"),
                name="one_namespace_per_name",
                nulls_distinct=False,
            ),
        ),
        migrations.AddIndex(
            model_name="embedding",
            index=models.Index(fields=["team", "namespace", "model"], name="embedding_in_scope"),
        ),
        migrations.AddIndex(
            model_name="embedding",
            index=models.Index(fields=["team", "model", "in_graph"], name="embedding_in_graph"),
        ),
        migrations.AddIndex(
            model_name="flag",
            index=models.Index(
                condition=models.Q(("settled_at", None)),
                fields=["team", "reason"],
                name="flag_open",
            ),
        ),
        migrations.AddIndex(
            model_name="mention",
            index=models.Index(fields=["team", "key"], name="mention_by_key"),
        ),
        migrations.AddIndex(
            model_name="mention",
            index=models.Index(fields=["team", "namespace", "epoch"], name="mention_by_epoch"),
        ),
        migrations.AddConstraint(
            model_name="edge",
            constraint=models.UniqueConstraint(
                fields=("source", "target", "type"), name="one_edge"
            ),
        ),
        migrations.AddIndex(
            model_name="posting",
            index=models.Index(fields=["engram"], name="posting_of_engram"),
        ),
        migrations.AddConstraint(
            model_name="reinforcement",
            constraint=models.UniqueConstraint(
                fields=("engram", "cause", "occasion"), name="one_occasion"
            ),
        ),
        migrations.AddIndex(
            model_name="session",
            index=models.Index(fields=["team", "namespace", "-active_at"], name="session_latest"),
        ),
        migrations.AddConstraint(
            model_name="session",
            constraint=models.UniqueConstraint(
                fields=("team", "namespace", "actor", "key"), name="one_session_per_key"
            ),
        ),
        migrations.AddIndex(
            model_name="engram",
            index=models.Index(
                fields=["team", "namespace", "fingerprint"], name="engram_same_text"
            ),
        ),
        migrations.AddIndex(
            model_name="engram",
            index=models.Index(
                fields=["team", "namespace", "kind", "occurred_at"], name="engram_by_kind"
            ),
        ),
        migrations.AddIndex(
            model_name="engram",
            index=models.Index(
                condition=models.Q(("pinned", True)),
                fields=["team", "namespace", "kind", "occurred_at"],
                name="engram_pinned",
            ),
        ),
        migrations.AddIndex(
            model_name="engram",
            index=models.Index(
                condition=models.Q(("session__isnull", False)),
                fields=["session", "position"],
                name="engram_in_session",
            ),
        ),
        migrations.AddIndex(
            model_name="engram",
            index=models.Index(
                condition=models.Q(("document__isnull", False)),
                fields=["document"],
                name="engram_from_document",
            ),
        ),
        migrations.AddIndex(
            model_name="engram",
            index=models.Index(
                condition=models.Q(("superseded_by__isnull", False)),
                fields=["superseded_by"],
                name="engram_successor",
            ),
        ),
        migrations.AddConstraint(
            model_name="engram",
            constraint=models.UniqueConstraint(fields=("team", "uuid"), name="engram_by_uuid"),
        ),
        migrations.AddIndex(
            model_name="document",
            index=models.Index(fields=["team", "namespace", "digest"], name="document_same_text"),
        ),
        migrations.AddConstraint(
            model_name="taskrun",
            constraint=models.UniqueConstraint(fields=("team", "task"), name="one_latest_run"),
        ),
        migrations.AddIndex(
            model_name="use",
            index=models.Index(fields=["team", "actor", "at"], name="use_by_caller"),
        ),
        migrations.AddIndex(
            model_name="use",
            index=models.Index(
                condition=models.Q(("applied", False)), fields=["team"], name="use_unapplied"
            ),
        ),
        migrations.AddIndex(
            model_name="version",
            index=models.Index(fields=["team", "replaced_at"], name="version_by_time"),
        ),
        migrations.AddConstraint(
            model_name="version",
            constraint=models.UniqueConstraint(fields=("engram", "number"), name="one_version"),
        ),
        migrations.AddIndex(
            model_name="strength",
            index=models.Index(fields=["team", "namespace", "kind", "value"], name="strongest"),
        ),
    ]
