"""The things that an errand can ask to be handed over, beside its answer."""

from typing import Literal

Deliverable = Literal[
    "table", "chart", "document", "csv", "docx", "json", "md", "pdf", "png", "pptx", "svg", "xlsx"
]
"""A kind of page, or the format of a file."""
