"""The commands for browser logins and secrets."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from .common import out, with_home

if TYPE_CHECKING:
    from ..runs.home import Home

app = typer.Typer()
secrets = typer.Typer(
    help="Passwords that the model knows only as placeholders.", no_args_is_help=True
)
app.add_typer(secrets, name="secrets")

ProfileName = Annotated[str | None, typer.Option(help="A browser profile.", show_default="default")]


@app.command()
def login(url: str, profile: ProfileName = None) -> None:
    """Open a window to sign in. Close it, and later runs have the login."""

    async def main(home: "Home") -> None:
        out.print("Sign in, then close the window.")
        await home.logins.sign_in(url, profile)
        out.print("Saved.")

    with_home(main)


@app.command()
def logins() -> None:
    """List browser profiles and the sites that each has cookies for."""
    profiles = with_home(lambda home: home.logins.profiles())
    lines = [f"{name}: {', '.join(sites)}" for name, sites in profiles.items()]
    out.print("\n".join(lines) or "No logins yet.")


@app.command()
def logout(profile: ProfileName = None) -> None:
    """Forget all the logins of a browser profile."""
    with_home(lambda home: home.logins.remove_profile(profile))


@secrets.command("add")
def add(name: str, domain: Annotated[str, typer.Option(help="Where it may be typed.")]) -> None:
    """Store a secret, read from the keyboard or from standard input."""
    typed = sys.stdin.isatty()
    value = typer.prompt("Value", hide_input=True) if typed else sys.stdin.read().rstrip("\r\n")
    with_home(lambda home: home.logins.add_secret(name, domain, value))
    out.print("Stored as {{secret:" + name + "}}.")


@secrets.command("list")
def names() -> None:
    """List secrets by name and domain."""
    stored = with_home(lambda home: home.logins.secrets())
    out.print(
        "\n".join(f"{name}: {domain}" for name, domain in stored.items()) or "No secrets yet."
    )


@secrets.command("remove")
def remove(name: str) -> None:
    """Forget a secret."""
    with_home(lambda home: home.logins.remove_secret(name))
