"""A reader of the manual, who types a page's commands in order on a site of the test's own."""

import asyncio
import re
import shlex
from pathlib import Path

from typer.testing import CliRunner

from handiwork.cli.main import app as command_line

ROOT = Path(__file__).resolve().parents[2]
_ID = r"[0-9a-f]{8}-[0-9a-f-]{27}"


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.M | re.S)


def commands(text):
    lines = "\n".join(blocks(text, "sh")).replace("\\\n", " ").splitlines()
    return [words for line in lines if (words := shlex.split(line, comments=True))]


class Page:
    """One page, whose `.example` addresses lead to `site`. `RUN` and `SCHEDULE` are the newest."""

    def __init__(self, path, site, monkeypatch, section=None):
        text = (ROOT / path).read_text(encoding="utf-8")
        if section:
            text = text.partition(f"\n## {section}\n")[2].partition("\n## ")[0]
        self.text = re.sub(r"https://\w+\.example", site.url, text)
        self.left, self.printed, self.names = commands(self.text), "", {}
        self._monkeypatch = monkeypatch

    def block(self, language, number=0):
        return blocks(self.text, language)[number]

    async def type(self, start, status=0, keyboard=None):
        """Run the next command, which must begin with `start`, and return what it printed."""
        while (words := self._next())[0] == "export":
            for pair in words[1:]:
                self._monkeypatch.setenv(*pair.split("=", 1))
        assert " ".join(words).removeprefix("handiwork ").startswith(start)
        if words[0] == "handiwork":
            result = await asyncio.to_thread(
                CliRunner().invoke, command_line, words[1:], keyboard, catch_exceptions=False
            )
            ending, printed = result.exit_code, result.output
        else:
            process = await asyncio.create_subprocess_exec(*words, stdout=asyncio.subprocess.PIPE)
            printed = (await process.communicate())[0].decode()
            ending = process.returncode
        assert ending == status, printed
        if run := re.search(rf'(?:^Run |"runId": ?")({_ID})', printed, re.M):
            self.names["RUN"] = run[1]
        if start == "schedules add":
            self.names["SCHEDULE"] = printed.split()[0]
        self.printed += printed
        return printed

    def _next(self):
        words = self.left.pop(0)
        for name, value in self.names.items():
            words = [word.replace(name, value) for word in words]
        return words

    def assert_finished(self):
        """Every command was typed, and printed the lines that the page shows. `…` is any text."""
        assert self.left == []
        for line in "".join(blocks(self.text, "text")).splitlines():
            pattern = ".*".join(re.escape(part) for part in " ".join(line.split()).split("…"))
            assert re.search(pattern, " ".join(self.printed.split())), (line, self.printed)


def printed_file(printed, suffix):
    return Path(next(line for line in printed.splitlines() if line.endswith(suffix)))
