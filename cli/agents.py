"""The commands for agent profiles."""

import tomllib
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..domain.errors import InvalidInput
from .common import out, printable, with_home

if TYPE_CHECKING:
    from ..domain.profiles import Profile
    from ..runs.home import Home

app = typer.Typer(help="Agent profiles, which `--agent` names.", no_args_is_help=True)


@app.command("list")
def names() -> None:
    """List profiles."""
    for profile in with_home(lambda home: home.agents.all()).values():
        out.print(printable(f"{profile.id}: {profile.description}"))


@app.command("import")
def import_file(file: Annotated[Path, typer.Argument(exists=True, dir_okay=False)]) -> None:
    """Create or replace the profiles of a TOML file. A running server uses them at once."""

    async def main(home: "Home") -> None:
        for profile in _read(file):
            await home.agents.put(profile, home.settings, from_file=True)
            out.print(f"Imported {profile.id}.")

    with_home(main)


@app.command()
def remove(agent: str) -> None:
    """Remove a stored profile."""
    with_home(lambda home: home.agents.remove(agent))


def _read(file: Path) -> list["Profile"]:
    from pydantic import ValidationError

    from ..domain.profiles import Profile

    try:
        tables = tomllib.loads(file.read_text(encoding="utf-8-sig")).get("agents")
    except ValueError as error:
        raise InvalidInput(str(file), f"is not TOML in UTF-8: {error}") from None
    if not isinstance(tables, dict) or not all(isinstance(t, dict) for t in tables.values()):
        raise InvalidInput(str(file), "needs one [agents.NAME] table for each profile")
    profiles = []
    for name, table in tables.items():
        try:
            profiles.append(Profile.model_validate({**table, "id": name}))
        except ValidationError as error:
            first = error.errors()[0]
            raise InvalidInput(
                ".".join(map(str, ("agents", name, *first["loc"]))), first["msg"]
            ) from None
    return profiles
