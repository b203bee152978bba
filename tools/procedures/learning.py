"""What code may do by itself, given the rows that the model has done."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from ...domain.procedures import BLANK, FieldMap, Learnt, Way
from .contradictions import contradicts
from .endings import learn_endings
from .fields import Reading, learn_field
from .lessons import TODAY, Lesson
from .traces import Trace, trace_of
from .ways import Draft, Unlike, bound_columns, draft_way

_AGREEMENTS_PER_CONTRADICTION = 4
_ROWS_IF_UNEXPLAINED = 4


def learn(
    lessons: Sequence[Lesson], variety: Mapping[str, int], fields: Sequence[str], stored: Learnt
) -> Learnt:
    """Return what is stored, and of the rest only what has foretold a row that the model did."""
    traces = [trace_of(lesson, must_write=not fields) for lesson in lessons]
    good = [trace for trace in traces if trace.lesson.success and not trace.sent_again]
    drafts = _drafts(good, variety, fields)
    trusted = [draft for draft in drafts if _is_trusted(draft, good)]
    # A longer way of sending goes first, because it yields where its further fields are missing.
    trusted.sort(key=lambda draft: (-len(draft.way.steps) * draft.way.sends, -len(draft.traces)))
    stops = {id(trace): draft.stops for draft in drafts for trace in draft.traces}
    ways = [*stored.ways, *(draft.way for draft in trusted)]
    maps = {
        name: _joined(stored.fields.get(name), learn_field(_readings(name, good, stops)))
        for name in fields
        if ways
    }
    return Learnt(ways=ways, fields=maps, endings=[*stored.endings, *learn_endings(traces)])


def _joined(stored: FieldMap | None, new: FieldMap) -> FieldMap:
    if stored is None:
        return new
    return FieldMap(
        layouts=[*stored.layouts, *new.layouts],
        lacking=stored.lacking if new.lacking is None else new.lacking,
        empty=[*stored.empty, *new.empty],
        pending=[*stored.pending, *new.pending],
        known=[*stored.known, *new.known],
    )


def first_way(lesson: Lesson, fields: Sequence[str]) -> Way | None:
    """Return how one row was done. It is good for telling the user, and not yet for doing rows."""
    with suppress(Unlike):
        return draft_way([trace_of(lesson, must_write=not fields)], {}, fields).way
    return None


def _drafts(
    traces: Sequence[Trace], variety: Mapping[str, int], fields: Sequence[str]
) -> list[Draft]:
    drafts: list[Draft] = []
    for trace in traces:
        for number, draft in enumerate([*drafts, None]):
            with suppress(Unlike):
                made = draft_way([*(draft.traces if draft else ()), trace], variety, fields)
                drafts[number : number + 1] = [made]
                break
    return drafts


def _is_trusted(draft: Draft, traces: Sequence[Trace]) -> bool:
    if not draft.proven or len(draft.traces) < (_ROWS_IF_UNEXPLAINED if _may_derive(draft) else 2):
        return False
    own = {id(trace) for trace in draft.traces}
    against = [n for n, t in enumerate(traces) if id(t) not in own and contradicts(t, draft.way)]
    since = sum(id(trace) in own for trace in traces[against[-1] :]) if against else 0
    return since >= _AGREEMENTS_PER_CONTRADICTION * len(against)


def _may_derive(draft: Draft) -> bool:
    """Say whether a value that was always the same could yet come from a column, by judgement."""
    way, lesson = draft.way, draft.traces[0].lesson
    idle = lesson.row.keys() - bound_columns(way) - way.only.keys() - {TODAY}
    idle = {column for column in idle if not draft.traces[0].showed(lesson.row[column].text)}
    fixed = any(
        step.enters
        and not any(
            b.column or BLANK.search(b.text or "") for each in step.binds.values() for b in each
        )
        for step in way.steps
    )
    return way.sends and bool(idle) and fixed


def _readings(
    name: str, traces: Sequence[Trace], stops: Mapping[int, Mapping[str, int]]
) -> list[Reading]:
    readings = []
    for trace in traces:
        if id(trace) in stops and (pages := trace.stretches[stops[id(trace)][name]].pages):
            lesson = trace.lesson
            readings.append(Reading(lesson.row, pages[-1], lesson.values.get(name), pages[:-1]))
    return readings
