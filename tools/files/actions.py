"""Viewing and editing files by name."""

import asyncio
from collections.abc import Callable
from weakref import WeakValueDictionary

from ...domain.actions import ActionResult
from ...domain.errors import ActionError
from ...domain.files import StoredFile
from ..action import action
from ..environment import Environment
from ..scope import Scope
from .history import revise, save_again, undo
from .names import checked_name, describe, find_file, newest
from .paging import lines_of, matches, window
from .reading import view_of
from .text import Text, editable

_MOST_FIND_CHARACTERS = 200
_NOT_TEXT = (".pdf", ".docx", ".xlsx", ".pptx", ".png", ".jpg", ".jpeg", ".zip")
# Sub-tasks run side by side, and two edits of one version would lose the first.
_editing: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()


@action(reads_only=True, among={"name": "file"})
async def view_file(
    environment: Environment, name: str, line: int = 1, column: int = 1, find: str = ""
) -> ActionResult:
    """A piece of a text, PDF or Office file; or the places that hold `find`."""
    if len(find) > _MOST_FIND_CHARACTERS or "\n" in find:
        raise ActionError(f"`find` takes one line of up to {_MOST_FIND_CHARACTERS} characters.")
    file = await find_file(environment.scope.workspace, name)
    text = await view_of(environment.scope, file)
    place = max(line, 1), max(column, 1)
    if find:
        return ActionResult(text=await asyncio.to_thread(matches, text, find, *place))
    return ActionResult(text=await asyncio.to_thread(window, text, *place))


@action(effect="edits", needs_model="to write")
async def create_file(
    environment: Environment, name: str, text: str, scratch: bool = False
) -> ActionResult:
    """Write a text file, which the user gets unless it is scratch."""
    scope, name = environment.scope, checked_name(name)
    if name.lower().endswith(_NOT_TEXT):
        raise ActionError(f"{name} would not be a text file. For a PDF, use write_document.")
    data = scope.secrets.mask(text).encode("utf-8", errors="replace")
    async with _lock(scope):
        before = await newest(scope.workspace, name)
        file = await scope.workspace.save_file(name, data, "work" if scratch else "artifact")
    return _saved("Overwrote" if before else "Created", file)


@action(effect="edits", needs_model="to write", among={"name": "file"})
async def replace_in_file(environment: Environment, name: str, old: str, new: str) -> ActionResult:
    """`old` must occur once."""

    def change(text: Text) -> str:
        wanted = text.fitted(old)
        if not wanted or (first := text.content.find(wanted)) < 0:
            raise ActionError(
                f"`old` is not in {name}. Copy it exactly, without view_file's line numbers."
            )
        if (second := text.content.find(wanted, first + 1)) >= 0:
            one, other = (text.content.count("\n", 0, at) + 1 for at in (first, second))
            raise ActionError(
                f"`old` occurs more than once in {name}, first on lines {one} and {other}. "
                "Include more of the text around it."
            )
        return text.content.replace(wanted, text.fitted(environment.scope.secrets.mask(new)))

    return await _edit(environment.scope, name, change)


@action(effect="edits", needs_model="to write", among={"name": "file"})
async def insert_in_file(
    environment: Environment, name: str, after_line: int, text: str
) -> ActionResult:
    def change(file: Text) -> str:
        lines = lines_of(file.content)
        if not 0 <= after_line <= len(lines):
            raise ActionError(f"after_line must be from 0 (the top) to {len(lines)} (the end).")
        above, below = "".join(lines[:after_line]), "".join(lines[after_line:])
        added = file.fitted(environment.scope.secrets.mask(text))
        return f"{_ended(above) if above else ''}{_ended(added)}{below}"

    return await _edit(environment.scope, name, change)


@action(effect="edits", among={"name": "file"})
async def undo_edit(environment: Environment, name: str) -> ActionResult:
    workspace = environment.scope.workspace
    async with _lock(environment.scope):
        return _saved("Restored", await undo(workspace, await find_file(workspace, name)))


@action(effect="edits", among={"name": "file"})
async def deliver_file(environment: Environment, name: str) -> ActionResult:
    """Give the user a download, or a file that code wrote."""
    workspace = environment.scope.workspace
    async with _lock(environment.scope):
        file = await find_file(workspace, name)
        if file.kind != "artifact" or file.run_id != workspace.run_id:
            file = await save_again(workspace, file, "artifact")
    return _saved("The user gets", file)


async def _edit(scope: Scope, name: str, change: Callable[[Text], str]) -> ActionResult:
    async with _lock(scope):
        file = await find_file(scope.workspace, name)
        text = await asyncio.to_thread(editable, file.name, await scope.workspace.read(file))
        data = await asyncio.to_thread(lambda: text.encode(change(text)))
        return _saved("Edited", await revise(scope.workspace, file, data))


def _lock(scope: Scope) -> asyncio.Lock:
    return _editing.setdefault(scope.workspace.session_id, asyncio.Lock())


def _ended(text: str) -> str:
    return text if text.endswith("\n") else f"{text}\n"


def _saved(verb: str, file: StoredFile) -> ActionResult:
    return ActionResult(text=f"{verb} {describe(file)}.", files=[file.id])
