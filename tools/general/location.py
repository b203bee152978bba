"""Where the user is."""

from datetime import datetime

from ...domain.actions import ActionResult
from ...domain.errors import ActionError
from ...domain.settings import Settings
from ...store.store import Store
from ..action import action
from ..environment import Environment

_SHELF = "user"
_MOST_CHARACTERS = 60


async def known_location(store: Store, settings: Settings) -> str | None:
    """The setting, or else what the user once answered."""
    return settings.location or await store.shelf(_SHELF).get("location")


@action(reads_only=True)
async def user_location(environment: Environment) -> ActionResult:
    scope = environment.scope
    if place := await known_location(scope.workspace.store, scope.settings):
        return ActionResult(text=_located(place, scope.now()))
    # `changed` drops the rest of the batch, which was written without knowing the place.
    return ActionResult(
        text="The user's location is not known. Do not guess: ask for their city with ask_human, "
        "then pass the answer to remember_location.",
        changed=True,
    )


@action(effect="edits")
async def remember_location(environment: Environment, city: str) -> ActionResult:
    """Only where the user said they are."""
    scope = environment.scope
    city = " ".join(scope.secrets.mask(city).split())
    if not 0 < len(city) <= _MOST_CHARACTERS:
        raise ActionError(
            f"Give only the name of the place, in 1 to {_MOST_CHARACTERS} characters."
        )
    if fixed := scope.settings.location:
        note = f"Not remembered, because HANDIWORK_LOCATION says {fixed}. For this task only:"
    else:
        await scope.workspace.store.shelf(_SHELF).put("location", city)
        note = "Remembered for later runs."
    return ActionResult(text=f"{note} {_located(city, scope.now())}")


def _located(place: str, now: datetime) -> str:
    return (
        f"The user is in {place}, and the date is {now:%Y-%m-%d}. "
        "An answer that depends on where they are names both."
    )
