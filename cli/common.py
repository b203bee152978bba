"""What all commands share. Heavy imports wait until a command needs them."""

import asyncio
import sys
from collections.abc import Awaitable, Callable, Coroutine
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer
from rich.console import Console

from ..domain.errors import HandiworkError, InvalidInput

if TYPE_CHECKING:
    from ..domain.settings import Settings
    from ..runs.home import Home

T = TypeVar("T")

# Pages' and models' text is never read as Rich markup.
out = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
err = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON instead.")]
Headed = Annotated[bool, typer.Option("--headed", help="Show the browser's window.")]
RunId = Annotated[str, typer.Argument(metavar="RUN", help="A run's id, or the start of it.")]

_CONTROL = dict.fromkeys([*range(9), *range(11, 32), *range(127, 160)])


def printable(text: str) -> str:
    """Without the control characters through which a page could drive the terminal."""
    return text.translate(_CONTROL)


def print_line(json: str) -> None:
    """For programs: always UTF-8, and at once."""
    sys.stdout.buffer.write(f"{json}\n".encode())
    sys.stdout.buffer.flush()


def pairs(given: list[str] | None) -> dict[str, str]:
    for pair in given or []:
        if "=" not in pair:
            raise InvalidInput("parameters", f"write {pair!r} as NAME=VALUE")
    return dict(pair.split("=", 1) for pair in given or [])


def finish(work: Coroutine[Any, Any, T]) -> T:
    """Run a command's work. Our errors become one line and exit status 1, or 2 for bad input."""
    try:
        return asyncio.run(work)
    except HandiworkError as error:
        err.print(f"Error: {printable(str(error))}", style="red")
        raise typer.Exit(2 if isinstance(error, InvalidInput) else 1) from None


def configure(*, serving: bool = False, **flags: Any) -> "Settings":
    """Load the settings, and send logs to standard error."""
    from ..domain.settings import load_settings
    from ..runs.logs import set_up_logging
    from ..runs.tuning import prepare_for_load

    settings = load_settings(**flags)
    level = settings.log_level or ("info" if serving else "warning")
    set_up_logging(level, as_json=settings.log_format == "json")
    if serving:
        prepare_for_load()
    return settings


def with_home(work: Callable[["Home"], Awaitable[T]]) -> T:
    """Run the work of a command that needs what is stored, but carries out no run."""
    from ..runs.home import open_home

    async def main() -> T:
        async with open_home(configure()) as home:
            return await work(home)

    return finish(main())


async def full_run_id(home: "Home", start: str) -> str:
    found = await home.reader.find(id_prefix=start, limit=2) if start else []
    if len(found) != 1:
        raise InvalidInput("RUN", f"{'several runs' if found else 'no run'} with the id {start!r}")
    return found[0].id
