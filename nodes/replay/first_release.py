"""The first release replayed through the ReAct loop. This takes up a task that it left unfinished.

Its checkpoints stand in nodes that a replay no longer visits, so the graph starts afresh and the
journal says how far each task had come. An action keeps its place there, and so its approval, its
start and its result.
"""

from ...domain.journal import Place
from ...domain.replays import ChosenStep, HandedToModel, StepSettled
from ...store.journal import Journal
from ..procedure.script import Act, Misfit
from ..recorded import RecordedAction, begun_actions
from ..traits import traits_of
from .task import RecipeTask


class _Move(ChosenStep):
    mending: bool | None = None
    """The first release always stored this, and no later one does."""
    problem: str | None = None
    """It says why the model made the move, if it did."""


def chose(journal: Journal, place: Place) -> bool:
    return journal.require(_Move, place).mending is not None


def left_in_hand(task: RecipeTask) -> Act | Misfit | None:
    """Return the action that was chosen last, or the step that the model was repairing."""
    journal = task.replay.context.journal
    if journal.has(StepSettled, Place(task.id)):
        return None
    for place, move in reversed(_moves(task)):
        if move.problem:
            is_taken_up = journal.has(HandedToModel, Place(task.repair_id(move.at)))
            return None if is_taken_up else Misfit(move.at, move.problem)
        if traits_of(task.agent, move.calls[0].name).effect != "ends":
            return Act(move.at, move.calls[0], place.step)
    return None


def repair_so_far(task: RecipeTask, at: int) -> list[RecordedAction]:
    """Return what the model had already done about this step."""
    places = [place for place, move in _moves(task) if move.problem and move.at == at]
    journal = task.replay.context.journal
    return begun_actions(journal, task.agent, places[-1], places[0].step) if places else []


def _moves(task: RecipeTask) -> list[tuple[Place, _Move]]:
    placed = task.replay.context.journal.placed(_Move, task.id)
    return [(place, move) for place, move in placed if move.mending is not None]
