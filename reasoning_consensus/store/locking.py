"""Writers take turns at a question: each locks it, then reads and writes.

Readers take no lock, and start again if a writer overtakes them.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, TypeVar

from reasoning_consensus.errors import NotFoundError
from reasoning_consensus.records.recipes import Stage
from reasoning_consensus.store.database import Database, Transaction

_T = TypeVar("_T")


class Locked(NamedTuple):
    version: str  # changes with every write
    stage: Stage | None
    causes: list[str]  # what has changed since the last revision
    revision: int  # its number; 0 before the first


def lock(tx: Transaction, uid: str) -> Locked | None:
    """None if the question has been deleted."""
    rows = tx.run("lock_question", uid=uid)
    return Locked(*rows[0]) if rows else None


def read_whole(db: Database, uid: str, work: Callable[[Transaction], _T]) -> _T | None:
    """Reads of one question that agree with each other, or None if it has been deleted.

    It takes no lock, so a write restarts it.
    """
    return db.read_unchanged(work, partial(db.fetch, "read_version", uid=uid))


def read_present(db: Database, uid: str, work: Callable[[Transaction], _T]) -> _T:
    """`read_whole`, for a caller who has named the question."""
    return present(read_whole(db, uid, work), uid)


def present(found: _T | None, uid: str) -> _T:
    """What was read of a question, which is None only if that has been deleted."""
    if found is None:
        raise NotFoundError(f"The question {uid} has just been deleted.")
    return found
