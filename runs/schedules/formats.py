"""Each kind of receiver wants a notice in its own form: JSON, or a chat bot's plain text."""

import html
import re
from typing import Any

from ...domain.catalogue import Phrases, translate
from ...domain.language import language_of
from ...domain.schedules import WebhookFormat
from .notices import Notice

say = Phrases("notices")

_HOSTS: dict[str, WebhookFormat] = {
    "open.feishu.cn": "feishu",
    "open.larksuite.com": "feishu",
    "oapi.dingtalk.com": "dingtalk",
    "qyapi.weixin.qq.com": "wecom",
    "hooks.slack.com": "slack",
}
_EXAMPLES = 5
_WECOM_BYTES = 2048
_CHAT_BYTES = 4000
_CUT = "…"


def format_for(host: str) -> WebhookFormat:
    return _HOSTS.get(host, "json")


def body_for(notice: Notice, kind: WebhookFormat | None) -> dict[str, Any]:
    match kind:
        case "feishu":
            return {"msg_type": "text", "content": {"text": _text(notice, _CHAT_BYTES)}}
        case "dingtalk":
            return {"msgtype": "text", "text": {"content": _text(notice, _CHAT_BYTES)}}
        case "wecom":
            return {"msgtype": "text", "text": {"content": _text(notice, _WECOM_BYTES)}}
        case "slack":
            return {"text": html.escape(_text(notice, _CHAT_BYTES), quote=False)}
        case _:
            return notice.model_dump(mode="json", by_alias=True)


def headline(notice: Notice) -> str:
    status = say(language_of(notice.message), notice.status)
    return f"Handiwork · {notice.schedule_name} · {status}"


def news(notice: Notice) -> list[str]:
    """Return the lines that say why the notice was sent, and then the answer."""
    language, lines = language_of(notice.message), []
    if matches := notice.matches:
        lines += [say(language, "matches", count=matches.count)] * bool(matches.count)
        for row in matches.rows[:_EXAMPLES]:
            cells = zip(matches.columns, row, strict=True)
            lines.append("- " + ", ".join(f"{n}: {v}" for n, v in cells if v is not None))
    # The answer tells of the changes too, but at its end, which is the first part to be cut.
    for change in notice.changes or []:
        if change.differs:
            counts = change.model_dump(include={"title", "added", "removed", "changed"})
            lines.append(say(language, "changes", **counts))
            for cell in change.cells[:_EXAMPLES]:
                where = ", ".join(filter(None, (cell.row, cell.column)))
                before, after = ("" if v is None else v for v in (cell.before, cell.after))
                lines.append(f"- {where}: {before} → {after}")
    lines += [translate(text, language) for text in (notice.unchecked, notice.error) if text]
    return [*lines, *(question.text for question in notice.questions), notice.answer or ""]


def footer(notice: Notice) -> str:
    return say(language_of(notice.message), "run", id=notice.run_id)


def _text(notice: Notice, limit: int) -> str:
    """Write the notice within `limit` bytes. The answer is cut to fit, and a link never is."""
    head, foot = _no_tags(headline(notice)), footer(notice)
    for file in notice.artifacts:
        longer = f"{_no_tags(file.name)} {file.url}\n{foot}"
        if len(longer.encode()) <= limit // 2:
            foot = longer
    room = limit - len(f"{head}\n\n\n\n{foot}".encode())
    body = _fit(_no_tags("\n".join(filter(None, news(notice)))), room)
    return "\n\n".join(filter(None, (head, body, foot)))


def _no_tags(text: str) -> str:
    """Bots read `<at …>`, `<@…>` and `<a …>` even in plain text, so a page could ping everyone."""
    return re.sub(r"<(?=\s*[A-Za-z/@!#])", "＜", text)


def _fit(text: str, size: int) -> str:
    if len(text.encode()) <= size:
        return text
    return text.encode()[: max(0, size - len(_CUT.encode()))].decode(errors="ignore") + _CUT
