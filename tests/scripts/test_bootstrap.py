"""The set-up scripts, in a made-up project with stand-ins for uv and for what it installs."""

import importlib.util
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPTS = Path(__file__).parents[2] / "scripts"

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-ins are shell scripts")

UV = """[ "$1" = --version ] && exit 0
echo "$* index=$UV_INDEX_URL" >> "$LOG"; echo Resolving packages
[ -z "$FAIL" ] || exit 1
rm -f .venv/bin/python; cp stand-ins/* .venv/bin/"""
PYTHON = """case "$*" in
    -c*) ;;
    *browser.install) [ -z "$NO_BROWSER" ] && echo /bin/sh;;
    *) echo "$*"; [ "$2" != "$BROKEN" ];;
esac"""
HANDIWORK = """[ "$1" = wait ] && trap 'exit 42' INT && echo ready && while :; do sleep 0.05; done
echo "$PWD"; printf '%s\\n' "$@"; exit 3"""


def program(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n", encoding="utf-8")
    path.chmod(0o755)


@pytest.fixture
def project(tmp_path, monkeypatch):
    root, tools = tmp_path / "my 项目", tmp_path / "bin"
    shutil.copytree(SCRIPTS, root / "scripts")
    (root / "pyproject.toml").touch()
    program(root / "stand-ins/python", PYTHON)
    program(root / "stand-ins/handiwork", HANDIWORK)
    program(tools / "uv", UV)
    program(tools / "python3", "exit 127")  # a version manager's shim with nothing behind it
    program(tools / "python", f'exec "{sys.executable}" "$@"')
    for name in ("cp", "dirname", "readlink", "rm", "sleep"):
        (tools / name).symlink_to(shutil.which(name))
    for name in [name for name in os.environ if name.startswith(("PIP_", "UV_", "XDG_"))]:
        monkeypatch.delenv(name)
    for name, path in {"PATH": tools, "HOME": tmp_path, "LOG": tmp_path / "log"}.items():
        monkeypatch.setenv(name, str(path))
    return root


def run(project, script, *arguments, **variables):
    command = [project / "scripts" / script, *arguments]
    return subprocess.run(
        command, capture_output=True, encoding="utf-8", env=os.environ | variables
    )


def installs():
    return Path(os.environ["LOG"]).read_text(encoding="utf-8").splitlines()


@pytest.mark.parametrize(
    ("typed", "passed"),
    [
        ([], ["serve"]),
        (["--port", "1"], ["serve", "--port", "1"]),
        (["run", "查 $HOME *", "./a b"], ["run", "查 $HOME *", "./a b"]),
    ],
)
def test_arguments_folder_output_and_status_are_handiworks_own(project, typed, passed):
    result = run(project, "start", *typed)
    assert (result.stdout.splitlines(), result.returncode) == ([str(Path.cwd()), *passed], 3)


def test_it_installs_again_only_when_something_changed(project):
    for script in ("start", "start", "test", "start", "test"):
        run(project, script)
    (project / "constraints.txt").touch()
    run(project, "start")
    asked = [line.partition("--compile-bytecode ")[2].partition(" index")[0] for line in installs()]
    assert asked == ["-e .", "-e .[dev]", "-e . -c constraints.txt"]


def test_a_failed_installation_starts_nothing_and_is_tried_again(project):
    failed = run(project, "start", FAIL="1")
    assert (failed.returncode, failed.stdout) == (1, "")
    assert "PIP_INDEX_URL" in failed.stderr and "Resolving packages" in failed.stderr
    again = run(project, "start")
    assert "serve" in again.stdout and "Resolving packages" not in again.stderr


@pytest.mark.parametrize("how", ["flag", "variable", "file"])
def test_the_local_model_is_installed_when_asked_for_and_then_kept(project, how):
    program(project / "stand-ins/handiwork", 'echo "$HANDIWORK_PROVIDER $*"')
    run(project, "start")
    if how == "flag":
        assert run(project, "start", "--local").stdout == "local serve\n"
    elif how == "variable":
        run(project, "start", HANDIWORK_PROVIDER="local")
    else:
        Path(".env").write_text('HANDIWORK_PROVIDER="local"\r\n', encoding="utf-8-sig")
        run(project, "start")
    (project / "constraints.txt").touch()
    run(project, "start")
    assert ["-e .[local]" in line for line in installs()] == [False, True, True]


def test_a_moved_project_gets_a_new_environment(project):
    run(project, "start")
    assert "made again" in run(project.rename(project.with_name("moved")), "start").stderr


def test_without_a_browser_commands_run_but_tests_do_not(project):
    assert "doctor" in run(project, "start", "doctor", NO_BROWSER="1").stdout
    assert "need a browser" in run(project, "test", NO_BROWSER="1").stderr


def test_ctrl_c_reaches_handiwork(project):
    def hear_ctrl_c():  # a background job inherits it as ignored
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    command = [project / "scripts/start", "wait"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, preexec_fn=hear_ctrl_c) as process:
        assert process.stdout.readline() == b"ready\n"
        process.send_signal(signal.SIGINT)
    assert process.returncode == 42


def test_every_check_runs_and_any_failure_fails_the_script(project):
    Path("test_a.py").touch()
    result = run(project, "test", "-x", "test_a.py::test_b", BROKEN="pyright")
    assert re.sub(r"-n \d", "-n N", result.stdout).splitlines() == [
        "-m ruff check",
        "-m ruff format --check",
        "-m pyright",
        f"-m pytest -n N --dist worksteal -x {Path.cwd()}/test_a.py::test_b",
    ]
    assert "npm is not installed" in result.stderr
    assert (result.returncode, result.stderr.splitlines()[-1]) == (1, "Failed: pyright")
    assert run(project, "test").returncode == 0


@pytest.mark.parametrize(
    ("uv_toml", "index"), [("", "https://pip.test/a%20b"), ("[[index]]\nurl = 'x'", "")]
)
def test_uv_takes_pips_mirror_unless_it_has_its_own(project, tmp_path, uv_toml, index):
    (tmp_path / "pip.conf").write_text("[global]\nindex_url = https://pip.test/a%20b", "utf-8")
    (tmp_path / "uv.toml").write_text(uv_toml, "utf-8")
    run(
        project,
        "start",
        PIP_CONFIG_FILE=f"{tmp_path}/pip.conf",
        UV_CONFIG_FILE=f"{tmp_path}/uv.toml",
    )
    assert installs()[0].endswith(f" index={index}")


def test_pip_takes_uvs_mirror_unless_it_has_its_own(project, monkeypatch):
    spec = importlib.util.spec_from_file_location("bootstrap", project / "scripts/bootstrap.py")
    bootstrap = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(bootstrap)
    monkeypatch.setenv("UV_DEFAULT_INDEX", "near=https://uv.test/simple")
    assert bootstrap.mirrors_for_pip({}) == {"PIP_INDEX_URL": "https://uv.test/simple"}
    assert bootstrap.mirrors_for_pip({"index-url": "https://pip.test"}) == {}
