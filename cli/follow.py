"""Carrying a run out in this process, while showing it and putting its questions."""

import asyncio
import signal
import sys
import threading
from collections.abc import Awaitable, Callable
from contextlib import suppress

from ..domain.runs import Answer, Prompt, ResumeRequest, Run
from ..domain.settings import Settings
from ..runs.answers import typed_answer
from ..runs.engine import Engine
from ..runs.opening import open_engine
from ..tools.browser.chromium import Chromium
from .common import err, out, printable
from .display import show_event, show_outcome


async def follow(
    settings: Settings,
    begin: Callable[[Engine], Awaitable[Run]],
    *,
    as_json: bool,
    chromium: Chromium | None = None,
) -> int:
    """The exit status: 0 only for a completed run."""
    async with open_engine(settings, chromium=chromium) as engine:
        interrupted = _on_interrupt()
        run = await begin(engine)
        if not as_json:
            out.print(f"Run {run.id}", style="dim")
        showing = asyncio.create_task(_show(engine, run, interrupted, as_json=as_json))
        waiting = asyncio.create_task(interrupted.wait())
        await asyncio.wait((showing, waiting), return_when=asyncio.FIRST_COMPLETED)
        if not waiting.cancel():
            err.print("Stopping…", style="dim")
            await engine.stop()
        await showing
        detail = await engine.reader.detail(run.id)
        if not as_json:
            await show_outcome(engine, detail)
    return 0 if detail.status == "completed" else 130 if interrupted.is_set() else 1


def _on_interrupt() -> asyncio.Event:
    """The first Ctrl-C stops the run where it can be resumed. A second one ends the process."""
    loop, interrupted = asyncio.get_running_loop(), asyncio.Event()

    def handle(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        with suppress(RuntimeError):  # the loop has closed
            loop.call_soon_threadsafe(interrupted.set)

    signal.signal(signal.SIGINT, handle)
    signal.signal(signal.SIGTERM, handle)
    return interrupted


async def _show(engine: Engine, run: Run, interrupted: asyncio.Event, *, as_json: bool) -> None:
    while True:
        async for event in engine.reader.follow(run.id, run.last_seq):
            show_event(event, as_json=as_json)
        questions = (await engine.reader.get(run.id)).outcome.questions
        if as_json or not questions or not sys.stdin.isatty():
            return
        answers = {}
        for question in questions:
            if (answer := await _ask(question, interrupted)) is None:
                return
            answers[question.id] = answer
        run = await engine.resume(run.id, ResumeRequest(answers=answers))


async def _ask(question: Prompt, interrupted: asyncio.Event) -> Answer | None:
    out.print(f"\n{printable(question.text)}", style="bold yellow")
    approval = question.kind == "approval"
    can_allow = bool(question.details.get("canAllowForm"))
    allow = " a to allow this form for the rest of the run," * can_allow
    out.print(f"y to approve,{allow} or a reason to reject: " if approval else "> ", end="")
    line = await _read_line(interrupted)
    if can_allow and line.strip().lower() == "a":
        return Answer(approve=True, allow_form=True)
    return typed_answer(line) if line else None


async def _read_line(interrupted: asyncio.Event) -> str:
    """Empty on Ctrl-C or the end of input. The thread is a daemon, so it cannot hold up exit."""
    loop = asyncio.get_running_loop()
    line: asyncio.Future[str] = loop.create_future()

    def read() -> None:
        text = sys.stdin.buffer.raw.readline().decode(sys.stdin.encoding, "replace")  # pyright: ignore
        with suppress(RuntimeError):
            loop.call_soon_threadsafe(line.set_result, text)

    threading.Thread(target=read, daemon=True).start()
    waiting = asyncio.create_task(interrupted.wait())
    await asyncio.wait((line, waiting), return_when=asyncio.FIRST_COMPLETED)
    waiting.cancel()
    return line.result() if line.done() else ""
