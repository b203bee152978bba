"""One document as the isolated world sees it, and handles to its elements.

Scripts run beside the page's own, never among them. They can use the global `handiwork`, which
holds all that page/*.js exports, such as `shadowOf(element)` (closed roots too),
`childrenOf(element)`, `textOf(element)` and `cardsIn(list)`.
"""

import json
import secrets
from dataclasses import dataclass
from typing import Any

from ...domain.errors import ActionError
from .link import Gone, Link
from .scripts import PAGE, load_library, load_script

_CHANNEL = secrets.token_hex(8)
_WORLD = "handiwork"
_MODULES = sorted(path for path in PAGE.glob("*.js") if path.stem not in ("hook", "seed"))
"""Those two run among the page's own scripts."""
_PARSE_MS = 5000


class Stale(ActionError):
    """The element has left the page, or its list has reused it."""


async def install_hook(link: Link) -> None:
    """In the session's present documents, and in all later ones."""
    await link.send(
        "Page.addScriptToEvaluateOnNewDocument",
        source=f"({load_script(PAGE / 'hook.js', 'hook')})({json.dumps(_CHANNEL)})",
        includeCommandLineAPI=True,
        runImmediately=True,
    )


async def install_loader(link: Link) -> None:
    """Send the library once for all later documents, since it is larger than most pages.

    It runs only in those that are entered.
    """
    source = f"globalThis.loadHandiwork = () => {load_library(*_MODULES)}"
    await link.send("Page.addScriptToEvaluateOnNewDocument", source=source, worldName=_WORLD)


class Frame:
    """Valid until its document is replaced. After that, every call raises Gone."""

    def __init__(self, link: Link, library: str, owner: "Element | None") -> None:
        self.link = link
        self.owner = owner
        """The <iframe> that holds it; None for a tab's top document."""
        self.url = ""
        self.indexes: dict[int, int] = {}
        """The run's index for each element id that the model has been shown."""
        self._library = library

    @classmethod
    async def enter(cls, link: Link, frame_id: str, owner: "Element | None") -> "Frame":
        world = await link.send("Page.createIsolatedWorld", frameId=frame_id, worldName=_WORLD)

        async def load(library: str) -> Any:
            reply = await link.send(
                "Runtime.evaluate",
                expression=f"globalThis.handiwork ??= {library}",
                contextId=world["executionContextId"],
            )
            return _result(reply).get("objectId")

        # A document that is older than the loader has none.
        loaded = await load("globalThis.loadHandiwork?.()")
        frame = cls(link, loaded or await load(load_library(*_MODULES)), owner)
        frame.url = await frame.run("start", _CHANNEL, _PARSE_MS if owner else 0)
        return frame

    async def call(self, source: str, *args: Any, seconds: float | None = None) -> Any:
        """The JSON result of a JavaScript function, which may be async."""
        return await self.invoke(source, None, args, seconds)

    async def find(self, source: str, *args: Any) -> "Element | None":
        """A handle for the element that a JavaScript function returns, if it returns one."""
        return self.handle(await self.call(source, *args))

    async def run(self, name: str, *args: Any, seconds: float | None = None) -> Any:
        """Like `call`, for a function that page/*.js exports."""
        return await self.invoke(f"this.{name}", None, args, seconds)

    def handle(self, result: Any) -> "Element | None":
        """The handle for an element within the result of a call."""
        return Element(self, result["element"]) if result else None

    async def invoke(
        self, source: str, element: int | None, args: tuple[Any, ...], seconds: float | None
    ) -> Any:
        reply = await self.link.send(
            "Runtime.callFunctionOn",
            seconds,
            objectId=self._library,
            functionDeclaration=f"function (...a) {{ return this.invoke(({source}\n), ...a) }}",
            arguments=[{"value": element}, {"value": json.dumps(args)}],
            awaitPromise=True,
        )
        outcome = json.loads(_result(reply)["value"])
        if refusal := outcome.get("refusal"):
            if refusal.startswith("stale: "):
                raise Stale(f"That element is {refusal}. Nothing was done.")
            raise ActionError(f"Cannot do that with this element: {refusal}.")
        return outcome.get("value")

    async def remote(self, name: str, *args: Any, **options: Any) -> Any:
        """DevTools' own description of what an exported function returns."""
        reply = await self.link.send(
            "Runtime.callFunctionOn",
            objectId=self._library,
            functionDeclaration=f"function (...a) {{ return this.{name}(...a) }}",
            arguments=[a if isinstance(a, dict) else {"value": a} for a in args],
            **options,
        )
        return _result(reply)

    async def adopt_closed_roots(self) -> bool:
        """Finds those that were declared in HTML, or made before the hook was in place."""
        deep = {"includeShadowTree": "all", "maxNodeDepth": 0}
        options = {"serialization": "deep", "maxDepth": 2, "additionalParameters": deep}
        hosts = await self.remote("takeHosts", serializationOptions=options)
        nodes = (host.get("value", {}) for host in hosts["deepSerializedValue"]["value"])
        roots = [root["value"] for node in nodes if (root := node.get("shadowRoot"))]
        closed = [root["backendNodeId"] for root in roots if root.get("mode") == "closed"]
        for node in closed:
            # An object's id has the form "isolate.context.number".
            context = int(self._library.split(".")[1])
            found = await self.link.send(
                "DOM.resolveNode", backendNodeId=node, executionContextId=context
            )
            await self.remote("adoptRoot", {"objectId": found["object"]["objectId"]})
        return bool(closed)


@dataclass(frozen=True)
class Element:
    frame: Frame
    id: int

    async def call(self, source: str, *args: Any, seconds: float | None = None) -> Any:
        """The JSON result of `source(element, *args)`. The element is also its `this`."""
        return await self.frame.invoke(source, self.id, args, seconds)

    async def find(self, source: str, *args: Any) -> "Element | None":
        return self.frame.handle(await self.call(source, *args))

    async def run(self, name: str, *args: Any) -> Any:
        return await self.call(f"this.{name}", *args)

    async def object_id(self) -> str:
        return (await self.frame.remote("elementOf", self.id))["objectId"]


def _result(reply: Any) -> Any:
    if failure := reply.get("exceptionDetails"):
        description = failure.get("exception", {}).get("description", failure["text"])
        if "stale: " in description:
            raise Gone("The element has left the page.")
        raise ActionError(f"A script failed in the page: {description[:300]}")
    return reply["result"]
