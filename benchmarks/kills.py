"""Kill the server at random moments of runs that write, and check that nothing is lost or repeated.

    python -m benchmarks.kills [--kills 1000] [--seed 1] [sqlite] [postgresql]

The kills are shared equally among the databases. The exit status is 1 if a check fails.
"""

import argparse
import asyncio
import os
import random
import signal
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import ExitStack, chdir, closing, suppress

import httpx

from tests.support.forked import ForkedServer, forked_server
from tests.support.http import Site
from tests.support.model import ScriptedModel
from tests.support.postgres import new_database, postgres_programs, postgres_server
from tests.support.product import Events

from .rig.orders import WAYS, Orders
from .rig.server import machine, print_table

_DATABASES = ("sqlite", "postgresql")
_MOMENTS = {"in a write": 3, "after a write": 2, "in a step": 4, "while resuming": 1}
"""Each kind of moment, with its weight."""


class Killer:
    """It sends SIGKILL once for each time that it is armed."""

    def __init__(self, seed: int) -> None:
        self.moment = ""
        self.struck = False
        self._random = random.Random(seed)
        self._lock = threading.RLock()
        self._server: ForkedServer | None = None
        self._requests_left = 0
        self._delay = 0.0
        self._timer: threading.Timer | None = None

    def arm(self, server: ForkedServer) -> None:
        with self._lock:
            self._server, self.struck = server, False
            (self.moment,) = self._random.choices([*_MOMENTS], [*_MOMENTS.values()])
            self._requests_left = self._random.randint(1, 8) if self.moment == "in a step" else 1
            self._delay = self._random.uniform(0, 0.25)
            if self.moment == "while resuming":
                self._strike_in(self._delay * 8)

    def disarm(self) -> None:
        with self._lock:
            if self._timer:
                self._timer.cancel()
            self._server = self._timer = None

    def on_request(self, is_write: bool) -> None:
        """The site and the model call this from their threads, before they answer."""
        with self._lock:
            if not self._server or self._timer or not (is_write or self.moment == "in a step"):
                return
            self._requests_left -= 1
            if self.moment == "in a write":
                self._strike()
            elif not self._requests_left:
                self._strike_in(self._delay)

    def _strike_in(self, seconds: float) -> None:
        self._timer = threading.Timer(seconds, self._strike)
        self._timer.start()

    def _strike(self) -> None:
        with self._lock:
            if server := self._server:
                self._server, self.struck = None, True
                os.kill(server.pid, signal.SIGKILL)


class Trial:
    """One database's runs, one after another. A kill counts only if it left a run unfinished."""

    def __init__(self, server: ForkedServer, orders: Orders, killer: Killer, kills: int) -> None:
        self.kills: Counter[str] = Counter()
        self.runs = self.events = self.unknown = 0
        self.faults: list[str] = []
        self._server, self._orders, self._killer, self._wanted = server, orders, killer, kills

    async def carry_out(self) -> None:
        while self.kills.total() < self._wanted:
            self.runs += 1
            await self._errand(f"e{self.runs}")

    async def _errand(self, errand: str) -> None:
        client, heard = self._server.client, Events()
        run = await client.begin(self._orders.message(errand), "browser", maxStep=100)
        while not await self._has_ended(run):
            if self.kills.total() < self._wanted:
                self._killer.arm(self._server)
            with suppress(httpx.TransportError):
                await self._follow(run, heard)
            self._killer.disarm()
            if self._killer.struck:
                self._killer.struck = False
                await asyncio.to_thread(self._server.process.wait, 60)
                await self._server.start()
                self.kills[self._killer.moment] += not await self._has_ended(run)
        log = await client.follow(run)
        faults = self._orders.faults(errand)
        if log.status != "completed":
            faults.append(f"it ended as {log.status}: {log[-2]['content']}")
        if [e["seq"] for e in log] != list(range(1, len(log) + 1)) or heard != log[: len(heard)]:
            faults.append("an event was lost, repeated or changed")
        self.events += len(log)
        self.unknown += sum("outcome unknown" in e["content"] for e in log.of("execution_result"))
        for fault in faults:
            self.faults.append(fault)
            print(f"Run {self.runs}: {fault}", flush=True)

    async def _has_ended(self, run: str) -> bool:
        status = (await self._server.client.detail(run))["status"]
        return status not in ("queued", "running", "waiting", "interrupted")

    async def _follow(self, run: str, heard: Events) -> None:
        """Act as a user who resumes, approves and listens until the run has ended."""
        client, path = self._server.client, f"/api/v1/runs/{run}"
        while not await self._has_ended(run):
            detail = await client.detail(run)
            if detail["status"] in ("waiting", "interrupted"):
                answers = {question["id"]: {"approve": True} for question in detail["questions"]}
                async with client.stream("POST", f"{path}/resume", json={"answers": answers}):
                    pass
            await client.events(
                f"{path}/events", headers={"Last-Event-ID": str(len(heard))}, into=heard
            )


async def try_database(database: str, kills: int, seed: int) -> Trial:
    with ExitStack() as stack:
        settings = {"home": stack.enter_context(tempfile.TemporaryDirectory())}
        settings |= {"log_level": "error", "tiktoken": "false"}
        if database == "postgresql":
            if not (programs := postgres_programs()):
                sys.exit("PostgreSQL's initdb was not found. Install it, or name only sqlite.")
            settings["database_url"] = new_database(stack.enter_context(postgres_server(programs)))
        killer = Killer(seed)
        orders = Orders(stack.enter_context(closing(Site())), killer.on_request)
        model = stack.enter_context(closing(ScriptedModel(orders.script)))
        async with forked_server(model, **settings) as server:
            trial = Trial(server, orders, killer, kills)
            await trial.carry_out()
        return trial


def main() -> int:
    parser = argparse.ArgumentParser(description=(__doc__ or "").splitlines()[0])
    parser.add_argument("--kills", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("databases", nargs="*", help="sqlite or postgresql; by default both")
    arguments = parser.parse_args()
    databases = arguments.databases or _DATABASES
    if unknown := set(databases) - set(_DATABASES):
        parser.error(f"no database is named {min(unknown)}")
    for name in [name for name in os.environ if name.startswith("HANDIWORK_")]:
        del os.environ[name]
    print(machine(), flush=True)
    header = ["Database", "Kills", *(moment.capitalize() for moment in _MOMENTS), "Runs", "Writes"]
    rows, faults = [[*header, "Outcome unknown", "Events", "Faults", "Time"]], 0
    with tempfile.TemporaryDirectory() as folder, chdir(folder):  # away from any .env
        for number, database in enumerate(databases):
            started, share = time.monotonic(), -(-arguments.kills // len(databases))
            trial = asyncio.run(try_database(database, share, arguments.seed + number))
            counts = [trial.kills.total(), *(trial.kills[moment] for moment in _MOMENTS)]
            counts += [trial.runs, trial.runs * len(WAYS), trial.unknown, trial.events]
            seconds = f"{time.monotonic() - started:.0f} s"
            rows.append([database, *map(str, [*counts, len(trial.faults)]), seconds])
            faults += len(trial.faults)
    print_table(*rows)
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
