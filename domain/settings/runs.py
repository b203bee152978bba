"""Where runs are stored, and what each may do and spend."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, SecretStr, field_validator


class RunSettings(BaseModel):
    home: Path = Path()
    database_url: SecretStr | None = None
    secret_key: SecretStr | None = None
    approvals: Literal["risky", "forms", "always", "never"] = "risky"
    max_run_tokens: int | None = Field(default=None, gt=0)
    max_run_cost: float | None = Field(default=None, gt=0)
    max_run_seconds: float | None = Field(default=None, gt=0)
    max_concurrent_runs: int = Field(default=8, ge=1)
    max_queued_runs: int = Field(default=100, ge=0)
    resume_at_start: bool = False
    keep_browser_seconds: float = Field(default=600, ge=0)
    retention_days: float | None = Field(default=None, gt=0)

    @field_validator("home")
    @classmethod
    def _absolute(cls, home: Path) -> Path:
        return home.expanduser().absolute()
