"""Evaluating a formula over cells and passages. Nothing in it is ever run as code."""

import ast
import re
from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal
from functools import reduce

from .amounts import Amount, FormulaError
from .cells import STRING, Series, read_address
from .facts import Fact, passage_fact
from .functions import FUNCTIONS, Operand, negated, operate
from .passages import quotation, words_in
from .sources import Sources
from .written import figures_in

_TOKEN = re.compile(rf"(?P<string>{STRING})|\b(?P<dataset>d\d+)\b|\b(?P<passage>p\d+)\b", re.ASCII)
_ONE_QUOTE = re.compile(r"""["'“]([^\[\]]*\[[^\[\]]+\][^\[\]]*)["'”]""")
_SPELLINGS = str.maketrans("×÷−（），", "*/-(),")
_SYMBOLS: dict[type, str] = {
    ast.Add: "+", ast.Sub: "−", ast.Mult: "×", ast.Div: "÷", ast.Eq: "=", ast.NotEq: "≠",
    ast.Lt: "<", ast.LtE: "≤", ast.Gt: ">", ast.GtE: "≥", ast.And: "and", ast.Or: "or",
}  # fmt: skip
_LONGEST, _LARGEST = 1000, 10**20


class NotQuoted(FormulaError):
    """No snapshot that was loaded holds the quotation."""

    def __init__(self, pattern: re.Pattern[str]) -> None:
        super().__init__(
            "Nothing that was read has these words. Copy them exactly from the source."
        )
        self.pattern = pattern


def evaluate(formula: str, sources: Sources, passages: Mapping[str, Fact] | None = None) -> Fact:
    """Raises FormulaError. `passages` are the figures that a prompt has numbered p1, p2…"""
    if len(formula) > _LONGEST:
        raise FormulaError(f"It is longer than {_LONGEST} characters.")
    evaluator = _Evaluator(sources, passages or {})
    try:
        result = evaluator.run(formula.strip())
    except (SyntaxError, RecursionError, MemoryError):
        raise FormulaError("It is not a formula. A cell is d1[1].Column.") from None
    except ArithmeticError:
        raise FormulaError("Its numbers are out of range.") from None
    if isinstance(result, Series):
        facts = list(result.facts.values())
        if facts and all(isinstance(fact.value, bool) and fact.origins for fact in facts):
            result = FUNCTIONS["all"](result)
        elif len(facts) == 1:
            result = facts[0]
    if isinstance(result, Series):
        raise FormulaError(
            "It names several cells. Name one row and one column, or use sum or max."
        )
    if isinstance(result.value, Amount) and not abs(result.value.number) < _LARGEST:
        raise FormulaError("Its numbers are out of range.")
    if not result.origins:
        raise FormulaError('It names no cell, and no passage as "words [figure] words".')
    return replace(result, name=re.sub(r"^\(([^()]*)\)$", r"\1", result.name))


