"""A run's log as server-sent events."""

from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any

from sse_starlette import EventSourceResponse

from ..domain.errors import NotFound
from ..domain.events import Event
from ..runs.engine import Engine
from .markup import Marker

STREAM: dict[int | str, dict[str, Any]] = {
    200: {
        "model": Event,
        "description": "Server-sent events: an `id:` line and one `data:` line of this JSON each.",
    }
}


class EventStream(EventSourceResponse):
    media_type = "text/event-stream"


def sse(lines: AsyncIterator[Any]) -> EventStream:
    # `no-transform` keeps a compressing proxy from holding events back.
    return EventStream(
        lines, headers={"Cache-Control": "no-store, no-transform"}, ping=10, sep="\n"
    )


def stream_run(
    engine: Engine, run_id: str, after: int, marker: Marker | None = None
) -> EventStream:
    async def lines() -> AsyncIterator[bytes]:
        with suppress(NotFound):  # deleted while it was being read
            async for event in engine.reader.follow(run_id, after):
                data = await marker.mark(event) if marker else event.json
                yield f"id: {event.seq}\ndata: {data}\n\n".encode()

    response = sse(lines())
    response.headers["X-Run-Id"] = run_id
    return response
