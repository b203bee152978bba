"""Sets Handiwork up in .venv, then starts or tests it. Needs only Python's standard library.

    py scripts/bootstrap.py start [--local] [ARGUMENTS FOR handiwork]
    py scripts/bootstrap.py test [ARGUMENTS FOR pytest]

`--local` installs what runs a model on this computer, and uses that model.
This file runs on Python 3.8 too, so that it can look for a newer one.
"""

from __future__ import annotations

import configparser
import hashlib
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

WINDOWS = sys.platform == "win32"
ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if WINDOWS else "bin")
PYTHON = str(BIN / ("python.exe" if WINDOWS else "python"))
STAMP = VENV / "handiwork-setup.json"
VERSIONS = ("3.13", "3.12", "3.11")
# Free-threaded builds and PyPy lack wheels for several dependencies.
IS_SUPPORTED = (
    "import sys, sysconfig; sys.exit(not (3, 11) <= sys.version_info < (3, 14) "
    "or sys.implementation.name != 'cpython' or bool(sysconfig.get_config_var('Py_GIL_DISABLED')))"
)
UV_INDEX_VARIABLES = ("UV_DEFAULT_INDEX", "UV_INDEX_URL", "UV_INDEX")
LOCAL_IN_DOTENV = r"(?im)^\s*(export\s+)?HANDIWORK_PROVIDER\s*=\s*['\"]?local\b"


def start(arguments: list[str]) -> NoReturn:
    if "--local" in arguments:
        arguments.remove("--local")
        os.environ["HANDIWORK_PROVIDER"] = "local"
    # Without a browser, commands such as `runs` and `doctor` still work.
    set_up({"local"} if wants_local_model() else set())
    if not arguments or arguments[0].startswith("-"):
        arguments = ["serve", *arguments]
    command = [str(BIN / "handiwork"), *arguments]
    if not WINDOWS:
        os.execv(command[0], command)
    # Windows has no exec. Ctrl-C reaches the child too, which decides when to end.
    signal.signal(signal.SIGINT, lambda *_: None)
    sys.exit(subprocess.call(command))


def wants_local_model() -> bool:
    chosen = os.environ.get("HANDIWORK_PROVIDER")
    if chosen:
        return chosen.strip().lower() == "local"
    with suppress(OSError):
        return bool(re.search(LOCAL_IN_DOTENV, Path(".env").read_text("utf-8-sig", "replace")))
    return False


def test(arguments: list[str]) -> NoReturn:
    if not set_up({"dev"}):
        sys.exit("The tests need a browser.")
    steps = {
        "ruff check": [PYTHON, "-m", "ruff", "check"],
        "ruff format": [PYTHON, "-m", "ruff", "format", "--check"],
        "pyright": [PYTHON, "-m", "pyright"],
    }
    if npm := shutil.which("npm"):
        steps["npm install"] = [npm, "install", "--no-audit", "--no-fund"]
        steps["npm run check"] = [npm, "run", "check"]
    else:
        say("Skipping the JavaScript checks: npm is not installed.")
    # More workers than cores, because a test often waits for its browser.
    workers = ["-n", str(min((os.cpu_count() or 1) + 1, 6)), "--dist", "worksteal"]
    steps["pytest"] = [PYTHON, "-m", "pytest", *workers, *map(from_root, arguments)]
    path = os.pathsep.join([str(BIN), os.environ.get("PATH", "")])
    environment = {**os.environ, "PATH": path, "PYTHONSAFEPATH": "1"}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # The tests start Python a hundred times.
    failed = []
    for name, command in steps.items():
        say(f"== {name}")
        if subprocess.call(command, cwd=ROOT, env=environment):
            failed.append(name)
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)


def from_root(argument: str) -> str:
    """pytest runs in the project's root, but a path means what it meant where it was typed."""
    path, colons, rest = argument.partition("::")
    with suppress(OSError):
        if Path.cwd() != ROOT and path and Path(path).exists():
            return f"{Path(path).resolve()}{colons}{rest}"
    return argument


