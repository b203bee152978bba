"""The provider `local`, with the real llama.cpp server and a hub of our own."""

import asyncio
import sys
from pathlib import Path
from typing import Literal

import httpx
import psutil
import pytest

from handiwork.domain.errors import ConfigError, ModelError
from handiwork.domain.settings import Settings
from handiwork.llm import endpoint as endpoints
from handiwork.llm.endpoint import resolve
from handiwork.llm.local import server
from handiwork.llm.local.weights import HubModel, locate
from handiwork.llm.models import Models
from handiwork.llm.question import Message, Question, shape_of
from support.gguf import publish, tiny_model
from support.http import Response, free_port
from support.product import until
from support.questions import Strict

TINY = tiny_model()


class Side(Strict):
    side: Literal["left", "right"]


@pytest.fixture
def local(connect, site, monkeypatch, tmp_path):
    Path("tiny.gguf").write_bytes(TINY)
    monkeypatch.setenv("HF_ENDPOINT", site.url)
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
    monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)

    def local(model="tiny.gguf", **settings):
        return connect(
            provider="local", base_url=None, model=model, max_output_tokens=64, **settings
        )

    return local


async def choose(asker, system="Choose.", role="worker"):
    messages = [Message("system", system), Message("user", "Which side?")]
    return (await asker.ask(Question(role, messages, shape_of(Side))))["side"]


def servers(parent=None):
    children = psutil.Process(parent).children()
    return [p for p in children if is_alive(p) and "handiwork.llm.local.process" in p.cmdline()]


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


async def test_roles_share_one_private_server_that_keeps_each_ones_prompt(local):
    asker = local(roles={"planner": {"temperature": 0}})
    for role in ("planner", "worker", "planner", "worker"):
        assert await choose(asker, f"{role}-" * 60, role) in ("left", "right")
    assert [use.cached_tokens > 400 for use in asker.spent] == [False, False, True, True]

    (process,) = servers()
    (address,) = [c.laddr for c in process.net_connections() if c.status == psutil.CONN_LISTEN]
    assert address.ip == "127.0.0.1"
    async with httpx.AsyncClient(trust_env=False) as stranger:
        url = f"http://127.0.0.1:{address.port}/v1/chat/completions"
        assert (await stranger.post(url, json={})).status_code == 401

    process.kill()
    launch = resolve(Settings(provider="local", model="tiny.gguf")).launch
    await until(lambda: server.status_of(launch).stage == "failed")
    assert await choose(asker) in ("left", "right")
    await asker.models.aclose()
    assert servers() == []


async def test_the_server_ends_when_handiwork_is_killed(local):
    code = """import asyncio, pathlib, sys
from handiwork.llm.local.server import Launch, LocalServer
server = LocalServer(Launch(pathlib.Path("tiny.gguf"), 4096))
print(asyncio.run(server.address()), flush=True)
sys.stdin.read()"""
    pipes = dict.fromkeys(("stdin", "stdout"), asyncio.subprocess.PIPE)
    parent = await asyncio.create_subprocess_exec(sys.executable, "-c", code, **pipes)
    assert (await parent.stdout.readline()).startswith(b"http://127.0.0.1:")
    (process,) = servers(parent.pid)
    parent.kill()
    await parent.communicate()
    await until(lambda: not is_alive(process))


async def test_a_hub_name_is_downloaded_from_the_mirror_once(local, site, capsys):
    publish(site, "o/r", {"r-Q8_0.gguf": b"no", "mmproj-Q4_K_M.gguf": b"no", "r-Q4_K_M.gguf": TINY})
    assert await choose(local("o/r")) in ("left", "right")
    said = capsys.readouterr().err
    assert said.startswith(f"Downloading o/r ({len(TINY) / 1000:.3g}kB)") and "100%" in said
    weights = resolve(Settings(provider="local", model="o/r:q4_k_m")).launch.weights
    assert weights.downloaded().read_bytes() == TINY


