"""Agent profiles. Keys go in and never come out."""

from fastapi import APIRouter

from ..domain.errors import InvalidInput
from ..domain.profiles import Profile
from ..runs.profiles import without_keys
from .deps import AppEngine

router = APIRouter(prefix="/api/v1/agents", tags=["agents"])


@router.get("")
async def list_agents(engine: AppEngine) -> list[Profile]:
    return [without_keys(profile) for profile in (await engine.agents.all()).values()]


@router.get("/{agent_id}")
async def get_agent(agent_id: str, engine: AppEngine) -> Profile:
    return without_keys(await engine.agents.get(agent_id))


@router.put("/{agent_id}")
async def put_agent(agent_id: str, profile: Profile, engine: AppEngine) -> Profile:
    """Create or replace a profile, keys included. The next run uses it."""
    if profile.id != agent_id:
        raise InvalidInput("id", "must be the one in the path")
    await engine.agents.put(profile, engine.settings, from_file=False)
    return without_keys(profile)


@router.delete("/{agent_id}", status_code=204)
async def delete_agent(agent_id: str, engine: AppEngine) -> None:
    await engine.agents.remove(agent_id)
