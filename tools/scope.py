"""What every tool of one run works with."""

from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from ..domain.language import Language
from ..domain.recipes import ReplayRequest
from ..domain.settings import Settings
from ..llm.question import Decider
from ..store.workspace import Workspace
from .net.guard import Guard
from .secrets import Secrets


@dataclass(frozen=True)
class Scope:
    settings: Settings
    workspace: Workspace
    decider: Decider
    guard: Guard
    secrets: Secrets
    goal: str
    """The user's own message."""
    language: Language
    replay: ReplayRequest | None = None
    """The recipe that the run follows in place of a planner."""
    has_model: bool = True
    """Only a replay can do without one."""

    def now(self) -> datetime:
        """The time where the user is."""
        zone = self.settings.timezone
        return datetime.now(ZoneInfo(zone)) if zone else datetime.now().astimezone()
