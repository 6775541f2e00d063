"""Check that the configured models can do their work, before a run depends on them."""

import asyncio
import difflib
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

import openai

from reasoning_consensus.config import Settings
from reasoning_consensus.config.models import Model
from reasoning_consensus.errors import ConsensusError, InputError
from reasoning_consensus.formats.damage import whole
from reasoning_consensus.llm import breaker, listings
from reasoning_consensus.llm.chat import Reply, Request
from reasoning_consensus.llm.checked_models import Subject, sentence, subjects
from reasoning_consensus.llm.connection import SHORTEST_SECRET, Address, Connection
from reasoning_consensus.llm.dialects import has_schema
from reasoning_consensus.llm.listings import Context, Listing, list_models, served_context
from reasoning_consensus.llm.vllm.readiness import readiness
from reasoning_consensus.records.endings import CutOff
from reasoning_consensus.records.recipes import BUILTIN
from reasoning_consensus.records.reports import Check, CheckStatus

Probes = Mapping[str, Sequence[Request]]  # for each role, small requests with its real schemas

PAGE_SECONDS = 8
REPLY_SECONDS = 120  # Ollama loads a model at its first request
_PLAIN_TOKENS = 16  # any reply will do, even one cut off
_BEGUN = re.compile(r'\{\s*"\w+":\s*\S')  # JSON with some content
_LISTED = 8  # models; a hosted API has hundreds
# How `Connection` words a fault: what happened, with the server's words in brackets, then the fix.
_FAULT_AND_FIX = re.compile(r"(.*?)(?:; |(?<=\))\. )([^()]+)")


async def check_endpoint(
    subject: Subject, url: str, probes: Probes, turn: asyncio.Lock
) -> list[Check]:
    """Models at one endpoint take turns, since a server may unload one to answer for another."""
    model, checks = subject.model, []
    try:
        key = model.api_key()
    except InputError as error:
        detail, _, fix = str(error).rpartition(". ")
        return [subject.check("key", "failed", f"{detail}.", fix)]
    if key:
        checks.append(subject.check("key", "ok", f"{model.api_key_env} is set."))
    async with _connect(model, Address(url, key)) as connection:
        checks += await _examine(subject, connection, probes, turn)
    return [_cleaned(check, key) for check in checks]


def _connect(model: Model, address: Address, **changes: object) -> Connection:
    impatient = model.model_copy(update={"retries": min(model.retries, 1), **changes})
    return Connection(impatient, address)


async def _ask(model: Model, address: Address, request: Request, **changes: object) -> Reply:
    """Raises TimeoutError too."""
    async with _connect(model, address, **changes) as connection, asyncio.timeout(REPLY_SECONDS):
        return (await connection.complete(request)).reply(request)


async def _first_reply(subject: Subject, address: Address) -> Reply:
    model = subject.model
    if subject.constrained:
        return await _ask(model, address, breaker.SCHEMA)
    if model.max_tokens > _PLAIN_TOKENS:
        try:
            return await _ask(model, address, breaker.PLAIN, max_tokens=_PLAIN_TOKENS)
        except ConsensusError as error:
            if _status(error) not in (400, 422):  # a reasoning model may refuse so low a limit
                raise
    return await _ask(model, address, breaker.PLAIN)


async def _examine(
    subject: Subject, connection: Connection, probes: Probes, turn: asyncio.Lock
) -> list[Check]:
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
    if subject.model.deployment:
        listing = {}  # Azure lists what could be deployed, and not what is

    checks = [subject.check("endpoint", "ok", "It answers.")]
    async with turn:
        try:
            reply = await _first_reply(subject, connection.address)
        except TimeoutError:
            detail = f"No reply to a short request within {REPLY_SECONDS:g} s."
            fix = "If the server is busy or still loading, try again. Otherwise see its log."
            return [*checks, subject.check("model", "failed", detail, fix)]
        except ConsensusError as error:
            return [*checks, _refused(subject, listing, error)]
        context = await served_context(connection, listing, PAGE_SECONDS)
        checks.append(_answered(subject, listing))
        if subject.constrained:
            faults = await _try_schemas(subject, connection.address, probes)
            checks += faults or [_enforcement(subject, reply)]
    return checks + subject.context_checks(context)