def set_up(extras: set[str]) -> bool:
    """Does only what is not done yet. Returns whether there is a browser."""
    stamp = {}
    with suppress(OSError, ValueError):
        stamp = json.loads(STAMP.read_text(encoding="utf-8"))
    wanted = fingerprint()
    installed = set(stamp.get("extras", ()))
    if stamp.get("inputs") != wanted or extras - installed or not Path(PYTHON).exists():
        # The tests' tools are renewed when the tests next run.
        extras = extras | (installed - {"dev"} if stamp.get("inputs") != wanted else installed)
        # An environment's commands name its Python by absolute path.
        install(extras, moved=stamp.get("root", str(ROOT)) != str(ROOT))
        stamp.update(inputs=wanted, extras=sorted(extras), root=str(ROOT))
        STAMP.write_text(json.dumps(stamp), encoding="utf-8")
    if stamp.get("browser") and Path(stamp["browser"]).exists():
        return True
    say("Looking for a browser.")
    command = [PYTHON, "-P", "-m", "handiwork.tools.browser.install"]
    result = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)
    stamp["browser"] = result.stdout.decode("utf-8", "replace").strip()
    STAMP.write_text(json.dumps(stamp), encoding="utf-8")
    return result.returncode == 0


def fingerprint() -> str:
    """The folder's path counts too: an editable install does not survive a move."""
    files = (ROOT / "pyproject.toml", ROOT / "constraints.txt")
    parts = [os.fsencode(ROOT), *(file.read_bytes() for file in files if file.exists())]
    return hashlib.sha256(b"\0".join(parts)).hexdigest()


def install(extras: set[str], moved: bool) -> None:
    uv = shutil.which("uv") if succeeds(["uv", "--version"]) else None
    say(f"Installing Handiwork into {VENV} with {'uv' if uv else 'pip'}. This can take minutes.")
    if not succeeds([PYTHON, "-c", IS_SUPPORTED]) or moved:
        create_environment(uv)
    what = ["-e", f".[{','.join(sorted(extras))}]" if extras else "."]
    if (ROOT / "constraints.txt").exists():
        what += ["-c", "constraints.txt"]
    if uv:
        command = [uv, "pip", "install", "--python", PYTHON, "--compile-bytecode", *what]
        mirrors = mirrors_for_uv(pip_settings())
    else:
        command = [*find_pip(), "install", "--disable-pip-version-check", *what]
        mirrors = mirrors_for_pip(pip_settings())
    if not run(command, mirrors):
        sys.exit(
            "The installation failed. If the package index is slow or out of reach, set "
            "PIP_INDEX_URL to a mirror. Then run this again."
        )
    say("Installed.")


def create_environment(uv: str | None) -> None:
    python = next((p for p in pythons() if succeeds([*p, "-c", IS_SUPPORTED])), None)
    if python is None and uv is None:
        sys.exit("Handiwork needs Python 3.11, 3.12 or 3.13. Install one and run this again.")
    if (VENV / "pyvenv.cfg").exists():
        say(f"{VENV} no longer works, and is made again.")
        shutil.rmtree(VENV)
    if python:
        command = [*python, "-m", "venv", "--without-pip", str(VENV)]
    else:
        command = [str(uv), "venv", "--python", ">=3.11,<3.14", str(VENV)]
    if not run(command):
        sys.exit(f"Could not create {VENV}.")


def pythons() -> Iterator[list[str]]:
    if Path(sys.prefix) != VENV:
        yield [sys.executable]
    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
    for version in VERSIONS:
        yield ["py", f"-{version}"] if WINDOWS else [f"python{version}"]
        yield from ([str(path)] for path in pyenv.glob(f"versions/{version}.*/bin/python"))


def find_pip() -> list[str]:
    """Debian and Ubuntu ship Python without ensurepip, but another pip can fill the environment."""
    own = [PYTHON, "-m", "pip"]
    if succeeds([*own, "--version"]) or succeeds([PYTHON, "-m", "ensurepip"]):
        return own
    other = [sys.executable, "-m", "pip", "--python", PYTHON]
    if succeeds([*other, "list"]):
        return other
    version = subprocess.check_output([PYTHON, "-V"], encoding="ascii").split()[1]
    package = f"python{version.rpartition('.')[0]}-venv"
    if shutil.which("apt-get") and not WINDOWS and os.geteuid() == 0:
        run(["apt-get", "update"])
        if run(["apt-get", "install", "-y", package]) and succeeds([PYTHON, "-m", "ensurepip"]):
            return own
    sys.exit(f"This Python has no pip. On Debian or Ubuntu, run: sudo apt-get install {package}")


def pip_settings() -> dict[str, str]:
    """What pip would use. Read here, because a machine with uv may have no pip to ask."""
    settings = {}
    for section in ("global", "install"):
        for file in pip_files():
            parser = configparser.RawConfigParser(strict=False)
            with suppress(OSError, configparser.Error):
                parser.read_string(file.read_text(encoding="utf-8-sig", errors="replace"))
                settings.update({k.replace("_", "-"): v for k, v in parser.items(section)})
    for name, value in os.environ.items():
        if name.startswith("PIP_") and value:
            settings[name[4:].lower().replace("_", "-")] = value
    return settings


