"""With no model set up, `handiwork run` offers a key that it finds, or a local model."""

import signal
import sys

import typer

from ..domain.preferences import Preferences, SavedModel
from ..llm.endpoint import keys_found
from ..llm.local.server import is_installed
from ..llm.presets import LOCAL, LOCAL_GIGABYTES
from ..runs.engine import Engine


async def offer_model(engine: Engine, agent: str) -> None:
    """Save the model that a person at a terminal agrees to, if there is one."""
    settings = (await engine.configuration()).in_force
    if settings.main_model().has_address or not (sys.stdin.isatty() and sys.stderr.isatty()):
        return
    if any(p.id == agent and p.settings for p in (await engine.agents.all()).values()):
        return  # It may have a model of its own.
    offers = {
        provider: f"Use {provider}, with the key in {variable}?"
        for provider, variable in keys_found(settings).items()
    }
    if is_installed():
        offers["local"] = (
            f"Run {LOCAL.model} on this computer? It needs no key, is a download of "
            f"{LOCAL_GIGABYTES} GB, and is slower and weaker than a hosted model."
        )
    if provider := next((name for name, question in offers.items() if _agrees(question)), None):
        await engine.save_preferences(Preferences(model=SavedModel(provider=provider)))


def _agrees(question: str) -> bool:
    # There is no run to stop yet, so Ctrl-C ends the command.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        return typer.confirm(f"No model is set up. {question}", err=True)
    finally:
        signal.signal(signal.SIGINT, handler)
