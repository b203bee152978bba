"""browser-use as the player of MiniWoB++ episodes, with the endpoint that Handiwork would use."""

# Pyright cannot follow the editable install that gives the folders the name `handiwork`.
# pyright: reportMissingImports=false

import asyncio
import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

from handiwork.domain.settings import Settings
from handiwork.llm.presets import COMMON_SWITCHES
from handiwork.tools.browser.finder import find_browser

from ..rig.installed import peer_python
from ..rig.peer import OFFLINE
from .limits import Limits
from .product import given_environment
from .servers import scratch
from .task import EvaluationError, Outcome, Run, Trial

_PATIENCE_SECONDS = 24 * 3600  # in place of its own time-outs, so that only our caps stop it
_CLOSING_SECONDS = 60


class Peer:
    def __init__(self, folder: Path, limits: Limits) -> None:
        given = given_environment()
        if not (given.get("HANDIWORK_BASE_URL") and given.get("HANDIWORK_MODEL")):
            raise EvaluationError("browser-use needs HANDIWORK_BASE_URL and HANDIWORK_MODEL.")
        self._folder, self._limits, self._python = folder, limits, peer_python()
        self._job = {
            "browser": asyncio.run(find_browser(Settings())),
            "patience": _PATIENCE_SECONDS,
            "end_early": limits.end_early,
            "endpoint": {
                "base_url": given["HANDIWORK_BASE_URL"],
                "model": given["HANDIWORK_MODEL"],
                "api_key": given.get("HANDIWORK_API_KEY") or "none",
            },
            "extra_body": COMMON_SWITCHES | json.loads(given.get("HANDIWORK_EXTRA_BODY") or "{}"),
        }

    def run(self, trial: Trial) -> Run:
        steps = self._limits.steps or trial.max_step
        job = self._job | {"task": trial.message, "url": trial.url, "steps": steps}
        log = self._folder / "browser-use.log"
        with scratch() as home, log.open("ab") as output, ThreadPoolExecutor() as pool:
            child = subprocess.Popen(
                [self._python, "-m", f"{__package__}.inside_peer"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=output,
                cwd=home,
                env=_environment(home),
            )
            try:
                stopped, said = self._follow(child, job, trial, pool)
            finally:
                child.kill()
                child.wait()
        if "answer" not in said and not stopped:
            raise EvaluationError(f"browser-use broke. See {log}.")
        outcome = Outcome(said.get("status", "cancelled"), said.get("answer", ""))
        return Run(None, outcome, said.get("error"), said["steps"], said["usage"], stopped)

    def _follow(
        self,
        child: subprocess.Popen[bytes],
        job: dict[str, Any],
        trial: Trial,
        pool: ThreadPoolExecutor,
    ) -> tuple[str | None, dict[str, Any]]:
        """Return why it was stopped, if it was, and the latest of all that it reported."""
        orders, reports = child.stdin, child.stdout
        assert orders and reports
        said: dict[str, Any] = {}

        def read() -> None:
            for line in reports:
                said.update(json.loads(line))

        with reports, orders:
            orders.write(json.dumps(job).encode() + b"\n")
            orders.flush()
            # Its imports are not part of the task, as our server's start is not.
            if not (first := reports.readline()):
                raise EvaluationError(f"browser-use did not start. See its log in {self._folder}.")
            said.update(json.loads(first))
            reading = pool.submit(read)
            stopped = self._limits.watch(
                trial, lambda: "ended" in said or reading.done(), lambda: said["usage"]["calls"]
            )
            orders.close()  # which tells it to stop
            with suppress(subprocess.TimeoutExpired):
                child.wait(_CLOSING_SECONDS)
            child.kill()
            reading.result()
        return stopped, said


def _environment(home: Path) -> dict[str, str]:
    return {
        **os.environ,
        **OFFLINE,
        "PYTHONPATH": str(Path(__file__).parents[2]),
        "BROWSER_USE_CONFIG_DIR": str(home),
        "BROWSER_USE_LOGGING_LEVEL": "info",
        "BROWSER_USE_ACTION_TIMEOUT_S": str(_PATIENCE_SECONDS),
        # A local model leaves little of the processor for starting a browser.
        "TIMEOUT_BrowserStartEvent": "300",
        "TIMEOUT_BrowserLaunchEvent": "300",
    }
