"""These functions sign a webhook's call in the way that its receiver checks."""

import base64
import hmac
from typing import Any

import httpx

from ...domain.errors import InvalidInput
from ...domain.schedules import Webhook

_ENCODED = "whsec_"


def check_secret(webhook: Webhook) -> None:
    if webhook.secret is None:
        return
    if webhook.format in ("wecom", "slack"):
        raise InvalidInput("webhook.secret", f"a {webhook.format} bot takes no signature")
    try:
        _key(webhook.secret)
    except ValueError:
        raise InvalidInput("webhook.secret", f"what follows {_ENCODED} is not base64") from None


def signed(
    webhook: Webhook, body: dict[str, Any], now_ms: int
) -> tuple[httpx.URL, dict[str, str], dict[str, Any]]:
    """Return the URL, headers and body of a call. Receivers refuse an old one, so sign each try."""
    url, secret, seconds = httpx.URL(webhook.url), webhook.secret, str(now_ms // 1000)
    if secret is None:
        return url, {}, body
    if webhook.format == "feishu":
        sign = _mac(f"{seconds}\n{secret}".encode(), b"")
        return url, {}, {"timestamp": seconds, "sign": sign, **body}
    if webhook.format == "dingtalk":
        sign = _mac(secret.encode(), f"{now_ms}\n{secret}".encode())
        return url.copy_merge_params({"timestamp": now_ms, "sign": sign}), {}, body
    # This is the Standard Webhooks scheme, over the bytes that httpx will send.
    sent = httpx.Request("POST", url, json=body).content
    sign = _mac(_key(secret), f"{body['id']}.{seconds}.".encode() + sent)
    headers = {"id": body["id"], "timestamp": seconds, "signature": f"v1,{sign}"}
    return url, {f"webhook-{name}": value for name, value in headers.items()}, body


def _key(secret: str) -> bytes:
    if secret.startswith(_ENCODED):
        return base64.b64decode(secret.removeprefix(_ENCODED) + "==")
    return secret.encode()


def _mac(key: bytes, message: bytes) -> str:
    return base64.b64encode(hmac.digest(key, message, "sha256")).decode()
