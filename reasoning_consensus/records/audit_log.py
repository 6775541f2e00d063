"""A question's audit log: what auditors decided, as one hash chain.

Stored logs and exports depend on how an entry is hashed: that must never change.
"""

import getpass
import os
import secrets
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, AwareDatetime, BaseModel, ConfigDict, Field, NonNegativeInt

from reasoning_consensus.errors import InputError
from reasoning_consensus.records.dags import Name
from reasoning_consensus.records.ids import digest

MAX_ENTRIES = 1_000  # of one question
MAX_REASON = 10_000  # characters
_LONGEST_NAME = 500

OverrideAction = Literal["reject_claim", "reject_trace", "split", "join", "dispute", "dismiss"]
Action = OverrideAction | Literal["review", "undo", "delete", "delete_trace"]
ReviewState = Literal["current", "out of date"]
State = Literal["active", "stale", "undone", "recorded"] | ReviewState

Number = Annotated[int, Field(ge=1, lt=2**31)]
_Hash = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]
_EARLIEST, _LATEST = datetime(2000, 1, 1, tzinfo=UTC), datetime(9000, 1, 1, tzinfo=UTC)
_IN_UTC = AfterValidator(lambda time: time.astimezone(UTC))

_ERASABLE = {"salt", "reason", "question_hash", "result_hash", "trace", "steps"}


class Anchor(BaseModel):
    """Names a step by what it says and where, which outlasts its id and its claim."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    trace: Name
    span: tuple[NonNegativeInt, NonNegativeInt] | None
    text: str
    answer: str | None  # the key of a Conclusion's answer
    repeat: NonNegativeInt  # how many earlier steps of the trace are alike in all this


class Side(BaseModel):
    """The group of a split or a join that a step goes with, though the entry does not name it."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    entry: _Hash
    group: NonNegativeInt  # its place in the entry's `steps`
    step: Anchor


class Entry(BaseModel):
    """`hash` covers the text only by way of `digest`, so the text can be erased."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    number: Number
    action: Action
    by: Name
    at: Annotated[AwareDatetime, Field(ge=_EARLIEST, le=_LATEST), _IN_UTC]
    revision: Annotated[int, Field(ge=0, lt=2**31)]  # acted on, in the store where that happened
    undoes: Number | None = None
    # Of a trace's deletion: the digest of each earlier entry's text, once the trace is out of it.
    amends: tuple[_Hash, ...] = ()

    reason: Annotated[str, Field(max_length=MAX_REASON)] | None = None
    trace: Name | None = None  # the rejected one
    # A rejection has one group; a split, those that leave and those that stay; others, one a claim.
    steps: tuple[tuple[Anchor, ...], ...] = ()
    question_hash: Name | None = None
    result_hash: Name | None = None  # of what a review saw
    salt: Name | None = None  # without it, the digest confirms no guess at the text

    digest: _Hash
    previous: _Hash | None = None
    hash: _Hash

    # These two say how it stands in this store, and are outside the chain.
    state: State = "recorded"  # which is all that an undo or a deleted question's entry ever is
    imported: bool = False  # it came in a file, so `by` and `at` are only that file's word


def next_entry(
    log: Sequence[Entry],
    head: str | None,
    action: Action,
    amends: Sequence[Entry] = (),
    **fields: Any,
) -> Entry:
    """The entry that follows `log`, dated now. It links to `head`, so it hides no lost entry."""
    blank = "0" * 64
    entry = Entry(
        number=log[-1].number + 1 if log else 1,
        action=action,
        amends=tuple(map(_amended_digest, amends)),
        at=datetime.now(UTC),
        salt=secrets.token_hex(16),
        digest=blank,
        previous=head,
        hash=blank,
        **fields,
    )
    entry = entry.model_copy(update={"digest": _text_digest(entry)})
    return entry.model_copy(update={"hash": _link_hash(entry)})


def erased(entry: Entry) -> Entry:
    return Entry(**entry.model_dump(exclude={*_ERASABLE, "state"}))


def amended(entry: Entry, steps: tuple[tuple[Anchor, ...], ...], reason: str | None) -> Entry:
    """It verifies only once a later entry `amends` it. The old salt goes with the old text."""
    salt = secrets.token_hex(16)
    return entry.model_copy(update={"steps": steps, "reason": reason, "salt": salt})


def undone(log: Sequence[Entry]) -> set[int]:
    return {entry.undoes for entry in log if entry.action == "undo" and entry.undoes}


def overrides_in_force(log: Sequence[Entry]) -> list[Entry]:
    lifted, actions = undone(log), get_args(OverrideAction)
    return [entry for entry in log if entry.action in actions and entry.number not in lifted]


def is_about_review(entry: Entry, log: Sequence[Entry]) -> bool:
    """It is a review or undoes one, so the result stays as it is."""
    subjects = (other for other in log if other.number == entry.undoes) if entry.undoes else [entry]
    return any(subject.action == "review" for subject in subjects)


def chain_fault(log: Sequence[Entry], head: str | None, is_erased: bool = False) -> str | None:
    """What breaks the chain that should end in the hash `head`, if anything does."""
    previous, vouched = None, {digest for entry in log for digest in entry.amends}
    for number, entry in enumerate(log, start=1):
        if (entry.number, entry.previous) != (number, previous):
            return f"entry {number} is missing or out of place"
        if is_erased:
            text_is_whole = entry == erased(entry)
        else:
            text_is_whole = entry.digest == _text_digest(entry) or _amended_digest(entry) in vouched
        if not text_is_whole or entry.hash != _link_hash(entry):
            return f"entry {number} was altered"
        previous = entry.hash
    return None if previous == head else "its last entries are missing or were replaced"


def _text_digest(entry: Entry) -> str:
    return digest(entry.model_dump(mode="json", include=_ERASABLE), length=64)


def _amended_digest(entry: Entry) -> str:
    return digest(entry.hash, _text_digest(entry), length=64)


def _link_hash(e: Entry) -> str:
    at = e.at.isoformat(timespec="microseconds")
    parts = e.previous, e.number, e.action, e.by, at, e.revision, e.undoes, e.digest
    return digest(*parts, *e.amends, length=64)


def who(by: str | None) -> str:
    """Whose name goes into the log: this one, or else the local user's."""
    if by is None:
        try:
            return getpass.getuser()
        except (KeyError, OSError):  # a container's user may have no name
            return f"uid {os.getuid()}"
    if not (0 < len(by.strip()) <= _LONGEST_NAME and by.isprintable()):
        raise InputError(f"by: give a name of 1 to {_LONGEST_NAME} characters, on one line.")
    return by.strip()
