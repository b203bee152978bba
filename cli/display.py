"""Runs as a terminal shows them."""

import html
import re

from rich.markdown import Markdown

from ..domain.catalogue import Phrases
from ..domain.events import Logged
from ..domain.language import language_of
from ..domain.views import RunDetail
from ..runs.home import Home
from .common import out, print_line, printable

_LINES = {
    "analysis_strategy": ("◆ ", "bold"),
    "execution_target": ("▶ ", "cyan"),
    "execution_process": ("  · ", ""),
    "execution_result": ("    ", "dim"),
    "dataset": ("    ▦ ", "green"),
    "rows_progress": ("    ▦ ", "green"),
    "warning": ("  ! ", "yellow"),
    "answered": ("  ↩ ", "cyan"),
    "assessment": ("  » ", "magenta"),
    "pass": ("  ", "magenta"),
    "evaluation": ("= ", "bold"),
}


def show_event(logged: Logged, *, as_json: bool) -> None:
    if as_json:
        print_line(logged.json)
        return
    event = logged.parse()
    if event.sub_type not in _LINES:
        return
    mark, style = _LINES[event.sub_type]
    data, text = event.data, " ".join(html.unescape(event.content).split())
    text = text if event.type == "summary" else text[:200]
    if "passed" in data:
        text = "✓ Passed the review" if data["passed"] else "✗ Did not pass the review"
    if "agent" in data:
        text = f"{data['agent']}: {text}"
    if "actions" in data:
        text += f" → {', '.join(action['name'] for action in data['actions'])}"
    if "rows" in data:
        text = f"{data['id']} {text} ({data['rows']} rows)"
    out.print(printable(mark + text), style="red" if data.get("error") else style)


async def show_outcome(home: Home, run: RunDetail) -> None:
    """Ends with the answer and the path of each artifact, which need no server."""
    usage = run.usage
    cost = "" if usage.cost is None else f", cost {usage.cost:.4f}"
    spent = f"{usage.calls} model calls, {usage.total_tokens:,} tokens{cost}"
    out.print(f"\nRun {run.id}: {run.status} ({spent}). Session: {run.session_id}", style="dim")
    paths = {view.url: await home.files.path(view.id) for view in run.artifacts}
    if answer := run.answer:
        for url in paths:  # their paths follow, and the server may not be running
            answer = re.sub(rf"\[((?:\\.|[^][\\])*)\]\({re.escape(url)}\)", r"\1", answer)
        out.print(Markdown(printable(answer)), soft_wrap=False)
    if run.result is not None:
        out.print_json(data=run.result, ensure_ascii=False)
    if run.error:
        out.print(f"Error: {printable(run.error)}", style="red")
    for question in run.questions:
        out.print(f"[{question.id}] {printable(question.text)}", style="yellow")
    if run.status in ("waiting", "interrupted", "failed"):
        options = {"question": " --answer TEXT", "approval": " --approve | --reject"}
        hint = options[run.questions[0].kind] if run.questions else ""
        if run.questions and run.questions[0].details.get("canAllowForm"):
            hint += " | --allow-form"
        out.print(f"To continue: handiwork resume {run.id}{hint}")
    if run.recipe and run.status == "completed":
        await _show_next_command(home, run)
    for path in paths.values():
        out.print(str(path))


async def _show_next_command(home: Home, run: RunDetail) -> None:
    """An answer names no command, since it is also read where there is no terminal."""
    say, language = Phrases("replay"), language_of(run.message)
    async for logged in home.reader.follow(run.id):
        replay = logged.parse().data.get("replay") or {}
        if replay.get("demo"):
            out.print(say(language, "hint_demo"))
        elif replay.get("offersVersion"):
            out.print(say(language, "hint_repair", run=run.id))
