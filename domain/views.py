"""Runs, files and datasets as callers see them."""

from typing import Any, Self
from urllib.parse import quote

from pydantic import Field

from .datasets import Column, Dataset, DatasetOutline, Receipt, SourceKind, Value
from .files import FileKind, StoredFile
from .recipes import Recipe, Saved
from .runs import Prompt, Run, Status, Wire
from .usage import Usage


class Spending(Wire):
    calls: int
    prompt_tokens: int
    completion_tokens: int
    cached_tokens: int
    cache_write_tokens: int = 0
    total_tokens: int
    cost: float | None = Field(description="Null where no price is set.")


class UsageView(Spending):
    roles: dict[str, Spending]

    @classmethod
    def of(cls, total: Usage, roles: dict[str, Usage]) -> Self:
        def fields(usage: Usage) -> dict[str, Any]:
            return {**dict(usage), "total_tokens": usage.prompt_tokens + usage.completion_tokens}

        return cls(**fields(total), roles={r: Spending(**fields(u)) for r, u in roles.items()})


class FileView(Wire):
    id: str
    kind: FileKind
    name: str
    title: str
    media_type: str
    size: int
    url: str
    download_url: str

    @classmethod
    def of(cls, file: StoredFile, base: str) -> Self:
        download = f"{base}/content/download/{file.id}?name={quote(file.name, safe='')}"
        return cls(**dict(file), url=f"{base}/content/open/{file.id}", download_url=download)


class DatasetSummary(Wire):
    id: str
    title: str
    columns: list[Column]
    row_count: int
    notes: list[str]
    complete: bool

    @classmethod
    def of(cls, outline: DatasetOutline) -> Self:
        return cls(**dict(outline))


class SourceView(Wire):
    kind: SourceKind
    location: str = Field(description="The URL, the file's or tool's name, or a query's SQL.")
    title: str
    fetched_at: str
    snapshot: str | None = Field(description="The id of the text as it stood.")
    inputs: list[str]


class DatasetView(DatasetSummary):
    rows: list[list[Value]]
    receipts: list[list[Receipt]] = Field(
        description="For each cell: its source's index, its original text, and whether verified."
    )
    sources: list[SourceView]

    @classmethod
    def whole(cls, dataset: Dataset) -> Self:
        sources = [SourceView(**source.model_dump(mode="json")) for source in dataset.sources]
        return cls(**{**dict(dataset), "sources": sources}, row_count=len(dataset.rows))


class RunSummary(Wire):
    id: str
    session_id: str
    ai_agent_id: str
    message: str
    recipe: str | None = Field(default=None, description="The recipe that it replays.")
    parameters: dict[str, str] = Field(default={}, description="As given for that recipe.")
    status: Status
    last_seq: int
    created_at: int = Field(description="Milliseconds since 1970.")
    updated_at: int

    @staticmethod
    def of(run: Run) -> "RunSummary":
        times = {"created_at": run.created_ms, "updated_at": run.updated_ms}
        return RunSummary.model_validate({**dict(run.request), **dict(run), **times})


class RunDetail(RunSummary):
    answer: str | None
    result: Any = Field(description="Fits the request's `resultSchema`.")
    error: str | None
    questions: list[Prompt]
    usage: UsageView
    artifacts: list[FileView]
    attachments: list[FileView]
    datasets: list[DatasetSummary]


class ModelStep(Wire):
    task: int
    step: int
    action: str
    why: str


class RecipeSummary(Wire):
    name: str
    version: int
    errand: str = Field(description="With a `${name}` for each parameter.")
    parameters: dict[str, str] = Field(description="Each one's default.")
    attachments: int = Field(description="How many files a replay must be given.")
    steps: int
    needs_model: list[ModelStep] = Field(description="Empty if a replay needs no model.")
    saved_at: int = Field(description="Milliseconds since 1970.")

    @staticmethod
    def of(saved: Saved) -> "RecipeSummary":
        recipe = saved.recipe
        return RecipeSummary(
            **recipe.model_dump(include={"name", "version", "errand", "parameters"}),
            attachments=len(recipe.attachments),
            steps=sum(len(task.steps) for task in recipe.tasks),
            needs_model=[
                ModelStep(task=t, step=s, action=step.do, why=step.needs_model or "to choose")
                for t, task in enumerate(recipe.tasks, 1)
                for s, step in enumerate(task.steps, 1)
                # A step that holds for one day only is the model's on every other day.
                if step.needs_model or "today" in step.assumes
            ],
            saved_at=saved.saved_ms,
        )


class RecipeDetail(RecipeSummary):
    recipe: Recipe
    text: str = Field(description="The recipe's file, in YAML.")
    versions: list[int] = Field(description="Those that are kept, oldest first.")
