import base64
import hashlib
import hmac
import time

import pytest
import standardwebhooks

from handiwork.domain.schedules import Webhook
from handiwork.domain.settings import Settings
from handiwork.runs.schedules.webhooks import call
from support.http import json_response

BODY = {"id": "r1.1.completed", "answer": "晴"}


async def received(site, kind, secret):
    site.pages["/hook"] = json_response({"code": 0})
    hook = Webhook(url=f"{site.url}/hook?access_token=abc", format=kind, secret=secret)
    assert await call(Settings(), hook, BODY) is None
    return site.requests[-1]


def mac(key, message):
    digest = hmac.new(key.encode(), message.encode(), hashlib.sha256).digest()
    return base64.b64encode(digest).decode()


@pytest.mark.parametrize(
    ("secret", "key"), [("whsec_c2VzYW1l", "whsec_c2VzYW1l"), ("芝麻", "芝麻".encode())]
)
async def test_the_standard_webhooks_library_accepts_a_json_call(site, secret, key):
    request = await received(site, "json", secret)
    assert standardwebhooks.Webhook(key).verify(request.body, dict(request.headers)) == BODY


async def test_feishu_signs_nothing_with_the_time_and_secret_as_key(site):
    body = (await received(site, "feishu", "sesame")).json()
    assert abs(int(body["timestamp"]) - time.time()) < 60
    assert body["sign"] == mac(f"{body['timestamp']}\nsesame", "")


async def test_dingtalk_signs_in_the_url_and_keeps_its_token(site):
    query = (await received(site, "dingtalk", "SECsesame")).query
    assert abs(int(query["timestamp"]) / 1000 - time.time()) < 60
    assert query["sign"] == mac("SECsesame", f"{query['timestamp']}\nSECsesame")
    assert query["access_token"] == "abc"
