"""This class lists the runs by conversation, and stores the titles that people give."""

from typing import Any

from sqlalchemy import (
    JSON,
    ColumnElement,
    Connection,
    Select,
    Text,
    cast,
    delete,
    exists,
    func,
    or_,
    select,
)

from ..domain.conversations import LONGEST_TITLE, Conversation
from .database import Database
from .tables import conversation_titles as titles
from .tables import runs


class StoredConversations:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def find(
        self, words: list[str], limit: int, offset: int = 0, session_id: str | None = None
    ) -> list[Conversation]:
        """Return those that hold each word in a title, message or answer, the latest first."""
        latest = func.max(runs.c.created_ms).label("continued_at")
        first = func.min(runs.c.created_ms).label("started_at")
        sessions = select(runs.c.session_id, func.count().label("runs"), first, latest)
        sessions = sessions.where(*map(self._holds, words)).group_by(runs.c.session_id)
        if session_id is not None:
            sessions = sessions.where(runs.c.session_id == session_id)
        page = sessions.order_by(latest.desc(), runs.c.session_id).limit(limit).offset(offset)
        query = _described(page)
        rows = await self._database.read(lambda c: c.execute(query).mappings().all())
        return [
            Conversation(
                **{**row, "title": row["title"] or row["request"]["message"][:LONGEST_TITLE]}
            )
            for row in rows
        ]

    async def rename(self, session_id: str, title: str) -> None:
        row = {"session_id": session_id, "title": title}
        await self._database.write(lambda c: c.execute(self._database.upsert(titles), row))

    def _holds(self, word: str) -> ColumnElement[bool]:
        run = runs.alias()
        texts = (self._text(run.c.request, "message"), self._text(run.c.outcome, "answer"))
        found = or_(*(text.icontains(word, autoescape=True) for text in texts))
        named = select(titles.c.session_id).where(titles.c.title.icontains(word, autoescape=True))
        return runs.c.session_id.in_(select(run.c.session_id).where(found).union(named))

    def _text(self, column: ColumnElement[Any], key: str) -> ColumnElement[str]:
        if not self._database.is_sqlite:  # PostgreSQL stores a NUL in JSON, but cannot read it.
            column = cast(func.replace(cast(column, Text), r"\u0000", r"\u0020"), JSON)
        return column[key].as_string()


def drop_unused_titles(connection: Connection) -> None:
    """Delete the title of each conversation that has lost its last run."""
    connection.execute(
        delete(titles).where(~exists().where(runs.c.session_id == titles.c.session_id))
    )


def _described(sessions: Select) -> Select:
    """Add each session's title, its first request and its newest status."""
    page = sessions.subquery()
    own = runs.c.session_id == page.c.session_id
    request = select(runs.c.request).where(own).order_by(runs.c.created_ms).limit(1)
    status = select(runs.c.status).where(own).order_by(runs.c.created_ms.desc()).limit(1)
    query = select(page, titles.c.title, request.label("request"), status.label("status"))
    query = query.outerjoin_from(page, titles, titles.c.session_id == page.c.session_id)
    return query.order_by(page.c.continued_at.desc(), page.c.session_id)
