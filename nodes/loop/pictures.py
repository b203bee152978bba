"""A step's screenshot, for people, and where on it the step's targets are."""

import asyncio
import logging
from collections.abc import Sequence
from typing import Any

from ...domain.actions import Call
from ...domain.journal import Place
from ...domain.state import SubTask
from ...tools.browser.environment import BrowserEnvironment
from ...tools.browser.live import target_boxes
from ..context import RunContext

log = logging.getLogger(__name__)

# A model that answers sooner than this is not made to share the browser with a screenshot.
_DELAY = 0.25


async def take_picture(context: RunContext, task: SubTask) -> bytes | None:
    if not context.scope.settings.screenshots:
        return None
    await asyncio.sleep(_DELAY)
    try:
        return await (await context.environment(task)).picture()
    except Exception:
        log.debug("No screenshot for this step", exc_info=True)
        return None


async def keep_picture(
    context: RunContext, task: SubTask, place: Place, jpeg: bytes, calls: Sequence[Call]
) -> dict[str, Any]:
    """Store the screenshot, and return what the step's event says of it."""
    file = await context.scope.workspace.save_file(f"{place.id}.jpg", jpeg, "screenshot")
    environment = await context.environment(task)
    in_browser = isinstance(environment, BrowserEnvironment)
    return {
        "screenshot": file.id,
        "targets": await target_boxes(environment, calls) if in_browser else [],
    }
