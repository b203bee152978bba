"""What a replay keeps in its run's journal, so that another process can carry it on."""

from ....domain.journal import RUN, Bound, Decision, Place, Repair
from ....store.journal import Journal


class Move(Decision):
    """A decision that knows its place in the recipe. It is journalled whole, as any other is."""

    at: int
    """The position of the recipe's step."""
    attempt: int
    problem: str | None = None
    """Why the model made this move, if it did."""
    mending: bool = False
    """The step is broken, as opposed to being a model's by nature."""


class Ledger:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal

    def move(self, task: str, number: int) -> Move | None:
        return self._journal.get(Move, Place(task, number))

    def bound(self) -> dict[str, str]:
        """What the names that steps make and give stand for in this run."""
        return {each.name: each.value for each in self._journal.all(Bound)}

    async def bind(self, values: dict[str, str]) -> None:
        for name, value in values.items():
            await self._journal.record(RUN, Bound(name=name, value=value))

    def repairs(self) -> list[Repair]:
        return sorted(self._journal.all(Repair), key=lambda repair: (repair.task, repair.step))

    def labels(self) -> dict[str, str]:
        return {old: new for repair in self.repairs() for old, new in repair.labels.items()}

    async def note(self, repair: Repair) -> None:
        await self._journal.record(RUN, repair)
