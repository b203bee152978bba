"""What a page must show before code calls a row done or failed."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from ...domain.actions import Write
from ...domain.pages import ADDRESS, CONTROL, MENU, Page
from ...domain.procedures import BLANK, RowEnding
from .formats import Row
from .lessons import TODAY
from .text import contains, has_words, with_blanks, without_codes
from .traces import Trace

_SENTENCE_END = re.compile(r"(?<=[.!?]) |(?<=[。！？])")
_LINES_OF_A_LIST = 4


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
        says = {self.general(sentence): kind for sentence, kind in self.news}
        for box in self.page.boxes if self.before else ():
            if box.tag == CONTROL and MENU not in box.classes:
                held = with_blanks(self.page.text_of(box), self.row)
                if BLANK.search(held):
                    says[f"{box.label}: {without_codes(held)}"] = CONTROL
        return says

    @cached_property
    def shown(self) -> str:
        """The page's own words. Its address and what was typed say nothing of whose page it is."""
        return _without(self.page, (ADDRESS, CONTROL))

    @property
    def accepted(self) -> list[str]:
        return sorted({self.general(write.what) for write in self.writes if write.ok})

    def general(self, text: str) -> str:
        return without_codes(with_blanks(text, self.row))


def outcome_of(trace: Trace) -> Outcome:
    lesson = trace.lesson
    before = trace.page_before(trace.sends[-1]) if trace.sends else None
    writes = [write for taken in trace.sends for write in taken.writes]
    return Outcome(lesson.row, lesson.pages[-1] if lesson.pages else Page(), before, writes)


def fits(ending: RowEnding, outcome: Outcome) -> bool:
    page = outcome.page
    if ending.empty or ending.sent != (outcome.before is not None):
        return False
    if ending.status != page.status or ending.url not in (None, outcome.general(page.url)):
        return False
    if page.fetches < ending.fetches:  # What it shows so far is not this row's.
        return False
    if not all(contains(outcome.shown, outcome.row[column].text) for column in ending.shows):
        return False
    if ending.says and not outcome.says.keys() >= {*ending.says}:
        return False
    if ending.sent and ending.writes != outcome.accepted:
        return False
    if not (ending.sent and ending.success):
        return True
    unexplained = {kind for said, kind in outcome.says.items() if said not in ending.says}
    return unexplained <= {*ending.varying} and all(write.ok for write in outcome.writes)


def empty_cells(row: Row) -> list[str]:
    return sorted(column for column, cell in row.items() if not cell.text)


def learn_endings(traces: Sequence[Trace]) -> list[RowEnding]:
    """Return the endings that the model has confirmed for two rows or more."""
    outcomes = [outcome_of(trace) for trace in traces]
    good = [o for o, trace in zip(outcomes, traces, strict=True) if trace.lesson.success]
    usual = {said for each in good[:10] for said in Outcome(each.row, each.page).says}
    kinds = {said: kind for each in good if each.before for said, kind in each.says.items()}
    groups: list[list[RowEnding]] = []
    for trace, outcome in zip(traces, outcomes, strict=True):
        if ending := _ending_of(trace, outcome, usual):
            for group in groups:
                if merged := _merge(group[-1], ending, kinds, settled=len(group) > 1):
                    group.append(merged)
                    break
            else:
                groups.append([ending])
    return [group[-1] for group in groups if len(group) > 1]


def _ending_of(trace: Trace, outcome: Outcome, usual: set[str]) -> RowEnding | None:
    lesson, sent = trace.lesson, outcome.before is not None
    if not lesson.success and not lesson.actions:
        empty = empty_cells(lesson.row)
        return RowEnding(success=False, empty=empty) if empty else None
    ending = RowEnding(success=lesson.success, sent=sent, status=outcome.page.status)
    ending.writes = outcome.accepted
    if not lesson.success:
        # Without a row that went well, nothing tells an error's words from the site's own.
        own = [said for said in outcome.says if said not in usual and _has_own_words(said)]
        ending.says = own if usual and ending.status == 200 else []
        return ending if _is_evidence(ending) else None
    ending.fetches = 0 if sent else outcome.page.fetches
    ending.url = outcome.general(outcome.page.url)
    if not sent or trace.stretches[-1].move is not trace.sends[-1]:
        ending.shows = [
            column
            for column, cell in lesson.row.items()
            if column != TODAY and contains(outcome.shown, cell.text)
        ]
    if sent:
        counts = Counter(kind for _, kind in outcome.news)
        lists = {kind for kind, count in counts.items() if count >= _LINES_OF_A_LIST}
        says = [s for s, kind in outcome.says.items() if kind not in lists or BLANK.search(s)]
        # Where the site confirms the row in words, it need not also be on a list's first page.
        if any(BLANK.search(said) and _has_own_words(said) for said in says):
            bare = {said for said in says if BLANK.search(said) and not _has_own_words(said)}
            says, lists = (
                [s for s in says if s not in bare],
                lists | {outcome.says[s] for s in bare},
            )
        ending.says = sorted(says, key=lambda said: not BLANK.search(said))
        ending.varying = sorted(lists)
    return ending


def _merge(
    one: RowEnding, other: RowEnding, kinds: dict[str, str], *, settled: bool
) -> RowEnding | None:
    same = ("success", "sent", "status", "writes", "empty")
    if any(getattr(one, name) != getattr(other, name) for name in same):
        return None
    says = [said for said in one.says if said in other.says]
    lost = {*one.says, *other.says} - {*says}
    # Words that confirmed two rows are the site's own. A row without them ends in another way.
    if settled and one.success and any(map(_has_own_words, {*one.says} - {*says})):
        return None
    merged = one.model_copy(
        update={
            "url": one.url if one.url == other.url else None,
            "fetches": min(one.fetches, other.fetches),
            "says": says,
            "shows": [column for column in one.shows if column in other.shows],
            "varying": sorted(
                {*one.varying, *other.varying, *(kinds[s] for s in lost if s in kinds)}
            ),
        }
    )
    return merged if _is_evidence(merged) else None


def _is_evidence(ending: RowEnding) -> bool:
    if not ending.success:
        return bool(ending.empty or ending.says) or ending.status != 200
    # That nothing appeared counts only where nothing ever does, and the request was accepted.
    silent = bool(ending.writes) and not ending.varying
    return not ending.sent or bool(ending.says or ending.shows) or silent


def _has_own_words(template: str) -> bool:
    return has_words(BLANK.sub("", template))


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
        for sentence in _SENTENCE_END.split(" ".join(line[0].split()))
        if sentence
    ]
