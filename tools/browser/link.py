"""A DevTools session whose calls cannot hang on a dialog, a crash or a frozen page."""

import asyncio
from collections.abc import Awaitable
from contextlib import suppress
from typing import Any, TypeVar

from playwright.async_api import CDPSession, Error

from ...domain.errors import ActionError

T = TypeVar("T")

FROZEN_SECONDS = 15.0


class Gone(ActionError):
    """The document that a call was meant for has been replaced or closed."""


class Interrupted(ActionError):
    """The tab cannot answer: a dialog is open, or it has crashed or closed."""


class Frozen(ActionError):
    """The page did not answer in time."""


class Gate:
    """Open while a tab can answer. Shutting it ends every wait on that tab."""

    def __init__(self) -> None:
        self._shut: asyncio.Future[str] = asyncio.get_running_loop().create_future()

    @property
    def reason(self) -> str | None:
        return self._shut.result() if self._shut.done() else None

    def shut(self, reason: str) -> None:
        self.open()
        self._shut.set_result(reason)

    def open(self) -> None:
        if self._shut.done():
            self._shut = asyncio.get_running_loop().create_future()

    async def race(self, work: Awaitable[T], seconds: float | None = None) -> T:
        shut, task = self._shut, asyncio.ensure_future(work)
        task.add_done_callback(lambda task: task.cancelled() or task.exception())
        try:
            if not shut.done():
                await asyncio.wait(
                    (task, shut),
                    timeout=seconds or FROZEN_SECONDS,
                    return_when=asyncio.FIRST_COMPLETED,
                )
            if task.done() and not (task.exception() and shut.done()):
                return task.result()
        except Exception as error:
            # When its driver has died, Playwright raises a bare Exception.
            if not isinstance(error, Error) and type(error) is not Exception:
                raise
            cause = str(error).partition("\n")[0]
            raise Gone(f"The page changed meanwhile ({cause}).") from None
        finally:
            task.cancel()
        if shut.done():
            raise Interrupted(shut.result())
        raise Frozen("The page is not responding.")


class Link:
    def __init__(self, session: CDPSession, gate: Gate) -> None:
        self.session = session
        self.gate = gate

    async def send(self, method: str, seconds: float | None = None, /, **params: Any) -> Any:
        try:
            return await self.gate.race(self.session.send(method, params), seconds)
        except Frozen:
            with suppress(ActionError):
                await self.gate.race(self.session.send("Runtime.terminateExecution"), 2)
            raise Frozen(
                "The page stopped responding, so its script was stopped. It may need a reload."
            ) from None

    async def send_all(self, method: str, *messages: dict[str, Any]) -> None:
        """In order, without waiting for one before sending the next."""
        await asyncio.gather(*(self.send(method, **message) for message in messages))
