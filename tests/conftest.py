import gc
import os
from contextlib import AsyncExitStack

import pytest
from hypothesis import settings as hypothesis_settings
from playwright.async_api import expect

from handiwork.domain.runs import RunRequest
from handiwork.domain.settings import Settings
from handiwork.store.journal import Journal
from handiwork.store.store import open_store
from handiwork.store.workspace import Workspace
from support.http import Site
from support.model import ScriptedDecider, ScriptedModel
from support.postgres import new_database, postgres_programs, postgres_server
from support.shell import HEADLESS_SHELL

gc.set_threshold(20_000)  # as the command does
hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


def pytest_collection_finish():
    gc.freeze()


def pytest_addoption(parser):
    parser.addoption(
        "--no-skips", action="store_true", help="A skipped test fails, unless optional."
    )


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if (
        report.skipped
        and item.config.getoption("no_skips")
        and not item.get_closest_marker("optional")
    ):
        report.outcome, report.longrepr = "failed", report.longrepr[2]
    return report


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch, tmp_path):
    """No test sees the developer's settings, keys or `.env`."""
    for name in list(os.environ):
        if name.startswith("HANDIWORK_") or name.endswith("_API_KEY"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HANDIWORK_HOME", str(tmp_path / "home"))
    # Nothing may reach for the internet.
    monkeypatch.setenv("HANDIWORK_TIKTOKEN", "false")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def settings(clean_environment):
    return Settings(allow_hosts=["127.0.0.1", "localhost"])


@pytest.fixture
async def store(settings):
    async with open_store(settings) as store:
        yield store


@pytest.fixture
async def journal(store):
    """The journal of a run that has begun."""
    run = await store.runs.begin((await store.runs.create(RunRequest(message="x"))).id)
    journal = Journal(store, run.id)
    await journal.load(run.attempt)
    return journal


@pytest.fixture
def site():
    site = Site()
    yield site
    site.close()


@pytest.fixture
def model():
    model = ScriptedModel()
    yield model
    model.close()
    if model.failures:
        raise model.failures[0]


@pytest.fixture
def decider():
    return ScriptedDecider()


@pytest.fixture
async def scope(settings, store, decider):
    """One run's scope. `dataclasses.replace` varies it."""
    from handiwork.tools.net.guard import Guard
    from handiwork.tools.scope import Scope
    from handiwork.tools.secrets import Secrets

    run = await store.runs.create(RunRequest(message="Do the errand."))
    secrets = Secrets()
    workspace = Workspace(store, run.request.session_id, run.id, secrets.mask)
    goal = run.request.message
    return Scope(settings, workspace, decider, Guard(settings, goal), secrets, goal, "en")


@pytest.fixture(scope="session")
async def browsers(tmp_path_factory):
    """The processes that all tests share, by path. Each starts on first use."""
    from handiwork.tools.browser.chromium import Chromium

    home = tmp_path_factory.mktemp("browser")
    found = {
        path: Chromium(Settings(home=home, browser_path=path, _env_file=None))
        for path in (None, HEADLESS_SHELL)
    }
    yield found
    for chromium in found.values():
        await chromium.close()


@pytest.fixture
def chromium(request, browsers):
    return browsers[None if request.node.get_closest_marker("whole_browser") else HEADLESS_SHELL]


@pytest.fixture
async def serve(model, chromium):
    """`await serve(**settings)` gives a client of the app, running in this process."""
    from support.product import serving

    async with AsyncExitStack() as stack:

        async def start(**changes):
            given = {
                "base_url": model.base_url,
                "api_key": "test",
                "model": "scripted",
                "model_retries": 0,
                "allow_hosts": ["127.0.0.1"],
                "search_engines": ["searxng"],
                **changes,
            }
            return await stack.enter_async_context(serving(Settings(**given), chromium))

        yield start


@pytest.fixture
async def app(serve):
    return await serve()


@pytest.fixture
async def spawn(model):
    """`spawn(**settings)` gives a server process that has yet to be started."""
    from support.product import ServerProcess, environment

    servers = []

    def make(**settings):
        servers.append(ServerProcess(environment(model, **settings)))
        return servers[-1]

    yield make
    for server in servers:
        await server.client.aclose()
        server.stop()


@pytest.fixture(scope="session")
def postgres():
    if not (programs := postgres_programs()):
        pytest.skip("PostgreSQL is not installed")
    with postgres_server(programs) as url:
        yield url


@pytest.fixture(params=["sqlite", "postgres"])
def each_database(request, clean_environment, monkeypatch):
    """Runs a test once on each database. Use it through `pytest.mark.usefixtures`."""
    if request.param == "postgres":
        url = new_database(request.getfixturevalue("postgres"))
        monkeypatch.setenv("HANDIWORK_DATABASE_URL", url)
    return request.param


@pytest.fixture
async def visit(chromium):
    """`await visit(app, "#/settings")` gives the UI in a new window. Script errors fail."""
    expect.set_options(timeout=90_000)
    errors = []
    async with AsyncExitStack() as stack:

        async def open_ui(app, address="", **options):
            browser = (await chromium._ready()).browser
            usual = {"viewport": {"width": 1440, "height": 900}, "locale": "en-GB"}
            context = await browser.new_context(base_url=str(app.base_url), **usual | options)
            stack.push_async_callback(context.close)
            context.set_default_timeout(90_000)
            page = await context.new_page()
            page.on("pageerror", errors.append)
            await page.goto(f"/{address}")
            return page

        yield open_ui
    assert errors == []
