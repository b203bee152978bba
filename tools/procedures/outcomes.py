"""What a page says at a row's end, with the row's own cells made blanks."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from ...domain.actions import Write
from ...domain.pages import ADDRESS, CONTROL, MENU, Page
from ...domain.procedures import BLANK
from .formats import Row
from .text import has_words, readings, with_blanks, without_codes

_SENTENCE_END = re.compile(r"(?<=[.!?]) |(?<=[。！？])")
_NAVIGATION = ("a", "nav")


@dataclass
class Outcome:
    """How a row stands at its end."""

    row: Row
    page: Page
    before: Page | None = None
    """The page from which the row was sent, if it was."""
    writes: Sequence[Write] = ()

    @cached_property
    def news(self) -> list[tuple[str, str]]:
        """The sentences that have appeared, each with the kind of element that holds it."""
        old = {sentence for sentence, _ in _sentences(self.before)} if self.before else set()
        return [each for each in _sentences(self.page) if each[0] not in old]

    @cached_property
    def says(self) -> dict[str, str]:
        """The same as templates. A field that still holds the row's value says something too."""
        return {self.general(sentence): kind for sentence, kind in self.news} | self.held

    @cached_property
    def held(self) -> dict[str, str]:
        """The fields that still hold the row's values after it was sent."""
        templates = (
            (box.label, with_blanks(self.page.text_of(box), self.row))
            for box in (self.page.boxes if self.before else ())
            if box.tag == CONTROL and MENU not in box.classes
        )
        return {
            f"{label}: {without_codes(held)}": CONTROL
            for label, held in templates
            if BLANK.search(held)
        }

    @cached_property
    def heard(self) -> list[tuple[set[str], str, str]]:
        """Each new sentence and held field: its readings, its kind of element, and its text."""
        news = [(self.readings(sentence), kind, sentence) for sentence, kind in self.news]
        return news + [({said}, kind, said) for said, kind in self.held.items()]

    @cached_property
    def shown(self) -> str:
        """The page's own words. Its address and what was typed say nothing of whose page it is."""
        return _without(self.page, (ADDRESS, CONTROL))

    @property
    def navigation(self) -> set[str]:
        """The sentences that have no word outside links and navigation bars."""
        rest = _without(self.page, (ADDRESS, CONTROL, *_NAVIGATION))
        return {
            sentence
            for line in re.finditer(r"[^\n]+", self.shown)
            if not has_words(rest[line.start() : line.end()])
            for sentence in _split(line[0])
        }

    @property
    def accepted(self) -> list[str]:
        return sorted({self.general(write.what) for write in self.writes if write.ok})

    def general(self, text: str) -> str:
        return without_codes(with_blanks(text, self.row))

    def readings(self, text: str) -> set[str]:
        return {without_codes(template) for template in readings(text, self.row)}


def _without(page: Page, tags: Sequence[str]) -> str:
    """Return the page's text with spaces in the place of these elements."""
    parts, done = [], 0
    for box in page.boxes:
        if box.tag in tags and box.start >= done:
            parts += [page.text[done : box.start], " " * (box.end - box.start)]
            done = box.end
    return "".join([*parts, page.text[done:]])


def _sentences(page: Page) -> list[tuple[str, str]]:
    lines = list(re.finditer(r"[^\n]+", _without(page, (ADDRESS, CONTROL))))
    starts, kinds = [line.start() for line in lines], [""] * len(lines)
    within: list[str] = []
    for box in page.boxes:
        within.append(box.classes or (within[box.parent] if box.parent >= 0 else ""))
        for number in range(bisect_left(starts, box.start), len(lines)):
            if lines[number].end() > box.end:
                break
            kinds[number] = f"{box.tag} {within[-1]}".strip()
    return [
        (sentence, kind)
        for line, kind in zip(lines, kinds, strict=True)
        for sentence in _split(line[0])
    ]


def _split(line: str) -> list[str]:
    return [sentence for sentence in _SENTENCE_END.split(" ".join(line.split())) if sentence]
