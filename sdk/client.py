"""Running errands inside another program's event loop."""

from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import AsyncExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from ..domain.actions import ActionResult
from ..domain.errors import ConfigError
from ..domain.events import Event
from ..domain.runs import Answer, ResumeRequest, RunRequest, checked
from ..domain.settings import Settings, load_settings
from ..domain.views import DatasetView, RunDetail
from ..runs.engine import Engine
from ..runs.opening import open_engine
from ..tools.action import Action
from ..tools.environment import Environment


class Errand:
    """One run."""

    def __init__(self, engine: Engine, run_id: str) -> None:
        self._engine = engine
        self.id = run_id

    async def events(self, after: int = 0) -> AsyncIterator[Event]:
        """Those whose `seq` is above `after`, until the run ends or waits for a person."""
        async for logged in self._engine.reader.follow(self.id, after):
            yield logged.parse()

    async def wait(self) -> RunDetail:
        """The run, once it has ended or waits for a person."""
        run = await self._engine.reader.get(self.id)
        async for _ in self._engine.reader.follow(self.id, run.last_seq):
            pass
        return await self._engine.reader.detail(self.id)

    async def resume(self, answers: Mapping[str, str | bool] | None = None) -> None:
        """By question id: text answers a question, and only True approves."""
        given = {
            question: Answer(approve=said) if isinstance(said, bool) else Answer(answer=said)
            for question, said in (answers or {}).items()
        }
        await self._engine.resume(self.id, ResumeRequest(answers=given))

    async def cancel(self) -> None:
        await self._engine.cancel(self.id)

    async def dataset(self, dataset_id: str) -> DatasetView:
        return DatasetView.whole(await self._engine.reader.dataset(self.id, dataset_id))

    async def read(self, file_id: str) -> bytes:
        """The bytes of an artifact or an attachment."""
        return await self._engine.files.read(file_id)


def _as_source(action: Action) -> Action:
    """What the program's own action returns can vouch for a figure in the answer."""

    async def run(environment: Environment, /, **arguments: Any) -> ActionResult:
        result = await action.run(environment, **arguments)
        await environment.scope.workspace.snapshot("tool", action.name, action.name, result.text)
        return result

    return replace(action, run=run)


class Handiwork:
    """An async context manager. Keywords are settings by their names in `config.toml`."""

    def __init__(self, *, actions: Sequence[Action] = (), **settings: Any) -> None:
        if unknown := sorted(settings.keys() - Settings.model_fields.keys()):
            raise ConfigError(f"There is no setting named {', '.join(unknown)}.")
        self._settings = load_settings(**settings)
        if actions and self._settings.temporal_address:
            raise ConfigError("Workers cannot run this program's actions. Unset temporal_address.")
        self._actions = [_as_source(action) for action in actions]
        self._resources = AsyncExitStack()
        self._open: Engine | None = None

    async def __aenter__(self) -> Self:
        opening = open_engine(self._settings, self._actions)
        self._open = await self._resources.enter_async_context(opening)
        return self

    async def __aexit__(self, *_: object) -> None:
        """Runs that are still going are left `interrupted`."""
        self._open = None
        await self._resources.aclose()

    async def start(
        self,
        message: str,
        *,
        agent: str = "auto",
        session: str | None = None,
        max_step: int | None = None,
        files: Sequence[str | Path] = (),
        schema: dict[str, Any] | None = None,
    ) -> Errand:
        request = checked(
            RunRequest,
            message=message,
            aiAgentId=agent,
            sessionId=session,
            maxStep=max_step,
            resultSchema=schema,
        )
        request.files = [(await self._engine.files.upload_path(Path(path))).id for path in files]
        return Errand(self._engine, (await self._engine.start(request)).id)

    async def find(self, run_id: str) -> Errand:
        """A run that this or any other process started."""
        return Errand(self._engine, (await self._engine.reader.get(run_id)).id)

    @property
    def _engine(self) -> Engine:
        if self._open is None:
            raise ConfigError("Use it as `async with Handiwork() as handiwork:`.")
        return self._open
