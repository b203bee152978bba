"""The wire to one endpoint. This module is slow to import: open it through `Line`.

langchain-openai sends and traces each request. It cannot be left to read the reply: it
closes tool arguments that were cut off, drops reasoning and providers' own cache counts, and sets
no limit on size. So its HTTP transport reads the reply, and hands on only the text.
"""

import asyncio
import json
import ssl
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from contextvars import ContextVar
from functools import cache
from typing import Any

import httpx2
import openai
from langchain_openai.chat_models.base import BaseChatOpenAI
from pydantic import SecretStr

from ..domain.addresses import endpoint_of
from ..domain.errors import ConfigError, ModelError
from ..domain.proxies import upstream_for
from .completion import Completion
from .dialect import Request
from .endpoint import Endpoint
from .faults import Fault, Kind, fault_of
from .nesting import TOO_DEEP
from .question import Message
from .reply import well_formed

Reader = Callable[[httpx2.Response], Awaitable[Any]]
Progress = Callable[[], Awaitable[None]]

# A stream that keeps writing may take this many time-outs in all.
_STREAM_PATIENCE = 10
# Of a whole reply or one event of a stream, once decompressed.
_MOST_BYTES = 20_000_000
_MOST_CHARACTERS = 1_000_000
_QUOTED_ERROR_BYTES = 100_000

# Calls share one transport, which finds here how to read the current call's response.
_reader: ContextVar[Reader] = ContextVar("reader")


@cache
def _tls_context() -> ssl.SSLContext:
    """Shared, because reading the certificates takes a tenth of a second."""
    return httpx2.create_ssl_context()


class _Transport(httpx2.AsyncHTTPTransport):
    """Gives the libraries the JSON that the call's reader makes of a response."""

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        response = await super().handle_async_request(request)
        response.request = request
        try:
            return httpx2.Response(200, content=json.dumps(await _reader.get()(response)))
        finally:
            await response.aclose()


