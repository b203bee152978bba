"""Telling the actions that mattered from the dead ends. Where in doubt, an action stays."""

import re
from dataclasses import replace
from itertools import pairwise

from ....nodes.agents import RENDERERS
from ....tools.net.addresses import site_of
from ..deeds import PASSIVE, RENDER, Deed
from .marks import is_for_a_person, is_written
from .trace import Trace, Work, outputs

_OPENS = ("go_to_url", "web_search")
_TABS = ("open_tab", "switch_tab", "close_tab")
_ASKS = re.compile(
    r"\b(?:wh(?:at|o|ich|en|ere|y)|how|find|tell|read|look|check|summar\w+|list|report|compare)\b"
    r"|\?(?!\w)|[？吗哪谁查找读看]|多少|什么|告诉|总结|比较",
    re.IGNORECASE,
)


def prune(trace: Trace) -> list[Work]:
    """The sub-tasks that mattered, each with the deeds that did."""
    needed = with_inputs(trace, _results(trace), [d for w in trace.works for d in w.deeds])
    kept: list[Work] = []
    for work in reversed(trace.works):
        continued = any(later.tabs == work.tabs for later in kept)
        reports = not continued and _reports(trace, work, needed, kept)
        own = work.run_id == trace.run.id
        # What it did may have been its point, or a choice that a site remembers for a later one.
        acted = own and work.success and any(map(_leaves_a_mark, work.deeds))
        asked = own and any(map(is_for_a_person, work.deeds))
        if continued or reports or acted or asked or needed.intersection(work.deeds):
            deeds = _that_mattered(trace, work, needed, reports=reports)
            if deeds or reports:
                kept.insert(0, replace(work, deeds=deeds, reports=reports))
    return kept


def with_inputs(trace: Trace, deeds: set[Deed], among: list[Deed]) -> set[Deed]:
    """These deeds, and those that made what they read."""
    makers = {made: deed for deed in among for made in outputs(deed)}
    needed, waiting = set[Deed](), list(deeds)
    while waiting:
        if (deed := waiting.pop()) not in needed:
            needed.add(deed)
            waiting += [makers[name] for name in trace.inputs(deed) if name in makers]
    return needed


def _results(trace: Trace) -> set[Deed]:
    """The deeds whose effect or product the user wanted for itself."""
    own = [work for work in trace.works if work.run_id == trace.run.id]
    own_deeds = [deed for work in own for deed in work.deeds]
    standing = [w for n, w in enumerate(own) if not _was_redone(w, own[n + 1 :])]
    results = {deed for deed in own_deeds if deed.result.writes or deed.intent.risk}
    results |= {deed for work in standing for deed in work.deeds if deed.result.files}
    everything = [deed for work in trace.works for deed in work.deeds]
    shown = with_inputs(trace, {d for d in results if d.call.name == RENDER}, everything)
    drawn = shown and not any(map(is_written, shown))
    used = {name for deed in own_deeds for name in trace.inputs(deed)}
    for work in standing:
        makers = [deed for deed in work.deeds if deed.result.datasets]
        # Where a page shows the result, only a last query may have been for the answer too.
        for deed in makers[-1:] if drawn else makers:
            again = any(_repeats(later, deed) for later in makers[makers.index(deed) + 1 :])
            stray = drawn and deed.call.name != "query" and shown.intersection(makers)
            if not (again or stray or used.intersection(deed.result.datasets)):
                results.add(deed)
    return results


def _was_redone(work: Work, later: list[Work]) -> bool:
    failed = not (work.success and work.passed)
    return failed and any(
        w.agent == work.agent and w.success and w.tabs != work.tabs for w in later
    )


def _repeats(later: Deed, deed: Deed) -> bool:
    """The same table of the same page, collected again with no step between that could alter it."""
    targets = deed.intent.targets.get("index"), later.intent.targets.get("index")
    return (
        bool(targets[0])
        and targets[0] == targets[1]
        and later.place.step == deed.place.step + 1
        and later.place.position == 0
        and later.url == deed.url
    )


