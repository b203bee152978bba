"""A recipe's file is YAML, which people can edit and of which JSON is a special case."""

import json
import re
from typing import Any, ClassVar

import yaml
from pydantic import ValidationError

from ...domain.errors import ActionError, InvalidInput
from ...domain.procedures import Outputs, Step
from ...domain.recipes import FORMAT, MAX_RECIPE_BYTES, Recipe
from ...tools.text import decode_file

_COUNTED = {"tasks": "task", "steps": "step", "attachments": "attachment"}
_STEP_KEYS = [
    *(
        field.alias or name
        for name, field in Step.model_fields.items()
        if name not in Outputs.model_fields
    ),
    *Outputs.model_fields,
]


class _Loader(yaml.SafeLoader):
    """This loader has JSON's types only, so that `no`, `007` and `2026-01-01` stay text."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {}  # pyright: ignore[reportIncompatibleVariableOverride]

    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):
            raise yaml.MarkedYAMLError(None, None, "aliases are not allowed", self.get_mark())
        return super().compose_node(parent, index)

    def construct_mapping(self, node: Any, deep: bool = False) -> dict[Any, Any]:
        seen = set[str]()
        for key, _ in node.value:
            if not isinstance(key, yaml.ScalarNode) or key.value in seen:
                raise yaml.MarkedYAMLError(
                    None, None, "each key must be text, and given once", key.start_mark
                )
            seen.add(key.value)
            key.tag = "tag:yaml.org,2002:str"
        return super().construct_mapping(node, deep)


for _kind, _pattern in {
    "null": "null|",
    "bool": "true|false",
    "int": r"-?(0|[1-9][0-9]*)",
    "float": r"-?[0-9]+\.[0-9]+(e[-+][0-9]+)?",
}.items():
    _Loader.add_implicit_resolver(
        f"tag:yaml.org,2002:{_kind}", re.compile(rf"(?:{_pattern})\Z"), None
    )


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_str(self, data: str) -> yaml.ScalarNode:
        # Only double quotes keep Unicode's other line breaks as they are.
        style = '"' if re.search("[\x85\u2028\u2029]", data) else "|" if "\n" in data else None
        return self.represent_scalar("tag:yaml.org,2002:str", data, style)


_Dumper.add_representer(str, _Dumper.represent_str)


def write_recipe(recipe: Recipe) -> str:
    data = recipe.model_dump(mode="json", exclude_defaults=True)
    data = {"format": recipe.format, "name": recipe.name, "version": recipe.version, **data}
    for task in data["tasks"]:
        task["steps"] = [{k: step[k] for k in _STEP_KEYS if k in step} for step in task["steps"]]
        for way in task.get("loop", {}).get("learnt", {}).get("ways", []):
            way["steps"] = [{"do": step["do"], **step} for step in way["steps"]]
    return yaml.dump(data, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=1000)


def read_recipe(content: bytes) -> Recipe:
    """Read a recipe's file, or raise an InvalidInput that names the place."""
    if len(content) > MAX_RECIPE_BYTES:
        raise InvalidInput("recipe", f"is over {MAX_RECIPE_BYTES:,} bytes")
    try:
        data = _parsed(decode_file(content).text)
    except (UnicodeError, ActionError):
        raise InvalidInput("recipe", "is not text") from None
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        raise InvalidInput("recipe", f"{line}{error.problem}") from None
    except (yaml.YAMLError, ValueError, LookupError, AttributeError, RecursionError) as error:
        raise InvalidInput("recipe", f"is not YAML or JSON: {error}") from None
    return checked(data)


def checked(data: Any) -> Recipe:
    """Validate a recipe's data, or raise an InvalidInput that names the place."""
    if not isinstance(data, dict):
        raise InvalidInput("recipe", f"must be a mapping that starts with `format: {FORMAT}`")
    if isinstance(data.get("format"), int) and data["format"] > FORMAT:
        raise InvalidInput("recipe", f"has format {data['format']}, which needs a newer Handiwork")
    try:
        return Recipe.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        problem = first["msg"].removeprefix("Value error, ")
        if first["type"] == "string_pattern_mismatch":
            problem = "use up to 64 letters, digits, hyphens and underscores"
            if first["loc"] != ("name",):
                problem = "use up to 40 letters, digits and underscores"
        raise InvalidInput(
            "recipe", ": ".join(filter(None, [_place(first["loc"]), problem]))
        ) from None


def _parsed(text: str) -> Any:
    try:
        data = json.loads(text)  # PyYAML refuses JSON that is indented with tabs.
    except ValueError:
        data = yaml.load(text, _Loader)
    json.dumps(data, ensure_ascii=False, default=str).encode()  # Refuses half characters.
    return data


def _place(location: tuple[int | str, ...]) -> str:
    """Name a place in a recipe, counting from 1 as every other message about it does."""
    words: list[str] = []
    for part in location:
        if isinstance(part, int) and words and words[-1] in _COUNTED:
            words[-1] = f"{_COUNTED[words[-1]]} {part + 1}"
        else:
            words.append(str(part + 1 if isinstance(part, int) else part))
    return ", ".join(words)
