"""`StepWriter` turns each recorded action into a recipe's step."""

import re
from collections.abc import Iterable
from datetime import date
from itertools import count
from typing import Any

from ....domain.actions import REGIONS, Target, Traits
from ....domain.datasets import Dataset
from ....domain.procedures import BLANK, Element, Expected, Outputs, Step
from ....domain.recipes import blanks_in
from ....nodes.recorded import RecordedAction, fills_a_field, part_of, reads_a_list
from ....tools.procedures.blanks import escaped
from ....tools.procedures.columns import kind_of, plain_title, rows_on_first_page
from .assumptions import assumptions
from .data_values import DataValues
from .days import moving_days
from .marks import is_for_a_person, is_optional, need_of
from .parameters import mentions, takes_a_count
from .templates import PROSE, template, template_all
from .trace import Trace, is_rendering


class StepWriter:
    """This takes a run's actions in turn, and remembers the names that it gave their products."""

    def __init__(
        self, trace: Trace, said: str, parameters: dict[str, str], today: date, values: DataValues
    ) -> None:
        self.datasets: dict[str, str] = {}
        """This has each dataset's name in the recipe, by its id in the run."""
        self.given: dict[str, str] = {}
        """This has file names and answers, by their names in the recipe."""
        self.taken: set[str] = set(parameters)
        self.said = said
        self.parameters = parameters
        self.today = today
        self.days = moving_days(said, today)
        self.values = values
        self._trace = trace
        self._private: list[str] = []
        self.begin_tabs()

    def begin_tabs(self) -> None:
        """The actions that follow start from a blank page."""
        self._entered: set[str] = set()
        self._sent: set[str] = set()
        self._filled: set[str] = set()

    def prose(self, text: str) -> str:
        return template(text, self.days | self.parameters, self.datasets, PROSE)

    def cell_name(self, name: str) -> str:
        """Rename a cell such as `d7.Start` after its dataset's name in the recipe."""
        dataset, _, column = name.partition(".")
        return f"{self.datasets[dataset]}.{column}"

    def step(self, action: RecordedAction, read_later: set[str]) -> Step:
        """`read_later` has the ids of the files that later actions read."""
        made, traits = [self._trace.datasets[n] for n in action.result.datasets], action.traits
        bound = self.values.bound.get(action, {})
        need = None if bound else need_of(action, self.said, made, self._private)
        if action in self.values.picked and need != "to write":
            need = "to choose"
        elif bound and traits.needs_model == "to read":
            need = "to read"
        step = Step(do=action.call.name, needs_model=need, risk=action.intent.risk)
        if need != "to write":
            step.arguments = self._arguments(action) | {
                name: BLANK.sub(lambda m: f"${{{self.cell_name(m[1])}}}" if m[1] else m[0], text)
                for name, text in bound.items()
            }
        if action.cards:
            step.fields, step.slots = template_all(action.cards.fields, {}, {}), action.cards.slots
        step.find = {
            part_of(name): self._element(target, action)
            for name, target in action.intent.targets.items()
            if target.role != "body"
        }
        if reads_a_list(traits) or traits.needs_model == "to read":
            titled = (
                n for n, v in self.parameters.items() if len(v) > 1 and mentions(action.title, v)
            )
            step.title_has = [f"${{{name}}}" for name in titled if name in self._sent]
        step.optional = is_optional(action)
        step = step.model_copy(update=dict(self.outputs(action, read_later)))
        self.follow(step, traits)
        if need not in ("to write", "to choose"):
            entered = {name: v for name, v in self.parameters.items() if name in self._entered}
            step.assumes = assumptions(step, traits, entered, self.said, self.today)
        self._private += [action.answer] if is_for_a_person(action) else []
        return step

    def follow(self, step: Step, traits: Traits) -> None:
        """Note which parameters and fields a step gives the site."""
        names = [element.name for element in step.find.values()]
        self._entered |= blanks_in([step.arguments, names]) & self.parameters.keys()
        if fills_a_field(traits):
            self._filled.update(names)
        if traits.effect not in ("types", "waits"):
            self._sent |= self._entered

    def outputs(self, action: RecordedAction, read_later: set[str]) -> Outputs:
        outputs = Outputs()
        for made in action.result.datasets:
            name = self.datasets[made] = self.datasets.get(made) or self._new_name("d")
            outputs.makes[name] = self._expected(self._trace.datasets[made], action)
        files = [
            self._trace.files[name] for name in action.result.files if name in self._trace.files
        ]
        values = [file.name for file in files]
        if is_rendering(action) or not any(
            f.kind == "download" or f.id in read_later for f in files
        ):
            values = []
        answered = action.answer and action.answer in read_later
        for value in [action.answer] if answered else values:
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

    def _arguments(self, action: RecordedAction) -> dict[str, Any]:
        files = {file.id: file.name for file in self._trace.files.values()}
        given = {
            name: files.get(value, value) if isinstance(value, str) else value
            for name, value in action.call.arguments.items()
            if name not in action.intent.targets and value is not None
        }
        if reads_a_list(action.traits):
            given = {name: value for name, value in given.items() if value}
            pages = sum(len(self._trace.datasets[made].sources) for made in action.result.datasets)
            # A limit that the model set and the list never reached would cut a longer list short.
            if int(given.get("max_pages", 0)) > pages and not mentions(
                self.said, str(given["max_pages"])
            ):
                del given["max_pages"]
        latest = {value: name for name, value in self.given.items()}
        values = self.days | self.parameters | {name: value for value, name in latest.items()}
        for name in ("count", "limit"):
            if takes_a_count(action) and str(given.get(name)) in values.values():
                given[name] = str(given[name])
        arguments = template_all(given, values, self.datasets)
        if is_rendering(action):
            arguments["title"] = self._title(given, values)
        return arguments

    def _title(self, spec: dict[str, Any], values: dict[str, str]) -> str:
        """A title that states a figure, or names a row, was true of that day's data only."""
        title = template(str(spec.get("title", "")), values, {}, PROSE)
        dataset, own = self._trace.datasets.get(spec["dataset"]), BLANK.sub(" ", title)
        cells = {v for row in dataset.rows for v in row if isinstance(v, str)} if dataset else set()
        claims = [*re.findall(r"\d+", own), *(v for v in cells if len(v) > 1 and v in own)]
        if dataset and any(claim.casefold() not in self.said.casefold() for claim in claims):
            blanks = [f"${{{name}}}" for name, v in self.parameters.items() if "://" not in v]
            return plain_title(
                template_all(spec, values, {}), [escaped(c.name) for c in dataset.columns], blanks
            )
        return title

    def _element(self, target: Target, action: RecordedAction) -> Element:
        """A value on the page follows its parameter only once the site has been given it."""
        reads, in_row = target.role in REGIONS, target.in_row

        def values(names: Iterable[str]) -> dict[str, str]:
            return {name: self.parameters[name] for name in names}

        days = {} if reads else self.days
        named = {name for name, value in self.parameters.items() if value == target.name}
        for_name = (
            self.parameters
            if reads
            else self._entered | (named if action.traits.effect == "presses" else set())
        )
        return Element(
            role=target.role,
            name=template(target.name, days | values(for_name), {}),
            context=template(
                target.context,
                days | values(self.parameters if reads or in_row else self._sent),
                {},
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

    def _expected(self, dataset: Dataset, action: RecordedAction) -> Expected:
        columns = {
            template(column.name, self.parameters, {}): escaped(kind_of(dataset, position))
            for position, column in enumerate(dataset.columns)
        }
        rows = len(dataset.rows) if action.traits.effect != "queries" else None
        page_rows = rows_on_first_page(dataset) if reads_a_list(action.traits) else None
        return Expected(
            columns=columns, rows=rows, page_rows=page_rows, partial=not dataset.complete
        )
