import os

import pytest

from handiwork.domain.addresses import endpoint_of
from handiwork.domain.errors import ModelError
from handiwork.domain.proxies import Upstream, upstream_for
from handiwork.llm import connection
from support.http import free_port
from support.providers import in_turn
from support.questions import CLICK


def proxy_for(url):
    upstream = upstream_for(endpoint_of(url), url.partition(":")[0])
    return upstream and upstream.url


@pytest.fixture(autouse=True)
def no_proxies(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


async def test_a_model_on_loopback_is_reached_directly(model, site, connect, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", site.url)
    monkeypatch.setenv("ALL_PROXY", "socks5://127.0.0.1:1")
    model.script = in_turn(CLICK)
    assert await connect().step() == CLICK
    assert site.requests == []


def test_other_hosts_use_the_proxy_unless_exempt(monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "127.0.0.1:7890")
    monkeypatch.setenv("NO_PROXY", "inner.example")
    assert proxy_for("https://api.example/v1") == "http://127.0.0.1:7890"
    for host in ("llm.inner.example", "localhost", "127.0.0.2", "[::1]:8080", "192.168.1.9:8000"):
        assert proxy_for(f"https://{host}/v1") is None
    monkeypatch.setenv("ALL_PROXY", "socks://127.0.0.1:7890")
    assert proxy_for("http://api.example/v1") == "socks5://127.0.0.1:7890"


async def test_errors_name_the_proxy_but_not_its_password(connect, monkeypatch):
    port = free_port()
    proxy = Upstream(f"http://me:hunter2@127.0.0.1:{port}", "HTTP_PROXY")
    monkeypatch.setattr(connection, "upstream_for", lambda *_: proxy)
    with pytest.raises(ModelError, match=f"proxy 127.0.0.1:{port} .HTTP_PROXY") as caught:
        await connect().step()
    assert "hunter2" not in str(caught.value)
