"""Check that the configured models can do their work, before a run depends on them."""

import asyncio
import difflib
import re
from collections import defaultdict
from dataclasses import dataclass

import openai

from reasoning_consensus.config import Settings
from reasoning_consensus.config.models import Generator, Model
from reasoning_consensus.errors import ConsensusError, InputError
from reasoning_consensus.formats.damage import whole
from reasoning_consensus.llm import breaker, connection
from reasoning_consensus.llm.chat import Reply
from reasoning_consensus.llm.connection import (
    SHORTEST_SECRET,
    Address,
    Connection,
    Context,
    Listing,
    list_models,
    served_context,
)
from reasoning_consensus.llm.vllm.readiness import readiness
from reasoning_consensus.records.recipes import BUILTIN
from reasoning_consensus.records.reports import Check, CheckStatus

# Rules of thumb, in tokens. An extractor reads a question and a whole trace, and writes most of
# the trace back. A judge reads a question and a dozen steps, and a quality judge five proofs.
_CONTEXT_FOR = {"generator": 2048, "judge": 4096, "extractor": 8192, "quality judge": 8192}
_PROMPT_TOKENS = 1024  # left beside the longest reply

PAGE_SECONDS = 8
REPLY_SECONDS = 120  # Ollama loads a model at its first request
_PLAIN_TOKENS = 16  # any reply will do, even one cut off
_LISTED = 8  # models; a hosted API has hundreds
# How `Connection` words a fault: what happened, with the server's words in brackets, then the fix.
_FAULT_AND_FIX = re.compile(r"(.*?)(?:; |(?<=\))\. )([^()]+)")


@dataclass(frozen=True)
class Subject:
    uses: list[tuple[str, Model]]  # each role, with its settings

    @property
    def model(self) -> Model:
        """The settings to probe with: of those that need a schema, the likeliest to run short."""
        models = self._constrained or [model for _, model in self.uses]
        return min(models, key=lambda model: model.max_tokens)

    @property
    def needs_schema(self) -> bool:
        return bool(self._constrained)

    @property
    def _constrained(self) -> list[Model]:
        return [m for _, m in self.uses if not isinstance(m, Generator) or m.constrain]

    def check(self, name: str, status: CheckStatus, detail: str, fix: str | None = None) -> Check:
        roles = ", ".join(dict.fromkeys(role for role, _ in self.uses))
        place = f" at {self.model.endpoint}" if self.model.endpoint else ", managed"
        subject = f"{self.model.model}{place} ({roles})"
        return Check(subject=subject, name=name, status=status, detail=detail, fix=fix)

    def context_checks(self, served: Context) -> list[Check]:
        neediest = max((role for role, _ in self.uses), key=_CONTEXT_FOR.__getitem__)
        warnings = [w for _, model in self.uses for w in _context_warnings(neediest, model, served)]
        if warnings:
            return [self.check("context", "warning", *w) for w in dict.fromkeys(warnings)]
        source = "the server" if served.tokens else "`context_length`"
        detail = f"{served.tokens or self.model.context_length:,} tokens, says {source}."
        if served.cuts_silently:
            detail += " Ollama cuts a longer prompt silently; `context_length` has it refused."
        return [self.check("context", "ok", detail)]


def subjects(settings: Settings) -> list[Subject]:
    roles: list[tuple[str, object]] = [("generator", model) for model in settings.generators]
    roles += [("extractor", settings.extractor), ("judge", settings.judge)]
    roles += [("quality judge", settings.quality_judge)]
    alike = defaultdict(list)
    for role, model in roles:
        if isinstance(model, Model):
            key = model.server, model.model, model.api_key_env, repr(model.extra_body)
            alike[key].append((role, model))
    return [Subject(uses) for uses in alike.values()]


def sentence(clause: str) -> str:
    return clause[:1].upper() + clause[1:].removesuffix(".") + "."


def _context_warnings(role: str, model: Model, served: Context) -> list[tuple[str, str]]:
    """Each with its fix."""
    stated, warnings = model.context_length, []
    if served.tokens and stated and stated != served.tokens:
        detail = f"The server allows {served.tokens:,} tokens, and `context_length` is {stated:,}."
        warnings.append((detail, f"Set context_length = {served.tokens}."))
    if served.cuts_silently and (not stated or stated > (served.tokens or stated)):
        size = f"{served.tokens:,} tokens" if served.tokens else "its context"
        value = f"= {served.tokens}" if served.tokens else "to what `ollama ps` shows"
        detail = f"Ollama cuts a prompt of more than {size} silently."
        warnings.append((detail, f"Set context_length {value}, so that such a prompt is refused."))
    tokens = served.tokens or stated
    if not tokens:
        unknown = "Its length is unknown.", "Set `context_length` to what the model allows."
        return warnings or [unknown]
    if tokens < _CONTEXT_FOR[role]:
        detail = f"{tokens:,} tokens is short: the {role} should have {_CONTEXT_FOR[role]:,}."
        warnings.append((detail, sentence(served.how_to_raise)))
    if tokens < model.max_tokens + _PROMPT_TOKENS:
        detail = (
            f"{tokens:,} tokens leave little or no room for a prompt, "
            f"beside a reply of up to {model.max_tokens:,}."
        )
        warnings.append((detail, f"Lower `max_tokens`, or {served.how_to_raise}."))
    return warnings


