"""The entry point of the `handiwork` command."""

import atexit
import codecs
import gc
import io
import os
import sys

import typer

from . import agents, doctor, knowledge, logins, look, mcp, recipes, schedules, steer, work, worker

app = typer.Typer(
    help="Errands in; tables, charts and pages with receipts out.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for module in (work, look, steer, recipes, schedules, mcp, worker, doctor, logins):
    app.add_typer(module.app)
app.add_typer(agents.app, name="agents")
app.add_typer(knowledge.app)


def main() -> None:
    if _is_ascii(sys.getfilesystemencoding()):
        # Python has mangled Chinese arguments by now, and could open no Chinese path.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    # The libraries define about a million objects. Searching those for cycles, over and over at
    # start and once more at exit, takes a third of a short command's time.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    codecs.register_error("console", _writable)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A console keeps its own encoding, such as GBK, but never fails on a character.
            encoding = "utf-8" if _is_ascii(stream.encoding) else stream.encoding
            stream.reconfigure(encoding=encoding, errors="console")
    app()


def _writable(error: UnicodeError) -> tuple[bytes, int]:
    """A path's bytes that the locale could not read go out as they are, so that it opens."""
    assert isinstance(error, UnicodeEncodeError)
    codes = map(ord, error.object[error.start : error.end])
    written = bytes(c - 0xDC00 if 0xDC80 <= c <= 0xDCFF else ord("?") for c in codes)
    return written, error.end


def _is_ascii(encoding: str) -> bool:
    return codecs.lookup(encoding).name == "ascii"
