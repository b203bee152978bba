"""A `RecipeTask` is one task of the recipe, as this run is carrying it out."""

from ...domain.actions import Traits
from ...domain.journal import Decision, Place
from ...domain.state import SubTask
from ..loop.handover import hand_over
from ..traits import traits_of
from .replay import Replay


class RecipeTask:
    def __init__(self, replay: Replay, sub_task: SubTask) -> None:
        self.replay = replay
        self.sub_task = sub_task
        self.id, self.agent = sub_task["id"], sub_task["agent"]
        self.position = replay.position_of(sub_task)
        self.written = replay.recipe.tasks[self.position]
        self.steps = self.written.steps

    @property
    def actions_chosen(self) -> int:
        count = 0
        while self.replay.context.journal.has(Decision, Place(self.id, count + 1)):
            count += 1
        return count

    def traits(self, at: int) -> Traits:
        return traits_of(self.agent, self.steps[at].do)

    def label(self, at: int) -> str:
        return self.replay.label(self.position, at)

    def repair_id(self, at: int) -> str:
        """Name the sub-task in which the model stands in for this step."""
        return f"{self.id}s{at + 1}"

    async def give_up(self, at: int, problem: str) -> None:
        """End the task unfinished."""
        text = str(self.replay.stopped(self.label(at), problem))
        context = self.replay.context
        await hand_over(context, self.sub_task, self.actions_chosen, success=False, text=text)
