"""Real component libraries from node_modules, served by a test's site."""

import mimetypes
from pathlib import Path

import pytest

from .http import Response

MODULES = Path(__file__).parents[2] / "node_modules"

ANTD = [
    "react/umd/react.production.min.js",
    "react-dom/umd/react-dom.production.min.js",
    "dayjs/dayjs.min.js",
    "antd/dist/antd.min.js",
]
ELEMENT = ["element-ui/lib/theme-chalk/index.css", "vue/dist/vue.min.js", "element-ui/lib/index.js"]
AG_GRID = ["ag-grid-community/dist/ag-grid-community.min.js"]
JQUERY = ["jquery/dist/jquery.min.js"]

_START = """<h1>Stores</h1><div id=app></div><script>
const times = (n, make) => [...Array(n).keys()].map(make);
const crates = n => times(n, i => ({key: i, crate: 'C-' + (100 + i), town: 'Town ' + i % 5, kg: i * 3}));
const h = (...parts) => React.createElement(...parts);
const mount = element => ReactDOM.createRoot(app).render(element);
const columns = ['Crate', 'Town', 'Kg'].map(title => ({title, dataIndex: title.toLowerCase(), width: 200}));
</script>"""  # noqa: E501


def crates(count):
    """The rows that a page's `crates(count)` makes."""
    return [[f"C-{100 + i}", f"Town {i % 5}", i * 3] for i in range(count)]


def _reply(path):
    kind = mimetypes.guess_type(path.name)[0] or "application/octet-stream"
    return lambda _: Response(path.read_bytes(), 200, {"Content-Type": f"{kind}; charset=utf-8"})


def page_with(site, files, script, html=""):
    """A page that loads the files, then runs the script. A folder is only served."""
    tags = []
    for file in files:
        if not (path := MODULES / file).exists():
            pytest.skip("needs `npm install`")
        for each in path.rglob("*") if path.is_dir() else [path]:
            site.pages[f"/lib/{each.relative_to(MODULES).as_posix()}"] = _reply(each)
        if path.suffix == ".css":
            tags.append(f"<link rel=stylesheet href=/lib/{file}>")
        elif path.is_file():
            tags.append(f"<script src=/lib/{file}></script>")
    return f"{_START}{html}{''.join(tags)}<script>{script}</script>"


async def show(browser, files, script, ready, html=""):
    """Opens such a page and waits for the words `ready`. Returns the observation."""
    await browser.open(page_with(browser.site, files, script, html))
    if ready not in browser.page:
        await browser.do("wait_for", text=ready, seconds=20)
    return browser.page
