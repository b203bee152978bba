"""These checks raise ActionError unless a step fares as it did when it was recorded."""

import re
from collections.abc import Sequence

from ...domain.datasets import Dataset
from ...domain.errors import ActionError
from ...domain.procedures import Expected, Outputs, Step
from ...domain.recipes import blanks_in
from ...prompts import compact_json
from ...store.workspace import Workspace
from ...tools.procedures.blanks import CODE
from ...tools.procedures.columns import ANY, kind_of, rows_on_first_page
from ..recorded import RecordedAction
from .replay import Replay

_BY_POSITION = re.compile(
    r"\b(?:UNION|EXCEPT|INTERSECT)\b|\b(?:ORDER|GROUP) BY\s+\d|\w\s*\([^()]*\)\s*AS\s*\(",
    re.IGNORECASE,
)


async def products(
    workspace: Workspace, wanted: Outputs, actions: Sequence[RecordedAction]
) -> dict[str, str]:
    """Return what each of the step's names stands for: the newest product that fits."""
    made = [await workspace.dataset(name) for action in actions for name in action.result.datasets]
    values: dict[str, str] = {}
    for name, expected in reversed(wanted.makes.items()):
        problems = [_misfit(dataset, expected) for dataset in made]
        if None not in problems:
            raise ActionError(problems[-1] if problems else "It made no dataset.")
        values[name] = made.pop(max(n for n, p in enumerate(problems) if p is None)).id
    given = [action.answer for action in actions if action.answer]
    given += [(await workspace.store.files.get(f)).name for a in actions for f in a.result.files]
    if len(given) < len(wanted.gives):
        raise ActionError("It gave no file or answer, as it did when it was recorded.")
    return values | dict(zip(wanted.gives, given[len(given) - len(wanted.gives) :], strict=True))


def _misfit(dataset: Dataset, expected: Expected) -> str | None:
    kinds = {c.name.casefold(): kind_of(dataset, n) for n, c in enumerate(dataset.columns)}
    for name, kind in expected.columns.items():
        if (found := kinds.get(name.casefold())) is None:
            names = compact_json([column.name for column in dataset.columns])
            return f"There is no column {compact_json(name)} among {names}."
        if kind not in (ANY, "text") and found not in (ANY, kind):
            return f"The column {compact_json(name)} holds {found}, not {kind}."
    if expected.rows and all(kinds[name.casefold()] == ANY for name in expected.columns):
        return "It found no values."
    if not (dataset.complete or expected.partial):
        return f"Rows are missing. {' '.join(dataset.notes[:1])}"
    return None


def check_short_list(dataset: Dataset, expected: Expected) -> None:
    """A list may lack its pager only if it does not fill a page, or was read on without it."""
    # A recipe that does not say how long a page is had two pages at least.
    full = expected.page_rows or (expected.rows or 0) / 2
    if 0 < full <= len(dataset.rows) and rows_on_first_page(dataset) is None:
        raise ActionError(
            f"The pager is gone, although the list's {len(dataset.rows)} rows fill a page."
        )


def check_title(step: Step, title: str) -> None:
    for words in step.title_has:
        if words.casefold() not in title.casefold():
            raise ActionError(f'The page is titled "{title}", which does not name {words}.')


async def check_column_order(replay: Replay, step: Step) -> None:
    """Where a step may take columns by their place, they must be where they were."""
    sql = str(step.arguments.get("sql", ""))
    if not (
        step.arguments.keys() & CODE
        or (re.search(r"[\s,.]\*\s*(,|FROM\b)", sql, re.IGNORECASE) and _BY_POSITION.search(sql))
    ):
        return
    makers, bound = replay.recipe.makers(), replay.datasets()
    for name in blanks_in(step.arguments) & bound.keys():
        for expected in (maker.makes[name] for maker in makers if name in maker.makes):
            dataset = await replay.context.scope.workspace.dataset(bound[name])
            if [c.name for c in dataset.columns] != [*map(replay.text, expected.columns)]:
                raise ActionError(
                    f"The columns of {dataset.id} have moved, and it takes them by place."
                )
