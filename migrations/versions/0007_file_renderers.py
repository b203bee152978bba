"""A file records which renderer made it, so that two with one title keep separate names."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("files", sa.Column("renderer", sa.String, nullable=False, server_default=""))
