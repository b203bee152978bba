"""The commands that steer a run from another terminal."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Annotated

import typer

from ..domain.errors import InvalidInput
from .common import RunId, configure, finish, full_run_id, out

if TYPE_CHECKING:
    from ..runs.engine import Engine

app = typer.Typer()


def _steer(start: str, work: Callable[["Engine", str], Awaitable[object]], said: str) -> None:
    async def main() -> None:
        from ..runs.opening import open_engine

        async with open_engine(configure()) as engine:
            await work(engine, await full_run_id(engine, start))
        out.print(said)

    finish(main())


@app.command()
def cancel(run_id: RunId) -> None:
    """Stop a run for good."""
    _steer(run_id, lambda engine, run: engine.cancel(run), "Cancelled.")


@app.command()
def pause(run_id: RunId) -> None:
    """Stop a run at its next checkpoint, to be resumed."""
    _steer(run_id, lambda engine, run: engine.pause(run), "It will pause at its next checkpoint.")


@app.command()
def tell(run_id: RunId, message: Annotated[str, typer.Argument()]) -> None:
    """Send a run a correction while it works."""

    async def send(engine: "Engine", run: str) -> None:
        if not message.strip():
            raise InvalidInput("message", "must not be empty")
        await engine.send(run, message)

    _steer(run_id, send, "It will read that at its next step.")


@app.command()
def delete(run_id: RunId) -> None:
    """Delete a run with its events, datasets and files."""
    _steer(run_id, lambda engine, run: engine.delete(run), "Deleted.")
