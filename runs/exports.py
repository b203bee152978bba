"""Any dataset of a session as a file."""

from functools import partial
from typing import Literal

from ..domain.errors import InvalidInput
from ..domain.files import safe_name
from ..domain.language import language_of
from ..domain.threads import in_thread
from .reader import RunReader

ExportFormat = Literal["xlsx", "csv"]


async def export_dataset(
    reader: RunReader, run_id: str, dataset_id: str, suffix: ExportFormat
) -> tuple[str, bytes]:
    """Return the file's name and its bytes."""
    from ..tools.render.asking import load_with_inputs
    from ..tools.render.grid import TableSpec
    from ..tools.render.office.excel import workbook
    from ..tools.render.office.sheet import csv_file, sheet_of
    from ..tools.render.selection import SpecError

    dataset = await reader.dataset(run_id, dataset_id)
    sheet = sheet_of({dataset_id: dataset}, TableSpec(dataset=dataset_id, title=dataset.title))
    stem = dataset.title.strip().removesuffix(".csv").removesuffix(".xlsx")
    name = safe_name(f"{stem or dataset_id}.{suffix}")
    if suffix == "csv":
        return name, await in_thread(csv_file, sheet)
    inputs = [each for source in dataset.sources for each in source.inputs]
    library = await load_with_inputs(partial(reader.dataset, run_id), inputs) | {
        dataset_id: dataset
    }
    language = language_of((await reader.get(run_id)).request.message)
    try:
        return name, await in_thread(workbook, library, language, [sheet])
    except SpecError as error:
        raise InvalidInput("format", str(error)) from None
