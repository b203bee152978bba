"""This script lists the messages that the catalogue has no Chinese for, ready to be pasted in.

A message is any wording that reaches an error or a warning within its module. With `--unused`,
the script lists the catalogue's entries that the source no longer holds.
"""

# pyright: reportMissingImports=false
import ast
import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from handiwork.domain import errors
from handiwork.domain.catalogue.messages import translations

ROOT = Path(__file__).parents[1]
_SERVER = ("api", "domain", "graph", "llm", "nodes", "runs", "store", "tools")
_ERRORS = {name for name, value in vars(errors).items() if isinstance(value, type)}
_TELLERS = {"problem", "RefusedBody", "warn", "warnings.append", "problems.append"}
_PROSE = re.compile(r"[A-Za-z]{2}.* .*[A-Za-z]{2}|^[A-Z][a-z]+ \{\}\.$")


def modules() -> dict[Path, ast.Module]:
    paths = sorted(path for folder in _SERVER for path in (ROOT / folder).rglob("*.py"))
    return {path.relative_to(ROOT): ast.parse(path.read_bytes()) for path in paths}


def untranslated() -> dict[str, Path]:
    """Return each message that the catalogue lacks, with the file that says it."""
    trees = modules()
    tellers = _ERRORS | _TELLERS | _subclasses(list(trees.values()))
    found: dict[str, Path] = {}
    for path, tree in trees.items():
        # A validator's ValueError is shown as the reason for a refusal.
        names = tellers | {"ValueError"} if path.parts[0] == "domain" else tellers
        found |= dict.fromkeys(_messages(tree, names), path)
    return {message: path for message, path in found.items() if message not in translations()}


def unused() -> list[str]:
    nodes = (node for tree in modules().values() for node in ast.walk(tree))
    written = {line for node in nodes for line in _lines(node)}
    own = translations().keys() - {*translations("libraries"), *translations("composed")}
    return sorted(own - written)


def _subclasses(trees: list[ast.Module]) -> set[str]:
    classes = (n for tree in trees for n in tree.body if isinstance(n, ast.ClassDef))
    return {c.name for c in classes if any(ast.unparse(base) in _ERRORS for base in c.bases)}


def _messages(tree: ast.Module, tellers: set[str]) -> Iterator[str]:
    shared = _values([n for n in tree.body if isinstance(n, ast.Assign | ast.AnnAssign)])
    functions = [n for n in ast.walk(tree) if isinstance(n, ast.FunctionDef | ast.AsyncFunctionDef)]
    for function in functions:
        returns = (n for n in ast.walk(function) if isinstance(n, ast.Return))
        if function.returns and ast.unparse(function.returns).startswith("str"):
            shared[function.name] += [n.value for n in returns if n.value]
    for function in functions:
        calls = (n for n in ast.walk(function) if isinstance(n, ast.Call))
        for call in calls:
            parts = ast.unparse(call.func).split(".")
            if tellers & {parts[-1], ".".join(parts[-2:])} or _makes_error(call, function):
                values = shared | _values([function])
                for argument in call.args:
                    yield from _wording(argument, values)


def _makes_error(call: ast.Call, function: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    """Tell whether the call's result is returned as an error, whichever class was chosen."""
    returned = (node.value for node in ast.walk(function) if isinstance(node, ast.Return))
    return bool(function.returns and ast.unparse(function.returns) in _ERRORS and call in returned)


def _values(roots: list[ast.AST]) -> dict[str, list[ast.expr]]:
    """Return what is assigned to each name."""
    values: dict[str, list[ast.expr]] = defaultdict(list)
    for node in (node for root in roots for node in ast.walk(root)):
        match node:
            case ast.Assign(targets=[target], value=value) | ast.AugAssign(target, _, value):
                for name in ast.walk(target):
                    if isinstance(name, ast.Name) and isinstance(name.ctx, ast.Store):
                        values[name.id].append(value)
            case ast.AnnAssign(ast.Name(name), _, value) if value:
                values[name].append(value)
    return values


def _wording(node: ast.AST, values: dict[str, list[ast.expr]]) -> Iterator[str]:
    """Yield the wording that an expression may evaluate to. Each name is followed once."""
    yield from (line for line in _lines(node) if _PROSE.search(line))
    match node:
        case ast.Name(name) | ast.Attribute(ast.Name("self"), name):
            parts = values.pop(name, [])
        case ast.JoinedStr():
            parts = [part.value for part in node.values if isinstance(part, ast.FormattedValue)]
        case ast.IfExp():
            parts = [node.body, node.orelse]
        case ast.Call(ast.Attribute(owner, "get" | "format" | "join" | "strip")):
            parts = [owner, *node.args]
        case ast.Call():
            parts = [node.func]
        case ast.Dict():
            parts = node.values
        case _:
            parts = ast.iter_child_nodes(node)
    for part in parts:
        yield from _wording(part, values)


def _lines(node: ast.AST) -> list[str]:
    """Write a string literal as the catalogue does: line by line, with `{}` for each value."""
    if not isinstance(node, ast.JoinedStr | ast.Constant):
        return []
    text = "".join(
        str(part.value).replace("{", "{{").replace("}", "}}")
        if isinstance(part, ast.Constant)
        else "{}"
        for part in (node.values if isinstance(node, ast.JoinedStr) else [node])
    )
    return [line.strip(" ;:,") for line in text.split("\n")]


if __name__ == "__main__":
    if "--unused" in sys.argv:
        print(*unused(), sep="\n")
    else:
        for message, path in untranslated().items():
            print(f'{path}\t{json.dumps(message, ensure_ascii=False)}: "",')
