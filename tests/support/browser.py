"""Driving a browser environment as the loop does. Import the `browser` fixture to use it."""

import re
import time
from urllib.parse import quote

import pytest

from handiwork.domain.actions import Call
from handiwork.tools.browser.toolkit import BrowserToolkit

from .http import Response

_ELEMENT = re.compile(r"\[(\d+)\]<(.*?)(?=\[\d+\]<|$)", re.MULTILINE)
_PRELUDE = (
    "<meta charset=utf-8><script>const tell = "
    "v => fetch('/told?v=' + encodeURIComponent(v), {keepalive: true})</script>"
)


class Browser:
    """`page` is the latest observation. A page's `tell(value)` lands in `told`."""

    def __init__(self, toolkit, env, site):
        self.toolkit, self.env, self.site = toolkit, env, site
        self.page = ""
        self.other_site = site.url.replace("127.0.0.1", "localhost")
        site.pages["/told"] = Response("")
        site.pages["/slow"] = lambda request: time.sleep(float(request.query["s"])) or "done"

    @property
    def told(self):
        return [request.query["v"] for request in self.site.hits("/told")]

    def serve(self, **pages):
        """Each keyword is a path: HTML, or anything else that `Site` serves."""
        for name, page in pages.items():
            self.site.pages[f"/{name}"] = _PRELUDE + page if isinstance(page, str) else page

    async def open(self, page, **others):
        """Serves `page` at / and goes there. Returns the observation."""
        self.serve(**{"": page}, **others)
        await self.do("go_to_url", url=self.url())
        return self.page

    def url(self, path=""):
        return f"{self.site.url}/{quote(path)}"

    async def look(self):
        self.page = (await self.env.observe()).text
        return self.page

    def line(self, label):
        """The shortest element that contains the label, such as `[3]<button>Save`."""
        found = [match for match in _ELEMENT.finditer(self.page) if label in match[2]]
        assert found, f"no element is labelled {label!r} in:\n{self.page}"
        return min(found, key=lambda match: len(match[2]))[0].strip()

    def index(self, label):
        return int(self.line(label)[1:].partition("]")[0])

    async def inspect(self, name, **arguments):
        return await self.env.inspect(Call(name=name, arguments=arguments))

    async def do(self, name, **arguments):
        """Runs an action, then looks again. Returns its result, or raises its ActionError."""
        action = next(a for a in await self.toolkit.actions() if a.name == name)
        self.env.begin(action, await self.inspect(name, **arguments))
        result = await action.run(self.env, **action.validate(arguments))
        await self.look()
        return result

    async def click(self, label):
        return await self.do("click_element", index=self.index(label))

    async def type(self, label, text):
        return await self.do("input_text", index=self.index(label), text=text)


@pytest.fixture
async def open_browser(chromium, site, store):
    """Makes a Browser for a scope. All are closed after the test, and before the store."""
    toolkits = []

    async def open_browser(scope, task_id="task"):
        toolkits.append(BrowserToolkit(chromium, scope))
        return Browser(toolkits[-1], await toolkits[-1].open(task_id), site)

    yield open_browser
    for toolkit in toolkits:
        await toolkit.close()


@pytest.fixture
async def browser(chromium, scope, site):
    toolkit = BrowserToolkit(chromium, scope)
    yield Browser(toolkit, await toolkit.open("task"), site)
    await toolkit.close()