class Connection:
    """Every method raises a Fault."""

    def __init__(self, endpoint: Endpoint, timeout: float) -> None:
        self._endpoint = endpoint
        self._timeout = timeout
        url = endpoint.base_url
        try:
            proxy = upstream_for(endpoint_of(url), url.partition(":")[0].lower())
            limits = httpx2.Limits(max_connections=None, keepalive_expiry=60)
            transport = _Transport(
                verify=_tls_context(), proxy=proxy.url if proxy else None, limits=limits
            )
        except (ConfigError, ValueError, httpx2.InvalidURL) as error:
            raise ModelError(f"Cannot reach {endpoint.host}: {error}") from None
        self._via = f", through {proxy}" if proxy else ""
        key = endpoint.key or "none"
        self._client = openai.AsyncOpenAI(
            base_url=endpoint.base_url,
            api_key=key,
            max_retries=0,
            timeout=httpx2.Timeout(None, connect=min(timeout, 15)),
            http_client=httpx2.AsyncClient(transport=transport),
        )
        # The SDK adds headers from OPENAI_* variables, which are not for other people's servers.
        self._headers: dict[str, Any] = {
            name: openai.omit
            for name in self._client.default_headers
            if name.lower() not in ("accept", "content-type", "user-agent")
            and not (endpoint.host == "api.openai.com" and name.startswith("OpenAI-"))
        }
        self._headers["Authorization"] = f"Bearer {key}" if endpoint.key else openai.omit
        self._chat = BaseChatOpenAI(
            base_url=endpoint.base_url,
            api_key=SecretStr(key),
            client=self._client,
            async_client=self._client.chat.completions,
            root_async_client=self._client,
            openai_proxy=None,
            http_socket_options=(),
            use_responses_api=False,
            disable_streaming=True,
            cache=False,
        )

    async def complete(
        self, model: str, request: Request, into: Completion, progress: Progress
    ) -> None:
        """Fills `into`, which on a failure holds what had arrived."""
        messages = [
            _plain(m, request.marks.parts.get(n, {})) for n, m in enumerate(request.messages)
        ]

        async def read(response: httpx2.Response, clock: asyncio.Timeout) -> Any:
            if "event-stream" in response.headers.get("content-type", ""):
                await self._read_stream(response, into, progress, clock)
            else:
                self._add(into, await self._read_json(response), whole=True)
            return {"choices": [{"message": {"role": "assistant", "content": into.written}}]}

        async with self._reading(read):
            # `extra_body` goes as it is. LangChain would rename parameters, and strip cache
            # markers from the assistant's messages.
            body = {"messages": messages, **request.body}
            await self._chat.ainvoke(
                messages, model=model, extra_body=body, extra_headers=self._headers
            )

    async def fetch(self, path: str, body: dict[str, Any] | None = None) -> Any:
        options: Any = {"headers": self._headers}
        async with self._reading(lambda response, _: self._read_json(response)):
            if body:
                sent = self._client.post(path, cast_to=httpx2.Response, body=body, options=options)
            else:
                sent = self._client.get(path, cast_to=httpx2.Response, options=options)
            return (await sent).json()

    async def aclose(self) -> None:
        await self._client.close()

    @asynccontextmanager
    async def _reading(
        self, read: Callable[[httpx2.Response, asyncio.Timeout], Awaitable[Any]]
    ) -> AsyncIterator[None]:
        """Have `read` take a successful response, and turn every failure into a Fault."""
        clock = asyncio.timeout(self._timeout)

        async def checked(response: httpx2.Response) -> Any:
            if not response.is_success:
                raise await self._refusal(response)
            return await read(response, clock)

        token = _reader.set(checked)
        try:
            async with clock:
                yield
        except TimeoutError:
            raise Fault(Kind.SILENT, f"no reply in {self._timeout:g} s{self._via}") from None
        except openai.APIConnectionError as error:
            cause: BaseException = error
            while isinstance(cause, openai.APIConnectionError) and cause.__cause__:
                cause = cause.__cause__
            dropped = isinstance(cause, httpx2.ReadError | httpx2.RemoteProtocolError)
            words = self._endpoint.redact(str(cause) or type(cause).__name__) + self._via
            raise Fault(Kind.PASSING if dropped else Kind.UNREACHABLE, words) from None
        finally:
            _reader.reset(token)

    async def _refusal(self, response: httpx2.Response) -> Fault:
        start = (await _read_past(response, _QUOTED_ERROR_BYTES))[:_QUOTED_ERROR_BYTES]
        body: Any = start.decode("utf-8", "replace")
        with suppress(ValueError, RecursionError):
            body = json.loads(body)
        status = response.status_code
        fault = fault_of(self._endpoint, status, body, response.headers.get("retry-after"))
        fault.words += self._via if status in (403, 407, 502, 503, 504) else ""
        return fault

    async def _read_json(self, response: httpx2.Response) -> Any:
        data = await _read_past(response, _MOST_BYTES)
        _check_size(len(data), _MOST_BYTES, "bytes")
        text = data.decode("utf-8-sig", "replace")
        if text.lstrip().startswith("<"):
            raise Fault(Kind.ADDRESS, "it sent a web page")
        return self._decode(text)

    async def _read_stream(
        self,
        response: httpx2.Response,
        into: Completion,
        progress: Progress,
        clock: asyncio.Timeout,
    ) -> None:
        now = asyncio.get_running_loop().time
        end = now() + self._timeout * _STREAM_PATIENCE
        response.encoding = "utf-8"
        try:
            async for event in httpx2.EventSource(response, max_event_size=_MOST_BYTES):
                if (data := event.data.strip()) == "[DONE]":
                    return
                if data:
                    before = len(into.written)
                    self._add(into, self._decode(data), whole=False)
                    if len(into.written) > before:
                        await progress()
                        if into.abandoned:
                            return
                        clock.reschedule(min(now() + self._timeout, end))
        except httpx2.SSEError:
            raise _oversized(_MOST_BYTES, "bytes") from None
        if not into.finish_reason:
            raise Fault(Kind.PASSING, "the stream broke off")

    def _decode(self, text: str) -> Any:
        try:
            data = json.loads(text)
        except RecursionError:
            raise Fault(Kind.OVERSIZED, f"the reply {TOO_DEEP}") from None
        except ValueError:
            words = self._endpoint.redact(text)[:200]
            raise Fault(Kind.PASSING, f"the reply is not JSON: {words!r}") from None
        if not isinstance(data, dict) or data.get("error"):
            raise fault_of(self._endpoint, 200, data)
        return data

    def _add(self, into: Completion, data: dict[str, Any], *, whole: bool) -> None:
        try:
            into.add(data)
        except (AttributeError, KeyError, TypeError, RecursionError):
            raise Fault(Kind.PASSING, "the reply is not a chat completion") from None
        _check_size(len(into.written), _MOST_CHARACTERS, "characters")
        if whole and not data.get("choices"):
            raise fault_of(self._endpoint, 200, data)


async def _read_past(response: httpx2.Response, most: int) -> bytes:
    """The body, or enough of it to show that it has more than `most` bytes."""
    data = bytearray()
    async for block in response.aiter_bytes():
        data += block
        if len(data) > most:
            break
    return bytes(data)


def _check_size(size: int, most: int, unit: str) -> None:
    if size > most:
        raise _oversized(most, unit)


def _oversized(most: int, unit: str) -> Fault:
    return Fault(Kind.OVERSIZED, f"the reply is longer than the limit of {most:,} {unit}")


def _plain(message: Message, mark: dict[str, Any]) -> dict[str, Any]:
    text = well_formed(message.text)
    if not (message.image or mark):
        return {"role": message.role, "content": text}
    parts: list[dict[str, Any]] = [{"type": "text", "text": text, **mark}]
    if message.image:
        parts.append({"type": "image_url", "image_url": {"url": message.image}})
    return {"role": message.role, "content": parts}
