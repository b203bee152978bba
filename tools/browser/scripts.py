"""Turns the ES modules in .js files into source that a page can evaluate."""

import re
from collections import Counter
from functools import cache
from pathlib import Path

PAGE = Path(__file__).parent / "page"

_IMPORT = re.compile(r"""^import\s([^;]*?)\sfrom\s["']([^"']+)["'];$""", re.MULTILINE)
_EXPORT = re.compile(r"^export (?=(?:async )?(?:function\*?|const|class) (\w+))", re.MULTILINE)
_FUNCTION = re.compile(r"^(?:export )?(?:async )?function\*? (\w+)", re.MULTILINE)


@cache
def load_script(path: Path, name: str) -> str:
    """The source of the function that a module exports as `name`, with all that it imports.

    The modules share one scope, so their top-level names must differ.
    """
    source, _ = _bundle(path)
    return f"function (...args) {{\n{source}\nreturn {name}.apply(this, args);\n}}"


@cache
def load_library(*paths: Path, beside_observer: bool = False) -> str:
    """An expression whose value is an object with everything that the modules export.

    With `beside_observer`, what they import from page/ comes from its running copy. Only that one
    knows the closed shadow roots, and which of the page's timers an action started.
    """
    source, names = _bundle(*paths, running=PAGE.resolve() if beside_observer else None)
    return f"(() => {{\n{source}\nreturn {{{', '.join(names)}}};\n}})()"


def _bundle(*paths: Path, running: Path | None = None) -> tuple[str, list[str]]:
    sources: dict[Path, str] = {}
    seen: set[Path] = set()
    borrowed: set[str] = set()

    def add(path: Path) -> None:
        if path not in seen:
            seen.add(path)
            source = path.read_text(encoding="utf-8")
            for names, imported in _IMPORT.findall(source):
                if (module := (path.parent / imported).resolve()).parent == running:
                    borrowed.update(re.findall(r"\w+", names))
                else:
                    add(module)
            sources[path] = _IMPORT.sub("", source)

    for path in paths:
        add(path.resolve())
    whole = "\n".join(sources.values())
    if borrowed:
        whole = f"const {{{', '.join(sorted(borrowed))}}} = globalThis.handiwork;\n{whole}"
    # JavaScript refuses a second const or class, but lets a second function replace the first.
    if twice := [name for name, count in Counter(_FUNCTION.findall(whole)).items() if count > 1]:
        raise ValueError(f"Two of the modules define {', '.join(twice)}.")
    return _EXPORT.sub("", whole), _EXPORT.findall(whole)
