"""One deed as a recipe's step."""

import re
from collections.abc import Iterable
from datetime import date
from itertools import count
from typing import Any

from ....domain.actions import REGIONS, Target
from ....domain.datasets import Dataset
from ....domain.recipes import BLANK, Element, Expected, Outputs, Step, blanks_in
from ..blanks import escaped
from ..columns import kind_of, plain_title
from ..deeds import FILLS, PASSIVE, RENDER, Deed, part_of
from .assumptions import assumptions
from .marks import is_for_a_person, is_optional, need_of
from .parameters import mentions
from .templates import PROSE, template, template_all
from .trace import Trace


class StepWriter:
    """Takes a run's deeds in order, and remembers the names that it gave to what they made."""

    def __init__(self, trace: Trace, said: str, parameters: dict[str, str], today: date) -> None:
        self.datasets: dict[str, str] = {}
        """Each one's name in the recipe, by its id in the run."""
        self.given: dict[str, str] = {}
        """File names and answers, by their names in the recipe."""
        self.taken: set[str] = set(parameters)
        self._trace = trace
        self._said = said
        self._parameters = parameters
        self._today = today
        self._made: set[str] = set()
        self._private: list[str] = []
        self.begin_tabs()

    def begin_tabs(self) -> None:
        """The deeds that follow start from a blank page."""
        self._entered: set[str] = set()
        self._sent: set[str] = set()
        self._filled: set[str] = set()

    def prose(self, text: str) -> str:
        return template(text, self._parameters, self.datasets, PROSE)

    def step(self, deed: Deed, read_later: set[str]) -> Step:
        """`read_later` has the ids of the files that later deeds read."""
        made = [self._trace.datasets[name] for name in deed.result.datasets]
        seen = [self._trace.datasets[i] for i, name in self.datasets.items() if name in self._made]
        need = need_of(deed, self._said, seen, made, self._private)
        step = Step(do=deed.call.name, needs_model=need, risk=deed.intent.risk)
        if need != "to write":
            step.arguments = self._arguments(deed)
            step.fields = template_all(deed.cards.get("fields", {}), {}, {})
            step.slots = deed.cards.get("slots", [])
        step.find = {
            part_of(name): self._element(target, deed)
            for name, target in deed.intent.targets.items()
            if target.role != "body"
        }
        if deed.call.name in ("collect", "extract_content"):
            shown = (
                n for n, v in self._parameters.items() if len(v) > 1 and mentions(deed.title, v)
            )
            step.title_has = [f"${{{name}}}" for name in shown if name in self._sent]
        step.optional = is_optional(deed, walled=deed.walled)
        step = step.model_copy(update=dict(self.outputs(deed, read_later)))
        self.follow(step)
        if need not in ("to write", "to choose"):
            entered = {name: v for name, v in self._parameters.items() if name in self._entered}
            step.assumes = assumptions(step, entered, self._said, self._today)
        self._private += [deed.answer] if is_for_a_person(deed) else []
        return step

    def follow(self, step: Step) -> None:
        """Note what a step makes, and which parameters and fields it gives the site."""
        names = [element.name for element in step.find.values()]
        self._entered |= blanks_in([step.arguments, names]) & self._parameters.keys()
        self._made.update(step.makes)
        if step.do in FILLS:
            self._filled.update(names)
        if step.do != "input_text" and step.do not in PASSIVE:
            self._sent |= self._entered

    def outputs(self, deed: Deed, read_later: set[str]) -> Outputs:
        outputs = Outputs()
        for made in deed.result.datasets:
            name = self.datasets[made] = self.datasets.get(made) or self._new_name("d")
            self._made.add(name)
            outputs.makes[name] = self._expected(self._trace.datasets[made], deed)
        files = [self._trace.files[name] for name in deed.result.files if name in self._trace.files]
        values = [file.name for file in files]
        if deed.call.name == RENDER or not any(
            f.kind == "download" or f.id in read_later for f in files
        ):
            values = []
        answered = deed.answer and deed.answer in read_later
        for value in [deed.answer] if answered else values:
            known = (
                name
                for name, given in self.given.items()
                if given == value and name not in self.taken
            )
            name = next(known, None) or self._new_name("answer" if answered else "file")
            self.taken.add(name)
            self.given[name] = value
            outputs.gives.append(name)
        return outputs

    def _new_name(self, stem: str) -> str:
        used = {*self.taken, *self.given, *self.datasets.values()}
        return next(name for n in count(1) if (name := f"{stem}{n}") not in used)

    def _arguments(self, deed: Deed) -> dict[str, Any]:
        files = {file.id: file.name for file in self._trace.files.values()}
        given = {
            name: files.get(value, value) if isinstance(value, str) else value
            for name, value in deed.call.arguments.items()
            if name not in deed.intent.targets and value is not None
        }
        if deed.call.name == "collect":
            given = {name: value for name, value in given.items() if value}
        latest = {value: name for name, value in self.given.items()}
        values = (
            {"today": self._today.isoformat()} if self._today.isoformat() not in self._said else {}
        )
        values |= self._parameters | {name: value for value, name in latest.items()}
        for name in ("count", "limit"):
            if deed.call.name in ("collect", RENDER) and str(given.get(name)) in values.values():
                given[name] = str(given[name])
        arguments = template_all(given, values, self.datasets)
        if deed.call.name == RENDER:
            arguments["title"] = self._title(given, values)
        return arguments

    def _title(self, spec: dict[str, Any], values: dict[str, str]) -> str:
        """One that states a figure, or names a row, was true of that day's data only."""
        title = template(str(spec.get("title", "")), values, {}, PROSE)
        dataset, own = self._trace.datasets.get(spec["dataset"]), BLANK.sub(" ", title)
        cells = {v for row in dataset.rows for v in row if isinstance(v, str)} if dataset else set()
        claims = [*re.findall(r"\d+", own), *(v for v in cells if len(v) > 1 and v in own)]
        if dataset and any(claim.casefold() not in self._said.casefold() for claim in claims):
            blanks = [f"${{{name}}}" for name, v in self._parameters.items() if "://" not in v]
            return plain_title(
                template_all(spec, values, {}), [escaped(c.name) for c in dataset.columns], blanks
            )
        return title

    def _element(self, target: Target, deed: Deed) -> Element:
        """A value on the page follows its parameter only once the site has been given it."""
        reads, in_row = target.role in REGIONS, target.in_row

        def values(names: Iterable[str]) -> dict[str, str]:
            return {name: self._parameters[name] for name in names}

        named = {name for name, value in self._parameters.items() if value == target.name}
        for_name = (
            self._parameters
            if reads
            else self._entered | (named if deed.call.name == "click_element" else set())
        )
        return Element(
            role=target.role,
            name=template(target.name, values(for_name), {}),
            context=template(
                target.context, values(self._parameters if reads or in_row else self._sent), {}
            ),
            in_row=in_row,
            frame=escaped(target.frame),
            origin=escaped(target.origin),
            form=[
                escaped(label)
                for label in target.form
                if label in self._filled and label != target.name
            ],
        )

    def _expected(self, dataset: Dataset, deed: Deed) -> Expected:
        columns = {
            template(column.name, self._parameters, {}): escaped(kind_of(dataset, position))
            for position, column in enumerate(dataset.columns)
        }
        rows = len(dataset.rows) if deed.call.name != "query" else None
        return Expected(columns=columns, rows=rows, partial=not dataset.complete)
