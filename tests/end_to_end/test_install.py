"""Installed outside the checkout, from a wheel and from a git URL."""

import shutil
import subprocess
import sys
import sysconfig
import zipfile
from contextlib import suppress
from pathlib import Path

import httpx
import pytest
from a2a.helpers import get_data_parts

from support import callers
from support.cast import Cast, collect, delegate, done, go
from support.http import free_port
from support.npm import needs_npm
from support.product import Client, environment, until
from support.recipes import put

ROOT = Path(__file__).parents[2]
SHIPPED = (
    "api",
    "cli",
    "domain",
    "graph",
    "llm",
    "migrations",
    "nodes",
    "prompts",
    "runs",
    "sdk",
    "store",
    "tools",
)

pytestmark = pytest.mark.skipif(not (ROOT / ".git").exists(), reason="needs a git checkout")


def call(*arguments, **options):
    done = subprocess.run(arguments, capture_output=True, encoding="utf-8", **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A repository of the files as they are now, committed or not."""
    folder = tmp_path_factory.mktemp("source")
    names = call("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in filter(lambda name: (ROOT / name).exists(), names.splitlines()):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    git = (
        "git",
        "-c",
        "user.name=Test",
        "-c",
        "user.email=test@example.com",
        "-c",
        "commit.gpgsign=false",
    )
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Copy"]):
        call(*git, *arguments, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def wheel(source, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    call(
        sys.executable,
        "-m",
        "pip",
        "wheel",
        "--no-deps",
        "--no-build-isolation",
        "-w",
        folder,
        source,
    )
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_every_source_file_and_nothing_else(source, wheel):
    tracked = call("git", "ls-files", *SHIPPED, cwd=source).splitlines()
    with zipfile.ZipFile(wheel) as archive:
        held = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert held == {f"handiwork/{name}" for name in tracked}


def install(what, folder):
    """Dependencies are borrowed from this environment, but not its link to the checkout."""
    call(sys.executable, "-m", "venv", "--without-pip", folder / "venv")
    python = folder / "venv" / "bin" / "python"
    packages = Path(
        call(python, "-c", "import sysconfig; print(sysconfig.get_path('purelib'))").strip()
    )
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"), encoding="utf-8")
    call(
        python,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-build-isolation",
        "--no-index",
        "--ignore-installed",
        what,
    )
    assert call(python, "-c", "import handiwork.cli as m; print(m.__file__)").startswith(
        str(packages)
    )
    return python.with_name("handiwork")


@pytest.mark.parametrize("origin", ["wheel", pytest.param("git", marks=pytest.mark.thorough)])
def test_an_installed_copy_runs_an_errand(origin, source, wheel, model, site, tmp_path):
    command = install(wheel if origin == "wheel" else f"git+{source.as_uri()}", tmp_path)
    site.pages["/"] = (
        "<table><caption>Prices</caption><tr><th>Item<th>Price<tr><td>Tea<td>38</table>"
    )
    model.script = Cast(
        planner=[delegate("browser", "Get prices"), delegate("chart", "Chart d1")],
        browser=[go(site.url), collect("Prices"), done()],
        ChartSpec={"dataset": "d1", "title": "Prices", "kind": "bar", "x": "Item", "y": ["Price"]},
    )
    shown = call(command, "run", "Chart the prices", env=environment(model))
    assert "Tea" in Path(shown.splitlines()[-1]).read_text(encoding="utf-8")


@needs_npm
@pytest.mark.thorough
async def test_an_installed_copy_serves_other_programs(wheel, model, site, tmp_path):
    command, port = install(wheel, tmp_path), free_port()
    site.pages["/"] = (
        "<table><caption>Prices</caption><tr><th>Item<th>Price<tr><td>Tea<td>38</table>"
    )
    model.script = Cast(
        planner=[delegate("browser", "Get prices")],
        browser=[go(site.url), collect("Prices"), done()],
    )
    errand, env = {"message": "Get the prices."}, environment(model, port=port)
    calls = [
        {"name": "start_errand", "arguments": errand},
        {"name": "recipe_count", "arguments": {"last": "3"}},
    ]
    expected = [[["Tea", 38]], [[1], [2], [3]]]

    def rows(reports):
        assert [report["status"] for report in reports] == ["completed"] * 2
        return [report["datasets"][0]["rows"] for report in reports]

    async def is_up():
        with suppress(httpx.TransportError):
            return (await app.get("/healthz")).is_success

    server = subprocess.Popen([command, "serve"], env=env, cwd=tmp_path)
    try:
        async with Client(port) as app:
            await until(is_up)
            await put(app, callers.counting())
        async with callers.a2a_client(app.base_url, streaming=False) as client:
            parts = (errand["message"], {"recipe": "count", "parameters": {"last": 3}})
            tasks = [(await callers.send(client, part))[0].task for part in parts]
            assert [get_data_parts(t.artifacts[1].parts)[0]["rows"] for t in tasks] == expected
        with (tmp_path / "mcp.log").open("w", encoding="utf-8") as log:
            http, stdio = (
                callers.mcp_over_http(app.base_url),
                callers.mcp_over_stdio(command, env, log),
            )
            for way in (http, stdio):
                async with way as session:
                    reports = [
                        await callers.call(session, c["name"], **c["arguments"]) for c in calls
                    ]
                assert rows(reports) == expected
        for target in ([f"http://127.0.0.1:{port}/mcp"], [command, "mcp"]):
            seen = await callers.typescript(calls, *target, env=env)
            assert "recipe_count" in seen["tools"] and seen["progress"] > 2
            assert rows([result["structuredContent"] for result in seen["results"]]) == expected
    finally:
        server.terminate()
        server.wait()