def pip_files() -> list[Path]:
    """Weakest first."""
    chosen = os.environ.get("PIP_CONFIG_FILE")
    if chosen == os.devnull:
        return []
    name = "pip.ini" if WINDOWS else "pip.conf"
    system, user = config_folders()
    legacy = Path.home() / ("pip" if WINDOWS else ".pip") / name
    files = [*(folder / "pip" / name for folder in system), Path("/etc/pip.conf")]
    if not (chosen and Path(chosen).exists()):
        files += [legacy, *(folder / "pip" / name for folder in user)]
    return [*files, Path(sys.base_prefix, name), VENV / name, *([Path(chosen)] if chosen else [])]


def config_folders() -> tuple[list[Path], list[Path]]:
    """The system's and the user's."""
    get = os.environ.get
    if WINDOWS:
        return [Path(get("PROGRAMDATA", "C:/ProgramData"))], [Path(get("APPDATA", ""))]
    system = [Path(folder) for folder in (get("XDG_CONFIG_DIRS") or "/etc/xdg").split(":")]
    user = [Path(get("XDG_CONFIG_HOME") or Path.home() / ".config")]
    if sys.platform == "darwin":
        system.append(Path("/Library/Application Support"))
        user.append(Path.home() / "Library/Application Support")
    return system, user


def mirrors_for_uv(pip: Mapping[str, str]) -> dict[str, str]:
    """uv reads none of pip's settings. They apply unless uv has an index of its own."""
    if uv_has_index():
        return {}
    names = {
        "index-url": "UV_INDEX_URL",
        "extra-index-url": "UV_EXTRA_INDEX_URL",
        "trusted-host": "UV_INSECURE_HOST",
        "proxy": "HTTPS_PROXY",
    }
    mirrors = {name: " ".join(pip[key].split()) for key, name in names.items() if pip.get(key)}
    if pip.get("cert"):
        mirrors["SSL_CERT_FILE"] = str(Path(pip["cert"]).expanduser())
    if "UV_EXTRA_INDEX_URL" in mirrors:
        mirrors["UV_INDEX_STRATEGY"] = "unsafe-best-match"  # uv's name for what pip does
    return mirrors


def uv_has_index() -> bool:
    if any(map(os.environ.get, UV_INDEX_VARIABLES)):
        return True
    system, user = config_folders()
    files = [folder / "uv/uv.toml" for folder in (*system, *user, Path("/etc"))]
    for file in (*files, ROOT / "uv.toml", Path(os.environ.get("UV_CONFIG_FILE", ""))):
        with suppress(OSError):
            if re.search(rb"(?m)^\s*(\[\[index\]\]|index(-url)?\s*=)", file.read_bytes()):
                return True
    return False


def mirrors_for_pip(pip: Mapping[str, str]) -> dict[str, str]:
    index = next(filter(None, map(os.environ.get, UV_INDEX_VARIABLES)), None)
    if index is None or pip.get("index-url"):
        return {}
    return {"PIP_INDEX_URL": re.sub(r"^[\w-]+=", "", index.split()[0])}


def run(command: list[str], defaults: Mapping[str, str] | None = None) -> bool:
    """A dot shows every few seconds, and the output only on failure.

    Both go to standard error, so that `start run --json` prints only JSON.
    """
    environment = {**(defaults or {}), **os.environ}
    with tempfile.TemporaryFile() as log:
        with subprocess.Popen(
            command, cwd=ROOT, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log
        ) as process:
            wait_with_dots(process)
        if process.returncode:
            log.seek(0)
            shutil.copyfileobj(log, sys.stderr.buffer)
    return process.returncode == 0


def wait_with_dots(process: subprocess.Popen[bytes]) -> None:
    dotted = False
    while process.returncode is None:
        try:
            process.wait(3)
        except subprocess.TimeoutExpired:
            print(".", end="", file=sys.stderr, flush=True)
            dotted = True
    if dotted:
        say("")


def succeeds(command: list[str]) -> bool:
    try:
        result = subprocess.run(command, cwd=ROOT, stdin=subprocess.DEVNULL, capture_output=True)
    except OSError:
        return False
    return result.returncode == 0


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


if __name__ == "__main__":
    commands = {"start": start, "test": test}
    if len(sys.argv) < 2 or sys.argv[1] not in commands:
        sys.exit(__doc__)
    try:
        commands[sys.argv[1]](sys.argv[2:])
    except KeyboardInterrupt:
        sys.exit(130)
