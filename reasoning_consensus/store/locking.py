"""Writers take turns at a question: lock it, read, write, and work out its next stage."""

from collections.abc import Callable
from typing import NamedTuple

from reasoning_consensus.records.recipes import Stage
from reasoning_consensus.store.attendance import WORKERS, is_under_way, sign
from reasoning_consensus.store.changes import record_change
from reasoning_consensus.store.database import Database, Transaction


class Locked(NamedTuple):
    version: str  # changes with every write
    stage: Stage | None
    causes: list[str]  # what has changed since the last revision
    revision: int  # its number; 0 before the first


def lock(tx: Transaction, uid: str) -> Locked | None:
    """None if the question has been deleted."""
    rows = tx.run("lock_question", uid=uid)
    return Locked(*rows[0]) if rows else None


def advance(tx: Transaction, uid: str) -> None:
    """Record the next stage, and give a question that had failed a fresh start."""
    if any(row["failed"] for row in tx.run("advance", uid=uid)):
        record_change(tx, uid, "failed", "at sample")


def resume(tx: Transaction, uid: str) -> None:
    """`advance` for a writer that runs no stages, so that any new work goes to the workers."""
    was_under_way = is_under_way(tx, uid)
    advance(tx, uid)
    if not was_under_way:
        sign(tx, uid, WORKERS)


def change(
    db: Database, uid: str, work: Callable[[Transaction, Locked], object], advancing: bool = True
) -> None:
    """Run `work` under the question's lock, unless it is gone. No model call belongs in it."""

    def locked(tx: Transaction) -> None:
        if state := lock(tx, uid):
            work(tx, state)
            if advancing:
                advance(tx, uid)

    db.write(locked)
