"""One model at one endpoint, and what has been learnt about it."""

import asyncio
import re
from contextlib import suppress
from typing import Any

from .dialect import Feature
from .endpoint import Endpoint
from .faults import Fault, Kind
from .line import Line
from .presets import PRESETS
from .window import Window

# Their chat templates put the opening think tag in the prompt.
_THINKS_UNMARKED = re.compile(r"\br1\b|qwq|thinking", re.I)
# What these servers call the owner of a model that they list.
_OWNERS = {"llamacpp": "llama.cpp", "library": "ollama"}
_LISTING_SECONDS = 5


class Model:
    def __init__(self, endpoint: Endpoint, timeout: float, retries: int) -> None:
        self.endpoint = endpoint
        self.retries = retries
        self.line = Line(endpoint, timeout)
        self.window = Window(
            endpoint.context_tokens, endpoint.max_output_tokens, use_all=endpoint.context_is_set
        )
        self.name = endpoint.model
        self.avoid: set[Feature] = set(endpoint.avoid)
        self._is_unknown = not endpoint.avoid and endpoint.base_url.startswith("http://")
        self.proven: set[Feature | None] = set()
        """The modes in which it has given a usable reply."""
        self.thinks_unmarked = bool(_THINKS_UNMARKED.search(self.name or ""))
        self.needs_more = False
        """Whether a reply ran into the usual limit, and came whole under a raised one."""
        self.thinks_too_long = False
        """Whether thinking has used up a reply's limit."""

    def __str__(self) -> str:
        return f"{self.name or 'the model'} at {self.endpoint.host}"

    async def served_name(self) -> str:
        """The configured name, or else the first chat model that the server lists."""
        if not self.name:
            self.name = next(iter(await self.listed_names()), None)
            self.thinks_unmarked = bool(_THINKS_UNMARKED.search(self.name or ""))
        if not self.name:
            raise Fault(Kind.ADDRESS, "it lists no chat model")
        return self.name

    async def recognise(self) -> None:
        """Give a server of the user's own its preset, even if only its address was set.

        llama.cpp and Ollama take a forced tool call and then ignore it, so no refusal would tell.
        """
        if not self._is_unknown:
            return
        await self.line.open()
        with suppress(Fault, TimeoutError):
            async with asyncio.timeout(_LISTING_SECONDS):
                owners = {str(model.get("owned_by")) for model in await self._listed()}
            if len(owners) == 1 and (name := _OWNERS.get(owners.pop())):
                self.avoid |= PRESETS[name].avoid
        self._is_unknown = False

    async def listed_names(self) -> list[str]:
        """The chat models that the server lists."""
        names = (str(model.get("id")) for model in await self._listed())
        return [name for name in names if "embed" not in name.lower()]

    async def _listed(self) -> list[dict[str, Any]]:
        listing = await (await self.line.open()).fetch("models")
        return [model for model in listing.get("data") or () if isinstance(model, dict)]
