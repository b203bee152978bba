"""`/healthz` says whether this process can store anything."""

from fastapi import APIRouter, Response

from ..domain.errors import StorageError
from .deps import AppEngine

router = APIRouter(tags=["server"])


@router.get("/healthz", responses={503: {"description": "Writes fail. `detail` names the cause."}})
async def healthz(engine: AppEngine, response: Response) -> dict[str, str]:
    """Try a write to the database and one to the home folder."""
    try:
        await engine.check_storage()
    except StorageError as error:
        response.status_code = 503
        return {"status": "failing", "detail": str(error)}
    return {"status": "ok"}
