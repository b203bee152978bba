"""Printing the references in a model's text, such as {{d1[3].Price}}, as their values."""

import re
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import quote

from .amounts import Amount, FormulaError, converted, digits_of, dressed
from .facts import Fact
from .formulas import evaluate
from .functions import FUNCTIONS
from .sources import Sources
from .written import figures_in

# A reference names a dataset, quotes a figure or calls a function. Other text between braces, such
# as a template that the user asked for, is left alone. Around a cell, a missing brace is forgiven.
REFERENCE = re.compile(
    r"\{(?:\{(?=[^{}]{0,1000}\}\})"
    rf"(?=[^{{}}]*\bd\d+\b|[\s(-]*(?:[\"'“][^{{}}]*\d|(?:{'|'.join(FUNCTIONS)})\())"
    r"|\{?(?=\s*d\d+[.\[][^{}\n]{0,200}\}))\s*([^{}]*?)\s*\}\}?",
    re.ASCII,
)
_CITATION = re.compile(r"d\d+")
_UNFINISHED = re.compile(r"\{\{?[^{}]{0,1000}\}?$")
_LOOK_AROUND = 24
GAP = "…"


class Bound(NamedTuple):
    """A reference, and where its value stands in the printed text."""

    start: int
    end: int
    formula: str
    fact: Fact | None
    error: FormulaError | None = None


def bind(text: str, sources: Sources, *, keeps_citations: bool = False) -> tuple[str, list[Bound]]:
    """The text with each reference printed. One that does not resolve is printed as a gap."""
    printed, bound, at = "", [], 0
    for match in REFERENCE.finditer(text):
        printed, at = printed + text[at : match.start()], match.end()
        if _CITATION.fullmatch(match[1]):
            printed += match[0] * keeps_citations
            continue
        try:
            fact = evaluate(match[1], sources)
            before, after = printed[-_LOOK_AROUND:], text[at : at + _LOOK_AROUND]
            fact, shown = _fitted(fact, before, after.partition("{")[0], sources)
            bound.append(Bound(len(printed), len(printed + shown), match[1], fact))
        except FormulaError as error:
            shown = GAP
            bound.append(Bound(len(printed), len(printed + shown), match[1], None, error))
        printed += shown
    return printed + text[at:], bound


def without_references(text: str) -> str:
    """For a note about work in progress, whose references nobody has evaluated."""
    return re.sub(r"\{\{\s*(?:[^{}]*\bd\d+\b|[\"'“])[^{}]*$", GAP, REFERENCE.sub(GAP, text))


def settled(draft: str) -> str:
    """The part of a text still being written whose printing can no longer change."""
    draft = _UNFINISHED.sub("", draft)
    while (last := [*REFERENCE.finditer(draft)][-1:]) and len(draft) - last[0].end() < _LOOK_AROUND:
        draft = draft[: last[0].start()]
    return draft


def _fitted(fact: Fact, before: str, after: str, sources: Sources) -> tuple[Fact, str]:
    """The value, without the unit or scale that its author has typed beside it."""
    if isinstance(fact.value, bool):
        raise FormulaError("A comparison has no figure to print.")
    shown = fact.shown(sources.language)
    if len(stated := fact.stated()) != 1 or not isinstance(own := stated[0], Amount):
        return fact, _as_text(shown, before)
    if isinstance(fact.value, str) and shown[:1].isalpha():
        return fact, _as_text(shown, before)
    probe = next((f for f in figures_in(f"{before}7.5{after}") if f.digits[0] == len(before)), None)
    if not probe or not isinstance(typed := probe.value, Amount):
        return fact, _as_text(shown, before)
    if typed.number < 0 <= own.number:
        fact = replace(fact, is_sure=False)  # The sign is its author's.
    if (probe.start, probe.end) == probe.digits or (typed.scale == 1 and not typed.unit):
        return fact, _as_text(shown.removeprefix("+") if before.endswith("+") else shown, before)
    if converted(own.number, own.unit, typed.unit) != own.number or (
        own.scale != typed.scale and 1 not in (own.scale, typed.scale)
    ):
        raise FormulaError(f"It prints as {shown}. Type no unit beside it, such as {typed.unit!r}.")
    if typed.scale > own.scale and typed.scale not in sources.scales_for(fact.origins):
        raise FormulaError(f"It prints as {shown}, and the sources state no such multiple for it.")
    if typed.unit == "%" and not own.unit and not re.search(r"%|\b100\b", fact.name):
        fact = replace(fact, is_sure=False)  # Nothing says that the number is a percentage.
    scale = own.scale if typed.scale == 1 else 1
    unit = "" if typed.unit else own.unit
    if unit and typed.scale > 1 and not dressed("1", 1, unit, "en").endswith("1"):
        unit = ""  # It would come between the number and its multiple.
    return fact, dressed(digits_of(own), scale, unit, sources.language)


def _as_text(value: str, before: str) -> str:
    """A page's words stay words in Markdown, and an address stays one address."""
    if before.endswith("]("):
        return quote(value, safe="%/:?#&=+,;@!$~*")
    if re.fullmatch(r"[a-z]+://[^\s<>]+", value):
        return value
    return re.sub(r"([\\`*\[\]<|]|(?<![^\W_])_|\{(?=\{))", r"\\\1", " ".join(value.split()))
