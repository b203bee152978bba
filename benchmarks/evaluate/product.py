"""A `handiwork serve` of the evaluation's own, driven through its public API."""

import json
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx
from dotenv import dotenv_values

from .servers import free_port, process
from .task import EvaluationError, Outcome, Trial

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


@dataclass(frozen=True)
class Run:
    id: str
    outcome: Outcome
    error: str | None
    steps: int
    usage: dict[str, Any]


class Product:
    def __init__(self, client: httpx.Client) -> None:
        self._client = client

    def run(self, trial: Trial) -> Run:
        body = {"message": trial.message, "aiAgentId": trial.agent, "maxStep": trial.max_step}
        return self._run("/api/v1/agent/auto_agent", body | {"browserProfile": "clean"}, trial)

    def replay(self, run: Run, trial: Trial) -> Run | str:
        """Save the run as a recipe, and replay that for the trial; or say why it was not saved."""
        name = f"run-{run.id[:8]}"
        saved = self._client.post("/api/v1/recipes", json={"runId": run.id, "name": name})
        return (
            saved.text if saved.is_error else self._run(f"/api/v1/recipes/{name}/replay", {}, trial)
        )

    def _run(self, route: str, body: dict[str, Any], trial: Trial) -> Run:
        uploads = [
            self._client.post("/api/v1/files", files={"file": f}) for f in trial.files.items()
        ]
        files = [upload.raise_for_status().json()["id"] for upload in uploads]
        run_id, steps = self._follow(route, body | {"files": files})
        path = f"/api/v1/runs/{run_id}"
        detail = self._get(path).json()
        if detail["status"] == "waiting":  # nobody is there to answer
            self._client.post(f"{path}/cancel").raise_for_status()
        pages = [
            self._get(file["url"]).text
            for file in detail["artifacts"]
            if file["mediaType"].startswith("text/html")
        ]
        datasets = [self._get(f"{path}/datasets/{d['id']}").json() for d in detail["datasets"]]
        tables = [[[*map(str, row)] for row in dataset["rows"]] for dataset in datasets]
        outcome = Outcome(detail["status"], detail["answer"] or "", pages, tables)
        return Run(run_id, outcome, detail["error"], steps, detail["usage"])

    def _follow(self, route: str, body: dict[str, Any]) -> tuple[str, int]:
        with self._client.stream("POST", route, json=body) as response:
            if response.is_error:
                raise EvaluationError(f"The run was refused: {response.read().decode()}")
            lines = response.read().split(b"\n")
        notes = (json.loads(line[6:])["data"] for line in lines if line.startswith(b"data: "))
        return response.headers["X-Run-Id"], sum("actions" in note for note in notes)

    def _get(self, url: str) -> httpx.Response:
        return self._client.get(url).raise_for_status()


@contextmanager
def serve(command: str | None, home: Path) -> Iterator[Product]:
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
        yield Product(client)


def _environment(home: Path) -> dict[str, str]:
    given = {**dotenv_values(".env", encoding="utf-8-sig"), **os.environ}
    dropped = tuple(f"HANDIWORK_{name}" for name in _DROPPED)
    kept = {k: v for k, v in given.items() if v is not None and not k.upper().startswith(dropped)}
    return {**kept, **_FIXED, "HANDIWORK_HOME": str(home)}
