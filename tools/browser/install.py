"""`python -m handiwork.tools.browser.install` makes sure of a browser that starts.

It takes an installed one, else Playwright's download, else the system's package.
"""

import asyncio
import os
import platform
import shlex
import shutil
import subprocess
import sys
from contextlib import suppress

from ...domain.errors import ConfigError
from ...domain.settings import Settings, load_settings
from .chromium import Chromium
from .finder import find_browser

Command = list[str]

_PLAYWRIGHT = [sys.executable, "-m", "playwright"]
_PACKAGES = {
    "apt-get": [
        ["apt-get", "update"],
        ["apt-get", "install", "-y", "--no-install-recommends", "chromium", "fonts-wqy-microhei"],
    ],
    "dnf": [["dnf", "install", "-y", "chromium"]],
    "yum": [["yum", "install", "-y", "chromium"]],
    "zypper": [["zypper", "--non-interactive", "install", "chromium"]],
    "pacman": [["pacman", "-S", "--noconfirm", "chromium"]],
    "brew": [["brew", "install", "--cask", "google-chrome"]],
    "winget": [["winget", "install", "--exact", "--id", "Google.Chrome"]],
}


def install(settings: Settings) -> str:
    """The path of a browser that starts. Raises ConfigError with what is left to do.

    What the installers print is shown only if there is no browser in the end.
    """
    log: list[str] = []
    try:
        return _install(settings, log)
    except ConfigError:
        for output in log:
            _say(output)
        raise


def _install(settings: Settings, log: list[str]) -> str:
    settings = settings.model_copy(update={"headed": False, "cdp_url": None})
    try:
        return _working_browser(settings)
    except ConfigError:
        if settings.browser_path:
            raise
    _say("No working Chrome, Edge or Chromium is installed. Downloading Playwright's Chromium.")
    downloaded = _run([*_PLAYWRIGHT, "install", "--no-shell", "chromium"], log)
    if downloaded:
        with suppress(ConfigError):
            return _working_browser(settings)
    commands = _system_commands(downloaded)
    if not commands or not _is_root():
        raise ConfigError(_advice(commands))
    for command in commands:
        _say(f"Running {shlex.join(command)}")
        _run(command, log)
    return _working_browser(settings)


def _working_browser(settings: Settings) -> str:
    async def try_it() -> str:
        chromium = Chromium(settings)
        try:
            await chromium.start()
        finally:
            await chromium.close()
        return await find_browser(settings)

    return asyncio.run(try_it())


def _system_commands(downloaded: bool) -> list[Command]:
    manager = next(filter(shutil.which, _PACKAGES), None)
    if manager == "apt-get" and downloaded:
        return [[*_PLAYWRIGHT, "install-deps", "chromium"]]  # it lacks only system libraries
    if manager == "apt-get" and _is_ubuntu():
        # Ubuntu has Chromium only as a snap. This installs Google's own package.
        return [[*_PLAYWRIGHT, "install", "chrome"]]
    return _PACKAGES[manager] if manager else []


def _advice(commands: list[Command]) -> str:
    mirror = "or set PLAYWRIGHT_DOWNLOAD_HOST to a mirror of Playwright's browsers and try again."
    if not commands:
        return f"No browser could be set up. Install Chrome, Edge or Chromium, {mirror}"
    sudo = "sudo " if sys.platform == "linux" else ""
    line = " && ".join(sudo + shlex.join(command) for command in commands)
    return f"No browser could be set up. Run\n\n    {line}\n\n{mirror}"


def _is_root() -> bool:
    return sys.platform == "linux" and os.geteuid() == 0


def _is_ubuntu() -> bool:
    with suppress(OSError):
        return platform.freedesktop_os_release()["ID"] == "ubuntu"
    return False


def _run(command: Command, log: list[str]) -> bool:
    # Where the download's host is blocked, Playwright would try for minutes.
    defaults = {
        "PLAYWRIGHT_DOWNLOAD_CONNECTION_TIMEOUT": "15000",
        "DEBIAN_FRONTEND": "noninteractive",
    }
    environment = defaults | dict(os.environ)
    ended = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, env=environment
    )
    log.append(ended.stdout.decode(errors="replace"))
    return ended.returncode == 0


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def main() -> None:
    """Standard output gets the browser's path and nothing else."""
    try:
        settings = load_settings()
        if settings.cdp_url:
            _say("HANDIWORK_CDP_URL is set, so no browser is needed here.")
        else:
            sys.stdout.buffer.write(f"{install(settings)}\n".encode())
    except ConfigError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