async def check_endpoint(subject: Subject, url: str, turn: asyncio.Lock) -> list[Check]:
    """Models at one endpoint take turns, since a server may unload one to answer for another."""
    model, checks = subject.model, []
    try:
        key = model.api_key()
    except InputError as error:
        detail, _, fix = str(error).rpartition(". ")
        return [subject.check("key", "failed", f"{detail}.", fix)]
    if key:
        checks.append(subject.check("key", "ok", f"{model.api_key_env} is set."))
    limit = model.max_tokens if subject.needs_schema else min(model.max_tokens, _PLAIN_TOKENS)
    brief = model.model_copy(update={"retries": min(model.retries, 1), "max_tokens": limit})
    connection = Connection(brief, Address(url, key))
    try:
        checks += await _examine(subject, connection, turn)
    finally:
        await connection.close()
    return [_cleaned(check, key) for check in checks]


async def _examine(subject: Subject, connection: Connection, turn: asyncio.Lock) -> list[Check]:
    listing: Listing = {}
    try:
        async with asyncio.timeout(PAGE_SECONDS):
            listing = await list_models(connection)
    except TimeoutError:
        fix = "Check that the server runs, and check `endpoint`."
        return [subject.check("endpoint", "failed", f"No answer within {PAGE_SECONDS:g} s.", fix)]
    except ConsensusError as error:  # an API may refuse to list its models, and still serve them
        if isinstance(error.__context__, openai.APIConnectionError):
            return [subject.check("endpoint", "failed", *_split(error))]

    checks = [subject.check("endpoint", "ok", "It answers.")]
    request = breaker.SCHEMA if subject.needs_schema else breaker.PLAIN
    async with turn:
        try:
            async with asyncio.timeout(REPLY_SECONDS):
                reply = (await connection.complete(request)).reply(request)
        except TimeoutError:
            detail = f"No reply to a short request within {REPLY_SECONDS:g} s."
            fix = "If the server is busy or still loading, try again. Otherwise see its log."
            return [*checks, subject.check("model", "failed", detail, fix)]
        except ConsensusError as error:
            return [*checks, _refused(subject, listing, error)]
        context = await served_context(connection, listing, PAGE_SECONDS)
    checks.append(_answered(subject, listing))
    if subject.needs_schema:
        checks.append(_schema(subject, reply))
    return checks + subject.context_checks(context)


def _refused(subject: Subject, listing: Listing, error: ConsensusError) -> Check:
    detail, fix = _split(error)
    status = getattr(error.__context__, "status_code", None)
    if status in (401, 403):
        return subject.check("access", "failed", detail, fix)
    if status in (400, 404) and listing and not connection.find(listing, subject.model.model):
        names = _nearest_first(listing, subject.model.model)
        is_close = len(names) == 1 or _likeness(names[0], subject.model.model) >= 0.6
        fix = f'Did you mean "{names[0]}"? Set' if is_close else "Set"
        fix += " `model` to a name that is served."
        detail += f" It serves {_some(names)}."
    elif status in (404, 405) and not listing:
        detail += " It lists no models."
        fix = "Check `model`, and the path in `endpoint`, which mostly ends in /v1."
    return subject.check("model", "failed", detail, fix or "See the server's log.")


def _answered(subject: Subject, listing: Listing) -> Check:
    name = subject.model.model
    if connection.find(listing, name):
        return subject.check("model", "ok", "It is served, and replies.")
    if not listing:
        return subject.check("model", "ok", "It replies. The server does not list its models.")
    names = _some(_nearest_first(listing, name))
    if connection.is_llama_server(listing):
        detail = f"llama-server answers to any name, and the model that it has loaded is {names}."
        fix = f"If that is the one you mean, start the server with --alias {name}"
    else:
        detail = f"It replies to this name, but lists only {names}."
        fix = "Make sure that the name is an alias of the model that you mean."
    return subject.check("model", "warning", detail, fix)


def _schema(subject: Subject, reply: Reply) -> Check:
    if fault := breaker.schema_fault(reply):
        detail, _, fix = fault.partition("; ")
        return subject.check("schema", "failed", f"It {detail}.", fix[:1].upper() + fix[1:])
    return subject.check("schema", "ok", "A JSON schema is enforced.")


def _split(error: ConsensusError) -> tuple[str, str | None]:
    parts = _FAULT_AND_FIX.fullmatch(str(error))
    return (f"{parts[1]}.", sentence(parts[2])) if parts else (f"{error}.", None)


def _likeness(listed: str, name: str) -> float:
    """Leaving out the owner, as in Qwen/, is a common slip."""
    forms = listed.lower(), listed.lower().rpartition("/")[2]
    return max(difflib.SequenceMatcher(None, form, name.lower()).ratio() for form in forms)


def _nearest_first(listing: Listing, name: str) -> list[str]:
    return sorted(listing, key=lambda listed: -_likeness(listed, name))


def _some(names: list[str]) -> str:
    more = len(names) - _LISTED
    return ", ".join(names[:_LISTED]) + (f" and {more:,} more" if more > 0 else "")


def _cleaned(check: Check, key: str | None) -> Check:
    """The names in a listing are the server's words, so they may be anything."""
    texts = {"detail": check.detail, "fix": check.fix}
    if key and len(key) >= SHORTEST_SECRET:
        texts = {field: text and text.replace(key, "***") for field, text in texts.items()}
    return check.model_copy(update={field: text and whole(text) for field, text in texts.items()})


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
    checks = [subject.check(*found) for found in readiness(subject.model, settings)]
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
