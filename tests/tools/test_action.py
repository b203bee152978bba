import pytest

from handiwork.tools.action import action


@action()
async def odd(
    env: object, keys: str, json: int, _hidden: bool = False, model_config: str = "", copy: int = 2
):
    """Its arguments are named like parts of a pydantic model."""


def test_an_argument_may_have_any_name():
    assert list(odd.schema["properties"]) == ["keys", "json", "_hidden", "model_config", "copy"]
    assert odd.schema["required"] == ["keys", "json"]
    typed = odd.validate({"keys": 1, "json": "3", "_hidden": True})
    assert typed == {"keys": "1", "json": 3, "_hidden": True, "model_config": "", "copy": 2}


@pytest.mark.parametrize(
    ("given", "named"), [({"json": 1}, "keys"), ({"keys": "a", "json": 1, "more": 1}, "more")]
)
def test_an_error_names_the_argument(given, named):
    with pytest.raises(ValueError, match=named):
        odd.validate(given)


def test_an_action_that_declares_nothing_is_a_write():
    @action()
    async def send(environment): ...

    assert (send.traits.effect, send.reads_only) == ("writes", False)


def test_traits_that_cannot_be_true_are_refused():
    async def press(environment, index: int): ...

    with pytest.raises(ValueError, match="contradicts"):
        action(reads_only=True, effect="edits")
    with pytest.raises(ValueError, match="press has no argument 'idx'"):
        action(elements=("idx",))(press)
