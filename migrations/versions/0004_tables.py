"""Recipes, schedules, webhook deliveries, profiles and preferences move from the vault to tables.

Sessions begin to count their datasets, and datasets begin to record what they cite.
"""

import json
import zlib
from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa
from alembic import context, op

revision = "0004"
down_revision = "0003"

_SHELVES = ("recipes", "schedules", "webhooks", "agents", "settings")
_vault = sa.table("vault", sa.column("shelf"), sa.column("name"), sa.column("sealed"))


def upgrade() -> None:
    _count_datasets()
    _record_citations()
    runs = set(op.get_bind().scalars(sa.text("SELECT id FROM runs")))
    _move_recipes()
    _move_baselines(runs)
    _move_schedules(runs)
    _move_profiles()
    _move_preferences()
    op.execute(
        _vault.delete().where(_vault.c.shelf.in_(_SHELVES) | _vault.c.shelf.like("recipe/%"))
    )


def _count_datasets() -> None:
    op.create_table("sessions", _key("id"), *_required(sa.Integer, "last_dataset"))
    op.execute(
        "INSERT INTO sessions SELECT session_id, max(number) FROM datasets GROUP BY session_id"
    )


def _record_citations() -> None:
    op.create_table("citations", _key("run_id", _owner("runs.id")), _key("cited"))
    for column in (
        sa.Column("cites", sa.JSON, nullable=False, server_default="[]"),
        sa.Column("inherited", sa.Boolean, nullable=False, server_default=sa.false()),
    ):
        op.add_column("datasets", column)
    connection = op.get_bind()
    columns = map(sa.column, ("session_id", "number", "body"))
    datasets = sa.table("datasets", *columns, sa.column("cites", sa.JSON))
    for key in connection.execute(sa.select(datasets.c.session_id, datasets.c.number)).all():
        # Bodies are read one at a time, since together they may not fit in memory.
        body = connection.scalars(sa.select(datasets.c.body).filter_by(**key._asdict())).one()
        sources = json.loads(zlib.decompress(body))["sources"]
        cites = {name for s in sources for name in (s["snapshot"], *s["inputs"]) if name}
        connection.execute(datasets.update().filter_by(**key._asdict()), {"cites": sorted(cites)})


def _move_recipes() -> None:
    recipes = op.create_table("recipes", _key("name"), *_required(sa.Integer, "newest_version"))
    versions = op.create_table(
        "recipe_versions",
        _key("name", _owner("recipes.name")),
        sa.Column("version", sa.Integer, primary_key=True, autoincrement=False),
        *_required(sa.JSON, "document"),
        *_required(sa.Boolean, "own"),
        *_required(sa.String, "ai_agent_id"),
        *_optional(sa.String, "browser_profile"),
        *_required(sa.BigInteger, "saved_ms"),
    )
    for _, name, kept in _stored("recipes"):
        _insert(recipes, {}, name=name, newest_version=kept[-1]["recipe"]["version"])
        for saved in kept:
            recipe = saved["recipe"]
            _insert(versions, saved, name=name, version=recipe["version"], document=recipe)


def _move_baselines(runs: set[str]) -> None:
    baselines = op.create_table(
        "recipe_baselines",
        _key("name"),
        _key("values_digest"),
        sa.Column("run_id", sa.String, _owner("runs.id"), nullable=False, index=True),
        *_required(sa.JSON, "datasets"),
    )
    for shelf, digest, baseline in _stored("recipe/%"):
        if baseline["run_id"] in runs:
            _insert(baselines, baseline, name=shelf.removeprefix("recipe/"), values_digest=digest)


