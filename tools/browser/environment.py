"""One sub-task's browser.

What an action can build on:

    element = await env.element(index)         a handle: see frame.py
    tab = await env.tab()                      .url, .title, .status, .frames.top(), .frames.all()
    await env.click(element)                   these three settle, and say what changed
    await env.scroll(element, "down", pages)
    await env.navigate(url)
    await env.act(work)                        the same for any other work
    await env.content_type(), env.cookies(url), env.wall()
    load_script(path, name)                    in scripts.py
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any, Literal

from playwright.async_api import Cookie

from ...domain.actions import ActionResult, Call, Intent, Kind, Observation, Present, Wall, Write
from ...domain.errors import ActionError
from ...prompts import escape_indexes, prompt
from ..action import Action
from ..environment import Environment, Offer
from ..scope import Scope
from . import intents, pointer, vision
from .entered import Entered
from .frame import Element, Frame, Stale
from .keeping import Keeper
from .link import Gate, Gone, Interrupted
from .observation import Rendering, look, render
from .outcome import describe_effects, describe_position
from .session import Session
from .spent import Cause
from .tab import Tab
from .tabs import Tabs
from .wording import quote, shorten

Direction = Literal["up", "down", "left", "right"]

_PAGE_TOKENS = 3200
_PDF = "application/pdf"


class BrowserEnvironment(Environment):
    def __init__(self, scope: Scope, session: Session, task_id: str, actions: Offer) -> None:
        super().__init__(scope, actions)
        self.session = session
        self.tabs = Tabs(session, scope)
        self.keeper = Keeper(session, scope, self.tabs, task_id)
        self.entered = Entered()
        self.meant: dict[int, list[str]] = {}
        """What an ambiguous text may have meant, by index. The next observation offers that."""
        self._elements: dict[int, Element] = {}
        self._kinds: dict[int, list[Kind]] = {}
        self._late_writes: list[Write] = []
        self._just_saved = False
        """Since the last action began, so that the look which follows it need not save again."""

    async def tab(self) -> Tab:
        """The current tab. Raises ActionError if there is none, or it cannot answer."""
        await self.keeper.restore()
        if (tab := self.tabs.current) is None:
            raise ActionError("No page is open. Use go_to_url first.")
        if tab.gate.reason:
            raise Interrupted(tab.gate.reason)
        return tab

    async def element(self, index: int) -> Element:
        """Raises ActionError unless the index is of a document in the current tab."""
        tab = await self.tab()
        element = self._elements.get(index)
        if element and tab.frames.is_current(element.frame):
            return element
        for number, other in self.tabs.by_number.items():
            if element and other.frames.is_current(element.frame):
                raise ActionError(f"Element {index} is in tab {number}. Use switch_tab first.")
        raise Stale(f"Index {index} is stale or unknown: it is not on this page. Nothing was done.")

    def index_of(self, element: Element) -> int:
        if element.id not in element.frame.indexes:
            index = element.frame.indexes[element.id] = self.session.next_index()
            self._elements[index] = element
        return element.frame.indexes[element.id]

    def quote(self, text: str, limit: int = 60) -> str:
        return quote(self.scope.secrets.mask(text), limit)

    async def content_type(self) -> str:
        return await (await (await self.tab()).frames.top()).call("() => document.contentType")

    async def cookies(self, url: str) -> list[Cookie]:
        """Those that the browser would send to this URL."""
        return await Gate().race((await self.session.context()).cookies(url))

    async def wall(self) -> Wall | None:
        return (await look(await self.tab())).facts["wall"]

    async def act(
        self,
        work: Callable[[Tab], Awaitable[object]],
        done: str,
        frame: Frame | None = None,
        *,
        quietly: bool = False,
    ) -> ActionResult:
        """Does the work in `frame`, lets the page settle, and says what came of it.

        `quietly` is for work whose point is not to change the page's text.
        """
        tab = await self.tab()
        self.keeper.watch(tab, frame)
        self.tabs.begin()
        tab.begin()
        deaths = self.session.deaths
        try:
            # A dialog or a closing tab cuts the work short, and is itself the outcome.
            with suppress(Interrupted):
                await work(tab)
            await tab.settle(frame)
            await self.tabs.catch_up(tab)
        except ActionError:
            await self.session.check()
            if self.session.deaths == deaths:
                raise
        finally:
            tab.traffic.end()
        if self.session.deaths != deaths:
            raise ActionError("The browser stopped meanwhile: outcome unknown. Look again.")
        writes, failures = tab.traffic.drain()
        notes, self.tabs.notes = self.tabs.notes, []
        files, self.tabs.files = self.tabs.files, []
        effects = describe_effects(tab, self.scope.secrets.mask, failures, notes, quietly=quietly)
        needs_a_look = (
            self.tabs.current is not tab
            or tab.gate.reason is not None
            or any(not write.ok for write in writes)
            or any(note.startswith("An alert") for note in notes)
        )
        loaded = tab.effects.navigated and not tab.failure and tab.status < 400
        return ActionResult(
            text=escape_indexes(" ".join(filter(None, [done, *effects]))),
            error=bool(tab.effects.navigated and tab.failure),
            changed=needs_a_look
            or tab.effects.navigated
            or (tab.effects.opened_something and not quietly),
            navigated=loaded and not needs_a_look,
            files=files,
            writes=writes,
        )

    async def click(self, element: Element, at: tuple[float, float] | None = None) -> ActionResult:
        """`at` is a point counted from the element's corner."""

        async def work(tab: Tab) -> None:
            await pointer.click(tab, await pointer.aim(element, self.scope.secrets.mask, at=at))

        tab = await self.tab()
        result = await self.act(work, "", element.frame)
        tick = tab.effects.tick and f" It is now {tab.effects.tick}."
        hint = "" if result.changed else self._how_to_fill(element)
        result.text = f"Clicked.{tick}{hint} {result.text}".strip()
        return result

    def _how_to_fill(self, element: Element) -> str:
        """A click on a field leaves it as it was, which a model may not notice."""
        kinds = self._kinds.get(element.frame.indexes.get(element.id, 0), [])
        if "field" in kinds:
            return " To fill it, use input_text."
        is_native = "chooser" in kinds and "pressable" not in kinds
        return " To choose, use select_option." if is_native else ""

    async def scroll(
        self, element: Element | None, direction: Direction = "down", pages: float = 1
    ) -> ActionResult:
        """Scrolls the box that the element is or is in; without an element, the page."""
        found: dict[str, Any] = {}

        async def work(tab: Tab) -> None:
            if element:
                found.update(await element.run("scroll", direction, pages))
            else:
                found.update(await (await tab.frames.top()).run("scroll", None, direction, pages))

        result = await self.act(work, "", element.frame if element else None, quietly=True)
        result.text = f"{describe_position(direction, found)} {result.text}".strip()
        return result

    async def navigate(self, url: str, *, new_tab: bool = False) -> ActionResult:
        await self.scope.guard.check(url)
        await self.keeper.restore()
        if (tab := self.tabs.current) and tab.crashed and not new_tab:
            await self.tabs.close(tab)
            new_tab = True
        if new_tab or self.tabs.current is None:
            await self.tabs.open()
        result = await self.act(lambda tab: tab.navigate(url), "", quietly=True)
        result.text = result.text or "Opened."
        result.changed = True
        return result

    async def observe(self) -> Observation:
        await self.keeper.restore()
        await self.session.reserve_indexes()
        facts: dict[str, Any] = {}
        rendering = Rendering("", 0, {})
        problem = image = None
        if tab := self.tabs.current:
            try:
                sight, _ = await asyncio.gather(look(tab), self._save_unless_just_saved())
                facts, tab.title = sight.facts, sight.facts["title"]
                lines = [] if facts["type"] == _PDF or tab.failure else sight.lines
                budget = min(_PAGE_TOKENS, max(self.scope.decider.room("worker") // 3, 800))
                rendering = render(lines, budget, self.index_of, self.scope.secrets.mask)
                await self.session.reserve_indexes()
                if self.scope.settings.vision and not await self.entered.is_shown(tab):
                    image = await vision.annotated(tab, rendering.boxes)
            except ActionError as error:
                await self.session.check()
                if tab is not self.tabs.current:
                    return await self.observe()
                problem = str(error)
        self.forget_old_elements()
        text = self._compose(tab, facts, rendering, problem)
        url, title = (tab.url, tab.title) if tab else ("", "")
        self._kinds = rendering.kinds
        present = self._present(answers=bool(tab and not problem))
        wall, elements, passages = facts.get("wall"), rendering.elements, rendering.passages
        for index in self.meant.keys() & elements.keys():
            elements[index] = replace(elements[index], options=self.meant.pop(index))
        return Observation(text, url, title, image, wall, present, elements, passages)

    def _present(self, *, answers: bool) -> Present:
        present: dict[Kind, list[int | str]] = {"tab": [*self.tabs.by_number]}
        if answers:
            present["page"] = ["current"]
        if self.tabs.asking():
            present["dialog"] = ["open"]
        for index, kinds in self._kinds.items():
            for kind in kinds:
                present.setdefault(kind, []).append(index)
        return present

    async def opening(self, address: str) -> Call | None:
        """An address that may act, or that the run may not open, is left to the model."""
        await self.keeper.restore()
        offered = await self._actions() if self._actions else []
        opener = next(a for a in offered if a.traits.effect == "opens" and a.needs is None)
        call = Call(name=opener.name, arguments={"url": address})
        shows_a_page = self.tabs.current and self.tabs.current.url != "about:blank"
        if shows_a_page or self.session.spent.use_of(address):
            return None
        try:
            await self.scope.guard.check(address)
            return None if (await self.inspect(call)).risk else call
        except ActionError:
            return None

    def _compose(
        self, tab: Tab | None, facts: dict[str, Any], rendering: Rendering, problem: str | None
    ) -> str:
        def safe(text: str, limit: int) -> str:
            return escape_indexes(shorten(self.scope.secrets.mask(text), limit))

        notes, self.tabs.notes = self.tabs.notes, []
        if tab:
            writes, failures = tab.traffic.drain()
            self._late_writes += writes
            notes += failures
            if tab.failure:
                problem = problem or f"The page did not load: {tab.failure}"
            elif tab.status >= 400:
                problem = problem or f"The site answered HTTP {tab.status}."
        tabs = [
            {"number": n, "current": each is tab, "name": safe(each.title or each.url, 30)}
            for n, each in self.tabs.by_number.items()
        ]
        return prompt(
            "observation",
            notes=[safe(note, 300) for note in notes[-4:]],
            url=safe(tab.url, 300) if tab else "",
            title=safe(tab.title, 100) if tab else "",
            tabs=tabs,
            problem=problem and safe(problem, 600),
            wall=facts.get("wall"),
            pdf=facts.get("type") == _PDF,
            veiled=facts.get("veiled"),
            extent=facts.get("extent"),
            text=rendering.text,
            left_out=rendering.left_out,
            below=rendering.below,
        )

    def forget_old_elements(self) -> None:
        tabs = self.tabs.by_number.values()
        frames = {element.frame for element in self._elements.values()}
        if old := {f for f in frames if not any(tab.frames.is_current(f) for tab in tabs)}:
            self._elements = {i: e for i, e in self._elements.items() if e.frame not in old}

    async def inspect(self, call: Call) -> Intent:
        await self.keeper.restore()
        tab = self.tabs.asking() or self.tabs.current
        try:
            if (action := await self.action_of(call)) is None:
                return Intent()
            intent = await intents.inspect(action, call.arguments, tab, self.element, self.scope)
            opened = str(call.arguments.get("url", "")) if action.traits.effect == "opens" else ""
            if self.session.spent.use_of(opened) == "acted":
                intent.risk = intent.risk or "repeats a request that was already sent"
            return intent
        except Gone:
            raise Stale("The page has changed, so that index is stale. Nothing was done.") from None
        finally:
            self._just_saved = False

    async def element_arguments(self, call: Call) -> tuple[str, ...]:
        """Name the arguments in which this call's action takes an index."""
        action = await self.action_of(call)
        return action.traits.elements if action else ()

    async def locate(self, call: Call, intent: Intent) -> Call:
        arguments = dict(call.arguments)
        await self.session.reserve_indexes()
        for name, target in intent.targets.items():
            if name in await self.element_arguments(call):
                frames = await (await self.tab()).frames.all()
                element = await intents.locate(frames, target, self.scope, strict=bool(intent.risk))
                arguments[name] = self.index_of(element)
        await self.session.reserve_indexes()
        return Call(name=call.name, arguments=arguments)

    def begin(self, action: Action, intent: Intent) -> None:
        """A write's page may come late, after a wait or a dialog, so those leave it the cause."""
        traits = action.traits
        looks_on = traits.reads_only and traits.effect not in ("opens", "returns")
        if traits.aims_at == "dialog":
            earlier = self.tabs.cause.intent
            self.tabs.cause.intent = earlier.model_copy(
                update={"risk": earlier.risk or intent.risk}
            )
        elif intent.risk or not looks_on:
            self.tabs.cause = Cause(intent)

    def late_writes(self) -> list[Write]:
        late, self._late_writes = self._late_writes, []
        return late + [w for tab in self.tabs.by_number.values() for w in tab.traffic.take_writes()]

    async def save(self) -> None:
        self._just_saved = True
        await self.keeper.save()

    async def save_for_a_person(self) -> None:
        await self.keeper.copy_reply()
        await self.save()

    async def _save_unless_just_saved(self) -> None:
        saved, self._just_saved = self._just_saved, False
        if not saved:
            await self.keeper.save()

    async def picture(self) -> bytes | None:
        if self.tabs.current is None:
            return None
        with suppress(ActionError):
            if not await self.entered.is_shown(tab := await self.tab()):
                return await vision.capture(tab)
        return None
