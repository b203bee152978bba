"""What a request sent, without the parts that differ each time the same thing is sent."""

import email
import email.policy
import json
import re
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from ...domain.actions import Intent, Write
from ...domain.writes import digest
from .wording import shorten

Field = tuple[str, str]

_PROTOCOL_FIELD = re.compile(
    r"[cx]srf|token$|nonce|captcha|timestamp|idempot|(request|trace|correlation)[_-]?id$"
    r"|^(_|_?ts|sign|signature|__view\w+|__eventvalidation)$",
    re.IGNORECASE,
)
_RANDOM = re.compile(r"0\.\d{10,}|(?=.*\d)(?=.*[A-Za-z])[\w+/=-]{20,}", re.ASCII)
_CLOCK_SKEW_SECONDS = 120


def write_of(name: str, request: Any, intent: Intent, mask: Callable[[str], str]) -> Write:
    """Describe a DevTools request as a write that has yet to succeed."""
    write = Write(what=name, ok=False)
    if intent.sends == "query":
        return write  # Any later search or login makes up for one that failed.
    targets = intent.targets.values()
    entered = {label: value for target in targets for label, value in target.form.items()}
    shown = set(entered.values())
    fields = parse_qsl(urlsplit(request["url"]).query, keep_blank_values=True)
    if body := request.get("postData"):
        fields += _fields_of(body, request["headers"])
    elif request.get("hasPostData"):  # DevTools leaves out a body that is large or holds a file.
        fields += entered.items()
    kept: dict[str, list[str]] = {}
    for field, raw in fields:
        value = mask(raw)
        if _PROTOCOL_FIELD.search(field.rpartition(".")[2]):
            continue
        if value in shown:
            write.subject = write.subject or field
        elif not field.lower().endswith("id") and (_RANDOM.fullmatch(value) or _is_now(value)):
            # It may yet be a record's key, and then the target's row tells the records apart.
            value = " ".join(target.context for target in targets if target.in_row)
        kept.setdefault(field, []).append(value)
    write.sent = {digest(field): digest(values) for field, values in kept.items()}
    write.subject = write.subject and digest(write.subject)
    rows = [target.context for target in targets if target.in_row]
    write.detail = shorten(", ".join([*rows, *entered.values()]), 80)
    return write


def _fields_of(body: str, headers: dict[str, str]) -> list[Field]:
    kind = next((value for name, value in headers.items() if name.lower() == "content-type"), "")
    with suppress(ValueError, RecursionError):
        return list(_leaves("", json.loads(body)))
    if kind.startswith("multipart/"):
        whole = f"Content-Type: {kind}\r\n\r\n{body}".encode(errors="replace")
        return [
            (
                str(part.get_param("name", header="content-disposition")),
                part.get_filename() or _text(part.get_payload(decode=True)),
            )
            for part in email.message_from_bytes(whole, policy=email.policy.HTTP).iter_parts()
        ]
    if "urlencoded" in kind or re.fullmatch(r"\w+=\S*", body):
        # Bytes of another encoding than UTF-8 must still differ from one another.
        return parse_qsl(body, keep_blank_values=True, errors="backslashreplace")
    return [("", body)]


def _text(payload: Any) -> str:
    return payload.decode(errors="backslashreplace") if isinstance(payload, bytes) else ""


def _leaves(path: str, value: Any) -> Iterator[Field]:
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves(f"{path}.{key}", item)
    else:
        yield path, str(value)


def _is_now(value: str) -> bool:
    """Whether it is the present time, in seconds, in milliseconds or as JavaScript writes it."""
    with suppress(ValueError):
        if re.fullmatch(r"\d{10}|\d{13}", value):
            return abs(int(value[:10]) - time.time()) < _CLOCK_SKEW_SECONDS
        if value.endswith("Z"):
            moment = datetime.fromisoformat(value).timestamp()
            return abs(moment - time.time()) < _CLOCK_SKEW_SECONDS
    return False
