"""The one way from a model's text to what a reader gets: printed, checked and marked."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from ...domain.figures import Figure
from ...domain.language import Language
from ...domain.threads import in_thread
from ..scope import Scope
from .addresses import ask_addresses
from .blind import BlindView
from .formulas import NotQuoted
from .known_links import unknown_links
from .matching import match_whole_facts
from .passages import Span
from .references import REFERENCE, Bound, bind
from .sources import Sources
from .typed import prose_of, without_names
from .verdicts import Judge, Verdict
from .wording import say
from .written import Written, blanked, figures_in

_MOST_OBJECTIONS, _MOST_NAMED = 12, 8


@dataclass
class Checked:
    text: str
    """The text with its references printed, and as yet no marks."""
    language: Language
    figures: list[Figure] = field(default_factory=list)
    links: list[Span] = field(default_factory=list)
    """Where the links stand that no source holds."""
    bound: list[Bound] = field(default_factory=list)
    contradictions: list[str] = field(default_factory=list)
    nothing_read: bool = False

    @property
    def unresolved(self) -> list[str]:
        return [f"{{{{{each.formula}}}}}: {each.error}" for each in self.bound if each.error]

    @property
    def objections(self) -> list[str]:
        """What its writer should put right."""
        return [*dict.fromkeys([*self.unresolved, *self.contradictions])][:_MOST_OBJECTIONS]

    @property
    def flagged(self) -> list[str]:
        spans = [(f.start, f.end) for f in self.figures if f.state == "flagged"] + self.links
        return [self.text[start:end] for start, end in sorted(spans)]

    @property
    def cited(self) -> list[str]:
        """The ids of the datasets and snapshots that its receipts lead to."""
        receipts = [figure.receipt for figure in self.figures if figure.receipt]
        ids = [cell.dataset for receipt in receipts for cell in receipt.cells]
        return sorted({*ids, *(p.snapshot for receipt in receipts for p in receipt.passages)})

    def count(self) -> str:
        """A sentence that says what was checked."""
        language, comma, parts = self.language, say(self.language, "comma"), []
        for state in ("confirmed", "flagged", "unchecked"):
            if texts := [figure.text for figure in self.figures if figure.state == state]:
                named = comma.join(texts[:_MOST_NAMED] + ["…"] * (len(texts) > _MOST_NAMED))
                parts.append(say(language, state, len(texts), named))
        figures = say(language, "count" if parts else "no_figures", comma.join(parts))
        return figures + say(language, "links", len(self.links)) * bool(self.links)


async def check(
    scope: Scope,
    text: str,
    *,
    asks_model: bool = True,
    keeps_citations: bool = False,
    own_words: Iterable[str] = (),
) -> Checked:
    """Prints the text's references, and checks the figures and links that were typed.

    `own_words` are messages of Handiwork's that the text may repeat. They are not checked.
    """
    sources = Sources(scope.goal, scope.language)
    text, bound = await print_references(scope, text, sources, keeps_citations=keeps_citations)
    checked = Checked(text, scope.language, bound=bound)
    theirs = text
    for words in own_words:
        theirs = theirs.replace(words, re.sub(".", " ", words))
    prose = prose_of(theirs)
    figures = figures_in(prose)
    for each in bound:
        if each.error or re.search(r"\d", prose[each.start : each.end]):
            checked.figures.append(_bound_figure(text, each, figures, scope.language))
    spans = [(each.start, each.end) for each in bound]
    typed = [f for f in figures if not any(f.start < end and f.end > start for start, end in spans)]
    if typed:
        await sources.load_small(scope.workspace)
        verdicts = await _judge(scope, text, prose, typed, sources, asks_model)
        checked.figures += [verdict.figure for verdict in verdicts]
        checked.contradictions = [verdict.objection for verdict in verdicts if verdict.objection]
        checked.nothing_read = sources.is_empty and bool(verdicts)
    checked.figures.sort(key=lambda figure: figure.start)
    checked.links = await unknown_links(scope, blanked(theirs, spans), sources)
    return checked


async def print_references(
    scope: Scope, text: str, sources: Sources, *, keeps_citations: bool = False
) -> tuple[str, list[Bound]]:
    if not (formulas := " ".join(REFERENCE.findall(text))):
        return text, []
    await sources.load_named(scope.workspace, formulas)
    await sources.load_small(scope.workspace)
    printed, bound = await in_thread(bind, text, sources, keeps_citations=keeps_citations)
    missing = {each.error.pattern for each in bound if isinstance(each.error, NotQuoted)}
    if await sources.load_quoted(scope.workspace, missing):
        return await print_references(scope, text, sources, keeps_citations=keeps_citations)
    return printed, bound


async def _judge(
    scope: Scope, text: str, prose: str, typed: list[Written], sources: Sources, asks_model: bool
) -> list[Verdict]:
    typed = await in_thread(without_names, typed, prose, sources, scope.now().date())
    matches = await in_thread(match_whole_facts, prose, typed, sources)
    unsettled = [f for f in typed if f.start not in matches or matches[f.start].agreement != "same"]
    addresses, view = {}, BlindView()
    if unsettled and asks_model and not sources.is_empty:
        addresses, view = await ask_addresses(scope, text, unsettled, sources)
        await sources.load_named(scope.workspace, repr(addresses))

    def judge_all() -> list[Verdict]:
        judge = Judge(text, sources, view)
        found = (judge.judge(f, matches.get(f.start), addresses.get(f.start)) for f in typed)
        return [verdict for verdict in found if verdict]

    return await in_thread(judge_all)


def _bound_figure(text: str, bound: Bound, figures: list[Written], language: Language) -> Figure:
    """The figure includes a unit that its author typed beside it."""
    touched = [f for f in figures if f.start < bound.end and f.end > bound.start]
    start = min([bound.start, *(figure.start for figure in touched)])
    end = max([bound.end, *(figure.end for figure in touched)])
    figure = Figure(text=text[start:end], state="confirmed", start=start, end=end, bound=True)
    if not bound.fact:
        figure.state, figure.reason = "flagged", say(language, "unresolved")
        return figure
    figure.receipt = bound.fact.receipt(language)
    # Digits typed against a printed value make another number of it.
    is_altered = any(f.digits[0] < bound.start or f.digits[1] > bound.end for f in touched)
    if is_altered or not bound.fact.is_sure:
        figure.state, figure.reason = "unchecked", say(language, "unsure")
    return figure
