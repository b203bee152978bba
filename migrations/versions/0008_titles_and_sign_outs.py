"""A conversation can be given a title, and a browser's sign-in can be ended on the server."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.create_table(
        "conversation_titles",
        sa.Column("session_id", sa.String, primary_key=True),
        sa.Column("title", sa.Text, nullable=False),
    )
    op.create_table(
        "sign_outs",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("expires_ms", sa.BigInteger, nullable=False),
    )
