import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from handiwork.domain.errors import ConfigError
from handiwork.domain.settings import Settings
from handiwork.tools.browser import install as ladder


@pytest.fixture
def machine(monkeypatch):
    """A Debian on which a browser starts only once the command `cure` has run."""
    machine = SimpleNamespace(ran=[], cure="", online=False, root=False, ubuntu=False)

    def run(command, log):
        machine.ran.append(" ".join(command).removeprefix(f"{sys.executable} -m "))
        return machine.online or "--no-shell" not in command

    def working_browser(settings):
        if not any(machine.cure in line for line in machine.ran):
            raise ConfigError("No browser starts.")
        return "browser"

    monkeypatch.setattr(ladder, "_run", run)
    monkeypatch.setattr(ladder, "_working_browser", working_browser)
    monkeypatch.setattr(ladder, "_is_root", lambda: machine.root)
    monkeypatch.setattr(ladder, "_is_ubuntu", lambda: machine.ubuntu)
    monkeypatch.setattr(ladder, "shutil", SimpleNamespace(which=lambda name: name == "apt-get"))
    return machine


def test_an_installed_browser_is_taken_as_it_is():
    command = [sys.executable, "-m", ladder.__name__]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    assert Path(result.stdout.strip()).is_file()
    assert "Downloading" not in result.stderr


@pytest.mark.parametrize(
    ("facts", "cure", "commands"),
    [
        ({"online": True}, "playwright install --no-shell chromium", 1),
        ({"online": True, "root": True}, "playwright install-deps chromium", 2),
        ({"root": True}, "apt-get install -y --no-install-recommends chromium", 3),
        ({"root": True, "ubuntu": True}, "playwright install chrome", 2),
    ],
)
def test_it_climbs_only_as_far_as_it_must(machine, settings, facts, cure, commands):
    vars(machine).update(facts, cure=cure)
    assert ladder.install(settings) == "browser"
    assert len(machine.ran) == commands


def test_without_root_the_command_is_printed_and_not_run(machine, settings):
    machine.cure = "apt-get"
    with pytest.raises(ConfigError, match=r"apt-get update && .*apt-get install .* chromium"):
        ladder.install(settings)
    assert machine.ran == ["playwright install --no-shell chromium"]


def test_nothing_is_installed_over_the_users_own_choice(machine):
    with pytest.raises(ConfigError):
        ladder.install(Settings(browser_path="broken"))
    assert machine.ran == []
