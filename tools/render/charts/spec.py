"""What a model says about a chart, and what can be checked of it without the rows."""

from typing import Literal

from pydantic import BaseModel, Field

from ....domain.datasets import Dataset, DatasetOutline
from ....prompts import compact_json
from ..grid import TableSpec
from ..selection import Outlines, Selection, SpecError, check_selection, column_index
from ..units import convertible

Kind = Literal[
    "line", "bar", "grouped", "stacked", "area", "scatter", "pie", "histogram", "heatmap"
]
BARS = ("bar", "grouped", "stacked", "histogram")


class Target(BaseModel):
    value: float = Field(allow_inf_nan=False, description="In the unit of the first y column")
    label: str = ""


class Remark(BaseModel):
    at: str = Field(description="An x value, or max, min or last")
    text: str = Field(max_length=120)


class _DrawnRows(TableSpec):
    shows_totals = False


class ChartSpec(Selection):
    shows_totals = False

    title: str
    kind: Kind
    x: str = Field(description="The column of categories, dates or numbers")
    y: list[str] = Field(default=[], description="Number columns, one series each")
    combine: Literal["sum", "average", "none"] = Field(
        default="none", description="What to do with rows that have the same x"
    )
    series: str | None = Field(default=None, description="A column whose values split y in series")
    lines: list[str] = Field(default=[], description="Number columns, as lines over the bars")
    right: list[str] = Field(default=[], description="Number columns, as lines on a second axis")
    label: str | None = Field(default=None, description="A text column that labels each x or point")
    panels: bool = Field(default=False, description="One small chart for each series")
    colors: dict[str, str] = Field(default={}, description='By series or x value: {"Tea":"red"}')
    highlight: str | None = Field(default=None, description="A series, an x value, max or min")
    x_title: str | None = None
    y_title: str | None = None
    target: Target | None = None
    notes: list[Remark] = Field(default=[], max_length=6)
    formats: list[Literal["html", "png", "svg", "xlsx"]] = Field(
        default=[], description="Omit unless the user names formats"
    )

    def measures(self) -> list[str]:
        """Return the columns whose numbers are drawn."""
        return [self.x] if self.kind == "histogram" else [*self.y, *self.lines, *self.right]

    def named(self) -> list[str]:
        names = [self.x, self.label] if self.kind != "scatter" else [self.label, self.x]
        return [name for name in (*names, self.series, *self.measures()) if name]

    def as_table(self) -> TableSpec:
        shared = self.model_dump(include={"dataset", "sort", "limit", "title"})
        return _DrawnRows(**shared, columns=self.named())


def check_chart(datasets: Outlines, spec: ChartSpec) -> None:
    check_selection(datasets, spec, spec.named())
    dataset = datasets[spec.dataset]
    numeric = compact_json([column.name for column in dataset.columns if column.type == "number"])
    if not spec.y and spec.kind != "histogram":
        raise SpecError(f"y needs one of the number columns of {dataset.id}: {numeric}.")
    for name in spec.measures():
        if dataset.columns[column_index(dataset, name)].type != "number":
            raise SpecError(
                f"{compact_json(name)} does not hold numbers. "
                f"The number columns of {dataset.id}: {numeric}."
            )
    if spec.kind == "pie" and (len(spec.measures()) > 1 or spec.series):
        raise SpecError("A pie takes one y column, and none of series, lines and right.")
    if spec.kind == "histogram" and (spec.series or spec.lines or spec.right):
        raise SpecError("A histogram counts the numbers of x, and takes no other column.")
    if spec.kind in ("pie", "heatmap") and (spec.target or spec.panels):
        raise SpecError(f"A {spec.kind} takes neither a target nor panels.")
    axes_of(dataset, spec)


def axes_of(dataset: Dataset | DatasetOutline, spec: ChartSpec) -> list[list[int]]:
    """Group the drawn columns by axis. Columns share one only if their units convert."""
    drawn = list(dict.fromkeys(column_index(dataset, name) for name in spec.measures()))
    if spec.panels:
        shared = all(dataset.columns[index].unit for index in drawn) and not spec.right
        units = {dataset.columns[index].unit for index in drawn}
        return [drawn] if shared and len(units) == 1 else [[index] for index in drawn]
    asked_right = {column_index(dataset, name) for name in spec.right}
    left = [index for index in drawn if index not in asked_right] or drawn[:1]
    units = [column.unit for column in dataset.columns]
    apart = [index for index in left if not convertible(units[index], units[left[0]])]
    right = [index for index in drawn if index not in left] + apart
    stacked_apart = spec.kind == "stacked" and set(apart) & {
        column_index(dataset, name) for name in spec.y
    }
    if (
        stacked_apart
        or (right and spec.kind == "heatmap")
        or not all(convertible(units[index], units[right[0]]) for index in right)
    ):
        listed = {dataset.columns[index].name: units[index] for index in left + right}
        raise SpecError(
            f"These units cannot share an axis or a stack: {compact_json(listed)}. Choose columns "
            "with at most two kinds of unit, one for y and one for right, or set panels."
        )
    return [axis for axis in ([index for index in left if index not in apart], right) if axis]
