"""Managing and searching knowledge bases."""

from typing import Annotated

from fastapi import APIRouter, Query, UploadFile

from ..domain.knowledge import Added, Found, KnowledgeBase, KnowledgeDocument
from .deps import AppEngine

router = APIRouter(prefix="/api/v1/knowledge", tags=["knowledge"])


@router.get("")
async def list_bases(engine: AppEngine) -> list[KnowledgeBase]:
    return await engine.knowledge.bases()


@router.get("/{base}/documents")
async def list_documents(base: str, engine: AppEngine) -> list[KnowledgeDocument]:
    return await engine.knowledge.documents(base)


@router.post("/{base}/documents", status_code=201)
async def add_document(base: str, file: UploadFile, engine: AppEngine) -> Added:
    """Add DOCX, PPTX, PDF, Markdown, text or HTML. A new base is made; a known name is replaced."""
    name = (file.filename or "").replace("\\", "/").rpartition("/")[2]
    return await engine.knowledge.add(base, name, await file.read())


@router.delete("/{base}/documents/{name_or_id}", status_code=204)
async def remove_document(base: str, name_or_id: str, engine: AppEngine) -> None:
    await engine.knowledge.remove(base, name_or_id)


@router.get("/{base}/search")
async def search_base(
    base: str, query: str, engine: AppEngine, limit: Annotated[int, Query(ge=1, le=50)] = 5
) -> Found:
    await engine.knowledge.documents(base)
    return await engine.knowledge.search([base], query, limit)
