"""Rewriting a query so that it also says where each cell of its result comes from.

Every column gets a twin that holds a trace: four times the number of the cell that passed
through (0 for a computed value), plus the bits MODEL and UNVERIFIED.
"""

from collections.abc import Iterable, Mapping, Sequence

import sqlglot
from sqlglot import exp
from sqlglot.errors import ErrorLevel, SqlglotError
from sqlglot.optimizer.qualify import qualify

from .origins import root_scope

MODEL, UNVERIFIED = 1, 2
TWIN = "§"
_UNKNOWN_AGGREGATES = ("total", "median")


class Statement:
    """A query as sqlglot reads it. Where sqlglot cannot follow it, nothing is known."""

    def __init__(self, sql: str, tables: Mapping[str, Sequence[str]]) -> None:
        self._tree: exp.Expr | None = None
        self._first = {table: columns[0] for table, columns in tables.items()}
        schema = {table: dict.fromkeys(columns, "text") for table, columns in tables.items()}
        try:
            tree = sqlglot.parse_one(sql, dialect="sqlite")
            if isinstance(tree, exp.Query):
                self._tree = qualify(
                    tree.transform(_as_selects), dialect="sqlite", schema=dict(schema)
                )
        except Exception:  # On a faulty statement sqlglot can raise anything. SQLite will explain.
            pass
        self.scope = root_scope(self._tree)

    def traced(self) -> str | None:
        """The same query, with its result's twins after its columns."""
        if self._tree is None:
            return None
        tree = self._tree.transform(_own_median)
        try:
            self._trace(tree)
            return tree.sql(dialect="sqlite", unsupported_level=ErrorLevel.IGNORE)
        except (SqlglotError, RecursionError):
            return None

    def aggregates(self) -> bool:
        return self._tree is not None and any(map(_is_aggregate, self._tree.walk()))

    def strings(self) -> list[str]:
        literals = self._tree.find_all(exp.Literal) if self._tree else ()
        return [literal.name for literal in literals if literal.is_string]

    def condition(self) -> str:
        """Return the outermost WHERE, without tables' names and quotes."""
        if not (where := self._tree and self._tree.args.get("where")):
            return ""
        bare = where.this.transform(lambda n: exp.var(n.name) if isinstance(n, exp.Column) else n)
        return bare.sql(dialect="sqlite", unsupported_level=ErrorLevel.IGNORE)

    def constants(self) -> list[str]:
        """The numbers that the query's arithmetic uses."""
        literals = self._tree.find_all(exp.Literal) if self._tree else ()
        return [
            literal.name
            for literal in literals
            if literal.is_number
            and isinstance(literal.parent, exp.Mul | exp.Div | exp.Add | exp.Sub)
        ]

    def _trace(self, query: exp.Expr) -> None:
        for cte in query.ctes if isinstance(query, exp.Query) else ():
            self._trace(cte.this)
            _twin_aliases(cte)
        if isinstance(query, exp.Subquery):
            self._trace(query.this)
        elif isinstance(query, exp.SetOperation):
            self._trace(query.left)
            self._trace(query.right)
        elif isinstance(query, exp.Select):
            for source in _sources(query):
                self._trace(source)
            twins = [
                exp.alias_(self._twin(e.unalias(), query), e.alias_or_name + TWIN, quoted=True)
                for e in query.selects
            ]
            _distinct_as_groups(query)
            query.set("expressions", query.expressions + twins)

    def _twin(self, node: exp.Expr, select: exp.Select) -> exp.Expr:
        if isinstance(node, exp.Paren | exp.Collate):
            return self._twin(node.this, select)
        if isinstance(node, exp.Column):
            return _twin_of(node.name, node.table)
        if isinstance(node, exp.Null):
            return _number(0)
        if isinstance(node, exp.Subquery):
            inner = node.this.copy()
            self._trace(inner)
            twin = _twin_of(inner.selects[0].alias_or_name, "")
            return exp.select(twin).from_(inner.subquery()).subquery()
        branches = _branches(node)
        if branches is None:
            return self._computed(node, select)
        ifs = [exp.If(this=when, true=self._twin(then, select)) for when, then in branches]
        return exp.Case(ifs=ifs)

    def _computed(self, node: exp.Expr, select: exp.Select) -> exp.Expr:
        """The worst bits of all that the value is computed from."""
        inputs: list[tuple[exp.Expr, exp.Expr]] = []
        for part in node.walk(prune=lambda n: isinstance(n, exp.Query)):
            if isinstance(part, exp.Column | exp.Subquery):
                inputs.append((part, self._twin(part, select)))
            elif isinstance(part, exp.Count | exp.Window) and not part.find(exp.Column):
                inputs += [(part.this or part, twin) for twin in self._row_twins(select)]
        if not inputs:
            return _number(0 if node.find(exp.Column) else MODEL)
        terms = [_bits(twin.sql(dialect="sqlite"), _ancestors(at, node)) for at, twin in inputs]
        return sqlglot.parse_one(" | ".join(dict.fromkeys(terms)), dialect="sqlite")

    def _row_twins(self, select: exp.Select) -> Iterable[exp.Expr]:
        """Counting rows reads no column, so each source's first column stands for its row."""
        root = select.root()
        first = self._first | {c.alias: _first_name(c) for c in root.find_all(exp.CTE)}
        for source in _sources(select):
            name = first.get(source.name) if isinstance(source, exp.Table) else _first_name(source)
            if name:
                yield _twin_of(name, source.alias_or_name)


