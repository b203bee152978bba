"""Following a query's columns back through its subqueries to the datasets' columns."""

from collections.abc import Iterator
from typing import NamedTuple

from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.scope import Scope, build_scope

_COMPARING = (exp.Ordered, exp.Min, exp.Max, exp.LT, exp.LTE, exp.GT, exp.GTE, exp.Between)


class Stored(NamedTuple):
    """A column of a dataset. Both names are in lower case."""

    table: str
    name: str


class Term(NamedTuple):
    """An expression, with the scope in which its names hold."""

    node: exp.Expr
    scope: Scope


def root_scope(tree: exp.Expr | None) -> Scope | None:
    try:
        return build_scope(tree) if tree else None
    except (SqlglotError, RecursionError):
        return None


def selected(scope: Scope, place: int) -> Iterator[Term]:
    """Yield what a query gives in one column: an expression for each branch of a union."""
    if isinstance(scope.expression, exp.Select):
        for node in scope.expression.selects[place : place + 1]:
            yield Term(node.unalias(), scope)
    for branch in scope.set_operation_scopes:
        yield from selected(branch, place)


def followed(column: exp.Column, scope: Scope) -> Iterator[Stored | Term]:
    """Yield what a name stands for, one step back."""
    holder: Scope | None = scope
    while holder and column.table and column.table not in holder.sources:
        holder = holder.parent
    source = holder.sources.get(column.table, holder) if holder else None
    if isinstance(source, exp.Table):
        yield Stored(source.name.lower(), column.name.lower())
    elif isinstance(source, Scope) and isinstance(source.expression, exp.Query):
        names = source.outer_columns or source.expression.named_selects
        if column.name in names:
            yield from selected(source, names.index(column.name))


def ordered_columns(root: Scope) -> set[Stored]:
    """Return the columns whose order matters to the query. Grouping and joining need none."""
    found: set[Stored] = set()
    seen: set[int] = set()

    def add(node: exp.Expr, scope: Scope) -> None:
        if id(node) in seen:
            return
        seen.add(id(node))
        steps: Iterator[Stored | Term] = iter(())
        if isinstance(node, exp.Paren | exp.Cast):
            steps = iter([Term(node.this, scope)])
        elif isinstance(node, exp.Column):
            steps = followed(node, scope)
        elif node.is_int and isinstance(node.parent, exp.Ordered):
            steps = selected(scope, int(node.name or 1) - 1)
        for step in steps:
            found.add(step) if isinstance(step, Stored) else add(*step)

    for scope in root.traverse():
        for comparing in scope.find_all(*_COMPARING):
            for operand in comparing.iter_expressions():
                add(operand, scope)
    return found
