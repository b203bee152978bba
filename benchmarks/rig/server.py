"""`handiwork serve` with its default settings, in a home folder of its own."""

import json
import os
import platform
import shutil
import sys
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import NamedTuple

import psutil

from tests.support.model import Chat, ScriptedModel
from tests.support.product import Client, Events

from ..evaluate.servers import free_port, process, scratch
from ..evaluate.task import EvaluationError
from .installed import tokens, vocabulary


class Server(NamedTuple):
    client: Client
    model: ScriptedModel
    process: psutil.Process

    async def run(self, message: str, agent: str, **fields: object) -> Events:
        events = await self.client.run(message, agent, **fields)
        if events.status != "completed":
            why = self.model.failures or [event["content"] for event in events[-3:]]
            raise EvaluationError(f"Handiwork's run ended as {events.status}: {why}")
        return events


@asynccontextmanager
async def serve(model: ScriptedModel, *, tiktoken: bool = True) -> AsyncIterator[Server]:
    if not (program := shutil.which("handiwork", path=Path(sys.executable).parent)):
        raise EvaluationError("Run this with the Python that has Handiwork installed.")
    port = str(free_port())
    with scratch() as home:
        env = {
            name: value
            for name, value in os.environ.items()
            if not name.upper().startswith("HANDIWORK_") or name == "HANDIWORK_BROWSER_PATH"
        }
        env |= {
            "HANDIWORK_HOME": str(home),
            "HANDIWORK_BASE_URL": model.base_url,
            "HANDIWORK_API_KEY": "scripted",
            "HANDIWORK_MODEL": "scripted",
            "HANDIWORK_ALLOW_HOSTS": "127.0.0.1",
            "HANDIWORK_TIKTOKEN": str(tiktoken),
            "TIKTOKEN_CACHE_DIR": str(vocabulary()) if tiktoken else "",
        }
        command, health = [program, "serve", "--port", port], f"http://127.0.0.1:{port}/healthz"
        with process(command, health, home / "server.log", env=env, cwd=home):
            child = next(p for p in psutil.Process().children() if port in p.cmdline())
            async with Client(int(port)) as client:
                yield Server(client, model, child)


def fixed_tokens(chat: Chat) -> int:
    """The system prompt and the schema."""
    return tokens(chat.system) + _schema_tokens(chat)


def prompt_tokens(chats: Sequence[Chat]) -> int:
    return sum(sum(map(tokens, chat.messages)) + _schema_tokens(chat) for chat in chats)


def _schema_tokens(chat: Chat) -> int:
    schema = chat.body.get("tools") or chat.body.get("response_format")
    return tokens(json.dumps(schema, ensure_ascii=False, separators=(",", ":"))) if schema else 0


def machine() -> str:
    return (
        f"{platform.system()}, {os.cpu_count()} cores, Python {platform.python_version()}, "
        f"load average {psutil.getloadavg()[0]:.1f}"
    )


def print_table(*rows: Sequence[str]) -> None:
    """As Markdown. The first row is the header."""
    for row in (rows[0], ["---"] * len(rows[0]), *rows[1:]):
        print(f"| {' | '.join(row)} |")
    print()
