"""The `tools` agent's equipment: the web without a browser, files, documents and code."""

from collections.abc import Sequence
from typing import Any, cast

from ...domain.actions import Observation
from ...prompts import escape_indexes, prompt
from ..action import Action, actions_in
from ..data import actions as data
from ..environment import Environment, Offer, Toolkit
from ..files import actions as files
from ..files.names import describe
from ..render.renderer import Printer
from ..sandbox.actions import every_sandbox_action, sandbox_actions
from ..scope import Scope
from ..search.actions import search_actions
from . import clock, documents, location, web

_MOST_FILES = 20


def _plain_actions() -> list[Action]:
    """Every agent has `query`, so it is left out here."""
    found = actions_in(web, documents, files, data, clock, location)
    return [each for each in found if each is not data.query]


def every_general_action() -> list[Action]:
    """List the toolkit's own actions for their traits. Those made here cannot be run."""
    unused = cast(Any, None)
    made = [*search_actions(None, unused), documents.document_writer(unused)]
    return [*made, *_plain_actions(), *every_sandbox_action()]


class WorkspaceEnvironment(Environment):
    async def observe(self) -> Observation:
        stored = await self.scope.workspace.files()
        text = prompt(
            "workspace",
            today=self.scope.now().date(),
            files=[describe(file) for file in stored[-_MOST_FILES:]],
            earlier=len(stored[:-_MOST_FILES]),
        )
        return Observation(escape_indexes(text))


class GeneralToolkit:
    """`browser` is borrowed for searching, and is its owner's to close."""

    def __init__(
        self, scope: Scope, printer: Printer, browser: Toolkit | None, extra: Offer
    ) -> None:
        self._scope = scope
        self._extra = extra
        self._searches = search_actions(browser, extra)
        self._write_document = documents.document_writer(printer)
        self._environment = WorkspaceEnvironment(scope, self.actions)

    async def actions(self) -> Sequence[Action]:
        return [
            *self._searches,
            *_plain_actions(),
            self._write_document,
            *await sandbox_actions(self._scope.settings),
            *await self._extra(),
        ]

    async def open(self, task_id: str) -> Environment:
        """Sub-tasks share one, because all of its state is in the store."""
        return self._environment

    async def close(self) -> None:
        """Nothing outlasts an action."""
