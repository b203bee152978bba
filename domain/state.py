"""Graph state: ids, counters and the work in hand. What is finished lives in the journal.

It is plain JSON, so that a checkpoint opens whatever becomes of our classes.
"""

from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict


class SubTask(TypedDict):
    id: str
    agent: str
    goal: str
    """Empty when the agent has the whole errand to itself."""
    max_step: int
    round: int
    """The planner's step that made it; 0 without a planner."""
    position: int
    """The position, in that step, of the action that made it."""
    continues: str | None
    """The first of the sub-tasks that it carries on from, whose tabs it takes over."""
    loop: NotRequired[bool]
    """It is a job: its goal is done for every row of a dataset."""
    recorded: NotRequired[bool]
    """It is a task of a recipe that the planner runs."""
    job: NotRequired[str]
    row: NotRequired[int]
    """The job that it is a part of, and the one row that it is for, counted from 1."""


class RunInput(TypedDict):
    message: str


class Ending(TypedDict):
    success: bool
    text: str


class RunState(RunInput, total=False):
    run_id: str
    is_replay: bool
    """A recipe takes the planner's place: for the whole run, or until it has reported to it."""
    round: int
    next_call: int
    """The position of the call in the planner's last reply that waits for the batch, or 0."""
    heard: int
    """How many of the user's inputs the planner has seen."""
    batch: list[SubTask]
    """The sub-tasks that are being worked on now."""
    prompt: dict[str, Any] | None
    """What the planner wants to ask a person."""
    ending: Ending | None
    """Set once nothing more will be delegated."""
    status: Literal["completed", "incomplete"] | None
    answer: str | None
    result: Any


class Assignment(TypedDict):
    """What a branch starts from."""

    run_id: str
    task: SubTask


Turn = Literal["steady", "changed", "failed", "finished", "needs_person", "stuck", "done"]
"""How the last action left things. `finished` is the end of a batch; `done`, of the sub-task."""


class Handover(TypedDict):
    """A branch hands back no state, because its report is in the journal."""


class LoopState(Assignment, total=False):
    step: int
    position: int
    turn: Turn
    prompt: dict[str, Any] | None


class RowsState(Assignment, total=False):
    turns: list[SubTask]
    """The rows that the model is doing now, or the tabs in which code is."""
    prompt: dict[str, Any] | None
