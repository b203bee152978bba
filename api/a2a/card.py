"""The agent card lists the errand and each saved recipe as skills."""

import json
from importlib.metadata import version

from a2a import types

from ...runs.engine import Engine


async def card_of(engine: Engine, url: str) -> types.AgentCard:
    errand = types.AgentSkill(
        id="errand",
        name="Errand",
        description="Does an errand, given as text in Chinese or English, with any files attached.",
        tags=["browser", "data", "documents"],
    )
    recipes = [
        types.AgentSkill(
            id=f"recipe_{recipe.name}",
            name=recipe.name,
            description=f"Replays a saved errand, given as a data part: {recipe.errand[:1000]}",
            tags=["recipe"],
            examples=[
                json.dumps(
                    {"recipe": recipe.name, "parameters": recipe.parameters}, ensure_ascii=False
                )
            ],
            input_modes=["application/json"],
        )
        for recipe in (saved.recipe for saved in await engine.recipes.all())
    ]
    card = types.AgentCard(
        name="Handiwork",
        description="Does errands in a real browser and with tools. Every figure has a receipt.",
        version=version("handiwork"),
        supported_interfaces=[
            types.AgentInterface(url=url, protocol_binding="JSONRPC", protocol_version=protocol)
            for protocol in ("1.0", "0.3")
        ],
        capabilities=types.AgentCapabilities(streaming=True, push_notifications=False),
        default_input_modes=["text/plain", "application/json", "application/octet-stream"],
        default_output_modes=["text/markdown", "application/json", "application/octet-stream"],
        skills=[errand, *recipes],
    )
    if engine.settings.token:
        card.security_schemes["token"].http_auth_security_scheme.scheme = "bearer"
        card.security_requirements.add().schemes["token"].SetInParent()
    return card
