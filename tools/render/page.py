"""One self-contained HTML file from a template and its receipts."""

import base64
import hashlib
import re
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from ...domain.files import StoredFile
from ...domain.large_json import large_json
from ..scope import Scope
from .office.excel import export_bundle
from .receipts import PageReceipts, spans, web_link

_ASSETS = Path(__file__).parent / "assets"
_MODULES = ("data", "receipts", "zip", "export", "arranging", "grid", "chart", "main")

_templates = Environment(
    loader=FileSystemLoader(_ASSETS),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.filters.update(spans=spans, web_link=web_link, export_bundle=export_bundle)


def build_page(template: str, receipts: PageReceipts, title: str, **variables: Any) -> str:
    payload = large_json(receipts.payload())
    return _templates.get_template(template).render(
        variables,
        title=title,
        receipts=receipts,
        words=receipts.words,
        payload=Markup(payload.replace("<", "\\u003c")),
        script=Markup(_script()),
        # Only this script runs, whatever else might find its way into the page.
        script_hash=_hash(_script()),
    )


def part(macro: str, receipts: PageReceipts, *arguments: Any) -> str:
    """The HTML of one macro of parts.html."""
    return str(getattr(_templates.get_template("parts.html").module, macro)(receipts, *arguments))


async def save_artifact(
    scope: Scope, title: str, suffix: str, data: str | bytes, *, renderer: str = "document"
) -> StoredFile:
    if isinstance(data, str):
        data = data.encode("utf-8", errors="replace")
    return await scope.workspace.save_rendered(renderer, title, suffix, data)


@cache
def _script() -> str:
    """The modules as one, since an inline script can import nothing."""
    text = "\n".join((_ASSETS / f"{name}.js").read_text(encoding="utf-8") for name in _MODULES)
    return re.sub(r'(?m)^import [^;]+ from "[^"]+";\n|^export ', "", text)


def _hash(script: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"
