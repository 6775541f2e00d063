"""What can be known to stop a managed model, without loading it."""

from collections.abc import Iterator
from typing import NamedTuple

from reasoning_consensus.config import Settings
from reasoning_consensus.config.models import Model
from reasoning_consensus.errors import InputError, ServiceError
from reasoning_consensus.llm.vllm.command import (
    INSTALL,
    check_arguments,
    chooses_parser,
    find_program,
)
from reasoning_consensus.llm.vllm.driver import old_driver
from reasoning_consensus.llm.vllm.thinking import reasoning_parser, sounds_like_reasoning
from reasoning_consensus.records.reports import CheckStatus


class Readiness(NamedTuple):
    name: str
    status: CheckStatus
    detail: str
    fix: str | None = None


def readiness(model: Model, settings: Settings) -> Iterator[Readiness]:
    try:
        program = find_program(settings)
    except ServiceError as error:
        yield Readiness("program", "failed", str(error).removesuffix(INSTALL).strip(), INSTALL)
    else:
        detail = f"{program} is found. The model was not loaded, so it is not checked."
        yield Readiness("program", "ok", detail)
        if old := old_driver(program):
            yield Readiness(
                "driver", "failed" if old.is_certain else "warning", old.detail, old.fix
            )
    try:
        check_arguments(model)
    except InputError as error:
        detail, _, fix = str(error).rpartition(". ")
        yield Readiness("flags", "failed", f"{detail}.", fix)
    if not chooses_parser(model):
        yield from _thinking(model.model)


def _thinking(name: str) -> Iterator[Readiness]:
    if parser := reasoning_parser(name):
        yield Readiness("thinking", "ok", f"vLLM is given the reasoning parser {parser}.")
    elif sounds_like_reasoning(name):
        yield Readiness(
            "thinking",
            "warning",
            "No reasoning parser is known for it, so it cannot think under a schema.",
            'If it is a reasoning model, add "--reasoning-parser" and its name to `vllm_args`.',
        )
