"""A `handiwork serve` of the evaluation's own, driven through its public API."""

import json
import os
import shutil
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx
from dotenv import dotenv_values

from .limits import Limits
from .servers import free_port, process
from .task import EvaluationError, Outcome, Run, Trial

# These would tie the server to the user's own data, browser or workers, or widen its reach.
_DROPPED = [
    "DATABASE_URL",
    "TOKEN",
    "PUBLIC_URL",
    "HOST",
    "CDP_URL",
    "TEMPORAL_ADDRESS",
    "FILE_STORAGE",
    "MCP_",
    "ALLOW_HOSTS",
    "SEARXNG_URL",
    "AMAP_",
]
_FIXED = {
    "HANDIWORK_APPROVALS": "never",
    "HANDIWORK_ALLOW_DOMAINS": "127.0.0.1",
    "HANDIWORK_SEARCH_ENGINES": "searxng",  # which has no address: there is no web search
}


class Product:
    def __init__(self, client: httpx.Client, limits: Limits) -> None:
        self._client, self._limits = client, limits

    def run(self, trial: Trial) -> Run:
        steps = self._limits.steps or trial.max_step
        body = {"message": trial.message, "aiAgentId": trial.agent, "maxStep": steps}
        return self._run("/api/v1/agent/auto_agent", body | {"browserProfile": "clean"}, trial)

    def replay(self, run: Run, trial: Trial) -> Run | str:
        """Save the run as a recipe, and replay that for the trial; or say why it was not saved."""
        name = f"run-{str(run.id)[:8]}"
        saved = self._client.post("/api/v1/recipes", json={"runId": run.id, "name": name})
        return (
            saved.text if saved.is_error else self._run(f"/api/v1/recipes/{name}/replay", {}, trial)
        )

    def _run(self, route: str, body: dict[str, Any], trial: Trial) -> Run:
        uploads = [
            self._client.post("/api/v1/files", files={"file": f}) for f in trial.files.items()
        ]
        files = [upload.raise_for_status().json()["id"] for upload in uploads]
        run_id, steps, stopped = self._follow(route, body | {"files": files}, trial)
        path = f"/api/v1/runs/{run_id}"
        detail = self._get(path).json()
        if detail["status"] == "waiting":  # nobody is there to answer
            self._client.post(f"{path}/cancel").raise_for_status()
        pages, others = [], {}
        for file in detail["artifacts"]:
            if file["mediaType"].startswith("text/html"):
                pages.append(self._get(file["url"]).text)
            else:
                others[file["name"]] = self._get(file["url"]).content
        datasets = [self._get(f"{path}/datasets/{d['id']}").json() for d in detail["datasets"]]
        tables = [[[*map(str, row)] for row in dataset["rows"]] for dataset in datasets]
        outcome = Outcome(detail["status"], detail["answer"] or "", pages, tables, others)
        return Run(run_id, outcome, detail["error"], steps, detail["usage"], stopped)

    def _follow(
        self, route: str, body: dict[str, Any], trial: Trial
    ) -> tuple[str, int, str | None]:
        """Return the run's id, its steps, and why it was stopped, if it was."""
        steps = calls = 0

        def read() -> None:
            nonlocal steps, calls
            rest = b""
            for chunk in response.iter_bytes():  # iter_lines would also split at U+2028
                *lines, rest = (rest + chunk).split(b"\n")
                events = [json.loads(line[6:]) for line in lines if line.startswith(b"data: ")]
                steps += sum("actions" in event["data"] for event in events)
                # Asking for the usage costs time that a local model needs.
                if self._limits.calls and any(e.get("subType") != "answer_delta" for e in events):
                    calls = self._get(path).json()["usage"]["calls"]

        with (
            self._client.stream("POST", route, json=body) as response,
            ThreadPoolExecutor() as pool,
        ):
            if response.is_error:
                raise EvaluationError(f"The run was refused: {response.read().decode()}")
            run_id = response.headers["X-Run-Id"]
            path = f"/api/v1/runs/{run_id}"
            reading = pool.submit(read)
            if stopped := self._limits.watch(trial, reading.done, lambda: calls):
                self._client.post(f"{path}/cancel")  # which is refused if it has just ended
            reading.result()
        return run_id, steps, stopped

    def _get(self, url: str) -> httpx.Response:
        return self._client.get(url).raise_for_status()


@contextmanager
def serve(command: str | None, home: Path, limits: Limits) -> Iterator[Product]:
    beside = shutil.which("handiwork", path=Path(sys.executable).parent)
    program = shutil.which(command or beside or "handiwork")
    if not program:
        raise EvaluationError(f"There is no command {command or 'handiwork'!r}.")
    home.mkdir()
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    arguments = [Path(program).absolute(), "serve", "--port", str(port)]
    log = home.with_name("server.log")
    with (
        process(arguments, f"{url}/healthz", log, env=_environment(home), cwd=home),
        httpx.Client(base_url=url, timeout=None, trust_env=False) as client,
    ):
        yield Product(client, limits)


def given_environment() -> dict[str, str]:
    given = {**dotenv_values(".env", encoding="utf-8-sig"), **os.environ}
    return {name: value for name, value in given.items() if value is not None}


def _environment(home: Path) -> dict[str, str]:
    dropped = tuple(f"HANDIWORK_{name}" for name in _DROPPED)
    kept = {k: v for k, v in given_environment().items() if not k.upper().startswith(dropped)}
    return {**kept, **_FIXED, "HANDIWORK_HOME": str(home)}