def _reports(trace: Trace, work: Work, needed: set[Deed], later: list[Work]) -> bool:
    """Whether what the sub-task had to give was words, which only a model can read afresh."""
    if (
        work.agent in RENDERERS
        or work.run_id != trace.run.id
        or not (work.success and work.stage[2])
    ):
        return False
    if any(outputs(deed) or deed.intent.risk for deed in needed.intersection(work.deeds)):
        return False
    if any(is_written(deed) for each in later for deed in each.deeds):
        return True
    if any(d.result.datasets for each in later if each.stage > work.stage for d in each.deeds):
        return False  # It found the way for a later one.
    return not any(map(_leaves_a_mark, work.deeds)) or bool(_ASKS.search(trace.run.request.message))


def _that_mattered(trace: Trace, work: Work, needed: set[Deed], *, reports: bool) -> list[Deed]:
    last_needed = max((n for n, deed in enumerate(work.deeds) if deed in needed), default=-1)
    feeds_prose = reports or any(is_written(deed) for deed in needed.intersection(work.deeds))

    def matters(position: int, deed: Deed) -> bool:
        if deed in needed or deed.call.name == "ask_human":
            return deed in needed or is_for_a_person(deed)
        if deed.result.datasets or deed.result.files:
            return reports or (deed.call.name == "collect" and deed.result.changed)
        if deed.call.name == "extract_content":
            return feeds_prose or position > last_needed
        return work.agent == "browser" or feeds_prose or deed.may_write

    deeds = [deed for position, deed in enumerate(work.deeds) if matters(position, deed)]
    if work.agent != "browser":
        return deeds
    deeds = [a for a, b in pairwise([*deeds, None]) if a and not _is_overwritten(a, b)]
    if any(
        deed.call.name in _TABS
        for each in trace.works
        if each.tabs == work.tabs
        for deed in each.deeds
    ):
        return deeds  # Tabs go by number, so none may be left out.
    vital = needed | {d for d in deeds if d.call.name in ("ask_human", "extract_content")}
    said = " ".join(trace.messages[work.run_id]).casefold()
    return _without_detours(_without_returns(deeds, vital, said), vital, said)


def _is_overwritten(deed: Deed, following: Deed | None) -> bool:
    if not following or not deed.call.name == following.call.name == "input_text":
        return False
    same = deed.call.arguments["index"] == following.call.arguments["index"]
    return same and not deed.result.writes


def _leaves_a_mark(deed: Deed, said: str = "") -> bool:
    """Anything but looking, or following a link that the user did not name."""
    target = deed.intent.targets.get("index")
    if deed.call.name == "click_element" and target and target.role == "link":
        return (
            bool(deed.result.writes)
            or not deed.result.changed
            or bool(said and target.name.casefold() in said)
        )
    return deed.may_write and deed.call.name not in ("collect", "run_python")


def _without_returns(deeds: list[Deed], vital: set[Deed], said: str) -> list[Deed]:
    """A link that was followed and come back from, with nothing gained."""
    kept: list[Deed] = []
    for deed in deeds:
        start = len(kept) - 1
        while start >= 0 and kept[start].call.name in PASSIVE:
            start -= 1
        left = kept[start] if deed.call.name == "go_back" and start >= 0 else None
        opened = left and (left.call.name in _OPENS or (left.may_write and left.url != deed.url))
        if left and opened and left not in vital and not _leaves_a_mark(left, said):
            del kept[start:]
        else:
            kept.append(deed)
    return kept


def _without_detours(deeds: list[Deed], vital: set[Deed], said: str) -> list[Deed]:
    """A visit that led nowhere before another address was opened."""
    if any(deed.call.name == "go_back" for deed in deeds):
        return deeds
    kept: list[Deed] = []
    visit: list[Deed] = []
    for deed in deeds:
        if deed.call.name in _OPENS:
            site = site_of(deed.call.arguments.get("url", ""))
            marked = (d for d in visit if _leaves_a_mark(d, said))
            if vital.intersection(visit) or any(not site or _is_akin(d.url, site) for d in marked):
                kept += visit
            visit = []
        visit.append(deed)
    return kept + visit


def _is_akin(url: str, site: str) -> bool:
    """Whether the two may share cookies."""
    return site_of(url) in ("", site)
