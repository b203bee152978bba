import pytest

from handiwork.domain.datasets import Column, Dataset
from handiwork.runs.recipes.changes import compare


def table(names, *rows):
    types = ["text" if isinstance(value, str) else "number" for value in rows[0]]
    columns = [Column(name=name, type=kind) for name, kind in zip(names, types, strict=True)]
    return Dataset(title="T", columns=columns, rows=[*map(list, rows)], receipts=[], sources=[])


@pytest.mark.parametrize(
    ("old", "new", "counts"),
    [
        (table("ab", ("x", 1), ("y", 2)), table("ba", (2, "y"), (1, "x")), (0, 0, 0)),
        (table("ab", (1, "x"), (2, "y")), table("ab", (1, "z"), (2, "x")), (1, 1, 1)),
        (
            table("abc", ("x", "p", 1), ("x", "q", 1), ("y", "p", 1)),
            table("abc", ("x", "q", 2)),
            (0, 2, 1),
        ),
        (table("ab", ("x", 1), ("x", 1)), table("ab", ("x", 1), ("x", 2)), (1, 1, 0)),
        (table("a", (5,)), table("a", (6,)), (0, 0, 1)),
    ],
    ids=["another order", "a ranking", "a key of two", "no key", "one total"],
)
def test_rows_are_matched_by_what_names_them(old, new, counts):
    changes = compare(old, new)
    assert (changes.added, changes.removed, changes.changed) == counts
