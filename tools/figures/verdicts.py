"""Giving each typed figure its state, from its address or from what code can match alone."""

from dataclasses import replace
from typing import NamedTuple

from ...domain.figures import Figure, FigureState
from .addresses import Address
from .agreement import agreement
from .amounts import Amount, FormulaError, kind_of
from .blind import BlindView
from .facts import Fact
from .formulas import evaluate
from .holding import Holdings
from .matching import Match, in_unit
from .passages import sentences_in
from .sources import Sources
from .wording import say
from .written import Moment, Written


class Verdict(NamedTuple):
    figure: Figure
    objection: str = ""
    """What its writer is told, if the sources contradict it."""


class Judge:
    def __init__(self, text: str, sources: Sources, view: BlindView) -> None:
        self._text, self._sources, self._view = text, sources, view
        self._holdings = Holdings(sources)
        self._unshown = Holdings(sources, (at for p in view.passages.values() for at in p.origins))
        self._sentences = list(sentences_in(text))

    def judge(self, typed: Written, match: Match | None, address: Address | None) -> Verdict | None:
        """None for a number that only names something."""
        source = address.source.strip().strip("\"'").lower() if address else ""
        if source == "name" and not match and _could_be_a_name(typed):
            return None
        if match and match.agreement == "same":
            return self._verdict(typed, "confirmed", "", match.fact)
        if address and (verdict := self._by_address(typed, address)):
            return verdict
        if match:
            return self._contradicted(typed, match.fact)
        if source == "own" or self._sources.is_empty:
            return self._verdict(typed, "unchecked", "own" if source else "nothing_read")
        if not address and isinstance(typed.value, Moment) and not any(typed.value[1:]):
            return None  # A year alone nearly always says which period is meant.
        is_unsourced = source == "none" and self._view.is_whole
        holdings = self._unshown if source == "none" else self._holdings
        if is_unsourced or not holdings.could_hold(typed, self._sentence(typed)):
            objection = f"{self._quoted(typed)} is in none of the sources." * (source == "none")
            return self._verdict(typed, "flagged", "nowhere")._replace(objection=objection)
        return self._verdict(typed, "unchecked", "unmatched")

    def _by_address(self, typed: Written, address: Address) -> Verdict | None:
        """None if the address does not resolve."""
        try:
            fact = evaluate(address.source, self._sources, self._view.passages)
        except FormulaError:
            return None
        if not fact.is_sure:
            return self._verdict(typed, "unchecked", "unsure", fact)
        value = in_unit(typed, address.unit).value
        found = agreement(value, fact, address.relation, self._sources.stated_scales)
        if found == "different":
            return self._contradicted(typed, fact)
        claims = [self._claim(formula) for formula in address.claims]
        if untrue := next((c for c in claims if c and c.is_sure and c.value is False), None):
            objection = f"Around {self._quoted(typed)} you say that {untrue.name}, which is false."
            return self._verdict(typed, "flagged", "untrue", untrue, fact)._replace(
                objection=objection
            )
        if found == "same" and all(claim and claim.is_sure for claim in claims):
            return self._verdict(typed, "confirmed", "", fact)
        return self._verdict(typed, "unchecked", "unmatched", fact)

    def _claim(self, formula: str) -> Fact | None:
        try:
            fact = evaluate(formula, self._sources, self._view.passages)
        except FormulaError:
            return None
        return fact if isinstance(fact.value, bool) else None

    def _contradicted(self, typed: Written, fact: Fact) -> Verdict:
        shown = fact.shown(self._sources.language)[:60]
        figure = self._verdict(typed, "flagged", "differs", fact).figure
        figure.reason = say(self._sources.language, "differs", shown)
        name = "" if fact.name == shown else f" for {fact.name}"
        return Verdict(
            figure, f"You wrote {self._quoted(typed)}, but the sources give {shown}{name}."
        )

    def _verdict(self, typed: Written, state: FigureState, reason: str, *facts: Fact) -> Verdict:
        """The receipt shows the value of the last fact, and the origins of all."""
        language, receipt = self._sources.language, None
        if facts:
            origins = tuple(origin for fact in reversed(facts) for origin in fact.origins)
            receipt = replace(facts[-1], origins=origins).receipt(language)
        figure = Figure(
            text=self._text[typed.start : typed.end],
            state=state,
            start=typed.start,
            end=typed.end,
            reason=reason and say(language, reason, ""),
            receipt=receipt,
        )
        return Verdict(figure)

    def _sentence(self, typed: Written) -> str:
        return next((self._text[a:b] for a, b in self._sentences if a <= typed.start < b), "")

    def _quoted(self, typed: Written) -> str:
        return f"“{self._text[typed.start : typed.end]}” in “{self._sentence(typed).strip()[:120]}”"


def _could_be_a_name(typed: Written) -> bool:
    """The model may not wave a price or a measurement through as a name."""
    value = typed.value
    return not isinstance(value, Amount) or (not value.places and not kind_of(value.unit))
