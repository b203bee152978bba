"""The engine is the one interface that the API, the CLI and the SDK are thin layers over.

runs/README.md lists what it offers.
"""

import asyncio
import logging
import uuid
from contextlib import suppress

from ..domain.errors import Conflict, HandiworkError, InvalidInput, NotFound
from ..domain.journal import Answered, UserInput
from ..domain.language import Language
from ..domain.preferences import Preferences
from ..domain.profiles import Profile
from ..domain.recipes import ReplayRequest, Saved
from ..domain.runs import ACTIVE, RESUMABLE, ResumeRequest, Run, RunRequest
from ..domain.settings import Settings
from ..nodes.agents import on_offer
from ..nodes.result_schema import check_schema
from ..store.checkpoints import open_checkpoints
from ..store.recipes import Recipes
from ..tools.browser.profiles import check_profile_name
from ..tools.secrets import load_secrets
from .answers import match_answers
from .demo import demo_recipe
from .ending import End, record_end
from .home import Home
from .live import Tell, View
from .preferences import Configuration
from .profiles import Profiles
from .recipes.requests import prepare_request, request_for
from .runner import Runner
from .services import Services

log = logging.getLogger(__name__)

_STOP_SECONDS = 10


class Engine(Home):
    """An engine is a `Home` that also starts and steers runs."""

    def __init__(self, services: Services, runner: Runner) -> None:
        super().__init__(services.given, services.store)
        self.services = services
        """Only code in `runs/` may use this."""
        self._runner = runner
        self._starting = asyncio.Lock()

    @property
    def settings(self) -> Settings:
        """These are the settings in force, which include the saved preferences."""
        return self.services.settings

    @property
    def agents(self) -> Profiles:
        return self.services.profiles

    @property
    def held_runs(self) -> int:
        """This process holds this many runs open, whether they work or wait."""
        return len(self.services.live)

    async def configuration(self) -> Configuration:
        await self.services.refresh()
        return Configuration(self.services.given, self.services.preferences, self.settings)

    @property
    def _own_actions(self) -> list[str]:
        return [action.name for action in self.services.actions]

    async def preview_preferences(self, change: Preferences) -> Settings:
        """Return the settings that the change would put in force, or raise InvalidInput."""
        return await self.services.preview(change)

    async def save_preferences(self, change: Preferences) -> None:
        await self.services.save(change)

    async def warm_up(self) -> None:
        """Get the default agent's models ready, or raise ConfigError if none is set up."""
        models = self.services.models_for(await self.agents.get("auto"))
        models.require()
        await models.warm_up()

    def live_view(self, run_id: str, tell: Tell) -> View:
        """Return a view of the run's browser, which passes each change of its state to `tell`."""
        return self._runner.view(run_id, tell)

    async def start(
        self,
        request: RunRequest,
        idempotency_key: str | None = None,
        *,
        recipe: Saved | None = None,
        schedule_id: str | None = None,
    ) -> Run:
        """Start a run. A key that has been used returns the run that it started.

        `recipe` is one to replay in place of the stored one that the request names. A replay
        for `schedule_id` is compared with that schedule's last one.
        """
        secrets = await load_secrets(self.store, self.settings)
        request, replay = await prepare_request(
            self.store, request, recipe, secrets.mask, self.settings.timezone, schedule_id
        )
        if idempotency_key is None:
            return await self._start(request, str(uuid.uuid4()), replay)
        run_id = str(uuid.uuid5(uuid.NAMESPACE_OID, idempotency_key))
        async with self._starting:
            with suppress(NotFound):
                return _same_errand(await self.reader.recorded(run_id), request)
            try:
                return await self._start(request, run_id, replay)
            except Conflict:  # another server had the same request at the same moment
                return _same_errand(await self.reader.recorded(run_id), request)

    async def start_demo(self, language: Language, parameters: dict[str, str] | None = None) -> Run:
        saved = await asyncio.to_thread(demo_recipe, language)
        return await self.start(request_for(saved, parameters or {}), recipe=saved)

    async def resume(self, run_id: str, request: ResumeRequest) -> Run:
        run = await self.reader.recorded(run_id)
        if run.status not in RESUMABLE:
            raise Conflict(f"Run {run_id} is {run.status}, so it cannot be resumed.")
        await self._usable_profile(run.request)
        answers = [
            Answered.model_validate(
                dict(given, question=id_, answer=await self._mask(given.answer or ""))
            )
            for id_, given in match_answers(run.outcome.questions, request).items()
        ]
        if request.answer and not run.outcome.questions:
            await self.send(run_id, request.answer)
        return await self._runner.submit(run_id, lambda: self.store.runs.requeue(run, answers))

    async def cancel(self, run_id: str) -> Run:
        """Cancel the run, and return it once it has stopped."""
        run = await self.reader.recorded(run_id)
        if run.status in ("completed", "incomplete"):
            raise Conflict(f"Run {run_id} has already ended: it is {run.status}.")
        with suppress(TimeoutError):
            async with asyncio.timeout(_STOP_SECONDS):
                while run.status in ACTIVE + RESUMABLE:
                    with suppress(Conflict):  # it moved on in the meantime, so look again
                        await self._stop(run)
                    run = await self.reader.recorded(run_id)
        return run

    async def pause(self, run_id: str) -> Run:
        """The run stops after its present step, as `waiting`."""
        await self.reader.recorded(run_id)
        return await self.store.runs.signal(run_id, "pause")

    async def send(self, run_id: str, message: str) -> Run:
        """Send a correction, which the run reads at its next step."""
        return await self.store.runs.send(run_id, UserInput(message=await self._mask(message)))

    async def delete(self, run_id: str) -> None:
        """Delete the run with its events, checkpoints, files, and uncited datasets."""
        if (run := await self.reader.recorded(run_id)).status in ACTIVE:
            raise Conflict(f"Run {run_id} is {run.status}. Cancel it first.")
        if run.status in RESUMABLE:
            await self.cancel(run_id)
        async with open_checkpoints(self.store.database.url) as checkpoints:
            await checkpoints.adelete_thread(run_id)
        await self.store.remove_run(run_id)

    async def resume_interrupted(self) -> None:
        for run in reversed(await self.reader.find(statuses=["interrupted"])):
            try:
                await self.resume(run.id, ResumeRequest())
            except HandiworkError as error:
                log.warning("Could not resume run %s: %s", run.id, error)

    async def stop(self) -> None:
        """Take no more runs, and leave those under way as `interrupted`."""
        await self._runner.close()

    async def _start(self, request: RunRequest, run_id: str, replay: ReplayRequest | None) -> Run:
        if request.result_schema is not None:
            check_schema(request.result_schema)
        if request.browser_profile:
            try:
                check_profile_name(request.browser_profile)
            except InvalidInput as error:
                raise InvalidInput("browserProfile", error.problem) from None
        try:
            uploads = [await self.store.files.get(file_id) for file_id in request.files]
        except NotFound as error:
            raise InvalidInput("files", str(error)) from None
        await self._usable_profile(request)

        async def enqueue() -> Run:
            run = await self.store.runs.create(request, run_id)
            if replay:
                await Recipes(self.store).pin(run_id, replay)
            for upload in uploads:
                await self.store.files.attach(upload, run_id)
            return run

        return await self._runner.submit(run_id, enqueue)

    async def _stop(self, run: Run) -> None:
        if run.status == "running":
            await self.store.runs.signal(run.id, "cancel")
            async for _ in self.reader.follow(run.id, run.last_seq):
                pass
        else:
            await self._runner.release(run.id)
            await record_end(self.store, run, End("cancelled"))

    async def _usable_profile(self, request: RunRequest) -> Profile:
        try:
            profile = await self.agents.get(request.ai_agent_id)
        except NotFound as error:
            raise InvalidInput("aiAgentId", str(error)) from None
        if not on_offer(profile, self.services.settings_for(profile)):
            raise InvalidInput("aiAgentId", f"none of the agents of {profile.id!r} is set up")
        if not request.recipe:
            self.services.models_for(profile).require()
        return profile

    async def _mask(self, text: str) -> str:
        return (await load_secrets(self.store, self.settings)).mask(text)


def _same_errand(run: Run, request: RunRequest) -> Run:
    given = request.model_fields_set
    if run.request.model_dump(include=given) != request.model_dump(include=given):
        raise InvalidInput("Idempotency-Key", "was already used for a different request")
    return run
