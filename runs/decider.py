"""Decisions from a model, journalled so that none is paid for twice, and kept within limits."""

import asyncio
import hashlib
from collections.abc import Awaitable, Callable
from typing import Any

from ..domain.journal import RUN, Reply, ReplyKey
from ..domain.settings import Settings
from ..domain.usage import Role, Usage
from ..llm.models import Models
from ..llm.question import Question, T
from ..nodes.limits import limit_error, reached_limit
from ..store.journal import Journal


class ModelDecider:
    def __init__(
        self,
        models: Models,
        journal: Journal,
        settings: Settings,
        warn: Callable[[str], Awaitable[None]],
    ) -> None:
        self._models = models
        self._journal = journal
        self._settings = settings
        self._warn = warn

    def room(self, role: Role) -> int:
        return self._models.room(role)

    async def decide(self, question: Question[T]) -> T:
        key = question.key or _content_key(question)
        if known := self._journal.get(Reply, *key):
            try:
                return question.shape.parse(known.value)
            except ValueError:  # the actions or datasets on offer have changed since
                key = _content_key(question)
        if limit := reached_limit(self._journal, self._settings):
            raise limit
        spent: list[Usage] = []
        warnings: list[str] = []
        reply = None
        try:
            async with asyncio.timeout(self._seconds_left()):
                reply = await self._models.answer(question, spent.append, warn=warnings.append)
        except TimeoutError:
            raise limit_error(self._settings, "max_run_seconds") from None
        finally:
            if spent or reply is not None:
                await self._journal.record_reply(key, reply, question.role, sum(spent, Usage()))
        for warning in warnings:
            await self._warn(warning)
        return question.shape.parse(reply)

    def _seconds_left(self) -> float | None:
        limit = self._settings.max_run_seconds
        return limit and limit - self._journal.seconds


def _content_key(question: Question[Any]) -> ReplyKey:
    content = repr((question.shape.name, question.messages)).encode(errors="replace")
    return ReplyKey(RUN, hashlib.sha256(content).hexdigest()[:32])
