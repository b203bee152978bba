"""A real PostgreSQL server, in a temporary folder, from the programs on this machine."""

import os
import shutil
import subprocess
import tempfile
import uuid
from contextlib import contextmanager
from pathlib import Path

from .http import free_port


def postgres_programs(extension=None):
    """The folder that holds `initdb`, of a server that has the extension; or None."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    for folder in (*debian, *map(Path, os.get_exec_path())):
        if (folder / "initdb").exists() and (extension is None or _has(folder, extension)):
            return folder
    return None


def _has(programs, extension):
    if not (programs / "pg_config").exists():
        return False
    shared = subprocess.check_output([programs / "pg_config", "--sharedir"], encoding="utf-8")
    return Path(shared.strip(), "extension", f"{extension}.control").exists()


@contextmanager
def postgres_server(programs):
    """Yields the URL of its `postgres` database."""
    folder, port = Path(tempfile.mkdtemp(prefix="handiwork-postgres-")), free_port()
    user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None  # it refuses root
    if user:
        shutil.chown(folder, user)

    def call(program, *arguments):
        command = [programs / program, "-D", folder / "data", *arguments]
        subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

    call("initdb", "-U", "handiwork", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
    options = f"-h 127.0.0.1 -p {port} -k {folder} -c fsync=off"
    call("pg_ctl", "-o", options, "-l", folder / "log", "-w", "start")
    try:
        yield f"postgresql://handiwork@127.0.0.1:{port}/postgres"
    finally:
        call("pg_ctl", "-m", "immediate", "-w", "stop")
        shutil.rmtree(folder)


def new_database(server_url):
    import psycopg

    name = f"test_{uuid.uuid4().hex}"
    with psycopg.connect(server_url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"{server_url.rpartition('/')[0]}/{name}"


def restored_database(server_url, dump):
    url, programs = new_database(server_url), postgres_programs()
    assert programs
    command = [programs / "psql", "--no-psqlrc", "--set=ON_ERROR_STOP=1", "--file", dump, url]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return url
