"""The document renderer: a report, original prose or a designed page."""

import asyncio
import re
from collections.abc import Sequence
from typing import Literal
from urllib.parse import unquote

from pydantic import BaseModel, ConfigDict, Field

from ...domain.actions import ActionResult
from ...domain.datasets import Source
from ...domain.errors import ActionError, ConfigError
from ...domain.files import StoredFile
from ...llm.question import shape_of
from ...prompts import prompt, untrusted
from ..data.claims import Flag, check_claims, mark_claims
from ..scope import Scope
from .asking import ask_and_build, by_relevance, load_library
from .binding import Materials
from .checking import listed, mark_pieces, mark_typed, pieces_of, text_of
from .draft import Draft, designed_draft, markdown_draft
from .engine import has_chinese_font
from .page import save_artifact
from .renderer import Brief, Printer
from .selection import SpecError
from .typeset import Typeset, typeset
from .words import words

Format = Literal["html", "markdown", "pdf"]

_DATASET_ID = re.compile(r"\bd\d+\b", re.ASCII)
_DATASETS_SHOWN, _ROWS_SHOWN, _IMAGES_SHOWN = 3, 60, 30


class DocumentSpec(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True)

    title: str
    original: bool = Field(default=False, description="True if it states no fetched facts")
    markdown: str = ""
    template: str = ""
    formats: list[Format] = Field(default=[], description="Omit unless the user names formats")


async def render_document(scope: Scope, brief: Brief, printer: Printer) -> ActionResult:
    async def build(spec: DocumentSpec) -> ActionResult:
        usual: list[Format] = ["pdf"] if spec.template else ["markdown", "pdf"]
        formats = ["html", *(spec.formats or usual)]
        return await publish_spec(scope, printer, spec.model_copy(update={"formats": formats}))

    system, shape = prompt("render_document"), shape_of(DocumentSpec, _check)
    return await ask_and_build(scope, brief, system, shape, build, await _material(scope, brief))


async def publish_document(
    scope: Scope,
    printer: Printer,
    title: str,
    markdown: str,
    formats: Sequence[Format],
    *,
    original: bool = False,
) -> ActionResult:
    """Save Markdown, written as prompts/render_embeds.md describes, in each of the formats."""
    spec = DocumentSpec(title=title, markdown=markdown, formats=list(formats), original=original)
    return await publish_spec(scope, printer, spec)


async def publish_spec(scope: Scope, printer: Printer, spec: DocumentSpec) -> ActionResult:
    _check(spec)
    materials = await _materials(scope, spec.template or spec.markdown)
    draft, notes, warnings = await _checked_draft(scope, spec, materials)
    document = await asyncio.to_thread(typeset, spec.title, draft, materials, scope.language, notes)
    files, troubles = await _save(scope, printer, spec, document)
    warnings += troubles
    text = (
        f"Made the {'designed page' if spec.template else 'document'} "
        f"{', '.join(file.name for file in files)}: {document.summary()}."
    )
    return ActionResult(
        text=" ".join([text, *warnings]), files=[file.id for file in files], warnings=warnings
    )


def _check(spec: DocumentSpec) -> None:
    if bool(spec.markdown) == bool(spec.template):
        raise SpecError("A document needs either markdown or a template: one, and not both.")


async def _material(scope: Scope, brief: Brief) -> str:
    """An author has to read more than a sample to say anything about the data."""
    ids = [dataset.id for dataset in by_relevance(brief)[:_DATASETS_SHOWN]]
    datasets = [await scope.workspace.dataset(dataset_id) for dataset_id in ids]
    text = prompt(
        "render_material",
        images=(await _images(scope))[-_IMAGES_SHOWN:],
        datasets=[(dataset, dataset.rows[:_ROWS_SHOWN]) for dataset in datasets],
    )
    return text and untrusted(text)


async def _images(scope: Scope) -> list[StoredFile]:
    return [file for file in await scope.workspace.files() if file.media_type.startswith("image/")]


