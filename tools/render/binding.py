"""Putting cells, tables, charts, images and numbered sources into a draft."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from urllib.parse import unquote, urlsplit

from bs4.element import NavigableString, Tag
from pydantic import ValidationError

from ...domain.datasets import Source
from ...domain.figures import Figure
from ...domain.files import StoredFile
from .charts.drawing import Chart, add_chart
from .charts.spec import ChartSpec
from .draft import Draft, read_slot
from .figures import with_unit
from .grid import Grid, TableSpec, add_grid
from .page import part
from .pictures import image_uri, qr_uri
from .receipts import PageReceipts, web_link
from .sanitise import fragment, is_app_link
from .selection import Library, SpecError, find_dataset
from .slots import SLOT
from .stated import figure_element
from .units import spellings

_BLOCKS = ("p", "li", "td", "th")


@dataclass(frozen=True)
class Materials:
    """All that a document may refer to."""

    library: Library
    images: Mapping[str, tuple[StoredFile, bytes]] = field(default_factory=dict)
    """By file name, and by the URL that each came from."""
    read: list[Source] = field(default_factory=list)
    """What the session has read. A link to one of these gets its number."""
    figures: list[Figure] = field(default_factory=list)
    """What the slots of the kind "figure" stand for."""


class Binder:
    def __init__(self, draft: Draft, receipts: PageReceipts, materials: Materials) -> None:
        self.figures: list[tuple[Tag, Grid | Chart]] = []
        self._soup, self._designed = draft.soup, draft.css is not None
        self._receipts, self._materials = receipts, materials
        self._read = {_address(source.location): source for source in materials.read}
        self._notes: list[str] = []

    def bind(self) -> list[str]:
        """Fills the draft in place, in reading order. Returns the notes that its cells need."""
        for node in list(self._soup.descendants):
            if isinstance(node, NavigableString):
                self._fill(node)
            elif isinstance(node, Tag) and node.name == "img":
                self._image(node)
            elif isinstance(node, Tag) and node.name == "a":
                self._link(node)
        shown = {note for _, figure in self.figures for note in figure.notes}
        return [note for note in dict.fromkeys(self._notes) if note not in shown]

    def _part(self, macro: str, *arguments: Any) -> Tag:
        return fragment(part(macro, self._receipts, *arguments)).find_all(True, limit=1)[0]

    def _fill(self, node: NavigableString) -> None:
        if "\ufdd0" not in node and "\ufdd1" not in node:
            return
        before, *rest = SLOT.split(node)
        pieces: list[Tag | str] = [before]
        for code, after in zip(rest[::2], rest[1::2], strict=True):
            kind, arguments = read_slot(code)
            try:
                if kind == "cell":
                    pieces[-1:] = self._cell(str(pieces[-1]), after, *arguments)
                else:
                    pieces += [self._embed(kind, *arguments), after]
            except (LookupError, TypeError):
                raise SpecError("A cell was altered on its way. Print cells as they are.") from None
        if any(isinstance(piece, str) and re.search("[\ufdd0\ufdd1]", piece) for piece in pieces):
            raise SpecError("A cell was cut. Print cells as they are.")
        node.replace_with(*pieces)

    def _cell(
        self, before: str, after: str, dataset_id: str, row: int, index: int, form: str
    ) -> list[Tag | str]:
        dataset = self._receipts.library[dataset_id]
        cell, unit = self._receipts.cell(dataset, row, index), dataset.columns[index].unit
        self._notes += self._receipts.notes(dataset, [index], len(dataset.rows))
        text = cell.shown
        if form in ("weekday", "monthday") and cell.value:
            day, words = datetime.fromisoformat(str(cell.value)), self._receipts.words
            month = words["months"].split()[day.month - 1]
            text = words["monthday"].format(month=month, day=day.day)
            text = words["weekdays"].split()[day.weekday()] if form == "weekday" else text
        elif form == "full" and unit:
            # An author who also typed the unit would otherwise see it twice.
            typed = spellings(unit)
            if not (after.lstrip().startswith(typed) or before.endswith(typed)):
                text = with_unit(text, unit)
        element = self._part("cell", cell, text)
        element["data-state"] = "unchecked" if cell.mark in ("model", "unverified") else "confirmed"
        return [before, element, after]

    def _embed(self, kind: str, argument: Any) -> Tag | str:
        if kind == "figure":
            figure = self._materials.figures[argument]
            for cell in figure.receipt.cells if figure.receipt and figure.bound else ():
                dataset = self._receipts.library[cell.dataset]
                self._notes += self._receipts.notes(dataset, [cell.column], len(dataset.rows))
            return figure_element(figure, self._receipts, self._materials.read)
        if kind == "cite":
            numbers = sorted(map(self._receipts.cite, self._receipts.library[argument].sources))
            return self._part("cites", numbers) if numbers else ""
        if not isinstance(argument, dict):
            raise SpecError(f"A {kind} block holds one JSON object.")
        title = find_dataset(self._receipts.library, str(argument.get("dataset"))).title
        try:
            if kind == "chart":
                item = add_chart(self._receipts, ChartSpec(**{"title": title, **argument}))
            else:
                item = add_grid(self._receipts, TableSpec(**{"title": title, **argument}))
        except ValidationError as error:
            problems = "; ".join(f"{e['loc'][0]}: {e['msg']}" for e in error.errors())
            raise SpecError(f"In a {kind} of the document: {problems}.") from None
        self.figures.append((figure := self._part("figure", kind, item), item))
        return figure

    def _image(self, image: Tag) -> None:
        name, caption = str(image.get("src", "")), str(image.get("alt", ""))
        images = self._materials.images
        if not (found := images.get(name) or images.get(unquote(name))):
            if name and not web_link(name):
                raise SpecError(f"No stored image is named {unquote(name)!r}.")
            # Showing it would take a request, so the reader gets a link to it.
            link = self._soup.new_tag("a", href=name, target="_blank", rel="noopener noreferrer")
            link.string = caption or self._receipts.words["image"]
            image.replace_with(link if name and not self._designed else caption)
            return
        file, data = found
        number = self._receipts.cite_image(file.title or file.name, file.origin)
        credit = " · ".join(filter(None, [file.title, urlsplit(web_link(file.origin)).hostname]))
        if self._designed:
            image["src"], image["title"] = image_uri(file, data), f"{credit} [{number}]"
        else:
            image.replace_with(
                self._part("picture", image_uri(file, data), caption, credit, number)
            )

    def _link(self, link: Tag) -> None:
        href = str(link.get("href", ""))
        if source := href and self._read.get(_address(href)):
            link.insert_after(self._part("cites", [self._receipts.cite(source)]))
        if not re.match(r"(?i)[a-z][a-z0-9.+-]*:", href):
            link.unwrap()
            return
        link["target"] = "_blank"
        marked = str(link.get("title", "")).lower() == "qr"
        if marked:
            del link["title"]
        if (marked or is_app_link(href)) and (uri := qr_uri(href)):
            code = self._part("qr", uri, href)
            if not self._designed and (block := link.find_parent(_BLOCKS)):
                if len(block.find_all("a", target=True)) > 1 or link.find_next_sibling("a"):
                    code.find_all("span")[0].string = SLOT.sub("", link.get_text())
                block.append(code)
            else:
                link.insert_after(code)


def _address(url: str) -> str:
    return unquote(url.partition("#")[0]).rstrip("/")
