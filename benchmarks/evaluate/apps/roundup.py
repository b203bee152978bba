"""Roundup's classic tracker, with two pages of issues."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .. import installed
from ..servers import call, free_port, process, scratch, unprivileged
from . import data

_ISSUES = """select i.id, i._title as title, s._name as status, p._name as priority,
    u._username as assignee from _issue i left join _status s on s.id = i._status
    left join _priority p on p.id = i._priority left join _user u on u.id = i._assignedto
    where i.__retired__ = 0"""
_NOTES = """select nodeid as issue, _summary as text
    from issue_messages join _msg on _msg.id = linkid order by _msg.id"""


@dataclass(frozen=True)
class Roundup:
    url: str
    database: Path
    issues: list[data.Issue]

    def state(self) -> dict[int, Any]:
        issues = {
            row.pop("id"): {**row, "notes": []} for row in data.select(self.database, _ISSUES)
        }
        for note in data.select(self.database, _NOTES):
            if issue := issues.get(int(note["issue"])):
                issue["notes"].append(note["text"].strip())
        return issues


@contextmanager
def start(seed: int, count: int = 70) -> Iterator[Roundup]:
    python = installed.python_with("roundup")
    with scratch() as folder:
        port, home, issues = free_port(), folder / "tracker", data.issues(seed, count)
        url = f"http://127.0.0.1:{port}/support/"
        admin = [python, "-m", "roundup.scripts.roundup_admin", "-i", home]
        # `mail_debug` sends mail to a file.
        config = f"tracker_web={url},mail_domain=example.com,mail_host=localhost,mail_debug=mail"
        call([*admin, "install", "classic", "sqlite", config], cwd=folder)
        call([*admin, "initialise", data.PASSWORD], cwd=folder)
        content = {
            "users": [data.USER, *data.COLLEAGUES],
            "password": data.PASSWORD,
            "issues": [[issue.title, issue.body, issue.is_open] for issue in issues],
        }
        script = Path(__file__).with_name("inside") / "fill_tracker.py"
        call([python, script, home], input=json.dumps(content), cwd=folder)
        server = [python, "-m", "roundup.scripts.roundup_server", "-n", "127.0.0.1", "-t", "thread"]
        server += ["-p", str(port), f"support={home}"]
        with process(server, url, folder / "log", **unprivileged(folder)):
            yield Roundup(url, home / "db" / "db", issues)
