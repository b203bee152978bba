"""Each kind of receiver wants a notice in its own form: JSON, or a chat bot's plain text."""

import html
import re
from typing import Any

from ...domain.language import language_of
from ...domain.runs import Status
from ...domain.schedules import WebhookFormat
from .notices import Notice

_HOSTS: dict[str, WebhookFormat] = {
    "open.feishu.cn": "feishu",
    "open.larksuite.com": "feishu",
    "oapi.dingtalk.com": "dingtalk",
    "qyapi.weixin.qq.com": "wecom",
    "hooks.slack.com": "slack",
}
_CHINESE: dict[Status, str] = {
    "completed": "已完成",
    "incomplete": "未全部完成",
    "failed": "失败",
    "cancelled": "已取消",
    "waiting": "等待你处理",
    "interrupted": "已中断",
}
_CHANGES = {
    "en": "{title}: {added} rows added, {removed} removed, {changed} changed",
    "zh": "{title}：新增 {added} 行，删除 {removed} 行，变化 {changed} 行",
}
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


def _text(notice: Notice, limit: int) -> str:
    """Write the notice within `limit` bytes. The answer is cut to fit, and a link never is."""
    language = language_of(notice.message)
    chinese = language == "zh"
    status = _CHINESE[notice.status] if chinese else notice.status
    head = _no_tags(f"Handiwork · {notice.schedule_name} · {status}")
    foot = f"{'运行' if chinese else 'Run'} {notice.run_id}"
    for file in notice.artifacts:
        longer = f"{_no_tags(file.name)} {file.url}\n{foot}"
        if len(longer.encode()) <= limit // 2:
            foot = longer
    # The answer tells of the changes too, but at its end, which is the first part to be cut.
    said = [_CHANGES[language].format_map(change) for change in notice.changes or []]
    said += [notice.error, *(question.text for question in notice.questions), notice.answer]
    room = limit - len(f"{head}\n\n\n\n{foot}".encode())
    body = _fit(_no_tags("\n".join(filter(None, said))), room)
    return "\n\n".join(filter(None, (head, body, foot)))


def _no_tags(text: str) -> str:
    """Bots read `<at …>`, `<@…>` and `<a …>` even in plain text, so a page could ping everyone."""
    return re.sub(r"<(?=\s*[A-Za-z/@!#])", "＜", text)


def _fit(text: str, size: int) -> str:
    if len(text.encode()) <= size:
        return text
    return text.encode()[: max(0, size - len(_CUT.encode()))].decode(errors="ignore") + _CUT
