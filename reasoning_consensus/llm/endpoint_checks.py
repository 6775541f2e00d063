"""Check one model at an endpoint, with one request for a reply."""

import asyncio
import difflib
import re

import openai

from reasoning_consensus.errors import ConsensusError, InputError
from reasoning_consensus.formats.damage import whole
from reasoning_consensus.llm import probes, served
from reasoning_consensus.llm.chat import Reply
from reasoning_consensus.llm.connection import SHORTEST_SECRET, Address, Connection
from reasoning_consensus.llm.subjects import Subject, sentence
from reasoning_consensus.records.checks import Check

PAGE_SECONDS = 8
REPLY_SECONDS = 120  # Ollama loads a model at its first request
_PLAIN_TOKENS = 16  # any reply will do, even one cut off
_LISTED = 8  # models; a hosted API has hundreds
# How `Connection` words a fault: what happened, with the server's words in brackets, then the fix.
_FAULT_AND_FIX = re.compile(r"(.*?)(?:; |(?<=\))\. )([^()]+)")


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
    listing: served.Listing = {}
    try:
        async with asyncio.timeout(PAGE_SECONDS):
            listing = await served.list_models(connection)
    except TimeoutError:
        fix = "Check that the server runs, and check `endpoint`."
        return [subject.check("endpoint", "failed", f"No answer within {PAGE_SECONDS:g} s.", fix)]
    except ConsensusError as error:  # an API may refuse to list its models, and still serve them
        if isinstance(error.__context__, openai.APIConnectionError):
            return [subject.check("endpoint", "failed", *_split(error))]

    checks = [subject.check("endpoint", "ok", "It answers.")]
    request = probes.SCHEMA if subject.needs_schema else probes.PLAIN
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
        context = await served.context(connection, listing, PAGE_SECONDS)
    checks.append(_answered(subject, listing))
    if subject.needs_schema:
        checks.append(_schema(subject, reply))
    return checks + subject.context_checks(context)


def _refused(subject: Subject, listing: served.Listing, error: ConsensusError) -> Check:
    detail, fix = _split(error)
    status = getattr(error.__context__, "status_code", None)
    if status in (401, 403):
        return subject.check("access", "failed", detail, fix)
    if status in (400, 404) and listing and not served.find(listing, subject.model.model):
        names = _nearest_first(listing, subject.model.model)
        is_close = len(names) == 1 or _likeness(names[0], subject.model.model) >= 0.6
        fix = f'Did you mean "{names[0]}"? Set' if is_close else "Set"
        fix += " `model` to a name that is served."
        detail += f" It serves {_some(names)}."
    elif status in (404, 405) and not listing:
        detail += " It lists no models."
        fix = "Check `model`, and the path in `endpoint`, which mostly ends in /v1."
    return subject.check("model", "failed", detail, fix or "See the server's log.")


def _answered(subject: Subject, listing: served.Listing) -> Check:
    name = subject.model.model
    if served.find(listing, name):
        return subject.check("model", "ok", "It is served, and replies.")
    if not listing:
        return subject.check("model", "ok", "It replies. The server does not list its models.")
    names = _some(_nearest_first(listing, name))
    if served.is_llama_server(listing):
        detail = f"llama-server answers to any name, and the model that it has loaded is {names}."
        fix = f"If that is the one you mean, start the server with --alias {name}"
    else:
        detail = f"It replies to this name, but lists only {names}."
        fix = "Make sure that the name is an alias of the model that you mean."
    return subject.check("model", "warning", detail, fix)


def _schema(subject: Subject, reply: Reply) -> Check:
    if fault := probes.schema_fault(reply):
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


def _nearest_first(listing: served.Listing, name: str) -> list[str]:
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
