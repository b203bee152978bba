"""A person at the socket of a run's browser."""

import asyncio
import json
from contextlib import asynccontextmanager

from websockets.asyncio.client import connect

PAGE = """<body style="margin:0;height:3000px"><button style="width:100vw;height:450px"
onclick="this.textContent = document.cookie = 'said=' + prompt('Word?')">Ask</button>"""
MIDDLE = {"x": 0.5, "y": 0.25}


class Viewer:
    def __init__(self, socket):
        self.socket = socket

    async def send(self, type, **fields):
        await self.socket.send(json.dumps({"type": type, **fields}))

    async def hears(self, wanted):
        async with asyncio.timeout(120):
            while True:
                message = await self.socket.recv()
                message = {"frame": message} if isinstance(message, bytes) else json.loads(message)
                if message.get(wanted) if isinstance(wanted, str) else wanted(message):
                    return message

    async def answer_the_page(self):
        await self.send("down", **MIDDLE, held=True)
        await self.send("up", **MIDDLE)
        assert (await self.hears("dialog"))["dialog"] == {"kind": "prompt", "message": "Word?"}
        await self.send("accept", text="yes")
        await self.hears(lambda message: message.get("dialog", True) is None)

    async def release(self):
        await self.send("release")
        await self.hears(lambda message: message.get("control") is False)


@asynccontextmanager
async def viewing(app, run_id):
    url = f"ws://127.0.0.1:{app.base_url.port}/api/v1/runs/{run_id}/browser"
    async with connect(url, proxy=None, max_queue=None) as socket:
        yield Viewer(socket)
