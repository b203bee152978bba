"""These are the tables as they are today. `migrations/` brings older databases to this shape.

A column whose name starts with `sealed` is encrypted, and no other is.
"""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Float,
    ForeignKey,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    TypeDecorator,
    UniqueConstraint,
    false,
    types,
)

from ..domain.journal import Entry, Place

metadata = MetaData()


class String(TypeDecorator[str]):
    """This text loses NUL, which PostgreSQL refuses, and half characters, which both refuse."""

    impl = types.String
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: object) -> str | None:
        return value and value.replace("\0", "\ufffd").encode(errors="replace").decode()


class Text(String):
    impl = types.Text
    cache_ok = True


def _of_run(*, primary_key: bool = False, nullable: bool = False) -> Column[str]:
    return Column(
        "run_id",
        ForeignKey("runs.id", ondelete="CASCADE"),
        primary_key=primary_key,
        nullable=nullable,
        index=not primary_key,
    )


runs = Table(
    "runs",
    metadata,
    Column("id", String, primary_key=True),
    Column("session_id", String, nullable=False, index=True),
    Column("status", String, nullable=False, index=True),
    Column("request", JSON, nullable=False),
    Column("outcome", JSON, nullable=False),
    Column("attempt", Integer, nullable=False),
    Column("signal", String),
    Column("last_seq", Integer, nullable=False),
    Column("created_ms", BigInteger, nullable=False, index=True),
    Column("updated_ms", BigInteger, nullable=False),
)

events = Table(
    "events",
    metadata,
    _of_run(primary_key=True),
    Column("seq", Integer, primary_key=True, autoincrement=False),
    Column("body", Text, nullable=False),
)

journal = Table(
    "journal_entries",
    metadata,
    _of_run(primary_key=True),
    Column("row", Integer, primary_key=True, autoincrement=False),
    Column("kind", String, primary_key=True),
    Column("task", String, primary_key=True),
    Column("step", Integer, primary_key=True, autoincrement=False),
    Column("position", Integer, primary_key=True, autoincrement=False),
    Column("label", String, primary_key=True),
    Column("value", JSON, nullable=False),
)


def journal_row(run_id: str, place: Place, entry: Entry) -> dict[str, object]:
    stored = {"kind": entry.kind, "label": entry.label, "value": entry.model_dump(mode="json")}
    return {"run_id": run_id, **place._asdict(), **stored}


usage = Table(
    "usage",
    metadata,
    Column("id", Integer, primary_key=True),
    _of_run(),
    Column("role", String, nullable=False),
    Column("calls", Integer, nullable=False),
    Column("prompt_tokens", Integer, nullable=False),
    Column("completion_tokens", Integer, nullable=False),
    Column("cached_tokens", Integer, nullable=False),
    Column("cache_write_tokens", Integer, nullable=False, server_default="0"),
    Column("cost", Float),
)

# A row outlives the session's runs, so that a deleted dataset's id is never given again.
sessions = Table(
    "sessions",
    metadata,
    Column("id", String, primary_key=True),
    Column("last_dataset", Integer, nullable=False),
)

conversation_titles = Table(
    "conversation_titles",
    metadata,
    Column("session_id", String, primary_key=True),
    Column("title", Text, nullable=False),
)

datasets = Table(
    "datasets",
    metadata,
    Column("session_id", String, primary_key=True),
    Column("number", Integer, primary_key=True, autoincrement=False),
    _of_run(),
    Column("outline", JSON, nullable=False),
    Column("body", LargeBinary, nullable=False),
    # These are the ids of the snapshots and datasets that its receipts lead to.
    Column("cites", JSON, nullable=False, server_default="[]"),
    # The run that made it is deleted, and it is kept only because its present run cites it.
    Column("inherited", Boolean, nullable=False, server_default=false()),
)

# A row is the id of a snapshot or dataset that a run's answer or artifacts cite.
citations = Table(
    "citations", metadata, _of_run(primary_key=True), Column("cited", String, primary_key=True)
)

snapshots = Table(
    "snapshots",
    metadata,
    Column("id", String, primary_key=True),
    _of_run(),
    Column("location", Text, nullable=False),
    Column("title", Text, nullable=False),
    Column("fetched_ms", BigInteger, nullable=False),
    Column("body", LargeBinary, nullable=False),
)

files = Table(
    "files",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("id", String, nullable=False),
    _of_run(nullable=True),
    Column("kind", String, nullable=False),
    Column("name", Text, nullable=False),
    Column("media_type", String, nullable=False),
    Column("size", BigInteger, nullable=False),
    Column("title", Text, nullable=False),
    Column("origin", Text, nullable=False),
    Column("renderer", String, nullable=False, server_default=""),
    Column("schedule_id", String),
    Column("created_ms", BigInteger, nullable=False),
    UniqueConstraint("id", name="uq_files_id"),
)

