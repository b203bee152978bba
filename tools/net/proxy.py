"""A SOCKS5 proxy on loopback that connects only where a guard allows.

The browser hands over the host's name, and the proxy connects to the very address that was checked.
After that it only copies bytes, so keep-alive, TLS, HTTP/2 and WebSockets are the browser's own.
"""

import asyncio
import os
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial
from ipaddress import ip_address

import h11
from python_socks import ProxyError

from ...domain.addresses import Endpoint, canonical_host
from ...domain.errors import ActionError, Unreachable
from ...domain.proxies import Upstream
from .guard import Guard, Route
from .upstream import Streams, connect, login_headers, tunnel

Pump = Callable[[asyncio.StreamReader, asyncio.StreamWriter], Awaitable[None]]

_CONNECTED = b"\x05\x00\x00\x01" + bytes(6)
_NOT_ALLOWED = b"\x05\x02\x00\x01" + bytes(6)
_CONNECT_SECONDS = 20
_NEXT_ADDRESS_SECONDS = 0.25
_CHUNK = 256 * 1024


@asynccontextmanager
async def guarded_proxy(guard: Guard) -> AsyncIterator[str]:
    """Yields the proxy's URL. Leaving ends every connection."""
    connections: set[asyncio.Task[None]] = set()

    def accept(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        task = asyncio.create_task(_serve(guard, reader, writer))
        connections.add(task)
        task.add_done_callback(connections.discard)
        task.add_done_callback(lambda _: writer.close())

    server = await asyncio.start_server(accept, "127.0.0.1", 0, backlog=256)
    try:
        yield f"socks5://127.0.0.1:{server.sockets[0].getsockname()[1]}"
    finally:
        server.close()
        for task in connections:
            task.cancel()
        await asyncio.gather(*connections, return_exceptions=True)


async def _serve(guard: Guard, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    try:
        target = await _read_request(reader, writer)
    except (OSError, EOFError, ValueError):
        return
    try:
        (far_reader, far_writer), send = await _connect(guard, target)
    except ActionError as error:
        guard.record(target, str(error))
        writer.write(_NOT_ALLOWED)
        return
    guard.record(target, None)
    writer.write(_CONNECTED)
    # Browsers never half-close, so the end of either direction is the end of both.
    pumps = [
        asyncio.ensure_future(p) for p in (send(reader, far_writer), _copy(far_reader, writer))
    ]
    try:
        await asyncio.wait(pumps, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for pump in pumps:
            pump.cancel()
        far_writer.close()


async def _read_request(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> Endpoint:
    version, methods = await reader.readexactly(2)
    if version != 5:
        raise ValueError("not SOCKS5")
    await reader.readexactly(methods)
    writer.write(b"\x05\x00")
    _, command, _, kind = await reader.readexactly(4)
    if command != 1:
        raise ValueError("only CONNECT is served")
    if kind == 3:
        host = (await reader.readexactly((await reader.readexactly(1))[0])).decode("ascii")
    else:
        host = str(ip_address(await reader.readexactly(4 if kind == 1 else 16)))
    return Endpoint(canonical_host(host), int.from_bytes(await reader.readexactly(2)))


async def _connect(guard: Guard, target: Endpoint) -> tuple[Streams, Pump]:
    """The far end, and how to send the browser's bytes to it."""
    route = await guard.route(target, "http" if target.port == 80 else "https")
    try:
        async with asyncio.timeout(_CONNECT_SECONDS):
            if route.upstream is None:
                return await _first_to_answer(route.addresses, target.port), _copy
            try:
                return await tunnel(route.upstream, target), _copy
            except ProxyError as error:
                # Squid, for one, allows CONNECT to port 443 alone.
                if error.error_code not in (403, 405) or target.port == 443:
                    raise
                return await connect(route.upstream), partial(_forward, route.upstream, target)
    except (OSError, ProxyError, ValueError) as error:
        raise unreachable(target, route, error) from None


def unreachable(target: Endpoint, route: Route, error: BaseException) -> ActionError:
    """Names the proxy, if one was used, and the cause at the bottom of the chain."""
    while not isinstance(error, TimeoutError) and (cause := error.__cause__ or error.__context__):
        error = cause
    if isinstance(error, TimeoutError):
        reason = "no answer in time"
    elif isinstance(error, ConnectionError) and error.errno:
        reason = os.strerror(error.errno).lower()
    else:
        reason = str(error) or type(error).__name__
    through = f" through {route.upstream}" if route.upstream else ""
    return Unreachable(f"Cannot reach {target}{through}: {reason}.")


async def _first_to_answer(addresses: tuple[str, ...], port: int) -> Streams:
    """Staggered attempts, so that one dead address does not hold up the page."""
    waiting = list(addresses)
    attempts: set[asyncio.Task[Streams]] = set()
    errors: list[BaseException] = []
    try:
        while waiting or attempts:
            if waiting:
                attempts.add(asyncio.create_task(asyncio.open_connection(waiting.pop(0), port)))
            done, _ = await asyncio.wait(
                attempts,
                timeout=_NEXT_ADDRESS_SECONDS if waiting else None,
                return_when=asyncio.FIRST_COMPLETED,
            )
            for attempt in done:
                attempts.remove(attempt)
                if (error := attempt.exception()) is None:
                    return attempt.result()
                errors.append(error)
        raise errors[0]
    finally:
        for attempt in attempts:
            if not attempt.cancel() and attempt.exception() is None:
                attempt.result()[1].close()


async def _copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with suppress(OSError):
        while data := await reader.read(_CHUNK):
            writer.write(data)
            await writer.drain()


async def _forward(
    upstream: Upstream, target: Endpoint, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> None:
    """Plain HTTP for a proxy that will not tunnel it: each request gets its absolute URL."""
    unread = b""
    with suppress(OSError, h11.ProtocolError):
        while True:
            incoming, outgoing = h11.Connection(h11.SERVER), h11.Connection(h11.CLIENT)
            if unread:
                incoming.receive_data(unread)
            while incoming.their_state in (h11.IDLE, h11.SEND_BODY):
                event = incoming.next_event()
                if isinstance(event, h11.Request):
                    event = h11.Request(
                        method=event.method,
                        target=f"http://{target}".encode() + event.target,
                        headers=[*event.headers.raw_items(), *login_headers(upstream)],
                    )
                if isinstance(event, h11.ConnectionClosed):
                    return
                if isinstance(event, h11.Event):
                    writer.write(outgoing.send(event) or b"")
                    await writer.drain()
                else:
                    incoming.receive_data(await reader.read(_CHUNK))
            unread = incoming.trailing_data[0]
