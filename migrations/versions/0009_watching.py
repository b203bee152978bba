"""A schedule gets files, rules, email, a signing secret and a history."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column("files", sa.Column("schedule_id", sa.String))
    op.add_column("schedules", sa.Column("sealed_webhook_secret", sa.LargeBinary))
    for table, name, empty in (
        ("schedules", "files", "[]"),
        ("schedules", "notify", "{}"),
        ("schedules", "email", "[]"),
        ("webhook_deliveries", "settled", "[]"),
    ):
        op.add_column(table, sa.Column(name, sa.JSON, nullable=False, server_default=empty))
    op.create_table(
        "schedule_history",
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column(
            "schedule_id",
            sa.String,
            sa.ForeignKey("schedules.id", ondelete="CASCADE"),
            nullable=False,
            index=True,
        ),
        sa.Column(
            "run_id",
            sa.String,
            sa.ForeignKey("runs.id", ondelete="CASCADE"),
            index=True,
            unique=True,
        ),
        sa.Column("at", sa.BigInteger, nullable=False),
        sa.Column("kind", sa.String, nullable=False),
        sa.Column("details", sa.JSON, nullable=False),
    )
    # Until now only a schedule's last run, and those with a webhook call owed, were known as its.
    op.execute(
        "INSERT INTO schedule_history (schedule_id, run_id, at, kind, details) "
        "SELECT known.schedule_id, runs.id, runs.created_ms, 'run', '{}' FROM runs JOIN "
        "(SELECT id AS schedule_id, last_run_id AS run_id FROM schedules "
        "UNION SELECT schedule_id, run_id FROM webhook_deliveries) AS known "
        "ON known.run_id = runs.id ORDER BY runs.created_ms"
    )