def _refused(subject: Subject, listing: Listing, error: ConsensusError) -> Check:
    detail, fix = _split(error)
    status = _status(error)
    if status in (401, 403):
        return subject.check("access", "failed", detail, fix)
    if status in (400, 404) and listing and not listings.find(listing, subject.model.model):
        names = _nearest_first(listing, subject.model.model)
        is_close = len(names) == 1 or _likeness(names[0], subject.model.model) >= 0.6
        fix = f'Did you mean "{names[0]}"? Set' if is_close else "Set"
        fix += " `model` to a name that is served."
        detail += f" It serves {_some(names)}."
    elif status in (404, 405) and not (listing or subject.model.deployment):
        detail += " It lists no models."
        fix = "Check `model`, and the path in `endpoint`, which mostly ends in /v1."
    return subject.check("model", "failed", detail, fix or "See the server's log.")


def _answered(subject: Subject, listing: Listing) -> Check:
    name = subject.model.model
    if listings.find(listing, name):
        return subject.check("model", "ok", "It is served, and replies.")
    if not listing:
        return subject.check("model", "ok", "It replies. The server does not list its models.")
    names = _some(_nearest_first(listing, name))
    if listings.is_llama_server(listing):
        detail = f"llama-server answers to any name, and the model that it has loaded is {names}."
        fix = f"If that is the one you mean, start the server with --alias {name}"
    else:
        detail = f"It replies to this name, but lists only {names}."
        fix = "Make sure that the name is an alias of the model that you mean."
    return subject.check("model", "warning", detail, fix)


async def _try_schemas(subject: Subject, address: Address, probes: Probes) -> list[Check]:
    """The faults that each role's own requests meet, one for a role at most."""
    faults = []
    for role, model in dict(subject.constrained).items():
        for request in probes[role]:
            if fault := await _try_schema(model, address, request):
                status, detail, fix = fault
                faults.append(subject.check("schema", status, f"As the {role}: {detail}", fix))
                break
    return faults


async def _try_schema(
    model: Model, address: Address, request: Request
) -> tuple[CheckStatus, str, str] | None:
    """A model that is only slow or long-winded may still do its work, so that is a warning."""
    try:
        reply = await _ask(model, address, request)
    except TimeoutError:
        fix = "Expect a slow run, and raise `timeout` if requests fail."
        return "warning", f"no reply within {REPLY_SECONDS:g} s.", fix
    except ConsensusError as error:
        detail, remedy = _split(error)
        return "failed", detail, remedy or "Use another model in this role."
    if not (fault := breaker.schema_fault(reply)):
        return None
    if reply.cut_off is CutOff.LIMIT and _BEGUN.search(reply.text):
        return "warning", f"{reply.problem}.", "Raise `max_tokens`, or use a stronger model."
    detail, _, fix = fault.partition("; ")
    return "failed", f"it {detail}.", fix[:1].upper() + fix[1:]


def _enforcement(subject: Subject, reply: Reply) -> Check:
    if breaker.is_enforced(reply):
        return subject.check("schema", "ok", "A JSON schema is enforced.")
    if has_schema(reply.sent):
        detail = "It writes the JSON that is asked for, but did not keep to a schema's choices."
        fix = "If replies are discarded, upgrade the server, or use another."
        return subject.check("schema", "warning", detail, fix)
    return subject.check(
        "schema", "ok", "It takes no schema, but writes the JSON that is asked for."
    )


def _status(error: ConsensusError) -> int | None:
    return getattr(error.__context__, "status_code", None)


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


async def check_models(settings: Settings, probes: Probes) -> list[Check]:
    """It sends each model at an endpoint a few short prompts, and loads no other model."""
    turns: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def check(subject: Subject) -> list[Check]:
        if url := subject.model.endpoint:
            return await check_endpoint(subject, url, probes, turns[url])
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
