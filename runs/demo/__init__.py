"""The demo replays a shipped recipe on a bundled site, with no model and no network."""

from pathlib import Path

from ...domain.language import Language
from ...domain.recipes import Saved
from ..recipes.file import read_recipe


def demo_recipe(language: Language) -> Saved:
    content = (Path(__file__).parent / f"{language}.yaml").read_bytes()
    return Saved(recipe=read_recipe(content), browser_profile="clean", demo=True)
