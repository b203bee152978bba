"""A network that can fall silent, between a process and a server on loopback."""

import asyncio
from contextlib import asynccontextmanager, suppress


class Link:
    """While it is cut, no byte and no close passes. On healing they all arrive, as TCP's would."""

    def __init__(self, port):
        self.port = None
        self.on_send = lambda data, earlier: None
        """It sees each chunk for the server, and the connection's last one, before it is sent."""
        self.on_sent = lambda data, earlier: None
        self._server_port = port
        self._whole = asyncio.Event()
        self._whole.set()
        self.tasks = set()

    @property
    def is_cut(self):
        return not self._whole.is_set()

    def cut(self):
        self._whole.clear()

    def heal(self):
        self.on_send = self.on_sent = lambda data, earlier: None
        self._whole.set()

    async def connect(self, reader, writer):
        self.tasks.add(asyncio.current_task())
        with suppress(asyncio.CancelledError):
            try:
                await self._whole.wait()
                answers, asking = await asyncio.open_connection("127.0.0.1", self._server_port)
                await asyncio.gather(self._pass(reader, asking, True), self._pass(answers, writer))
            finally:
                writer.close()

    async def _pass(self, reader, writer, to_server=False):
        earlier = b""
        try:
            with suppress(ConnectionError):
                while data := await reader.read(2**20):
                    if to_server:
                        self.on_send(data, earlier)
                    await self._whole.wait()
                    writer.write(data)
                    if to_server:
                        self.on_sent(data, earlier)
                    earlier = data
            await self._whole.wait()
        finally:
            writer.close()


@asynccontextmanager
async def link_to(port):
    link = Link(port)
    server = await asyncio.start_server(link.connect, "127.0.0.1", 0)
    link.port = server.sockets[0].getsockname()[1]
    try:
        yield link
    finally:
        server.close()
        for task in link.tasks:
            task.cancel()
        await asyncio.gather(*link.tasks, return_exceptions=True)
