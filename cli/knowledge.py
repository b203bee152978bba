"""`handiwork knowledge`: the documents that agents may search."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from ..domain.errors import InvalidInput
from .common import AsJson, err, out, print_line, printable, with_home

if TYPE_CHECKING:
    from ..tools.knowledge.library import Library

T = TypeVar("T")

app = typer.Typer(name="knowledge", help="Documents for agents to search.", no_args_is_help=True)

Base = Annotated[str, typer.Argument(metavar="BASE", help="The knowledge base's name.")]

_SUFFIXES = (".docx", ".pptx", ".pdf", ".md", ".markdown", ".txt", ".html", ".htm")


@app.command()
def add(base: Base, paths: Annotated[list[Path], typer.Argument(exists=True)]) -> None:
    """Add DOCX, PPTX, PDF, Markdown, text or HTML files, or folders. A known name is replaced."""

    async def main(library: "Library") -> bool:
        all_added = True
        for name, path in (await asyncio.to_thread(_files, paths)).items():
            try:
                added = await library.add(base, name, await asyncio.to_thread(path.read_bytes))
            except (InvalidInput, OSError) as error:
                if isinstance(error, InvalidInput) and error.field == "base":
                    raise
                err.print(f"Error: {printable(str(error))}", style="red")
                all_added = False
                continue
            out.print(f"Added {printable(added.document.name)}: {added.document.passages} passages")
            _warn(added.warnings)
        return all_added

    raise typer.Exit(0 if _with_library(main) else 1)


@app.command("list")
def list_(base: Annotated[str | None, typer.Argument()] = None, as_json: AsJson = False) -> None:
    """List the bases, or one base's documents."""

    async def main(library: "Library") -> None:
        found = await (library.documents(base) if base else library.bases())
        for item in found:
            if as_json:
                print_line(item.model_dump_json(by_alias=True))
            else:
                out.print(f"{printable(item.name)}  {item.passages} passages")
        if not found and not as_json:
            out.print("No knowledge bases yet.")

    _with_library(main)


@app.command()
def remove(base: Base, document: Annotated[str, typer.Argument(help="Its name or id.")]) -> None:
    """Remove a document. A base goes with its last one."""
    _with_library(lambda library: library.remove(base, document))
    out.print(f"Removed {printable(document)}.")


@app.command()
def search(
    base: Base,
    query: str,
    limit: Annotated[int, typer.Option(min=1, max=50)] = 5,
    as_json: AsJson = False,
) -> None:
    """Show the passages that an agent would find."""

    async def main(library: "Library") -> None:
        await library.documents(base)
        found = await library.search([base], query, limit)
        _warn(found.warnings)
        for passage in found.passages:
            if as_json:
                print_line(passage.model_dump_json(by_alias=True))
            else:
                out.print(printable(passage.citation), style="bold")
                out.print(f"{printable(passage.text)}\n")
        if not found.passages and not as_json:
            out.print("No passage matches.")

    _with_library(main)


@app.command()
def embed(base: Base) -> None:
    """Embed what the present embedding model has not seen yet."""
    _with_library(lambda library: library.embed(base))
    out.print(f"Every passage of {base} has a vector.")


def _with_library(work: Callable[["Library"], Awaitable[T]]) -> T:
    return with_home(lambda home: work(home.knowledge))


def _warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        err.print(f"Warning: {printable(warning)}", style="yellow")


def _files(paths: list[Path]) -> dict[str, Path]:
    """By document name, which for a file in a folder is its path there."""
    from ..domain.files import safe_name

    files: dict[str, Path] = {}
    for given in paths:
        named = _in_folder(given) if given.is_dir() else [(given.name, given)]
        for wanted, path in named:
            name = safe_name(wanted)
            if files.setdefault(name, path) != path:
                raise InvalidInput("PATHS", f"{files[name]} and {path} would both be named {name}")
    if not files:
        raise InvalidInput("PATHS", f"there is no {', '.join(_SUFFIXES)} file")
    return files


def _in_folder(folder: Path) -> Iterable[tuple[str, Path]]:
    for path in sorted(folder.rglob("*")):
        parts = path.relative_to(folder).parts
        hidden = any(part.startswith(".") for part in parts)
        if path.suffix.lower() in _SUFFIXES and path.is_file() and not hidden:
            yield "_".join(parts), path
