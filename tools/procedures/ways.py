"""Making one way out of the traces of rows that were done alike."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import cast

from ...domain.procedures import READ, Binding, Element, Part, RowStep, Way
from .bindings import Example, columns_of, explain
from .blanks import escaped
from .copies import copies
from .lessons import TODAY, TakenAction
from .text import is_same_entry, skeleton
from .traces import Slot, Stretch, Trace

NAME, CONTEXT, TICKED = "element.name", "element.context", "ticked"
CHECKED = "checked"
"""What a form's description says of a box or a choice that is on."""

_MOST_LOOKED_UP = 40
_MOST_SHOWN = 12


class Unlike(Exception):
    """Nothing in the rows explains how these traces differ."""


@dataclass
class Draft:
    way: Way
    traces: list[Trace]
    proven: bool
    stops: dict[str, int]
    """The stretch after which each field is read."""


def draft_way(traces: Sequence[Trace], variety: Mapping[str, int], fields: Sequence[str]) -> Draft:
    """`variety` counts the values of each column that repeats itself. Raises Unlike."""
    if not traces[0].stretches or any(trace.shape != traces[0].shape for trace in traces):
        raise Unlike
    builder = _Builder(traces, [name for name, n in variety.items() if 1 < n <= _MOST_LOOKED_UP])
    stops = {name: _stop_of(name, traces) for name in fields}
    for number in range(len(traces[0].stretches)):
        builder.add([trace.stretches[number] for trace in traces])
        if reads := [name for name in fields if stops[name] == number]:
            builder.steps.append(RowStep(do=READ, reads=reads))
    _drop_idle_look_ups(builder.steps, len(traces))
    way = Way(steps=builder.steps, patient=any(trace.patient for trace in traces))
    way.only = _limits(way, traces, variety)
    return Draft(way, list(traces), builder.proven, stops)


def bound_columns(way: Way) -> set[str]:
    return {name for step in way.steps for each in step.binds.values() for name in columns_of(each)}


def _drop_idle_look_ups(steps: Sequence[RowStep], rows: int) -> None:
    """A column that has its own field, and has foretold nothing, yields to one that has."""
    bindings = [each for step in steps for each in step.binds.values()]
    typed = columns_of([binding for each in bindings for binding in each if binding.text])
    for each in bindings:
        idle = [b for b in each if not b.text and b.column in typed and len(b.cases) == rows]
        if any(not b.text and len(b.cases) < rows for b in each):
            each[:] = [binding for binding in each if binding not in idle]


def _limits(way: Way, traces: Sequence[Trace], variety: Mapping[str, int]) -> dict[str, list[str]]:
    """A column that has done nothing so far may yet matter, for a value that was not seen."""
    limits = {}
    for column in sorted(traces[0].lesson.row.keys() - bound_columns(way) - {TODAY}):
        seen = {trace.lesson.row[column].text for trace in traces}
        has_few = variety.get(column, _MOST_SHOWN + 1) <= _MOST_SHOWN
        if len(seen - {""}) < 2 or (way.sends and has_few):
            limits[column] = sorted(seen)
    return limits


def _stop_of(name: str, traces: Sequence[Trace]) -> int:
    found = [stops for t in traces if (stops := t.stops_with(t.lesson.values.get(name) or ""))]
    if found and not set.intersection(*found):
        raise Unlike
    return max(set.intersection(*found)) if found else len(traces[0].stretches) - 1


