"""Usage counts the tokens that a provider wrote to its cache."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    column = sa.Column("cache_write_tokens", sa.Integer, nullable=False, server_default="0")
    op.add_column("usage", column)
