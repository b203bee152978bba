"""The document renderer: a report, original prose or a designed page."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal
from urllib.parse import unquote

from pydantic import BaseModel, ConfigDict, Field

from ...domain.actions import ActionResult
from ...domain.files import StoredFile
from ...prompts import prompt, untrusted
from ..figures.addresses import is_replay
from ..figures.check import Checked, check
from ..figures.sources import Sources
from ..scope import Scope
from .asking import ask_and_build, by_relevance, load_library
from .binding import Materials
from .checking import (
    as_own,
    flag_altered,
    pieces_of,
    slot_pieces,
    slotted_markdown,
    text_of,
    unsupported,
)
from .draft import Draft, designed_draft, markdown_draft
from .renderer import Brief, Printer
from .revising import remember, revisable
from .saving import save_document
from .selection import SpecError
from .stated import source_of
from .typeset import typeset
from .words import words

Format = Literal["html", "markdown", "pdf", "docx", "pptx"]

_DATASET_ID = re.compile(r"\bd\d+\b", re.ASCII)
_DATASETS_SHOWN, _ROWS_SHOWN, _IMAGES_SHOWN = 3, 60, 30


class DocumentSpec(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True)

    title: str
    original: bool = Field(default=False, description="True if it states no fetched facts")
    markdown: str = ""
    template: str = ""
    dashboard: bool = Field(default=False, description="A wide page with charts side by side")
    formats: list[Format] = Field(default=[], description="Omit unless the user names formats")


async def render_document(scope: Scope, brief: Brief, printer: Printer) -> ActionResult:
    drafts: list[DocumentSpec] = []

    async def build(spec: DocumentSpec) -> ActionResult:
        drafts.append(spec)
        may_object = len(drafts) == 1 and not await is_replay(scope)
        usual: list[Format] = ["pdf"] if spec.template else ["markdown", "pdf"]
        formats = ["html", *(spec.formats or usual)]
        wanted = spec.model_copy(update={"formats": formats})
        result = await publish_spec(scope, printer, wanted, may_object=may_object)
        await remember(scope, "document", spec)
        return result

    shape, last = await revisable(scope, "document", DocumentSpec, _check)
    extra = "\n\n".join(filter(None, [await _material(scope, brief), last]))
    return await ask_and_build(scope, brief, prompt("render_document"), shape, build, extra)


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


async def publish_spec(
    scope: Scope, printer: Printer, spec: DocumentSpec, *, may_object: bool = False
) -> ActionResult:
    """With `may_object`, a figure that the sources contradict is an error, and not only flagged."""
    _check(spec)
    title = await check(scope, spec.title, asks_model=False)
    spec = spec.model_copy(update={"title": title.text})
    materials = await _materials(scope, spec.template or spec.markdown)
    draft, checked, materials, notes = await _checked_draft(scope, spec, materials)
    if objections := checked.objections if may_object else checked.unresolved:
        raise SpecError("\n".join(objections))
    await scope.workspace.cite(checked.cited)
    titled = title.flagged if _states_facts(spec, materials) else []
    notes += unsupported(scope.language, spec.title, titled)
    warnings = unsupported(scope.language, spec.title, titled + checked.flagged)
    document = await asyncio.to_thread(
        typeset, spec.title, draft, materials, scope.language, notes, dashboard=spec.dashboard
    )
    files, troubles = await save_document(scope, printer, spec.title, spec.formats, document)
    warnings += troubles
    text = (
        f"Made the {'designed page' if spec.template else 'document'} "
        f"{', '.join(file.name for file in files)}: {document.summary()}."
    )
    return ActionResult(
        text=" ".join([text, *warnings, *checked.objections]),
        files=[file.id for file in files],
        warnings=warnings,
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
    sources = Sources(scope.goal, scope.language)
    await sources.load_small(scope.workspace)
    read = [source_of(snapshot) for snapshot in reversed(sources.snapshots)]
    read += [s for d in library.values() for s in d.sources if s.kind in ("page", "file", "tool")]
    return Materials(library, images, read)


async def _checked_draft(
    scope: Scope, spec: DocumentSpec, materials: Materials
) -> tuple[Draft, Checked, Materials, list[str]]:
    """The draft with slots for its figures, their check, what they need, and notes for readers."""
    designed = spec.template and await asyncio.to_thread(
        designed_draft, spec.template, materials.library
    )
    pieces = pieces_of(designed, materials.library) if designed else []
    text, is_factual = text_of(pieces) or spec.markdown, _states_facts(spec, materials)
    checked = await check(scope, text, asks_model=is_factual, keeps_citations=True)
    notes = [checked.count()] if checked.figures else []
    if (checked.nothing_read or not is_factual) and (
        own := as_own(checked)
    ).figures != checked.figures:
        checked, notes = own, [words(scope.language)["own_figures"]]
    library = await load_library(scope, {*checked.cited} - {*materials.library})
    library, read = {**materials.library, **library}, [*materials.read]
    for passage in (p for f in checked.figures if f.receipt for p in f.receipt.passages):
        if all(source.snapshot != passage.snapshot for source in read):
            stored, session = scope.workspace.store.snapshots, scope.workspace.session_id
            read.append(source_of(await stored.get(session, passage.snapshot)))
    if designed:
        flag_altered(pieces, checked)
        await asyncio.to_thread(slot_pieces, pieces, checked)
        draft, figures = designed, checked.figures
    else:
        markdown, figures = slotted_markdown(checked)
        draft = await asyncio.to_thread(markdown_draft, spec.title, markdown, library)
    return draft, checked, replace(materials, library=library, read=read, figures=figures), notes


def _states_facts(spec: DocumentSpec, materials: Materials) -> bool:
    """Prose that cites a dataset or a page is never original, whatever its author says."""
    body = spec.template or spec.markdown
    sourced = [s for d in materials.library.values() for s in d.sources if s.kind != "model"]
    cites = sourced or any(s.location and s.location in body for s in materials.read)
    return bool(cites or not spec.original)
