"""Managing and searching knowledge bases."""

from typing import Annotated

from fastapi import APIRouter, Query, UploadFile

from ..domain.knowledge import Added, Found, KnowledgeBase, KnowledgeDocument, Passage
from .deps import AppEngine
from .wording import Worded

router = APIRouter(prefix="/api/v1/knowledge", tags=["knowledge"])


@router.get("")
async def list_bases(engine: AppEngine) -> list[KnowledgeBase]:
    return await engine.knowledge.bases()


@router.get("/{base}/documents")
async def list_documents(base: str, engine: AppEngine) -> list[KnowledgeDocument]:
    return await engine.knowledge.documents(base)


@router.post("/{base}/documents", status_code=201)
async def add_document(
    base: str,
    file: UploadFile,
    engine: AppEngine,
    worded: Worded,
    replace: Annotated[bool, Query(description="If false, a name in use gives 409.")] = True,
    share: Annotated[bool, Query(description="Built-in agents may search a new base.")] = True,
) -> Added:
    """Add DOCX, PPTX, PDF, Markdown, text or HTML. A new base is made; a known name is replaced."""
    name = (file.filename or "").replace("\\", "/").rpartition("/")[2]
    is_new = all(known.name != base for known in await engine.knowledge.bases())
    added = await engine.knowledge.add(base, name, await file.read(), replace=replace)
    if is_new and share:
        await engine.agents.share_base(base)
    return added.model_copy(update={"warnings": [*map(worded, added.warnings)]})


@router.get("/{base}/documents/{document_id}/passages")
async def read_document(
    base: str,
    document_id: str,
    engine: AppEngine,
    limit: Annotated[int, Query(ge=1, le=200)] = 20,
    offset: Annotated[int, Query(ge=0, le=2**31 - 1)] = 0,
) -> list[Passage]:
    """The document's text as agents find it. Neighbouring passages overlap."""
    return await engine.knowledge.read(base, document_id, limit, offset)


@router.put("/{base}/agents/{agent_id}", status_code=204)
async def allow_agent(base: str, agent_id: str, engine: AppEngine) -> None:
    """The agent may search the base. The rest of its profile, keys included, stays as it is."""
    await engine.knowledge.documents(base)
    await engine.agents.allow_base(agent_id, base, True)


@router.delete("/{base}/agents/{agent_id}", status_code=204)
async def disallow_agent(base: str, agent_id: str, engine: AppEngine) -> None:
    await engine.agents.allow_base(agent_id, base, False)


@router.delete("/{base}/documents/{name_or_id}", status_code=204)
async def remove_document(base: str, name_or_id: str, engine: AppEngine) -> None:
    await engine.knowledge.remove(base, name_or_id)


@router.get("/{base}/search")
async def search_base(
    base: str,
    query: str,
    engine: AppEngine,
    worded: Worded,
    limit: Annotated[int, Query(ge=1, le=50)] = 5,
) -> Found:
    await engine.knowledge.documents(base)
    found = await engine.knowledge.search([base], query, limit)
    return found.model_copy(update={"warnings": [*map(worded, found.warnings)]})