file_bodies = Table(
    "file_bodies",
    metadata,
    Column("id", String, primary_key=True),
    Column("body", LargeBinary, nullable=False),
)

vault = Table(
    "vault",
    metadata,
    Column("shelf", String, primary_key=True),
    Column("name", String, primary_key=True),
    Column("sealed", LargeBinary, nullable=False),
)

recipes = Table(
    "recipes",
    metadata,
    Column("name", String, primary_key=True),
    Column("newest_version", Integer, nullable=False),
)

recipe_versions = Table(
    "recipe_versions",
    metadata,
    Column("name", ForeignKey("recipes.name", ondelete="CASCADE"), primary_key=True),
    Column("version", Integer, primary_key=True, autoincrement=False),
    Column("document", JSON, nullable=False),
    Column("own", Boolean, nullable=False),
    Column("ai_agent_id", String, nullable=False),
    Column("browser_profile", String),
    Column("saved_ms", BigInteger, nullable=False),
)

# `name` is no foreign key, since a recipe that is replayed from a file has baselines too.
recipe_baselines = Table(
    "recipe_baselines",
    metadata,
    Column("name", String, primary_key=True),
    Column("values_digest", String, primary_key=True),
    _of_run(),
    Column("datasets", JSON, nullable=False),
)

# `recipe` and `ai_agent_id` are no foreign keys: a schedule outlives them, and reports their loss.
schedules = Table(
    "schedules",
    metadata,
    Column("id", String, primary_key=True),
    Column("name", String, nullable=False),
    Column("cron", String, nullable=False),
    Column("time_zone", String, nullable=False),
    Column("message", Text),
    Column("recipe", String),
    Column("parameters", JSON, nullable=False),
    Column("ai_agent_id", String),
    Column("max_step", Integer),
    Column("browser_profile", String),
    Column("sealed_webhook_url", LargeBinary),
    Column("webhook_format", String),
    Column("sealed_webhook_secret", LargeBinary),
    Column("files", JSON, nullable=False, server_default="[]"),
    Column("notify", JSON, nullable=False, server_default="{}"),
    Column("email", JSON, nullable=False, server_default="[]"),
    Column("enabled", Boolean, nullable=False),
    Column("created_at", BigInteger, nullable=False),
    Column("next_at", BigInteger, index=True),
    Column("last_run_id", ForeignKey("runs.id", ondelete="SET NULL"), index=True),
    Column("last_error", Text),
)

webhook_deliveries = Table(
    "webhook_deliveries",
    metadata,
    _of_run(primary_key=True),
    Column(
        "schedule_id", ForeignKey("schedules.id", ondelete="CASCADE"), nullable=False, index=True
    ),
    Column("ending", String, nullable=False),
    Column("tries", Integer, nullable=False),
    Column("due", BigInteger),
    Column("settled", JSON, nullable=False, server_default="[]"),
)

schedule_history = Table(
    "schedule_history",
    metadata,
    Column("number", Integer, primary_key=True),
    Column(
        "schedule_id", ForeignKey("schedules.id", ondelete="CASCADE"), nullable=False, index=True
    ),
    Column("run_id", ForeignKey("runs.id", ondelete="CASCADE"), index=True, unique=True),
    Column("at", BigInteger, nullable=False),
    Column("kind", String, nullable=False),
    Column("details", JSON, nullable=False),
)

profiles = Table(
    "profiles",
    metadata,
    Column("id", String, primary_key=True),
    Column("description", Text, nullable=False),
    Column("solo", String),
    Column("agents", JSON),
    Column("max_step", Integer, nullable=False),
    Column("memory_length", Integer, nullable=False),
    Column("instructions", JSON, nullable=False),
    Column("knowledge", JSON, nullable=False),
    Column("sealed_settings", LargeBinary),
)

# This table has at most one row.
preferences = Table(
    "preferences",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("location", String),
    Column("provider", String),
    Column("base_url", String),
    Column("model", String),
    Column("context_tokens", BigInteger),
    Column("price", JSON),
    Column("sealed_api_key", LargeBinary),
)

mcp_servers = Table(
    "mcp_servers",
    metadata,
    Column("name", String, primary_key=True),
    Column("preferences_id", ForeignKey("preferences.id", ondelete="CASCADE"), nullable=False),
    Column("position", Integer, nullable=False),
    Column("type", String),
    Column("sealed_url", LargeBinary, nullable=False),
    Column("sealed_headers", LargeBinary, nullable=False),
)

# A row is a sign-in to the web UI that was ended before it expired.
sign_outs = Table(
    "sign_outs",
    metadata,
    Column("id", String, primary_key=True),
    Column("expires_ms", BigInteger, nullable=False),
)
