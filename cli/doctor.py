"""`handiwork doctor`: tries the model, the browser and the database for real."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TYPE_CHECKING

import typer

from ..domain.errors import HandiworkError
from .common import configure, finish, out, printable

if TYPE_CHECKING:
    from ..domain.settings import Settings

app = typer.Typer()


@app.command()
def doctor() -> None:
    """Check the model, the browser and the database."""

    async def main() -> bool:
        settings = configure()
        checks = {"database": _database, "browser": _browser, "model": _model}
        return all([await _report(name, check, settings) for name, check in checks.items()])

    raise typer.Exit(0 if finish(main()) else 1)


async def _report(
    name: str, check: Callable[["Settings"], Awaitable[str]], settings: "Settings"
) -> bool:
    try:
        out.print(f"ok    {name}: {printable(await check(settings))}", style="green")
    except HandiworkError as error:
        out.print(f"FAIL  {name}: {printable(str(error))}", style="red")
        return False
    return True


async def _database(settings: "Settings") -> str:
    from ..runs.home import open_home

    async with open_home(settings) as home:
        return await home.check_database()


async def _browser(settings: "Settings") -> str:
    from ..tools.browser.chromium import Chromium

    chromium = Chromium(settings)
    try:
        return await chromium.start()
    finally:
        await chromium.close()


async def _model(settings: "Settings") -> str:
    from ..llm.models import Models
    from ..runs.home import open_home

    with suppress(HandiworkError):  # the check of the database has said why
        async with open_home(settings) as home:
            settings = (await home.configuration()).in_force
    models = Models(settings.model_copy(update={"model_retries": 0}))
    try:
        return await models.check()
    finally:
        await models.aclose()