@dataclass
class _Builder:
    traces: Sequence[Trace]
    repeating: list[str]
    steps: list[RowStep] = field(default_factory=list)
    proven: bool = True

    def add(self, stretches: Sequence[Stretch]) -> None:
        for slot in _in_order(stretches):
            self.steps.append(self._entry(slot, stretches))
        if moves := [stretch.move for stretch in stretches if stretch.move]:
            step = self._step(list(zip(self.traces, moves, strict=True)))
            step.others = _other_fields(stretches)
            step.controls = self._controls(moves) if step.sends else None
            self.steps.append(step)

    def _controls(self, moves: Sequence[TakenAction]) -> list[str] | None:
        pages = (trace.page_before(move) for trace, move in zip(self.traces, moves, strict=True))
        seen = {frozenset(map(skeleton, page.controls)) for page in pages}
        return sorted(seen.pop()) if len(seen) == 1 else None

    def _entry(self, slot: Slot, stretches: Sequence[Stretch]) -> RowStep:
        pairs = list(zip(self.traces, stretches, strict=True))
        done = [(trace, s.entries[slot]) for trace, s in pairs if slot in s.entries]
        name = done[0][1].target.name
        if not all(slot in s.entries or trace.showed(name) for trace, s in pairs):
            raise Unlike  # It was not on that page, which makes that another layout.
        part = {"text": "text", "tick": TICKED, "choice": NAME}[slot.kind]
        step = self._step(done, skipping=part)
        step.enters = True
        if slot.kind == "choice":
            step.binds[part] = self._choice(slot, pairs)
            return step
        examples = [_entered(slot, name, trace, stretch) for trace, stretch in pairs]
        step.binds[part] = self._explain(examples, part, literal=slot.kind == "text")
        if slot.kind == "text":
            step.seen = copies(step.binds[part], done)
            step.holds = self._shown(name, examples, stretches)
        return step

    def _choice(self, slot: Slot, pairs: Sequence[tuple[Trace, Stretch]]) -> list[Binding]:
        """A choice that was left alone is the one that is on, and that the row names."""
        examples = []
        for trace, stretch in pairs:
            row = trace.lesson.row
            if taken := stretch.entries.get(slot):
                examples.append(Example(row, taken.target.name))
                continue
            named = {cell.text for cell in row.values()}
            named -= {taken.target.name for taken in stretch.entries.values()}
            on = (label for label, held in (stretch.form or {}).items() if held == CHECKED)
            examples.append(Example(row, next((n for n in on if n in named), ""), left_out=True))
        return self._explain(examples, NAME)

    def _shown(
        self, name: str, entered: Sequence[Example], stretches: Sequence[Stretch]
    ) -> list[Binding] | None:
        """Explain what a field shows if it changes what is typed, as a phone number's mask does."""
        held = [
            (example, stretch.form[name])
            for example, stretch in zip(entered, stretches, strict=True)
            if stretch.form and name in stretch.form and not example.left_out
        ]
        if all(is_same_entry(text, example.value) for example, text in held):
            return None
        found = explain([Example(example.row, text) for example, text in held], "text", [])
        return found.bindings if found else []

    def _step(self, done: Sequence[tuple[Trace, TakenAction]], skipping: str = "") -> RowStep:
        first = done[0][1]
        step = RowStep(
            do=first.call.name,
            risk=next((taken.intent.risk for _, taken in done if taken.intent.risk), None),
            form=first.intent.form,
            sends=any(trace.has_sent(taken) for trace, taken in done),
        )
        given = dict.fromkeys(name for _, taken in done for name in taken.call.arguments)
        for name in (n for n in given if n not in (*first.traits.elements, skipping)):
            self._argument(step, name, done)
        if len(first.intent.targets) > 1:
            raise Unlike
        for argument in first.intent.targets:
            if argument in first.traits.elements or argument in ("focus", "dialog"):
                self._element(
                    step,
                    "element" if argument in first.traits.elements else cast(Part, argument),
                    done,
                    skipping,
                )
            elif argument == "point":
                raise Unlike
        return step

    def _argument(
        self, step: RowStep, name: str, done: Sequence[tuple[Trace, TakenAction]]
    ) -> None:
        values = [taken.call.arguments.get(name) for _, taken in done]
        if all(type(value) in (str, int, float) for value in values):
            examples = [Example(t.lesson.row, str(taken.call.arguments[name])) for t, taken in done]
            step.binds[name] = self._explain(examples, name)
            step.seen += copies(step.binds[name], done)
            if not isinstance(values[0], str):
                step.arguments[name] = 0  # This says that the value is to be a number.
        elif all(value == values[0] for value in values):
            step.arguments[name] = values[0]
        else:
            raise Unlike

    def _element(
        self, step: RowStep, part: Part, done: Sequence[tuple[Trace, TakenAction]], skipping: str
    ) -> None:
        targets = [taken.target for _, taken in done]
        if len({(target.role, target.frame, target.origin) for target in targets}) > 1:
            raise Unlike
        first, rows = targets[0], [trace.lesson.row for trace, _ in done]
        step.find[part] = Element(role=first.role, frame=first.frame, origin=first.origin)
        if skipping != NAME:
            names = [Example(row, target.name) for row, target in zip(rows, targets, strict=True)]
            # A field's label is the form's own, even where one row's cell has the same words.
            is_label = skipping and len({target.name for target in targets}) == 1
            step.binds[NAME] = (
                [Binding(text=escaped(first.name))] if is_label else self._explain(names, NAME)
            )
        contexts = [Example(row, target.context) for row, target in zip(rows, targets, strict=True)]
        # A context that nothing explains is left out, and the name must then be enough.
        if len(done) > 1 and (found := explain(contexts, CONTEXT, [])):
            step.binds[CONTEXT] = found.bindings

    def _explain(
        self, examples: Sequence[Example], part: str, *, literal: bool = True
    ) -> list[Binding]:
        if not (found := explain(examples, part, self.repeating, literal=literal)):
            raise Unlike
        self.proven &= found.proven
        return found.bindings


def _in_order(stretches: Sequence[Stretch]) -> list[Slot]:
    """A field that one row left out goes where another row had it, since some reveal others."""
    order: list[Slot] = []
    for stretch in stretches:
        at = 0
        for slot in stretch.entries:
            if slot not in order:
                order.insert(at, slot)
            at = max(at, order.index(slot) + 1)
    return order


def _entered(slot: Slot, name: str, trace: Trace, stretch: Stretch) -> Example:
    row, taken, form = trace.lesson.row, stretch.entries.get(slot), stretch.form
    if slot.kind == "tick":
        is_on = form.get(name) == CHECKED if form else taken is not None
        return Example(row, "yes" if is_on else "no")
    if taken:
        return Example(row, str(taken.call.arguments["text"]))
    return Example(row, (form or {}).get(name, ""), left_out=True)


def _other_fields(stretches: Sequence[Stretch]) -> dict[str, str | None]:
    """Return what the form's fields held in the rows that did not fill them in."""
    others: dict[str, str | None] = {}
    forms = [(s.form, {d.target.name for d in s.entries.values()}) for s in stretches if s.form]
    for label in dict.fromkeys(label for form, _ in forms for label in form):
        held = {form.get(label, "") for form, entered in forms if label not in entered}
        if held - {""}:
            others[label] = held.pop() if len(held) == 1 else None
    return others
