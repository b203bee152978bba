"""What a page must show before code calls a row done or failed."""

from collections import Counter
from collections.abc import Sequence

from ...domain.pages import Page
from ...domain.procedures import BLANK, RowEnding
from .formats import Row
from .lessons import TODAY
from .outcomes import Outcome
from .text import contains, has_words
from .traces import Trace

_LINES_OF_A_LIST = 4


def outcome_of(trace: Trace) -> Outcome:
    lesson = trace.lesson
    before = trace.page_before(trace.sends[-1]) if trace.sends else None
    writes = [write for taken in trace.sends for write in taken.writes]
    return Outcome(lesson.row, lesson.pages[-1] if lesson.pages else Page(), before, writes)


def fits(ending: RowEnding, outcome: Outcome) -> bool:
    page = outcome.page
    if ending.empty or ending.sent != (outcome.before is not None):
        return False
    if ending.status != page.status or ending.url not in {None, *outcome.readings(page.url)}:
        return False
    if page.fetches < ending.fetches:  # What it shows so far is not this row's.
        return False
    if not all(contains(outcome.shown, outcome.row[column].text) for column in ending.shows):
        return False
    if not all(any(said in each for each, _, _ in outcome.heard) for said in ending.says):
        return False
    if ending.sent and not _made_the_same_requests(ending, outcome):
        return False
    if not (ending.sent and ending.success):
        return True
    return not _says_more(ending, outcome) and all(write.ok for write in outcome.writes)


def _made_the_same_requests(ending: RowEnding, outcome: Outcome) -> bool:
    known = {*ending.writes}
    made = [outcome.readings(write.what) & known for write in outcome.writes if write.ok]
    return all(made) and known <= set[str]().union(*made)


def _says_more(ending: RowEnding, outcome: Outcome) -> bool:
    """Say whether the page has news that the confirmed rows' pages lacked, such as a warning.

    Where the usual words are there, new navigation is no news: a list gains a pager as it grows.
    """
    more = {
        text
        for templates, kind, text in outcome.heard
        if kind not in ending.varying and templates.isdisjoint(ending.says)
    }
    if not (more and ending.says):
        return bool(more)
    return any(map(has_words, more - outcome.navigation))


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
