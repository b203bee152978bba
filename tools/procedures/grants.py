"""What one approval of many rows covers: this form of this site, holding each row's own values."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from typing import Self

from pydantic import BaseModel

from ...domain.actions import Call, Intent, Traits
from ...domain.errors import ActionError
from ...domain.procedures import Binding, RowStep, Way
from .bindings import columns_of, value_of
from .blanks import names_in
from .formats import Cell, forms_of
from .lessons import TODAY, Lesson
from .templates import templates_for
from .text import is_same_entry
from .traces import is_entry, trace_of
from .ways import CHECKED, CONTEXT, NAME, TICKED


class GrantedRow(BaseModel):
    cells: dict[str, Cell]
    parameters: dict[str, str]
    today: date
    entered: set[str]
    """The labels of the fields that have been filled in for it."""

    def gives(self, bindings: Sequence[Binding], text: str, part: str) -> bool:
        """Say whether any of the bindings gives this text. An empty cell gives none."""
        for binding in bindings:
            if not text and any(
                not self.cells.get(n, Cell("?")).text for n in columns_of([binding])
            ):
                return True
            with suppress(ActionError):
                wanted = value_of([binding], {**self.parameters, **self.cells}, self.today, part)
                if wanted and (wanted.fits(text) or is_same_entry(wanted.text, text)):
                    return True
        return False


class Grant(BaseModel):
    steps: list[RowStep]
    placed: dict[str, list[Binding]] = {}
    """By a field's label, or an argument's name, the ways in which a column may go into it."""
    fixed: dict[str, str] = {}
    """What other fields held for the approved row."""
    menus: list[str] = []
    unplaced: list[str] = []
    """The columns that the approved row did not show the place of, as when one was empty."""

    @classmethod
    def of_ways(cls, ways: Sequence[Way]) -> Self:
        grant = cls(steps=[step for way in ways for step in way.steps])
        for step in grant.steps:
            label = step.binds[NAME][0].text if step.enters and NAME in step.binds else None
            for part, bindings in step.binds.items():
                if columns_of(bindings) and (part != NAME or not step.enters):
                    key = label if label and part in ("text", TICKED) else part
                    grant.placed.setdefault(key, []).extend([*bindings, *(step.holds or [])])
                elif part == "text" and label:
                    grant.placed.setdefault(label, []).extend(bindings)
                elif part == NAME and columns_of(bindings):
                    grant.unplaced += sorted(columns_of(bindings))
        return grant

    @classmethod
    def of_lesson(cls, lesson: Lesson, way: Way) -> Self:
        grant, trace = cls(steps=way.steps), trace_of(lesson, must_write=True)
        for taken in trace.sends:
            texts = {k: str(v) for k, v in taken.call.arguments.items() if not taken.intent.targets}
            for label, held in (taken.target.form | texts).items():
                templates = templates_for([(lesson.row, held)]) if held != CHECKED else []
                if bound := [Binding(text=text) for text in templates if names_in(text)]:
                    grant.placed[label] = bound
                else:
                    grant.fixed[label] = held
        entries = [taken for taken in lesson.actions if is_entry(taken)]
        grant.menus = [taken.target.name for taken in entries if taken.traits.effect == "chooses"]
        used = {name for bindings in grant.placed.values() for name in columns_of(bindings)}
        grant.unplaced = [name for name in lesson.row if name not in {*used, TODAY}]
        return grant

    @property
    def mapping(self) -> dict[str, list[str]]:
        """The columns that go into each field."""
        pairs = ((label, sorted(columns_of(each))) for label, each in self.placed.items())
        return {label: columns for label, columns in pairs if columns}

    def covers(self, call: Call, traits: Traits, intent: Intent, row: GrantedRow) -> bool:
        """Say whether this call is one that the user agreed to, for this row."""
        origins = {element.origin for step in self.steps for element in step.find.values()}
        targets = [*intent.targets.values()]
        if intent.always_ask or any(target.origin not in origins for target in targets):
            return False
        only_enters = traits.effect in ("types", "chooses") or any(
            t.role in ("checkbox", "radio") for t in targets
        )
        if only_enters and intent.risk is None and intent.sends == "nothing":
            return True
        held = {label: text for target in targets for label, text in target.form.items()}
        if not any(self._is_step(step, call, intent, row) for step in self.steps):
            return False
        labels = {*held, *self._labels()} if intent.form else ()
        return all(self._may_hold(label, held.get(label, ""), row) for label in labels)

    def _labels(self) -> list[str]:
        """The placed fields must be there, unless the rows go through several forms."""
        forms = {step.form for step in self.steps if step.form}
        entered = {
            step.binds[NAME][0].text for step in self.steps if step.enters and "text" in step.binds
        }
        return [label for label in self.placed if label in entered] if len(forms) == 1 else []

    def _is_step(self, step: RowStep, call: Call, intent: Intent, row: GrantedRow) -> bool:
        if step.risk != intent.risk or (step.form is None) != (intent.form is None):
            return False
        if step.form and step.form == intent.form:
            return True
        # Only where each row opens a record of its own may the form have another address.
        per_record = any(
            columns_of(b) for s in self.steps if not s.enters for b in s.binds.values()
        )
        if step.do != call.name or (step.form and not per_record):
            return False
        target = next(iter(intent.targets.values()), None)
        given = {name: str(value) for name, value in call.arguments.items()}
        given |= {NAME: target.name, CONTEXT: target.context} if target else {}
        constants = {
            name: step.arguments[name] for name in step.arguments.keys() - step.binds.keys()
        }
        if any(call.arguments.get(name) != value for name, value in constants.items()):
            return False
        bound = ((part, each) for part, each in step.binds.items() if part != TICKED)
        return all(row.gives(_by_columns(each), given.get(part, ""), part) for part, each in bound)

    def _may_hold(self, label: str, held: str, row: GrantedRow) -> bool:
        if held == CHECKED:
            return (
                label in self.fixed
                or label in self.placed
                or bool(self.unplaced)
                or label not in row.entered
            )
        if label in self.placed:
            return row.gives(self.placed[label], held, "text")
        if label not in row.entered or held in ("", self.fixed.get(label)):
            return True
        cells = (row.cells[name] for name in self.unplaced)
        return bool(self.unplaced and label in self.menus) or any(
            is_same_entry(held, form) for cell in cells for form in forms_of(cell).values()
        )


def _by_columns(bindings: Sequence[Binding]) -> Sequence[Binding]:
    """What the approved row's own cell gave is not approved as a constant for the others."""
    return [binding for binding in bindings if columns_of([binding])] or bindings
