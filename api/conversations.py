"""These routes list, search, rename and delete conversations."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from ..domain.conversations import LONGEST_TITLE, Conversation
from ..domain.runs import Name, Wire
from ..runs.conversations import Conversations
from .deps import AppEngine

router = APIRouter(prefix="/api/v1/conversations", tags=["conversations"])


class Renaming(Wire):
    title: str = Field(max_length=LONGEST_TITLE, description="Empty for the first message.")


@router.get("")
async def list_conversations(
    engine: AppEngine,
    search: Annotated[str, Query(max_length=200)] = "",
    limit: Annotated[int, Query(ge=1, le=500)] = 50,
    offset: Annotated[int, Query(ge=0, le=2**31 - 1)] = 0,
) -> list[Conversation]:
    """The latest come first. Each word of `search` must be in a title, a message or an answer."""
    return await Conversations(engine).find(search, limit, offset)


@router.get("/{session_id:path}")
async def get_conversation(session_id: Name, engine: AppEngine) -> Conversation:
    return await Conversations(engine).get(session_id)


@router.patch("/{session_id:path}")
async def rename_conversation(session_id: Name, given: Renaming, engine: AppEngine) -> Conversation:
    return await Conversations(engine).rename(session_id, given.title)


@router.delete("/{session_id:path}", status_code=204)
async def delete_conversation(session_id: Name, engine: AppEngine) -> None:
    """Its runs are stopped and deleted, with their files and datasets."""
    await Conversations(engine).delete(session_id)
