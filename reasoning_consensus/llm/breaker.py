"""Stop asking a model that keeps failing.

A model fails in two ways. Its requests get no sound reply: a probe then tells whether the model
or the requests are to blame. Or it keeps replying, and its stage can use none of the replies.
"""

import asyncio
import logging

from reasoning_consensus.errors import ServiceError
from reasoning_consensus.llm.chat import Outage, Reply, Request, object_schema
from reasoning_consensus.llm.dialects import has_schema
from reasoning_consensus.llm.ledger import Ledger, Tab
from reasoning_consensus.records.endings import CutOff

_WORD = "quince"

PLAIN = Request(prompt="Reply with the one word: ready", seed=0)
# The prompt hides the word, so only a server that enforces the schema can arrive at it.
SCHEMA = Request(
    prompt='Name one fruit. Reply with JSON only: {"fruit": its name}.',
    seed=0,
    schema=object_schema(fruit={"type": "string", "enum": [_WORD]}),
)

STRIKES = 3  # questions that fail in a row before a probe asks whether the model is to blame
LONGEST = 20  # a model that fails half of the time does so this often in a row once in a million

log = logging.getLogger(__name__)


def is_enforced(reply: Reply) -> bool:
    """Of the reply to SCHEMA."""
    return reply.value == {"fruit": _WORD} and has_schema(reply.sent)


def schema_fault(reply: Reply) -> str | None:
    """Why the reply to a harmless request has no value, with the fix. A model that writes the JSON
    asked for needs no server to enforce it."""
    if not reply.problem:
        return None
    if reply.cut_off and reply.cut_off is not CutOff.LIMIT:
        return f"had its reply to a harmless prompt {reply.cut_off}; check the server"
    if reply.cut_off and (reply.thoughts or not reply.text):  # hosted APIs hide the thoughts
        return "thinks until its token limit; raise `max_tokens`"
    if reply.cut_off and len(reply.text) < 40:
        return (
            "pads JSON with whitespace up to its token limit; start vLLM with "
            """--structured-outputs-config '{"backend":"xgrammar","disable_any_whitespace":true}'"""
        )
    if not has_schema(reply.sent):
        return "takes no JSON schema, and did not keep to the one in its prompt; use another model"
    return "ignores the JSON schema in `response_format`; upgrade the server, or use another"


class Breaker:
    """For one model in one run."""

    def __init__(self, model: str, ledger: Ledger) -> None:
        self.outage: str | None = None  # why the model is asked no more
        self.probing = asyncio.Lock()
        self._model = model
        self._ledger = ledger
        self._unanswered: set[str] = set()  # questions, since the last sound reply
        self._useless: list[str] = []  # the question of each reply, since the last useful one

    @property
    def wants_probe(self) -> bool:
        return len(self._unanswered) >= STRIKES and not self.outage

    def raise_if_out(self) -> None:
        if self.outage:
            raise Outage(self.outage)

    def note_request(self, tab: Tab, failed: bool) -> None:
        if failed:
            self._unanswered.add(tab.question)
        else:
            self._unanswered.clear()

    def note_probe(self, fault: str | None) -> None:
        self._unanswered.clear()
        self.outage = fault
        if fault:
            log.warning("%s It is asked no more in this run.", fault)

    def note_reply(self, tab: Tab, fault: str | None) -> None:
        """`fault` is why its stage could not use it. Faults are stored with their questions, so a
        run that this stops gets further when it is resumed."""
        self._useless = [*self._useless, tab.question] if fault else []
        if len(self._useless) >= LONGEST and len(set(self._useless)) >= STRIKES:
            self._ledger.halt(
                ServiceError(
                    f"{self._model} has failed to {tab.stage} {len(self._useless)} times in a row "
                    f"({fault}). Check its `max_tokens` and `consensus doctor`, or use a stronger "
                    "model."
                )
            )
