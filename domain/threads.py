"""Long work in a thread, which ends when whoever waits for it is cancelled."""

import asyncio
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import islice
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

_abandoned: ContextVar[threading.Event | None] = ContextVar("abandoned", default=None)


class Abandoned(BaseException):
    """Nobody waits for this work any more. Like a cancellation, it passes `except Exception`."""


async def in_thread(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Run as `asyncio.to_thread` does. After a cancel, the work ends at its next check."""
    with stopping_threads():
        return await asyncio.to_thread(work, *args, **kwargs)


@contextmanager
def stopping_threads() -> Iterator[None]:
    """Pass a cancel of the enclosed code on to whatever it runs with `asyncio.to_thread`."""
    abandoned = threading.Event()
    token = _abandoned.set(abandoned)
    try:
        yield
    except asyncio.CancelledError:
        abandoned.set()
        raise
    finally:
        _abandoned.reset(token)


def is_abandoned() -> bool:
    event = _abandoned.get()
    return event is not None and event.is_set()


def stop_if_abandoned() -> None:
    if is_abandoned():
        raise Abandoned


def batches(items: Iterable[T], size: int = 2000) -> Iterator[list[T]]:
    """Yield the items in lists, and check for a cancel before each."""
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        stop_if_abandoned()
        yield batch


def stoppable(items: Iterable[T]) -> Iterator[T]:
    """Yield the items, and check for a cancel before each."""
    event = _abandoned.get()
    for item in items:
        if event is not None and event.is_set():
            raise Abandoned
        yield item
