"""These are the tools as a client lists them, and the types of their arguments."""

import hashlib
import re
from functools import cache
from typing import Any, Self

from mcp import types
from pydantic import Base64Bytes, ConfigDict, Field, model_validator

from ...domain.callers import DatasetPage, RunReport
from ...domain.recipes import Recipe
from ...domain.runs import MAX_MESSAGE_CHARACTERS, Name, Text, Wire
from ...domain.views import RecipeSummary

FILES = "attached-files"
"""No parameter can have this name, because it holds a hyphen."""


class _Arguments(Wire):
    # Tools' arguments are in snake case by custom. The camel case of results is taken as well.
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, loc_by_alias=False)


class Attachment(_Arguments):
    name: Name = Field(description="With its suffix, such as prices.csv.")
    text: str | None = None
    base64: Base64Bytes | None = Field(default=None, description="For a file that is not text.")

    @model_validator(mode="after")
    def _has_one_body(self) -> Self:
        if (self.text is None) == (self.base64 is None):
            raise ValueError("give either `text` or `base64`")
        return self

    @property
    def content(self) -> bytes:
        return self.base64 or (self.text or "").encode()


class Attachments(_Arguments):
    files: list[Attachment] = Field(default=[], max_length=50)


class StartErrand(Attachments):
    """Hand an errand to Handiwork, which plans it and does it in a real browser and with tools.
    It gives the answer, the state of each figure, rows and files. If the run is still at work
    after some 50 seconds, call get_run with its id. Prefer a recipe_ tool where one fits."""

    message: Text = Field(description="The whole errand, in Chinese or English.")
    agent: Name | None = Field(default=None, description="A profile: auto, browser or tools.")
    session: Name | None = Field(default=None, description="An earlier sessionId, to follow up.")


class _OfRun(_Arguments):
    run_id: Name


class GetRun(_OfRun):
    """Wait some 50 seconds for a run to stop, and give its result or its present state."""

    wait: bool = Field(default=True, description="False gives the present state at once.")


class AnswerRun(_OfRun):
    """Answer a waiting run's questions, or make an interrupted or failed one go on. It then waits
    like get_run. It cannot grant an approval: only a person can."""

    answer: str | None = Field(default=None, max_length=MAX_MESSAGE_CHARACTERS)
    answers: dict[str, Text] = Field(
        default={}, description="By question id, if there are several."
    )


class CancelRun(_OfRun):
    """Stop a run for good. What it has already done is not undone."""


class GetDataset(_OfRun):
    """Read a page of a dataset's rows. Go on from nextOffset until that is null."""

    dataset_id: Name = Field(description="Such as d1.")
    offset: int = Field(default=0, ge=0)
    limit: int = Field(default=100, ge=1, le=1000)


ARGUMENTS: dict[str, type[_Arguments]] = {
    "start_errand": StartErrand,
    "get_run": GetRun,
    "answer_run": AnswerRun,
    "cancel_run": CancelRun,
    "get_dataset": GetDataset,
}


def fixed_tools() -> list[types.Tool]:
    reads = types.ToolAnnotations(readOnlyHint=True, openWorldHint=False)
    stops = types.ToolAnnotations(readOnlyHint=False, idempotentHint=True, openWorldHint=False)
    hints = {GetRun: reads, GetDataset: reads, CancelRun: stops}
    return [
        types.Tool(
            name=name,
            description=" ".join((kind.__doc__ or "").split()),
            inputSchema=_input_schema(kind),
            outputSchema=_output_schema(DatasetPage if kind is GetDataset else RunReport),
            annotations=hints.get(kind, _acts(read_only=False)),
        )
        for name, kind in ARGUMENTS.items()
    ]


def tool_name(recipe: Recipe) -> str:
    """Models' APIs take only 64 ASCII characters, so another name ends in a digest of itself."""
    name = f"recipe_{recipe.name}"
    if name.isascii() and len(name) <= 64:
        return name
    plain = "_".join(re.findall(r"[\w-]+", name, re.ASCII)).rstrip("_")
    return f"{plain[:55]}_{hashlib.sha256(name.encode()).hexdigest()[:8]}"


def recipe_tool(recipe: Recipe, summary: RecipeSummary, *, read_only: bool) -> types.Tool:
    properties: dict[str, Any] = {
        name: {"type": "string", "default": default, "description": f"Fills ${{{name}}}."}
        for name, default in recipe.parameters.items()
    }
    schema = {"type": "object", "properties": properties, "additionalProperties": False}
    if count := summary.attachments:
        items = _input_schema(Attachment)
        properties[FILES] = {"type": "array", "items": items, "minItems": count, "maxItems": count}
        schema["required"] = [FILES]
    cost = "Some steps need a model." if summary.needs_model else "Its steps need no model."
    return types.Tool(
        name=tool_name(recipe),
        title=recipe.name,
        description=f"Replay the saved errand {recipe.name}. {cost}\n\n{recipe.errand[:1000]}",
        inputSchema=schema,
        outputSchema=_output_schema(RunReport),
        annotations=_acts(read_only=read_only),
    )


def _acts(*, read_only: bool) -> types.ToolAnnotations:
    return types.ToolAnnotations(
        readOnlyHint=read_only, destructiveHint=not read_only, openWorldHint=True
    )


@cache
def _input_schema(kind: type[Wire]) -> dict[str, Any]:
    schema = kind.model_json_schema(by_alias=False)
    return {key: value for key, value in schema.items() if key not in ("title", "description")}


@cache
def _output_schema(kind: type[Wire]) -> dict[str, Any]:
    return kind.model_json_schema(mode="serialization")