class _Evaluator:
    def __init__(self, sources: Sources, passages: Mapping[str, Fact]) -> None:
        self._sources, self._passages = sources, passages
        self._operands: dict[str, Operand] = {}

    def run(self, formula: str) -> Operand:
        """Addresses and strings become names, and what is left is Python's own grammar."""
        if (quote := _ONE_QUOTE.fullmatch(formula)) and not re.search(r"\bd\d+[.\[]", formula):
            return self._quoted(quote[1])
        code, at = "", 0
        while token := _TOKEN.search(formula, at):
            name = f"_{len(self._operands)}"
            code += f"{formula[at : token.start()]} {name} "
            self._operands[name], at = self._operand(token)
        code = re.sub(r"(?<![<>=!])=(?!=)", "==", code + formula[at:]).translate(_SPELLINGS)
        return self._value(ast.parse(" ".join(code.replace("\0", "").split()), mode="eval").body)

    def _operand(self, token: re.Match[str]) -> tuple[Operand, int]:
        if name := token["dataset"]:
            if name not in self._sources.datasets:
                known = ", ".join(list(self._sources.outlines)[-20:]) or "none"
                raise FormulaError(f"No dataset has the id {name!r}. The datasets are: {known}.")
            return read_address(self._sources.datasets[name], token.string, token.end())
        if name := token["passage"]:
            if name not in self._passages:
                raise FormulaError(f"There is no {name}.")
            return self._passages[name], token.end()
        text = token["string"][1:-1]
        is_quote = re.search(r"\[.*\d.*\]", text)
        return self._quoted(text) if is_quote else Fact(text, name=f"“{text}”"), token.end()

    def _quoted(self, quote: str) -> Fact:
        pattern = quotation(quote)
        if not pattern or pattern.groups != 1 or not words_in(re.sub(r"\[[^\]]*\]", "", quote)):
            raise FormulaError('Quote a few words around one figure: "added [142,000] jobs".')
        for snapshot in self._sources.snapshots:
            if not (match := pattern.search(snapshot.text)):
                continue
            start, end = match.span(1)
            held = [
                f for f in self._sources.figures_of(snapshot) if f.start < end and f.end > start
            ]
            if len(held) != 1:
                raise FormulaError("Put exactly one figure between the brackets.")
            return passage_fact(snapshot, held[0])
        raise NotQuoted(pattern)

    def _value(self, node: ast.expr) -> Operand:
        match node:
            case ast.Name(id=name) if name in self._operands:
                return self._operands[name]
            case ast.Constant(value=int() | float() as number):
                return Fact(Amount(Decimal(repr(+number)).normalize() + 0), name=str(number))
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return self._named(negated(inner := self._value(operand)), f"−{inner.name}")
            case ast.UnaryOp(op=ast.UAdd(), operand=operand):
                return self._value(operand)
            case ast.BinOp(left=left, op=op, right=right) if type(op) in _SYMBOLS:
                return self._operate(_SYMBOLS[type(op)], self._value(left), self._value(right))
            case ast.BoolOp(op=op, values=values):
                return reduce(
                    lambda a, b: operate(_SYMBOLS[type(op)], a, b), map(self._value, values)
                )
            case ast.Compare(left=left, ops=ops, comparators=rest) if {*map(type, ops)} <= {
                *_SYMBOLS
            }:
                sides = [self._value(side) for side in (left, *rest)]
                links = map(operate, (_SYMBOLS[type(op)] for op in ops), sides, sides[1:])
                return reduce(lambda a, b: operate("and", a, b), links)
            case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]) if name in FUNCTIONS:
                return self._call(name, [self._value(argument) for argument in arguments])
        raise FormulaError(f"A formula has cells, + - * /, comparisons and {', '.join(FUNCTIONS)}.")

    def _operate(self, symbol: str, left: Operand, right: Operand) -> Operand:
        """A number that the user gave, such as a quantity or a rate, is as good as a source's."""
        result = operate(symbol, left, right)
        if isinstance(result, Fact) and isinstance(left, Fact) and isinstance(right, Fact):
            given = {
                f.value.size for f in figures_in(self._sources.goal) if isinstance(f.value, Amount)
            }
            if all(f.is_sure and (f.origins or f.amount().size in given) for f in (left, right)):
                return replace(result, is_sure=True)
        return result

    def _call(self, name: str, operands: list[Operand]) -> Operand:
        try:
            result = FUNCTIONS[name](*operands)
        except FormulaError:
            raise
        except (TypeError, AttributeError, ValueError):
            raise FormulaError(f"{name} does not take these arguments.") from None
        if name == "unit":
            result = self._with_stated_scale(result, operands[0])
        if name in ("unit", "convert", "round"):
            return result
        return self._named(result, f"{name}({', '.join(operand.name for operand in operands)})")

    def _with_stated_scale(self, result: Operand, before: Operand) -> Operand:
        """A multiple that `unit` added is the model's word, unless the value's source states it."""
        stated = self._sources.scales_for(before.origins)

        def vouched(new: Fact, old: Fact) -> Fact:
            is_added = old.origins and old.amount().scale == 1 != new.amount().scale
            is_added = is_added and old.amount().number == new.amount().number
            return (
                replace(new, is_sure=False)
                if is_added and new.amount().scale not in stated
                else new
            )

        if isinstance(result, Series) and isinstance(before, Series):
            facts = {at: vouched(fact, before.facts[at]) for at, fact in result.facts.items()}
            return replace(result, facts=facts)
        assert isinstance(result, Fact) and isinstance(before, Fact)
        return vouched(result, before)

    def _named(self, result: Operand, name: str) -> Operand:
        if isinstance(result, Series):
            return replace(result, name=name)
        return replace(result, name=name, is_calculated=True)
