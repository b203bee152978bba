"""The map agent's equipment: AMap's own tools, and `route`."""

import asyncio
import json
import re
from collections.abc import Sequence
from typing import Any

from ...domain.actions import ActionResult, Observation
from ...domain.catalogue import Phrases
from ...domain.errors import ActionError
from ...domain.files import StoredFile, safe_name
from ...domain.settings import Settings
from ...prompts import prompt
from ..action import Action, action
from ..environment import Environment, Offer
from ..scope import Scope
from . import picture, tables
from .amap import Amap
from .places import find_place
from .route import Mode, Route, find_route

_say = Phrases("maps")


def map_available(settings: Settings) -> bool:
    return bool(settings.amap_key and settings.amap_key.get_secret_value().strip())


class MapEnvironment(Environment):
    def __init__(self, scope: Scope, amap: Amap, actions: Offer) -> None:
        super().__init__(scope, actions)
        self.amap = amap

    async def observe(self) -> Observation:
        return Observation("\n".join(self.amap.servers.problems))


class MapToolkit:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._environment: MapEnvironment | None = None

    @property
    def problems(self) -> list[str]:
        """For the user, once `actions` has returned. The model sees them in its observation."""
        return self._environment.amap.servers.problems if self._environment else []

    async def actions(self) -> Sequence[Action]:
        return [route, *await self._shared().amap.servers.actions()]

    async def open(self, task_id: str) -> Environment:
        return self._shared()

    async def close(self) -> None:
        if self._environment:
            await self._environment.amap.servers.aclose()

    def _shared(self) -> MapEnvironment:
        """Sub-tasks keep no state of their own here."""
        if self._environment is None:
            self._environment = MapEnvironment(
                self._scope, Amap(self._scope.settings), self.actions
            )
        return self._environment


@action(reads_only=True)
async def route(
    environment: MapEnvironment,
    origin: str,
    destination: str,
    mode: Mode = "driving",
    city: str = "",
) -> ActionResult:
    """Distance, time, every step, an AMap link and a map. A place is a Chinese name or address,
    or "lng,lat name". Give city when both are in one."""
    scope, amap = environment.scope, environment.amap
    start, end = [await find_place(amap, place, city) for place in (origin, destination)]
    found = await find_route(amap, start, end, mode)
    title = tables.title_of(found, scope.language)
    text = await asyncio.to_thread(_record, found)
    source = await scope.workspace.snapshot("tool", found.asked, f"AMap: {title}", text)
    overview = await scope.workspace.add_dataset(tables.overview(found, source, scope.language))
    steps = None
    if found.steps:
        steps = await scope.workspace.add_dataset(tables.directions(found, source, scope.language))
    try:
        image, no_image = await _stored_picture(environment, found, title), ""
    except ActionError as error:
        image, no_image = None, str(error)
    return ActionResult(
        text=prompt(
            "maps/route", route=found, overview=overview, steps=steps, image=image, why=no_image
        ),
        datasets=[dataset.id for dataset in (overview, steps) if dataset],
        files=[image.id] if image else [],
        warnings=[] if image else [_say(scope.language, "no_picture", why=no_image)],
    )


async def _stored_picture(environment: MapEnvironment, found: Route, title: str) -> StoredFile:
    data, kind = await picture.route_picture(environment.amap, found)
    # The name goes into Markdown, where a bracket or a space would break it.
    ends = re.sub(r"\W+", "-", f"{found.origin.name} {found.destination.name}").strip("-")
    return await environment.scope.workspace.save_file(
        safe_name(f"map-{found.mode}-{ends}.{kind}"),
        data,
        "download",
        media_type=f"image/{kind}",
        title=title,
        origin=environment.amap.address_of(picture.PATH),
    )


def _record(found: Route) -> str:
    """What was asked and answered. Thousands of coordinates would make any figure seem found."""
    ends = [f"{p.name} {p.location} {p.found_as}" for p in (found.origin, found.destination)]
    answer = json.dumps(_without_geometry(found.answer), ensure_ascii=False, indent=1)
    return "\n".join([*ends, found.link, answer])


def _without_geometry(value: Any) -> Any:
    if isinstance(value, dict):
        return {k: _without_geometry(v) for k, v in value.items() if k not in ("polyline", "tmcs")}
    return [_without_geometry(item) for item in value] if isinstance(value, list) else value