def _move_schedules(runs: set[str]) -> None:
    last_run = sa.ForeignKey("runs.id", ondelete="SET NULL")
    schedules = op.create_table(
        "schedules",
        _key("id"),
        *_required(sa.String, "name", "cron", "time_zone"),
        *_optional(sa.Text, "message", "last_error"),
        *_optional(sa.String, "recipe", "ai_agent_id", "browser_profile", "webhook_format"),
        *_required(sa.JSON, "parameters"),
        *_optional(sa.Integer, "max_step"),
        *_optional(sa.LargeBinary, "sealed_webhook_url"),
        *_required(sa.Boolean, "enabled"),
        *_required(sa.BigInteger, "created_at"),
        sa.Column("next_at", sa.BigInteger, index=True),
        sa.Column("last_run_id", sa.String, last_run, index=True),
    )
    deliveries = op.create_table(
        "webhook_deliveries",
        _key("run_id", _owner("runs.id")),
        sa.Column("schedule_id", sa.String, _owner("schedules.id"), nullable=False, index=True),
        *_required(sa.String, "ending"),
        *_required(sa.Integer, "tries"),
        *_optional(sa.BigInteger, "due"),
    )
    moved = set()
    for _, schedule_id, schedule in _stored("schedules"):
        webhook = schedule["webhook"] or {}
        _insert(
            schedules,
            schedule,
            sealed_webhook_url=_seal(webhook.get("url")),
            webhook_format=webhook.get("format"),
            last_run_id=schedule["last_run_id"] if schedule["last_run_id"] in runs else None,
        )
        moved.add(schedule_id)
    for _, run_id, delivery in _stored("webhooks"):
        if run_id in runs and delivery["schedule_id"] in moved:
            _insert(deliveries, delivery, run_id=run_id, ending=delivery["stop"])


def _move_profiles() -> None:
    profiles = op.create_table(
        "profiles",
        _key("id"),
        *_required(sa.Text, "description"),
        *_optional(sa.String, "solo"),
        *_optional(sa.JSON, "agents"),
        *_required(sa.Integer, "max_step", "memory_length"),
        *_required(sa.JSON, "instructions", "knowledge"),
        *_optional(sa.LargeBinary, "sealed_settings"),
    )
    for _, _, profile in _stored("agents"):
        _insert(profiles, profile, sealed_settings=_seal(profile["settings"] or None))


def _move_preferences() -> None:
    preferences = op.create_table(
        "preferences",
        sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
        *_optional(sa.String, "location", "provider", "base_url", "model"),
        *_optional(sa.BigInteger, "context_tokens"),
        *_optional(sa.JSON, "price"),
        *_optional(sa.LargeBinary, "sealed_api_key"),
    )
    servers = op.create_table(
        "mcp_servers",
        _key("name"),
        sa.Column("preferences_id", sa.Integer, _owner("preferences.id"), nullable=False),
        *_required(sa.Integer, "position"),
        *_optional(sa.String, "type"),
        *_required(sa.LargeBinary, "sealed_url", "sealed_headers"),
    )
    for _, _, saved in _stored("settings"):
        model = saved["model"] or {}
        if model.get("context_tokens"):  # JSON had no largest number
            model["context_tokens"] = min(model["context_tokens"], 2**63 - 1)
        key = _seal(model.get("api_key"))
        _insert(preferences, model, id=1, location=saved["location"], sealed_api_key=key)
        for position, (name, server) in enumerate(saved["mcp_servers"].items()):
            sealed = {f"sealed_{part}": _seal(server[part]) for part in ("url", "headers")}
            _insert(servers, server, name=name, preferences_id=1, position=position, **sealed)


def _stored(shelves: str) -> Iterator[tuple[str, str, Any]]:
    """Yield the shelf, name and value of each entry. Another key raises, and undoes the upgrade."""
    cipher = context.config.attributes["cipher"]
    for row in op.get_bind().execute(sa.select(_vault).where(_vault.c.shelf.like(shelves))).all():
        yield row.shelf, row.name, cipher.open(bytes(row.sealed))


def _seal(value: Any) -> bytes | None:
    return context.config.attributes["cipher"].seal_if_set(value)


def _insert(table: sa.Table, fields: dict[str, Any], /, **more: Any) -> None:
    row = {name: value for name, value in (fields | more).items() if name in table.c}
    for name, value in row.items():
        if isinstance(value, str):  # JSON could hold what a text column cannot
            row[name] = value.replace("\0", "\ufffd").encode(errors="replace").decode()
    op.get_bind().execute(table.insert(), row)


def _owner(column: str) -> sa.ForeignKey:
    return sa.ForeignKey(column, ondelete="CASCADE")


def _key(name: str, *references: sa.ForeignKey) -> sa.Column[str]:
    return sa.Column(name, sa.String, *references, primary_key=True)


def _required(kind: type[sa.types.TypeEngine], *names: str) -> list[sa.Column]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def _optional(kind: type[sa.types.TypeEngine], *names: str) -> list[sa.Column]:
    return [sa.Column(name, kind) for name in names]
