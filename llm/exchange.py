"""One question put to one model: step down, wait or ask again, until the reply will do."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from ..domain.errors import ContextOverflow, UnusableReply
from ..domain.usage import Usage
from ..prompts import compact_json, prompt
from .backoff import MINUTE_LIMIT, Backoff
from .completion import Completion
from .dialect import Feature, Request, Tuning, best_mode, build_request
from .faults import Fault, Kind
from .model import Model
from .presets import COMMON_SWITCHES
from .question import Grammar, Message, Question
from .refusals import Refusals
from .reply import CutOff, NoJson, read_reply, well_formed
from .thinking import CLOSING, TextFeed, opens_unmarked, without_thinking
from .tokens import count_tokens

_CORRECTIONS = 2
_QUOTED_CHARACTERS = 600
_LISTED_MODELS = 40


class Exchange:
    def __init__(
        self,
        model: Model,
        question: Question[Any],
        feed: TextFeed,
        spend: Callable[[Usage], None],
        warn: Callable[[str], None],
    ) -> None:
        self._model = model
        self._question = question
        self._feed = feed
        self._spend = spend
        self._warn = warn
        self._backoff = Backoff(model.retries, MINUTE_LIMIT)
        self._room = model.window.room()
        self._messages = list(question.messages)
        self._refusals = Refusals()
        self._raised = model.needs_more
        self._corrections = 0
        self._grammar: Grammar | None = None
        schema = question.shape.schema
        self._text_size = sum(count_tokens(message.text) for message in question.messages)
        self._size = self._text_size + (count_tokens(compact_json(schema)) if schema else 0)

    async def run(self) -> Any:
        while True:
            try:
                await self._model.served_name()
                await self._model.recognise()
            except Fault as fault:
                await self._wait(fault)
                continue
            await self._prepare_grammar()
            request = self._request()
            try:
                completion = await self._send(request)
            except Fault as fault:
                await self._recover(fault, request)
                continue
            self._check_size(request, completion)
            if completion.finish_reason == "length" and self._make_room(request, completion):
                continue
            try:
                reply = self._read(completion)
                self._question.shape.parse(reply)
            except ValueError as problem:
                self._correct(problem, request, completion)
                continue
            await self._accept(reply, request, completion)
            return reply

    async def _prepare_grammar(self) -> None:
        """Only an endpoint that enforces a schema has a use for it."""
        make, avoid = self._question.shape.grammar, self._model.avoid | self._refusals.left_out
        if make and not self._grammar and best_mode(avoid) is Feature.JSON_SCHEMA:
            self._grammar = await make()
            self._size = self._text_size + count_tokens(self._grammar.guide)

    def _request(self) -> Request:
        model, endpoint, shape = self._model, self._model.endpoint, self._question.shape
        avoid = model.avoid | self._refusals.left_out
        tuning = Tuning(
            temperature=endpoint.temperature,
            max_tokens=model.window.output_limit(self._size, raised=self._raised),
            no_thinking=endpoint.no_thinking or (COMMON_SWITCHES if model.thinks_too_long else {}),
            extra_body=endpoint.extra_body,
            stream=self._may_loop() or (shape.schema is None and bool(self._question.on_text)),
            model=model.name or "",
        )
        return build_request(self._messages, shape, tuning, avoid, self._grammar)

    def _may_loop(self) -> bool:
        """A small model that a schema keeps from ending may write for hours, so it is watched."""
        mode = best_mode(self._model.avoid | self._refusals.left_out)
        is_held = self._question.shape.schema is not None and mode is Feature.JSON_SCHEMA
        return is_held and not self._model.endpoint.is_hosted

    def _make_room(self, request: Request, completion: Completion) -> bool:
        """After a reply hit its limit, raise that or stop the thinking. False if neither can be."""
        thought = (
            completion.reasoning or without_thinking(completion.text) != completion.text.strip()
        )
        self._model.thinks_too_long |= bool(thought) or not completion.written
        self._raised = True
        return self._request().body != request.body

    async def _send(self, request: Request) -> Completion:
        model, completion, may_loop = self._model, Completion(), self._may_loop()

        async def progress() -> None:
            completion.abandoned = may_loop and completion.is_looping
            unsure = model.thinks_unmarked and not completion.reasoning
            if self._question.shape.schema is None and (
                not unsure or CLOSING.search(completion.text)
            ):
                await self._feed.grow(well_formed(completion.text))

        connection = await model.line.open()
        try:
            await connection.complete(await model.served_name(), request, completion, progress)
        finally:
            if completion.usage or completion.written:
                self._spend(self._usage(completion))
        if completion.was_filtered:
            why = completion.refusal or f"the reply ended with {completion.finish_reason}"
            raise Fault(Kind.FILTERED, model.endpoint.redact(why)[:300])
        if completion.finish_reason in ("error", "insufficient_system_resource"):
            raise Fault(Kind.PASSING, f"the reply ended with {completion.finish_reason}")
        model.thinks_unmarked |= opens_unmarked(completion.text)
        return completion

    def _usage(self, completion: Completion) -> Usage:
        usage, price = completion.usage_or(self._size), self._model.endpoint.price
        return usage.model_copy(update={"cost": price.of(usage)}) if price else usage

    async def _recover(self, fault: Fault, request: Request) -> None:
        endpoint = self._model.endpoint
        if fault.kind is Kind.OVERFLOW:
            self._model.window.overflowed(self._size, self._room, fault.stated_window)
            message = (
                f"The prompt did not fit {self._model} ({fault.words}). "
                f"Set {endpoint.variables['context_tokens']} to the model's context size."
            )
            self._warn(message)
            raise ContextOverflow(message) from None
        refused = fault.kind is Kind.REFUSED
        if refused and (feature := request.blamed_by(fault.words) or request.suspect()):
            self._refusals.blame(feature, fault.words)
            return
        await self._wait(fault)

    async def _wait(self, fault: Fault) -> None:
        """Return when it is time to try again, or else raise the error for a person."""
        endpoint = self._model.endpoint
        try:
            await self._backoff.wait(fault)
        except Fault as last:
            error = last.explain(endpoint)
            if last.kind is Kind.MODEL and endpoint.is_hosted:
                error = type(error)(f"{error}{await self._other_models()}")
            raise error from None

    async def _other_models(self) -> str:
        names: list[str] = []
        with suppress(Fault):
            names = await self._model.listed_names()
        more = f" and {len(names) - _LISTED_MODELS} more" if len(names) > _LISTED_MODELS else ""
        listed = f" It lists: {', '.join(names[:_LISTED_MODELS])}{more}." if names else ""
        return f" It may have been retired.{listed}"

    def _check_size(self, request: Request, completion: Completion) -> None:
        window, reported = self._model.window, completion.tokens("prompt_tokens")
        if window.was_cut(self._text_size, reported):
            message = (
                f"{self._model} read only {reported} of about {self._size} tokens, so it seems to "
                "cut long prompts. Raise the server's context size (for Ollama, "
                f"OLLAMA_CONTEXT_LENGTH) and set {self._model.endpoint.variables['context_tokens']}"
                " to match."
            )
            self._warn(message)
            if window.shrink_to(reported):
                raise ContextOverflow(message)
        elif Feature.IMAGES not in request.features:
            window.calibrate(self._size, reported)

    def _read(self, completion: Completion) -> Any:
        shape, cut = self._question.shape, completion.finish_reason == "length"
        if shape.schema is None:
            if text := without_thinking(well_formed(completion.text)):
                return text
            raise CutOff if cut else ValueError("it holds no answer.")
        if completion.abandoned:
            raise ValueError("it kept repeating itself, and was stopped. Make it short.")
        if cut:
            raise CutOff
        written = completion.arguments_for(shape.name) or completion.text
        reply = read_reply(written, shape.name, shape.schema)
        return self._grammar.restore(reply) if self._grammar else reply

    def _correct(self, problem: ValueError, request: Request, completion: Completion) -> None:
        if completion.was_malformed:
            # The model slipped, and the endpoint is not at fault: nothing is remembered.
            if self._corrections:
                self._refusals.skip(Feature.TOOLS)
        elif self._mode_was_ignored(problem, request, completion):
            offered = Feature.TOOLS in request.features
            self._refusals.blame(Feature.TOOLS if offered else Feature.JSON_SCHEMA)
            return
        said = self._model.endpoint.redact(_describe(problem))
        if self._corrections == _CORRECTIONS:
            names = self._model.endpoint.variables
            advice = (
                f"Raise {names['max_output_tokens']}."
                if isinstance(problem, CutOff)
                else f"A stronger model may do better: see {names['model']}."
            )
            tries = _CORRECTIONS + 1
            raise UnusableReply(
                f"{self._model} gave no usable reply in {tries} tries: {said} {advice}"
            ) from None
        self._corrections += 1
        shape = self._question.shape
        written = completion.arguments_for(shape.name) or without_thinking(completion.text)
        if len(written) > _QUOTED_CHARACTERS:
            written = f"{written[:_QUOTED_CHARACTERS]}… (shortened)"
        # Added to the last message, which must stay the one that holds the observation.
        *history, last = self._question.messages
        again = prompt("reply_again", problem=said, reply=written)
        self._messages = [*history, Message(last.role, f"{last.text}\n\n{again}", last.image)]

    def _mode_was_ignored(
        self, problem: ValueError, request: Request, completion: Completion
    ) -> bool:
        """One lapse in a mode that has worked before is the model's, not the endpoint's."""
        if request.mode in self._model.proven and not self._corrections:
            return False
        if isinstance(problem, CutOff):
            return False
        if Feature.TOOLS in request.features:
            return not completion.calls and (
                isinstance(problem, NoJson) or request.mode not in self._model.proven
            )
        return request.mode is Feature.JSON_SCHEMA and isinstance(problem, NoJson)

    async def _accept(self, reply: Any, request: Request, completion: Completion) -> None:
        model = self._model
        model.avoid |= self._refusals.culprits
        model.needs_more |= self._raised and completion.finish_reason != "length"
        if Feature.IMAGES not in request.features and any(
            message.image for message in self._messages
        ):
            self._warn(f"{model} takes no images, so it worked from the text alone.")
        if self._question.shape.schema is not None:
            model.proven.add(request.mode)
            return
        await self._feed.show(reply)
        if completion.finish_reason == "length":
            setting = model.endpoint.variables["max_output_tokens"]
            self._warn(f"The text was cut off at the output limit. Raise {setting}.")


def _describe(problem: ValueError) -> str:
    if not isinstance(problem, ValidationError):
        return str(problem)[:800]
    errors = problem.errors()[:6]
    said = (f"{'.'.join(map(str, e['loc'])) or 'reply'}: {e['msg']}" for e in errors)
    return f"{'; '.join(said)[:800]}."