@pytest.mark.thorough
async def test_a_downloaded_model_needs_no_hub(local, site):
    folder = Settings().home / "models/o/r"
    folder.mkdir(parents=True)
    (folder / "r-Q4_K_M.gguf").write_bytes(TINY)
    assert await choose(local("o/r")) in ("left", "right")
    assert site.requests == []


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("o/none", "no public model o/none"),
        ("cut.gguf", r"could not run .*cut.gguf \(.*(read|tensor|load)"),
        *(
            pytest.param(*case, marks=pytest.mark.thorough)
            for case in [
                ("o/huge", "needs 1000000.0 GB, but the disk"),
                ("o/huge:Q2_K", "as o/huge/FILE: h-Q4_K_M.gguf"),
                ("o/plain", "holds no GGUF file"),
                ("o/offline", "Cannot download o/offline .*HF_ENDPOINT"),
            ]
        ),
    ],
)
async def test_a_model_that_cannot_start_says_why(local, site, monkeypatch, name, said):
    Path("cut.gguf").write_bytes(TINY[:-9000])
    publish(site, "o/huge", {"h-Q4_K_M.gguf": b""}, size=10**15)
    publish(site, "o/plain", {"model.safetensors": b""})
    missing = Response("", 401, {"X-Error-Code": "RepoNotFound"})
    site.pages["/api/models/o/none/tree/main"] = missing
    if name == "o/offline":
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{free_port()}")
    with pytest.raises(ModelError, match=said):
        await choose(local(name))


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"model": "notes.gguf"}, "notes.gguf is not a GGUF file"),
        ({"model": "models/absent.gguf"}, "no file models/absent.gguf. Set HANDIWORK_MODEL"),
        ({"model": "qwen3:4b"}, "no file qwen3:4b"),
        ({"model": "o/r/../../x.gguf"}, "no file"),
        ({"base_url": "https://elsewhere.example"}, "Remove HANDIWORK_BASE_URL"),
        ({"hf_endpoint": "mirror"}, "HF_ENDPOINT must be a URL"),
    ],
)
def test_wrong_settings_are_refused_before_anything_starts(given, said):
    Path("notes.gguf").write_text("<html>", encoding="utf-8")
    with pytest.raises(ConfigError, match=said):
        Models(Settings(provider="local", **given)).require()


def test_without_the_extra_the_error_says_how_to_install_it(monkeypatch):
    monkeypatch.setattr(endpoints, "is_installed", lambda: False)
    with pytest.raises(ConfigError, match="scripts/start --local"):
        resolve(Settings(provider="local"))


PARTS = ["big/m-Q8_0-00001-of-00002.gguf", "big/m-Q8_0-00002-of-00002.gguf"]


@pytest.mark.parametrize(
    ("name", "chosen"),
    [
        (' "o/r" ', ["m.Q4_K_M.gguf"]),
        ("hf.co/o/r:f16", ["m-F16.gguf"]),
        ("o/r:Q8_0", PARTS),
        (f"o/r/{PARTS[0]}", PARTS),
        ("https://hub.example/o/r/resolve/main/m-BF16.gguf?download=true", ["m-BF16.gguf"]),
    ],
)
def test_a_hub_name_is_read_as_people_paste_it(name, chosen, tmp_path):
    model = locate(name, tmp_path, None, "MODEL")
    assert isinstance(model, HubModel) and model.repository == "o/r"
    assert model.choose(["m-BF16.gguf", "m-F16.gguf", "m.Q4_K_M.gguf", *PARTS]) == chosen


def test_models_on_a_cpu_get_time_unless_a_time_out_is_set():
    waits = [resolve(Settings(provider=name)).timeout for name in ("local", "ollama", "vllm")]
    assert waits == [1800, 1800, 120]
    assert resolve(Settings(provider="local", model_timeout=120)).timeout == 120


def test_with_nothing_set_the_error_offers_a_key_that_is_there_or_a_local_model(monkeypatch):
    with pytest.raises(ConfigError, match="With no key, `scripts/start --local`"):
        resolve(Settings())
    monkeypatch.setenv("KIMI_API_KEY", "k")
    with pytest.raises(ConfigError, match=r"KIMI_API_KEY holds a key\. Set \w+ to kimi"):
        resolve(Settings())