def _as_selects(node: exp.Expr) -> exp.Expr:
    """VALUES as a subquery whose columns have the names that SQLite gives them."""
    if not isinstance(node, exp.Values):
        return node
    selects: list[exp.Query] = [
        exp.select(*(exp.alias_(value, f"column{n}") for n, value in enumerate(row.expressions, 1)))
        for row in node.expressions
    ]
    united = selects[0]
    for select in selects[1:]:
        united = exp.Union(this=united, expression=select, distinct=False)
    return united.subquery(node.alias or None, copy=False)


def _own_median(node: exp.Expr) -> exp.Expr:
    """sqlglot would write it as a function that SQLite lacks."""
    is_median = isinstance(node, exp.Median)
    return exp.Anonymous(this="median", expressions=[node.this]) if is_median else node


def _first_name(source: exp.Expr) -> str:
    inner = source.this.named_selects if isinstance(source.this, exp.Query) else []
    return next(iter([*source.alias_column_names, *inner]), "")


def _sources(select: exp.Select) -> list[exp.Expr]:
    clauses = [select.args.get("from_"), *(select.args.get("joins") or [])]
    return [clause.this for clause in clauses if clause]


def _branches(node: exp.Expr) -> list[tuple[exp.Expr, exp.Expr]] | None:
    """For an expression that picks one of several values: when it picks which."""
    if isinstance(node, exp.Coalesce):
        return [(exp.paren(e).is_(exp.null()).not_(), e) for e in [node.this, *node.expressions]]
    if not isinstance(node, exp.Case | exp.If):
        return None
    is_case = isinstance(node, exp.Case)
    subject = node.this if is_case else None
    branches: list[tuple[exp.Expr, exp.Expr]] = [
        (exp.paren(subject).eq(exp.paren(b.this)) if subject else b.this.copy(), b.args["true"])
        for b in (node.args["ifs"] if is_case else [node])
    ]
    return [*branches, (_number(1), node.args.get("default" if is_case else "false") or exp.null())]


def _ancestors(part: exp.Expr, top: exp.Expr) -> list[exp.Expr]:
    found = []
    while part is not top and part.parent:
        part = part.parent
        found.append(part)
    return found


def _bits(twin: str, ancestors: list[exp.Expr]) -> str:
    """With total(), since a second min() or max() changes which row SQLite's bare columns show."""
    term = f"(ifnull({twin}, 0) & 3)"
    for node in ancestors:
        windowed = isinstance(node, exp.Window)
        if windowed or (_is_aggregate(node) and not isinstance(node.parent, exp.Window)):
            over = " OVER ()" if windowed else ""
            term = f"((total({term} & 1){over} > 0) + 2 * (total({term} & 2){over} > 0))"
    return term


def _is_aggregate(node: exp.Expr) -> bool:
    if isinstance(node, exp.Min | exp.Max):
        return not node.expressions
    if isinstance(node, exp.Anonymous):
        return node.name.lower() in _UNKNOWN_AGGREGATES
    return isinstance(node, exp.AggFunc)


def _distinct_as_groups(select: exp.Select) -> None:
    """Twins would make equal rows differ."""
    aggregated = any(_is_aggregate(n) or isinstance(n, exp.Window) for n in select.walk())
    if select.args.get("distinct") and not select.args.get("group") and not aggregated:
        select.set("distinct", None)
        select.set(
            "group", exp.Group(expressions=[_number(n + 1) for n in range(len(select.selects))])
        )


def _twin_aliases(source: exp.Expr) -> None:
    if (alias := source.args.get("alias")) and alias.columns:
        twins = [exp.to_identifier(c.name + TWIN, quoted=True) for c in alias.columns]
        alias.set("columns", alias.columns + twins)


def _twin_of(name: str, table: str) -> exp.Column:
    return exp.column(name + TWIN, table or None, quoted=True)


def _number(value: int) -> exp.Expr:
    return exp.Literal.number(value)
