"""Vectors for texts, from an OpenAI-compatible embeddings endpoint."""

import math
from collections.abc import Sequence
from typing import Any

from ..domain.errors import ConfigError
from ..domain.settings import Settings
from ..domain.settings.model import ModelChoice
from .backoff import Backoff
from .endpoint import MAIN, resolve
from .faults import Fault, Kind
from .line import Line
from .presets import LOCAL, preset_named
from .reply import well_formed

BATCH = 10
"""The most texts that Qwen takes in one request."""

_PREFIX = f"{MAIN}EMBEDDINGS__"


class Embedder:
    def __init__(self, settings: Settings) -> None:
        choice = ModelChoice.model_validate(settings.embeddings or {})
        if not choice.model:
            raise ConfigError(f"Set {_PREFIX}MODEL to the name of an embedding model.")
        if (
            not choice.base_url
            and preset_named(choice.provider or settings.provider or "") is LOCAL
        ):
            raise ConfigError(f"The provider local makes no embeddings. Set {_PREFIX}PROVIDER.")
        self._endpoint = resolve(settings, choice, _PREFIX)
        self._body = {**(choice.extra_body or {}), "model": choice.model}
        self._retries = min(settings.model_retries, 2)
        self._line = Line(self._endpoint, min(settings.model_timeout, 60))
        self.name = f"{choice.model} at {self._endpoint.host}"

    async def embed(self, texts: Sequence[str]) -> list[list[float]]:
        """One vector for each of up to BATCH texts. Raises a ModelError."""
        body = {**self._body, "input": list(map(well_formed, texts)), "encoding_format": "float"}
        connection, backoff = await self._line.open(), Backoff(self._retries)
        while True:
            try:
                return _vectors(await connection.fetch("embeddings", body), len(texts))
            except Fault as fault:
                try:
                    await backoff.wait(fault)
                except Fault as last:
                    raise last.explain(self._endpoint) from None

    async def aclose(self) -> None:
        await self._line.aclose()


def _vectors(reply: Any, count: int) -> list[list[float]]:
    try:
        items = sorted(reply["data"], key=lambda item: item.get("index") or 0)
        vectors = [[float(number) for number in item["embedding"]] for item in items]
    except (AttributeError, KeyError, TypeError, ValueError):
        vectors = []
    usable = [vector for vector in vectors if math.hypot(*vector) < 1e18]
    if not len(usable) == len(vectors) == count or len(set(map(len, usable))) != 1:
        raise Fault(Kind.ADDRESS, "the reply does not hold one usable vector for each text")
    return usable
