"""`Origins` knows, for each action of a trace, what data the model had seen before it."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from ....domain.datasets import Value
from ....nodes.recorded import RecordedAction, fills_a_field
from ....tools.net.addresses import site_of
from ....tools.procedures.text import contains
from .copies import copied_cells, entered_texts
from .marks import is_for_a_person
from .parameters import SECRET
from .trace import RecordedTask, Trace

_TICKED = ("checkbox", "radio", "option", "switch")
_SHORTEST_READ = 4
_FEWEST_VISITS = 3


class Origins:
    def __init__(self, trace: Trace, said: str) -> None:
        self._trace, self._said = trace, said
        self._places = {a: (task, n) for task in trace.tasks for n, a in enumerate(task.actions)}
        self._answers = [action.answer for action in self._places if is_for_a_person(action)]
        self.copies = cache(self._copies)

    def datasets_before(self, action: RecordedAction) -> list[str]:
        attached = [read for _, read in self._trace.attachments]
        return [
            made for each in (*attached, *self._before(action)) for made in each.result.datasets
        ]

    def is_doubtful(self, action: RecordedAction) -> bool:
        """Say whether the action enters something that is not the user's word, and may be data."""
        if not (texts := self.unexplained(action)):
            return False
        task, position = self._places[action]
        is_sent = any(_sends(later) for later in task.actions[position:])
        if self._has_attachments or (is_sent and self.datasets_before(action)):
            return is_sent or fills_a_field(action.traits)
        return is_sent and action.traits.effect == "types" and self._was_read(action, texts[0])

    def is_a_tick(self, action: RecordedAction) -> bool:
        """Say whether it ticks a box that the user did not name, perhaps because a file says so."""
        target = action.target if action.traits.effect == "presses" else None
        is_unnamed = target and target.role in _TICKED and not contains(self._said, target.name)
        return bool(is_unnamed) and self._has_attachments

    def unexplained(self, action: RecordedAction) -> list[str]:
        """Return the entered texts that are neither the user's words nor secrets."""
        return [
            text
            for text in ([] if action.walled else entered_texts(action))
            if SECRET.sub("", text).strip() and not contains(self._said, text)
            if not any(text in answer for answer in self._answers)
            if all(text not in (file.id, file.name) for file in self._trace.files.values())
        ]

    def visits(self, tasks: list[RecordedTask]) -> set[RecordedAction]:
        """Return the actions that open the items of a list one by one, to read the same of each."""
        groups: dict[tuple[str, ...], list[RecordedAction]] = defaultdict(list)
        visit: RecordedAction | None = None
        for action in (action for task in tasks for action in task.actions):
            if fills_a_field(action.traits):  # What comes next was searched for.
                groups, visit = defaultdict(list, _lists_among(groups)), None
            elif self._opens_an_item(action):
                visit = action
            if visit and action.result.datasets:
                columns = self._trace.datasets[action.result.datasets[0]].columns
                groups[tuple(column.name for column in columns)].append(visit)
                visit = None
        lists = _lists_among(groups).values()
        return {visit for group in lists if self._follows_a_page(group[0]) for visit in group}

    @property
    def _has_attachments(self) -> bool:
        return any(file.run_id == self._trace.run.id for file, _ in self._trace.attachments)

    def _copies(self, action: RecordedAction) -> dict[str, set[Value]]:
        """Return the values that the action shares with each earlier dataset that has any."""
        datasets = (self._trace.datasets[name] for name in self.datasets_before(action))
        found = {dataset.id: copied_cells(action, self._said, dataset) for dataset in datasets}
        return {name: values for name, values in found.items() if values}

    def _before(self, action: RecordedAction) -> Iterator[RecordedAction]:
        task, position = self._places[action]
        yield from (
            a for each in self._trace.tasks if each.stage < task.stage for a in each.actions
        )
        yield from task.actions[:position]

    def _was_read(self, action: RecordedAction, text: str) -> bool:
        earlier = [*self._before(action)]
        read = [self._trace.pages.get(each.url, "") for each in (*earlier, action)]
        read += [each.result.text for each in earlier if each.traits.effect == "reads"]
        return len(text) >= _SHORTEST_READ and any(contains(page, text) for page in read)

    def _opens_an_item(self, action: RecordedAction) -> bool:
        if url := str(action.call.arguments.get("url") or ""):
            query = url.partition("?")[2].split("&")
            values = [
                url,
                url.rstrip("/").rpartition("/")[2],
                *(q.partition("=")[2] for q in query),
            ]
            return not any(len(value) > 1 and contains(self._said, value) for value in values)
        target = action.target if action.traits.effect == "presses" else None
        is_item = target and (target.role == "link" or target.in_row)
        return bool(target and is_item and not contains(self._said, target.name))

    def _follows_a_page(self, visit: RecordedAction) -> bool:
        """An address on a site that the model had not yet seen is one that it knew by heart."""
        site = site_of(str(visit.call.arguments.get("url") or visit.url))
        opened = (str(each.call.arguments.get("url") or each.url) for each in self._before(visit))
        return site in map(site_of, opened)


def _sends(action: RecordedAction) -> bool:
    return bool(action.result.writes or action.intent.risk or action.intent.sends == "data")


def _lists_among(
    groups: dict[tuple[str, ...], list[RecordedAction]],
) -> dict[tuple[str, ...], list[RecordedAction]]:
    """Two links may be two tabs of a page, unless each stands in a row of its own."""
    return {
        columns: visits
        for columns, visits in groups.items()
        if len(visits) >= _FEWEST_VISITS - all(v.target and v.target.in_row for v in visits)
    }
