"""The journal's keys become columns, and facts that were kept in wording become fields."""

import hashlib
import re
import zlib
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

_OLD = sa.table("journal", sa.column("run_id"), sa.column("key"), sa.column("value", sa.JSON))
_SNAPSHOTS = sa.table("snapshots", sa.column("run_id"), sa.column("body", sa.LargeBinary))

# The wording and the fingerprint of the release that wrote these journals.
_OUTCOME_UNKNOWN = "The run was interrupted during this action: outcome unknown."
_WALL = re.compile(r"^This (is a login page|page asks for verification)", re.MULTILINE)
_INDEX = re.compile(r'\[\d+\]|"index":\d+')


def upgrade() -> None:
    entries = op.create_table(
        "journal_entries",
        sa.Column(
            "run_id", sa.String, sa.ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True
        ),
        sa.Column("row", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("kind", sa.String, primary_key=True),
        sa.Column("task", sa.String, primary_key=True),
        sa.Column("step", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("position", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("label", sa.String, primary_key=True),
        sa.Column("value", sa.JSON, nullable=False),
    )
    connection = op.get_bind()
    for run_id in connection.scalars(sa.select(_OLD.c.run_id).distinct()).all():
        walls = _walls(connection, run_id)
        rows = [
            {"run_id": run_id, "row": 0, **_convert(old.key.split("/"), old.value)}
            for old in connection.execute(sa.select(_OLD).filter_by(run_id=run_id)).all()
        ]
        for row in rows:
            if row["kind"] == "decision":
                row["value"]["walled"] = row["value"].get("seen") in walls
            elif row["kind"] == "result":
                row["value"]["outcome_unknown"] = row["value"]["text"].startswith(
                    f"{_OUTCOME_UNKNOWN} It may"
                )
        connection.execute(sa.insert(entries), rows)
    op.drop_table("journal")


def _walls(connection: sa.Connection, run_id: str) -> set[str]:
    """Return the fingerprints of the run's pages that asked for a login or a verification."""
    bodies = connection.scalars(sa.select(_SNAPSHOTS.c.body).filter_by(run_id=run_id))
    return {
        hashlib.sha256(_INDEX.sub("", text).encode()).hexdigest()[:16]
        for text in (zlib.decompress(body).decode() for body in bodies)
        if _WALL.search(text.partition("\n\n")[0])
    }


def _convert(key: list[str], value: Any) -> dict[str, Any]:
    first, name = key[0], "/".join(key[1:])
    if first in ("plan", "attachments") or re.fullmatch(r"t\d+", first):
        return _of_task(key[1:], value) | {"task": first}
    if first == "inbox":
        return _entry("input", {"message": value}, step=int(name))
    if first == "asked" or (first == "summary" and name):
        return _reply("result" if name == "typed" else name, value)
    if first == "answer":
        return _entry("answer", {**value, "question": name}, label=name)
    if first == "bound":
        return _entry("bound", {"name": value[0], "value": value[1]}, label=name)
    kind, converted = {
        "started": ("begun", {}),
        "errand": ("errand", {"text": value}),
        "trusted": ("trusted", {"text": value}),
        "warning": ("warning", {"text": value}),
        "answered": ("answer shown", {"question": name}),
        "recipe": ("recipe", {"request": value}),
        "demo": ("demo port", {"port": value}),
    }.get(first, (first, value))
    return _entry(kind, converted, label="" if first == "demo" else name)


def _of_task(key: list[str], value: Any) -> dict[str, Any]:
    match key:
        case ["opinion"]:
            return _reply("opinion", value)
        case [kind]:
            return _entry(kind, value)
        case [step, "reply"]:
            return _reply("step", value, step=int(step))
        case [step, "reply", repaired]:
            return _reply(f"repair {repaired}", value, step=int(step))
        case [step, kind]:
            return _entry(kind, {} if kind == "withheld" else value, step=int(step))
        case [step, position, kind] if position.isdecimal():
            return _entry(kind, value, step=int(step), position=int(position))
        case _:
            step, shape, attempt = key
            return _reply(shape, value, step=int(step), position=int(attempt))


def _reply(name: str, value: Any, **place: int) -> dict[str, Any]:
    return _entry("reply", {"name": name, "value": value}, label=name, **place)


def _entry(kind: str, value: Any, label: str = "", **place: int) -> dict[str, Any]:
    located = {"task": "", "step": 0, "position": 0} | place
    return {"kind": kind, "label": label, "value": value, **located}
