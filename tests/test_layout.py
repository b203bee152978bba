import ast
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
LAYERS = [
    "sdk",
    "cli",
    "api",
    "runs",
    "graph",
    "nodes",
    "tools",
    "llm",
    "prompts",
    "migrations",
    "store",
    "domain",
]


def tree_of(path):
    return ast.walk(ast.parse(path.read_text(encoding="utf-8")))


def names_imported_by(path):
    """Our own dotted names, also those imported inside a function or only for type checking."""
    package = ["handiwork", *path.relative_to(ROOT).parts[:-1]]
    for node in tree_of(path):
        if isinstance(node, ast.ImportFrom):
            base = package[: len(package) - node.level + 1] if node.level else []
            module = base + (node.module.split(".") if node.module else [])
            names = [[*module, alias.name] for alias in node.names]
        else:
            names = [a.name.split(".") for a in node.names] if isinstance(node, ast.Import) else []
        yield from (name[1:] for name in names if name[0] == "handiwork")


def sources_of(layer):
    sources = list((ROOT / layer).rglob("*.py"))
    assert sources
    return sources


def file_of(name, sources):
    """The module or package that defines a dotted name."""
    paths = ROOT.joinpath(*name), ROOT.joinpath(*name[:-1])
    candidates = [file for path in paths for file in (Path(f"{path}.py"), path / "__init__.py")]
    return next(file for file in candidates if file in sources)


@pytest.mark.parametrize("layer", LAYERS)
def test_a_folder_imports_only_from_those_below_it(layer):
    allowed = LAYERS[LAYERS.index(layer) :]
    imports = [(path, name) for path in sources_of(layer) for name in names_imported_by(path)]
    assert [(path, name) for path, name in imports if name[0] not in allowed] == []


@pytest.mark.parametrize("layer", LAYERS[: LAYERS.index("runs")])
def test_a_front_end_uses_only_the_interface_of_the_engine(layer):
    insides = {"store", "services"}
    found = []
    for path in sources_of(layer):
        found += [(path, name) for name in names_imported_by(path) if insides & set(name)]
        attributes = (node for node in tree_of(path) if isinstance(node, ast.Attribute))
        found += [(path, ast.unparse(a)) for a in attributes if a.attr.lstrip("_") in insides]
    assert found == []


def test_no_import_leads_back_to_its_module():
    sources = {path for layer in LAYERS for path in sources_of(layer)}
    imports = {path: {file_of(n, sources) for n in names_imported_by(path)} for path in sources}
    assert set(TopologicalSorter(imports).static_order()) == sources  # a circle raises
