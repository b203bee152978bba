"""What the browser agent can do."""

from dataclasses import replace

from ...action import Action, actions_in
from ..reading import ACTIONS
from . import fields, mouse, navigation, page, waiting


def browser_actions(*, vision: bool) -> list[Action]:
    """A model that sees screenshots may also click by their pixels."""
    by_point = replace(mouse.click_point, name=mouse.click_element.name)
    return [
        by_point if vision and each is mouse.click_element else each
        for each in [*actions_in(navigation, mouse, fields, page, waiting), *ACTIONS]
        if each is not mouse.click_point
    ]
