"""What nodes work with besides state. None of it is checkpointed."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..domain.actions import Call, Intent, Observation
from ..domain.catalogue import Phrases
from ..domain.events import WarningGiven
from ..domain.files import StoredFile
from ..domain.journal import PLANNER, RUN, Place, Trusted, Warned, digest
from ..domain.profiles import Profile
from ..domain.runs import Run
from ..domain.state import SubTask
from ..store.journal import Journal
from ..tools.action import Action
from ..tools.environment import Environment, Toolkit
from ..tools.render.renderer import Printer
from ..tools.scope import Scope
from .markdown import inert, link_to

_say = Phrases("run")


class Afterword(NamedTuple):
    """What a replay adds to a run's answer, and to the event that carries it."""

    text: str
    replay: dict[str, Any]


@dataclass
class RunContext:
    run: Run
    profile: Profile
    scope: Scope
    journal: Journal
    toolkits: Mapping[str, Toolkit]
    """The toolkit of each ReAct agent that this run may use."""
    printer: Printer
    problems: Callable[[], list[str]]
    """What is wrong with the run's equipment, such as an MCP server that did not start."""
    connected: list[str]
    """The MCP servers and knowledge bases that the tools agent has, for the planner."""
    observations: dict[str, Observation] = field(default_factory=dict)
    """Each sub-task's latest observation, on its way from `observe` to `think`."""
    pages: dict[str, Observation] = field(default_factory=dict)
    """Each sub-task's latest observation, kept so that an action can say where it began."""
    max_budget: int = 16
    """The most steps that the planner may give a sub-task."""
    afterword: Callable[[bool], Awaitable[Afterword]] | None = None
    """A replay's addition to the answer. The argument says whether the run completed."""
    covers: Callable[[Place, Action, Call, Intent], bool] | None = None
    """For a job's rows: whether the approval of all rows lets this call through."""
    after_look: Callable[[], Awaitable[None]] | None = None
    """For a row that the model does: this keeps the page that it has just been shown."""
    ends_because: str = ""
    """For such a row: why its loop must end before the model is asked again, if it must."""

    @property
    def max_step(self) -> int:
        return self.run.request.max_step or self.profile.max_step

    @property
    def leading_task(self) -> str:
        """The id of whoever has the whole errand: the planner, or an agent that works alone."""
        return "t1" if self.profile.solo else PLANNER

    async def environment(self, task: SubTask) -> Environment:
        return await self.toolkits[task["agent"]].open(task["continues"] or task["id"])

    def clean(self, text: str) -> str:
        """Make outside text fit to store: no secrets, and no half characters that JSON refuses."""
        return self.scope.secrets.mask(text).encode(errors="replace").decode()

    def say(self, phrase: str, **values: Any) -> str:
        """Return a phrase for the user, in the language of the request."""
        return _say(self.scope.language, phrase, **values)

    def instructions(self, part: str) -> str:
        """Return what the profile adds to a system prompt."""
        given = self.profile.instructions
        return "\n".join(given[name] for name in ("all", part) if name in given)

    def link(self, file: StoredFile) -> str:
        return f"{self.scope.settings.link_base}/content/open/{file.id}"

    def cite(self, file: StoredFile) -> str:
        """Return a Markdown link to the file."""
        return link_to(file.name, self.link(file))

    async def trust(self, said: str) -> None:
        """The user's own words open the hosts that they name, and vouch for their figures."""
        if said and not self.journal.has(Trusted, RUN, digest(said)):
            self.scope.guard.trust(said)
            await self.scope.workspace.snapshot("user", "", "", said)
            await self.journal.record(RUN, Trusted(text=said))

    async def corrections(self) -> list[str]:
        """Return what the user has sent since the run began."""
        messages = [given.message for given in await self.journal.inputs() if given.message]
        for message in messages:
            await self.trust(message)
        return messages

    async def inputs_so_far(self) -> int:
        """Count the user's corrections and take-overs."""
        return len(await self.journal.inputs())

    async def warn(self, text: str, step: int) -> None:
        """Tell the user now and again with the answer, but each thing only once."""
        text = self.clean(text)
        await self.journal.record(
            RUN, Warned(text=text), WarningGiven(step=step, content=inert(text))
        )