async def _materials(scope: Scope, text: str) -> Materials:
    library = await load_library(scope, _DATASET_ID.findall(text))
    cells = {value for dataset in library.values() for row in dataset.rows for value in row}
    text, images = f"{text}\n{unquote(text)}", {}
    for file in await _images(scope):
        names = [name for name in (file.name, file.origin) if name]
        if any(name in text or name in cells for name in names):
            images |= dict.fromkeys(names, (file, await scope.workspace.read(file)))
    read = [
        Source(
            kind="page" if "://" in each.location else "file",
            snapshot=each.id,
            **each.model_dump(include={"location", "title", "fetched_at"}),
        )
        for each in await scope.workspace.snapshots()
    ]
    read += [s for d in library.values() for s in d.sources if s.kind in ("page", "file", "tool")]
    return Materials(library, images, read)


async def _checked_draft(
    scope: Scope, spec: DocumentSpec, materials: Materials
) -> tuple[Draft, list[str], list[str]]:
    """The draft with its doubtful claims marked; notes for its readers; warnings for the user."""
    library, typed = materials.library, []
    if spec.template:
        draft = await asyncio.to_thread(designed_draft, spec.template, library)
        pieces = pieces_of(draft)
        flags, notes = await _flags(scope, spec, materials, text_of(pieces))
        await asyncio.to_thread(mark_pieces, pieces, flags, scope.language)
        typed = await asyncio.to_thread(mark_typed, draft, library, scope.language)
    else:
        flags, notes = await _flags(scope, spec, materials, spec.markdown)
        marked = mark_claims(spec.markdown, flags, scope.language)
        draft = await asyncio.to_thread(markdown_draft, spec.title, marked, library)
    in_title, _ = await _flags(scope, spec, materials, spec.title)
    titled = [flag.text for flag in in_title]
    retyped = listed(scope.language, "typed_list", spec.title, typed)
    notes += retyped + listed(scope.language, "unsupported", spec.title, titled)
    doubted = listed(scope.language, "unsupported", spec.title, titled + [f.text for f in flags])
    return draft, notes, doubted + retyped


async def _flags(
    scope: Scope, spec: DocumentSpec, materials: Materials, text: str
) -> tuple[list[Flag], list[str]]:
    """The figures of original prose are its author's own: one note says so in place of flags.

    Prose that cites a dataset or a page is never original, whatever its author says.
    """
    flags = await check_claims(scope, text)
    body = spec.template or spec.markdown
    sourced = [s for d in materials.library.values() for s in d.sources if s.kind != "model"]
    cites = sourced or any(s.location and s.location in body for s in materials.read)
    if cites or (not spec.original and (materials.read or await scope.workspace.datasets())):
        return flags, []
    links = [flag for flag in flags if flag.kind == "url"]
    return links, [words(scope.language)["own_figures"]] if flags != links else []


async def _save(
    scope: Scope, printer: Printer, spec: DocumentSpec, document: Typeset
) -> tuple[list[StoredFile], list[str]]:
    """A PDF that cannot be made costs a warning, and the page is saved in its place."""
    say, formats, warnings = words(scope.language), spec.formats or ["html"], []
    editions: dict[str, str | bytes] = {}
    if "markdown" in formats:
        editions["md"] = await asyncio.to_thread(document.markdown)
    if "pdf" in formats:
        try:
            editions["pdf"] = await printer(document.html)
        except (ActionError, ConfigError) as error:
            warnings.append(say["no_pdf"].format(why=error))
    drawn_here = "pdf" in editions or ("md" in editions and document.receipts.charts)
    if drawn_here and document.has_chinese() and not await asyncio.to_thread(has_chinese_font):
        warnings.append(say["no_font"])
    if "html" in formats or not editions:
        editions = {"html": document.html, **editions}
    files = [await save_artifact(scope, spec.title, *edition) for edition in editions.items()]
    return files, warnings
