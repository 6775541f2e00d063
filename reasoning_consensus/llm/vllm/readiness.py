"""What can be known to stop a managed model, without loading it."""

from collections.abc import Iterator
from typing import NamedTuple

from reasoning_consensus.config import Settings
from reasoning_consensus.config.models import Model
from reasoning_consensus.errors import InputError, ServiceError
from reasoning_consensus.llm.vllm.command import INSTALL, check_arguments, find_program
from reasoning_consensus.records.reports import CheckStatus


class Readiness(NamedTuple):
    name: str
    status: CheckStatus
    detail: str
    fix: str | None = None


def readiness(model: Model, settings: Settings) -> Iterator[Readiness]:
    try:
        detail = (
            f"{find_program(settings)} is found. The model was not loaded, so it is not checked."
        )
        yield Readiness("program", "ok", detail)
    except ServiceError as error:
        yield Readiness("program", "failed", str(error).removesuffix(INSTALL).strip(), INSTALL)
    try:
        check_arguments(model)
    except InputError as error:
        detail, _, fix = str(error).rpartition(". ")
        yield Readiness("flags", "failed", f"{detail}.", fix)
