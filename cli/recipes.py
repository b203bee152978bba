"""The commands for recipes: replay, demo, and those that manage the stored ones."""

import locale
import os
import sys
import webbrowser
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..domain.errors import InvalidInput
from ..domain.language import Language
from .common import (
    AsJson,
    Headed,
    RunId,
    configure,
    finish,
    full_run_id,
    out,
    pairs,
    print_line,
    printable,
    with_home,
)

if TYPE_CHECKING:
    from ..domain.recipes import Saved
    from ..domain.runs import Run
    from ..runs.engine import Engine
    from ..runs.home import Home

app = typer.Typer()
manage = typer.Typer(help="Saved runs, which `replay` does again.", no_args_is_help=True)
app.add_typer(manage, name="recipes")

Values = Annotated[
    list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="A parameter.")
]
Replace = Annotated[bool, typer.Option("--replace", help="Become the next version of that name.")]


@app.command()
def replay(
    recipe: Annotated[str, typer.Argument(help="A stored recipe's name, or a file.")],
    values: Values = None,
    file: Annotated[
        list[Path] | None, typer.Option(exists=True, dir_okay=False, help="Attach a file.")
    ] = None,
    profile: Annotated[str | None, typer.Option(help="Whose logins; `clean` for none.")] = None,
    headed: Headed = False,
    as_json: AsJson = False,
) -> None:
    """Do a recipe again on the live site, with no model."""

    async def begin(engine: "Engine") -> "Run":
        from ..runs.recipes.requests import request_for

        saved = await _find(engine, recipe)
        request = request_for(saved, pairs(values))
        uploads = [(await engine.files.upload_path(path)).id for path in file or []]
        given = {"files": uploads, "browser_profile": profile}
        return await engine.start(request.model_copy(update=given), recipe=saved)

    async def main() -> int:
        from .follow import follow

        return await follow(configure(headed=headed or None), begin, as_json=as_json)

    raise typer.Exit(finish(main()))


@app.command()
def demo(
    language: Annotated[
        str | None, typer.Option(metavar="en|zh", help="By default, the system's.")
    ] = None,
    values: Values = None,
    show: Annotated[bool, typer.Option("--open/--no-open", help="Open the chart.")] = True,
    headed: Headed = False,
    as_json: AsJson = False,
) -> None:
    """Replay a shipped recipe on a bundled site. Needs no key and no network."""
    started: list[Run] = []

    async def begin(engine: "Engine") -> "Run":
        started.append(await engine.start_demo(_language(language), pairs(values)))
        return started[0]

    async def main() -> int:
        from ..runs.head_start import browser_ahead

        settings = configure(headed=headed or None)
        async with browser_ahead(settings) as chromium:
            from .follow import follow

            return await follow(settings, begin, as_json=as_json, chromium=chromium)

    async def chart(home: "Home") -> Path:
        run = await home.reader.detail(started[0].id)
        return await home.files.path(run.artifacts[-1].id)

    status = finish(main())
    if status == 0 and show and not as_json and _has_a_viewer():
        webbrowser.open(with_home(chart).as_uri())
    raise typer.Exit(status)


@manage.command()
def save(
    run_id: RunId,
    name: Annotated[str | None, typer.Argument(help="By default, from the errand's words.")] = None,
    values: Annotated[
        list[str] | None,
        typer.Option("--name", metavar="NAME=VALUE", help="Name a value of the message."),
    ] = None,
    replace: Replace = False,
) -> None:
    """Save a completed run as a recipe, or a repaired replay as its recipe's next version."""

    async def main(home: "Home") -> "Saved":
        found = await full_run_id(home, run_id)
        return await home.recipes.save_run(found, name, pairs(values), replace=replace)

    _show(with_home(main))


@manage.command("list")
def list_recipes(as_json: AsJson = False) -> None:
    """List recipes, with their parameters and the steps that need a model."""
    from ..domain.views import RecipeSummary

    for saved in with_home(lambda home: home.recipes.all()):
        if as_json:
            print_line(RecipeSummary.of(saved).model_dump_json(by_alias=True))
        else:
            _show(saved)


@manage.command()
def export(
    name: str,
    file: Annotated[
        Path | None, typer.Argument(dir_okay=False, help="By default, printed.")
    ] = None,
    version: Annotated[int | None, typer.Option(help="By default, the newest.")] = None,
) -> None:
    """Write a recipe as YAML."""

    async def main(home: "Home") -> None:
        text = (await home.recipes.describe(name, version)).text
        if file is None:
            return print_line(text.removesuffix("\n"))
        try:
            file.write_bytes(text.encode())
        except OSError as error:
            raise InvalidInput("FILE", f"cannot write {file}: {error.strerror}") from None
        return None

    with_home(main)


@manage.command("import")
def import_file(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False)], replace: Replace = False
) -> None:
    """Store a recipe's file."""
    _show(with_home(lambda home: home.recipes.import_file(_read(file), replace=replace)))


@manage.command()
def remove(name: str) -> None:
    """Remove a recipe with all its versions."""
    with_home(lambda home: home.recipes.remove(name))


async def _find(home: "Home", recipe: str) -> "Saved":
    path = Path(recipe)
    is_path = path.suffix or path.name != recipe
    if is_path and not await home.recipes.has(recipe):
        return await home.recipes.from_file(_read(path))
    return await home.recipes.get(recipe)


def _read(path: Path) -> bytes:
    from ..domain.recipes import MAX_RECIPE_BYTES

    try:
        with path.open("rb") as file:
            return file.read(MAX_RECIPE_BYTES + 1)
    except OSError as error:
        raise InvalidInput("recipe", f"cannot read {path}: {error.strerror}") from None


def _show(saved: "Saved") -> None:
    from ..domain.views import RecipeSummary

    about = RecipeSummary.of(saved)
    out.print(f"{about.name} (version {about.version}, {about.steps} steps)", style="bold")
    lines = [" ".join(about.errand.split())[:200]]
    lines += [f"--set {name}={value}" for name, value in about.parameters.items()]
    lines += ["--file FILE"] * about.attachments
    lines += [
        f"Task {s.task}, step {s.step} ({s.action}) needs a model {s.why}."
        for s in about.needs_model
    ]
    for line in lines:
        out.print(printable(f"  {line}"))


def _language(given: str | None) -> Language:
    if given not in (None, "en", "zh"):
        raise InvalidInput("--language", "must be en or zh")
    system = os.environ.get("LC_ALL") or os.environ.get("LANG") or locale.getlocale()[0] or ""
    return "zh" if (given or system).lower().startswith(("zh", "chinese")) else "en"


def _has_a_viewer() -> bool:
    """Without a display, `webbrowser` would start a text browser in this terminal."""
    desktop = sys.platform in ("win32", "darwin") and "SSH_CONNECTION" not in os.environ
    return desktop or bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))
