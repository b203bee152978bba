"""The program that runs a model's template: JSON in on stdin, JSON out on stdout.

Jinja's sandbox keeps a template from Python's internals, but bounds neither time nor memory, so
each template gets a process of its own.
"""

import json
import operator
import sys
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import total_ordering
from typing import Any

from jinja2 import StrictUndefined, TemplateSyntaxError, Undefined
from jinja2.exceptions import SecurityError
from jinja2.sandbox import SandboxedEnvironment
from markupsafe import Markup

from .slots import slot

_MOST_CHARACTERS = 3_000_000
_MOST_MEMORY = 1 << 30
_MOST_CPU_SECONDS = 5


def _plain(value: Any) -> Any:
    return value.value if isinstance(value, TemplateCell) else value


def _arithmetic(function: Callable[[Any, Any], Any]) -> tuple[Any, Any]:
    return (lambda a, b: function(a.value, _plain(b))), (lambda a, b: function(b, a.value))


@total_ordering
class TemplateCell:
    """Prints as a slot, and otherwise behaves as its value."""

    def __init__(self, value: Any, *place: Any, form: str = "full") -> None:
        self.value, self._place, self._form = value, place, form

    def __str__(self) -> str:
        return slot("cell", *self._place, self._form)

    def __bool__(self) -> bool:
        return self.value is not None and self.value != ""

    def __eq__(self, other: object) -> bool:
        return self.value == _plain(other)

    def __lt__(self, other: Any) -> bool:
        other = _plain(other)
        return other is not None and (self.value is None or self.value < other)

    def __hash__(self) -> int:
        return hash(self.value)

    def __contains__(self, part: Any) -> bool:
        return str(_plain(part)) in str(self.value or "")

    def __getitem__(self, part: slice) -> Any:
        return self.value[part]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self.value, name)

    def __float__(self) -> float:
        return float(self.value)

    def __int__(self) -> int:
        return int(self.value)

    def __round__(self, places: int | None = None) -> "TemplateCell":
        return self

    __add__, __radd__ = _arithmetic(operator.add)
    __sub__, __rsub__ = _arithmetic(operator.sub)
    __mul__, __rmul__ = _arithmetic(operator.mul)
    __truediv__, __rtruediv__ = _arithmetic(operator.truediv)


class Row:
    def __init__(self, dataset: str, cells: dict[str, TemplateCell]) -> None:
        self._dataset, self._cells = dataset, cells

    def __getitem__(self, name: str) -> TemplateCell:
        if name not in self._cells:
            names = json.dumps(list(self._cells), ensure_ascii=False)
            raise ValueError(f"{self._dataset} has no column {name!r}. Its columns: {names}.")
        return self._cells[name]

    def __iter__(self) -> Iterator[TemplateCell]:
        return iter(self._cells.values())


class _Sandbox(SandboxedEnvironment):
    intercepted_binops = frozenset(("*", "**"))

    def call_binop(self, context: Any, operator: str, left: Any, right: Any) -> Any:
        left, right = _plain(left), _plain(right)
        sizes = [len(x) if isinstance(x, str | list | tuple) else abs(x) for x in (left, right)]
        repeats = not (isinstance(left, int | float) and isinstance(right, int | float))
        if (operator == "**" and sizes[1] > 64) or (repeats and sizes[0] * sizes[1] > 10**5):
            raise SecurityError(f"The result of {operator} is too large.")
        return super().call_binop(context, operator, left, right)


def _form(form: str) -> Callable[[Any], Any]:
    def apply(cell: Any) -> Any:
        if not isinstance(cell, TemplateCell):
            raise ValueError(f"The filter {form} takes a cell.")
        if form != "bare" and cell:
            try:
                datetime.fromisoformat(str(cell.value))
            except ValueError:
                raise ValueError(f"The filter {form} takes a date, not {cell.value!r}.") from None
        return TemplateCell(cell.value, *cell._place, form=form)

    return apply


def _as_text(change: Callable[[str], str]) -> Callable[[Any], Any]:
    """So that `"rain" in row.Sky | lower` looks at the value, not at the slot."""

    def apply(text: Any) -> Any:
        if not isinstance(text, TemplateCell):
            return change(str(text))
        value = "" if text.value is None else str(text.value)
        return TemplateCell(change(value), *text._place, form=text._form)

    return apply


def _embed(kind: str) -> Callable[..., str]:
    return lambda **spec: slot(kind, json.loads(json.dumps(spec, default=_plain)))


def _environment() -> _Sandbox:
    environment = _Sandbox(autoescape=True, undefined=StrictUndefined)
    truncate = environment.filters["truncate"]
    filters: dict[str, Any] = environment.filters
    filters.update({form: _form(form) for form in ("bare", "weekday", "monthday")})
    filters.update(lower=_as_text(str.lower), upper=_as_text(str.upper), string=_as_text(str))
    filters["trim"] = _as_text(str.strip)
    # Half a slot would be no cell at all.
    filters["truncate"] = lambda text, *rest: (
        text if isinstance(text, TemplateCell) else truncate(environment, text, *rest)
    )
    tests: dict[str, Any] = environment.tests
    tests["none"] = lambda value: not isinstance(value, Undefined) and _plain(value) is None
    names: dict[str, Any] = environment.globals
    del names["lipsum"]
    names.update(table=_embed("table"), chart=_embed("chart"))
    names["qr"] = lambda url, text="": Markup('<a href="{}" title="qr">{}</a>').format(url, text)
    return environment


def _render(template: str, datasets: dict[str, Any]) -> str:
    rows = {
        name: [
            Row(
                name,
                {column: TemplateCell(row[c], name, r, c) for c, column in enumerate(d["columns"])},
            )
            for r, row in enumerate(d["rows"])
        ]
        for name, d in datasets.items()
    }
    pieces, size = [], 0
    for piece in _environment().from_string(template).generate(rows):
        pieces.append(piece)
        if (size := size + len(piece)) > _MOST_CHARACTERS:
            raise ValueError("The page is too long. Show fewer rows, or embed a table.")
    return "".join(pieces)


def _limit() -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CPU, (_MOST_CPU_SECONDS, _MOST_CPU_SECONDS))
        if sys.platform == "linux":
            resource.setrlimit(resource.RLIMIT_AS, (_MOST_MEMORY, _MOST_MEMORY))


def _main() -> None:
    _limit()
    try:
        reply = {"html": _render(**json.loads(sys.stdin.buffer.read()))}
    except TemplateSyntaxError as error:
        reply = {"error": f"line {error.lineno}: {error.message}"}
    except Exception as error:
        reply = {"error": f"{type(error).__name__}: {error}"[:2000]}
    sys.stdout.buffer.write(json.dumps(reply).encode())


if __name__ == "__main__":
    _main()
