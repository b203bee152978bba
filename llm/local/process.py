"""This is the program of the server's own process, where a crash or a hang harms nothing else.

It reads a pickled `(Launch, key)` from standard input, and ends when that pipe closes, as it does
however Handiwork ends. It writes each change of its `Status` as a line of JSON.
"""

import ctypes
import json
import os
import pickle
import signal
import sys
import threading
from dataclasses import asdict
from pathlib import Path

import xllamacpp

from ...domain.errors import ModelError
from .server import Launch, Status
from .weights import HubModel

# The planner and the agents take turns, and reading a prompt again takes minutes on a CPU.
_PROMPT_CACHE_MIB = 3072
# The model leaves memory after so long without a question, and the next question loads it again.
_IDLE_SECONDS = 1800
_SET_PARENT_DEATH_SIGNAL = 1


def main() -> None:
    # Ctrl-C is for Handiwork, which first stops its runs where they can be resumed.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform == "linux":
        # No Python thread runs while a model loads, so the pipe alone would be noticed late.
        ctypes.CDLL(None).prctl(_SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)
    launch, key = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_end_with_parent).start()
    reports = os.dup(1)
    os.dup2(2, 1)  # What llama.cpp prints belongs in the log.

    def report(status: Status) -> None:
        os.write(reports, f"{json.dumps(asdict(status))}\n".encode())

    weights = launch.weights
    if isinstance(weights, HubModel):
        if not weights.downloaded():
            from .hub import download

            try:
                download(weights, lambda done, total: report(Status("downloading", done, total)))
            except ModelError as error:
                report(Status("failed", error=str(error)))
                os._exit(1)
        weights = weights.downloaded() or weights.folder
    report(Status("loading"))
    try:
        server = xllamacpp.Server(_parameters(launch, weights, key))  # pyright: ignore[reportAttributeAccessIssue]
    except RuntimeError:
        os._exit(1)  # The log says why.
    report(Status("ready", address=f"{server.listening_address}/v1"))
    threading.Event().wait()


def _end_with_parent() -> None:
    os.read(0, 1)
    os._exit(0)


def _parameters(launch: Launch, path: Path, key: str) -> object:
    parameters = xllamacpp.CommonParams()  # pyright: ignore[reportAttributeAccessIssue]
    parameters.model.path = str(path)
    parameters.n_ctx = launch.context_tokens
    parameters.hostnames, parameters.port = ["127.0.0.1"], 0
    # Without a key, other users of this computer and pages in its browsers could use the server.
    parameters.api_keys = [key]
    parameters.ui = parameters.endpoint_slots = False
    parameters.n_parallel = 1
    parameters.cache_ram_mib = _PROMPT_CACHE_MIB
    parameters.sleep_idle_seconds = _IDLE_SECONDS
    parameters.enable_reasoning = 0
    parameters.verbosity = 1  # Only errors are logged.
    return parameters


if __name__ == "__main__":
    main()
