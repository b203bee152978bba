"""Python and the terminal, in the best sandbox that this machine has."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any

from ...domain.actions import ActionResult
from ...domain.errors import ActionError
from ...domain.settings import Settings
from ..action import Action, action
from ..environment import Environment
from ..files.names import describe
from ..scope import Scope
from .bubblewrap import bubblewrap_works, run_command, run_cpython
from .folder import open_folder
from .job import Job, Outcome
from .monty import run_monty
from .process import run_on_host
from .rows import dataset_of, names_in, records

_MOST_LISTED = 10


async def sandbox_actions(settings: Settings) -> list[Action]:
    if settings.sandbox == "auto" and await bubblewrap_works():
        return [_python(run_cpython, "Python"), terminal]
    python = _python(run_monty, "Python with part of the standard library and no packages")
    return [python, host_terminal] if settings.unsandboxed_terminal else [python]


def every_sandbox_action() -> list[Action]:
    return [_python(run_monty, "Python"), terminal, host_terminal]


@action(effect="edits")
async def terminal(environment: Environment, command: str) -> ActionResult:
    """Bash, among the workspace's files. No network."""
    result, _ = await _run(environment.scope, "terminal", lambda job: run_command(job, command))
    return result


@action(
    aims_at="command", risk="runs a command on this machine, outside any sandbox", always_ask=True
)
async def host_terminal(environment: Environment, command: str) -> ActionResult:
    """The user's own shell, among the workspace's files. Each command needs their approval."""
    if "\0" in command:
        raise ActionError("A command cannot hold a NUL character.")
    result, _ = await _run(environment.scope, "terminal", lambda job: run_on_host(job, command))
    return result


def _python(run: Callable[[Job, str, dict[str, Any]], Awaitable[Outcome]], what: str) -> Action:
    @action(effect="gathers")
    async def run_python(environment: Environment, code: str, title: str = "") -> ActionResult:
        """Offline, stateless; can open workspace files. Datasets d1, d2… are lists of dicts;
        set result_rows to one to make a dataset."""
        scope, workspace = environment.scope, environment.scope.workspace
        used = names_in(code)
        inputs = [await workspace.dataset(d.id) for d in await workspace.datasets() if d.id in used]
        files = [file for file in await workspace.files() if file.name in code]
        variables = await asyncio.to_thread(lambda: {d.id: records(d) for d in inputs})
        result, rows = await _run(scope, "run_python", lambda job: run(job, code, variables))
        if rows is None:
            return result
        try:
            dataset = await asyncio.to_thread(
                dataset_of, rows, title or "Python", scope.secrets.mask(code), inputs, files
            )
        except ActionError as error:
            return result.model_copy(update={"text": f"{error}\n{result.text}", "error": True})
        stored = await workspace.add_dataset(dataset)
        text = f"Made dataset {stored.id}.\n{result.text}"
        return result.model_copy(update={"text": text, "datasets": [stored.id]})

    description = f"{what}. {run_python.schema['description']}"
    return replace(run_python, schema={**run_python.schema, "description": description})


async def _run(
    scope: Scope, name: str, run: Callable[[Job], Awaitable[Outcome]]
) -> tuple[ActionResult, Any]:
    async with open_folder(scope) as folder:
        outcome = await run(folder.job)
        saved = await folder.keep_changes()
    if output := outcome.output.rstrip():
        await scope.workspace.snapshot("tool", name, "Output", output)
    # What matters goes first, because only the start of a long result is shown.
    lines = [outcome.failure] if outcome.failure else []
    if saved:
        more = f" and {len(saved) - _MOST_LISTED} more" if len(saved) > _MOST_LISTED else ""
        lines.append(f"Saved {', '.join(map(describe, saved[:_MOST_LISTED]))}{more}.")
    if any(file.kind != "artifact" for file in saved):
        lines.append("The user gets a work file only after deliver_file.")
    lines += folder.notes[:_MOST_LISTED]
    lines.append(output or "Nothing was printed.")
    files = [file.id for file in saved]
    return ActionResult(
        text="\n".join(lines), error=bool(outcome.failure), files=files
    ), outcome.rows
