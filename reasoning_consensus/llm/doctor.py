"""Check that the configured models can do their work, before a run depends on them."""

import asyncio
from collections import defaultdict

from reasoning_consensus.config import Settings
from reasoning_consensus.config.models import Model
from reasoning_consensus.errors import InputError, ServiceError
from reasoning_consensus.llm import vllm_command
from reasoning_consensus.llm.endpoint_checks import check_endpoint
from reasoning_consensus.llm.served import Context
from reasoning_consensus.llm.subjects import Subject, subjects
from reasoning_consensus.records.checks import Check
from reasoning_consensus.records.recipes import BUILTIN


async def check_models(settings: Settings) -> list[Check]:
    """It sends each model at an endpoint one short prompt, and loads no managed or local one."""
    turns: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def check(subject: Subject) -> list[Check]:
        if url := subject.model.endpoint:
            return await check_endpoint(subject, url, turns[url])
        return _check_managed(subject, settings)

    found = await asyncio.gather(*map(check, subjects(settings)))
    return [check for checks in found for check in checks] + _fallbacks(settings)


def _check_managed(subject: Subject, settings: Settings) -> list[Check]:
    try:
        program = vllm_command.find_program(settings)
        detail = f"{program} is found. The model was not loaded, so it is not checked."
        checks = [subject.check("program", "ok", detail)]
    except ServiceError as error:
        detail = str(error).removesuffix(vllm_command.INSTALL).strip()
        checks = [subject.check("program", "failed", detail, vllm_command.INSTALL)]
    try:
        vllm_command.check_arguments(subject.model)
    except InputError as error:
        detail, _, fix = str(error).rpartition(". ")
        checks.append(subject.check("flags", "failed", f"{detail}.", fix))
    if subject.model.context_length:  # or else vLLM takes the model's own
        checks += subject.context_checks(Context(None, "raise `context_length`"))
    return checks


def _fallbacks(settings: Settings) -> list[Check]:
    """The roles that no server fills."""

    def weak(role: str, detail: str, table: str, flag: str, chosen: bool = False) -> Check:
        return Check(
            subject="In this process",
            name=role,
            status="ok" if chosen else "warning",
            detail=detail,
            fix=None if chosen else f"Add {table} to consensus.toml, or try {flag} and --endpoint.",
        )

    checks = []
    if not settings.generators:
        detail = (
            f"`ask` samples from {settings.local.model}, which it downloads at its first use. "
            "A model that small is weak: good for a first try, and no more."
        )
        checks.append(weak("generator", detail, "[[generators]]", "--model"))
    for role, model in (("extractor", settings.extractor), ("judge", settings.judge)):
        if not isinstance(model, Model):
            detail = f"The built-in {role} is used. It goes by wording, so it is weak."
            checks.append(weak(role, detail, f"[{role}]", f"--{role}", chosen=model == BUILTIN))
    return checks
