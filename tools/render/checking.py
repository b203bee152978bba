"""Checking what an artifact's author wrote, and leaving a slot for each of its figures."""

import re
from dataclasses import dataclass, replace

from bs4.element import NavigableString, Tag

from ...domain.figures import Figure
from ...domain.language import Language
from ..figures.check import Checked, check
from ..figures.marks import link_end, marked
from ..figures.typed import prose_of
from ..figures.wording import say
from ..scope import Scope
from .draft import Draft, plain_value, rewrite_text
from .selection import Library
from .slots import SLOT, slot
from .words import words

_WARNING = re.compile(r"\(⚠ [^()]*\)|（⚠ [^（）]*）")
_MARKUP = re.compile(r"[`~{}<>\[\]]")


async def checked_title(scope: Scope, title: str) -> tuple[str, list[str]]:
    """The title with its flagged figures marked, and warnings for the user."""
    checked = await check(scope, title, asks_model=False)
    return marked(checked)[0], unsupported(scope.language, checked.text, checked.flagged)


def unsupported(language: Language, title: str, texts: list[str]) -> list[str]:
    """One sentence that names the flagged texts, or none if there are none."""
    listed = ", ".join(dict.fromkeys(texts))
    return [words(language)["unsupported"].format(title=title, list=listed)] if texts else []


def as_own(checked: Checked) -> Checked:
    """The figures of original prose are its author's own, so none of them is marked."""
    return replace(checked, figures=[f for f in checked.figures if f.bound], contradictions=[])


def slotted_markdown(checked: Checked) -> tuple[str, list[Figure]]:
    """The Markdown with slots for its figures and bound cells, and what each slot stands for."""
    text, prose, figures = checked.text, prose_of(checked.text), list(checked.figures)
    for start, end, _, fact, _ in checked.bound:
        is_figure = any(figure.start <= start < figure.end for figure in checked.figures)
        if fact and not is_figure and prose[start:end].strip():  # words, but not in a link or code
            receipt = fact.receipt(checked.language)
            about = {"text": fact.shown(checked.language), "bound": True, "receipt": receipt}
            figures.append(Figure(state="confirmed", start=start, end=end, **about))
    edits = [(figure.start, figure.end, slot("figure", n)) for n, figure in enumerate(figures)]
    note = " " + say(checked.language, "mark", say(checked.language, "link")).lstrip()
    edits += [(at := link_end(text, *span), at, note) for span in checked.links]
    for start, end, replacement in sorted(edits, reverse=True):
        text = text[:start] + replacement + text[end:]
    return text, figures


@dataclass(frozen=True)
class Piece:
    """A run of a designed page's text, or a link."""

    node: NavigableString | Tag
    text: str
    """What is checked of it. It is as long as the node's own text."""


def pieces_of(draft: Draft, library: Library) -> list[Piece]:
    def printed(match: re.Match[str]) -> str:
        """A cell is shown as code, which tells what the text is about and is not checked again."""
        value = _MARKUP.sub(" ", " ".join(plain_value(match[1], library).split()))
        return (f"`{value[: len(match[0]) - 2]}`" * bool(value)).ljust(len(match[0]))

    pieces = []
    for node in draft.soup.descendants:
        if isinstance(node, NavigableString):
            pieces.append(Piece(node, SLOT.sub(printed, _MARKUP.sub(" ", node))))
        elif isinstance(node, Tag) and node.name == "a" and node.get("href"):
            pieces.append(Piece(node, f"<{node['href']}>"))
    return pieces


def text_of(pieces: list[Piece]) -> str:
    return "\n".join(piece.text for piece in pieces)


def slot_pieces(pieces: list[Piece], checked: Checked) -> None:
    """`checked` is the check of `text_of(pieces)`."""
    note, start = say(checked.language, "mark", say(checked.language, "link")), 0
    for piece in pieces:
        end, text = start + len(piece.text), str(piece.node)
        edits = [(f.start, f.end, slot("figure", n)) for n, f in enumerate(checked.figures)]
        edits += [(at, at, note) for _, at in checked.links]
        edits = [edit for edit in edits if start <= edit[0] <= end]
        if edits and isinstance(piece.node, Tag):
            piece.node.insert_after(note)
        elif edits:
            for first, last, replacement in sorted(edits, reverse=True):
                text = text[: first - start] + replacement + text[last - start :]
            piece.node.replace_with(text)
        start = end + 1


def flag_altered(pieces: list[Piece], checked: Checked) -> None:
    """Digits typed against a cell make another number of it, whatever they are on their own."""
    text = "\n".join(p.text if isinstance(p.node, Tag) else str(p.node) for p in pieces)
    for figure in checked.figures:
        before, after = text[: figure.start], text[figure.end : figure.end + 2]
        if figure.text.isdigit() and (
            before.endswith(("\ufdd1", "\ufdd1.")) or "\ufdd0" in after.lstrip(".")[:1]
        ):
            figure.state, figure.reason = "flagged", say(checked.language, "altered")


def highlight_warnings(draft: Draft) -> None:
    def mark(match: re.Match[str]) -> list[Tag | str]:
        return [draft.soup.new_tag("small", attrs={"class": "hw-warning"}, string=match[0])]

    rewrite_text(draft.soup, _WARNING, mark, skip=("code",))
