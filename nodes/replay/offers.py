"""These functions pick the few saved recipes that the planner is told of.

Shared words only make a short list. Whether one of them does the errand is the model's to read.
"""

import asyncio
import re
from collections import Counter
from collections.abc import Sequence

from ...domain.journal import RUN
from ...domain.procedures import BLANK
from ...domain.recipes import Recipe, Saved
from ...domain.replays import Offer, RecipesOffered
from ...store.recipes import Recipes
from ..agents import on_offer
from ..context import RunContext

_MOST_OFFERED = 3
_CHARACTERS_READ = 2000
_ADDRESS = re.compile(r"https?://([\w.:-]+)[!-~]*", re.ASCII)


async def offer_recipes(context: RunContext, attachments: int) -> None:
    """Fix the offer at the run's start, so that the planner's prompt never changes."""
    if context.profile.solo or context.scope.replay:
        return
    agents = on_offer(context.profile, context.scope.settings)

    def can_run(saved: Saved) -> bool:
        """A recipe that was recorded under other logins would act as somebody else."""
        return (
            saved.browser_profile == context.run.request.browser_profile
            and len(saved.recipe.attachments) in (0, attachments)
            and all(task.agent in agents for task in saved.recipe.tasks)
        )

    stored = await Recipes(context.scope.workspace.store).all()
    if recipes := [saved.recipe for saved in stored if can_run(saved)]:
        nearest = await asyncio.to_thread(best_matches, context.scope.goal, recipes)
        await context.journal.record(RUN, RecipesOffered(offers=[*map(_offer, nearest)]))


def offers_in(context: RunContext) -> list[Offer]:
    offered = context.journal.get(RecipesOffered)
    return offered.offers if offered else []


def best_matches(errand: str, recipes: Sequence[Recipe]) -> list[Recipe]:
    """Rank by shared words, of which one that few recipes have counts for more."""
    asked = _terms(errand)
    shared = [asked & _terms(_wording(recipe)) for recipe in recipes]
    holders = Counter(term for terms in shared for term in terms)
    scores = [sum(1 / holders[term] for term in terms) for terms in shared]
    ranked = sorted(range(len(recipes)), key=lambda n: -scores[n])
    return [recipes[n] for n in ranked[:_MOST_OFFERED] if scores[n]]


def _wording(recipe: Recipe) -> str:
    sites = [value for value in recipe.parameters.values() if _ADDRESS.match(value)]
    return " ".join([recipe.name, *sites, BLANK.sub(" ", recipe.errand)])


def _terms(text: str) -> set[str]:
    from ...tools.knowledge.terms import query_terms  # Only a home with recipes needs the stemmer.

    text = text[:_CHARACTERS_READ]
    words = {term for term in query_terms(_ADDRESS.sub(" ", text)) if not term.isdigit()}
    return words | {host.lower() for host in _ADDRESS.findall(text)}


def _offer(recipe: Recipe) -> Offer:
    return Offer(
        name=recipe.name,
        version=recipe.version,
        errand=recipe.errand[:400],
        parameters={name: value[:200] for name, value in recipe.parameters.items()},
        agents=[task.agent for task in recipe.tasks],
    )
