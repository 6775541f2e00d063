"""What `consensus doctor` finds."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

CheckStatus = Literal["ok", "warning", "failed"]


class Check(BaseModel):
    model_config = ConfigDict(frozen=True)

    subject: str  # the database, or a model with its roles
    name: str
    status: CheckStatus
    detail: str
    fix: str | None = None
