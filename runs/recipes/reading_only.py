"""This function says whether code can vouch that a recipe's steps change nothing on any site."""

from ...domain.procedures import READ, Step
from ...domain.recipes import Recipe
from ...nodes.agents import RENDERERS
from ...nodes.recorded import reads_a_list
from ...nodes.traits import traits_of


def only_reads(recipe: Recipe) -> bool:
    """A click or a keystroke may write, and so may a model that is left to choose its actions."""
    for task in recipe.tasks:
        if task.agent in RENDERERS:
            continue
        ways = task.loop.learnt.ways if task.loop else []
        steps = [step for way in ways for step in way.steps] if task.loop else task.steps
        if not steps or task.assumes or not all(_reads(task.agent, step) for step in steps):
            return False
    return True


def _reads(agent: str, step: Step) -> bool:
    traits = traits_of(agent, step.do)
    if step.risk or step.assumes or step.needs_model == "to choose" or traits.effect == "ends":
        return False
    turns_no_page = reads_a_list(traits) and not (step.arguments or "next" in step.find)
    return step.do == READ or traits.reads_only or turns_no_page
