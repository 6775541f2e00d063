"""Pending work: a question's next stage, the leases under which runners share it, and its cost."""

import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple
from uuid import uuid4

from neo4j import Record

from reasoning_consensus.records.costs import Cost, summed
from reasoning_consensus.records.evidence import Missing
from reasoning_consensus.records.ids import uid
from reasoning_consensus.records.recipes import BUILTIN, Recipe, Stage
from reasoning_consensus.records.results import Status
from reasoning_consensus.records.status import Failure
from reasoning_consensus.store.database import Database, Transaction
from reasoning_consensus.store.locking import Locked, lock
from reasoning_consensus.store.panels import recipe_from
from reasoning_consensus.store.revisions import record_change
from reasoning_consensus.store.runners import (
    WORKERS,
    is_under_way,
    sign,
)
from reasoning_consensus.store.traces import caption, missing_from, saved_from


class Pending(NamedTuple):
    uid: str
    stage: Stage
    leased: bool
    queued: bool  # for workers
    deaths: int  # of the runners that held it, since it last got further
    by_trust: bool  # its models are to be asked in their order
    models: list[str]  # that the stage still needs


class WorkOutcome(NamedTuple):
    uid: str
    status: Status
    failure: Failure | None
    discards: Counter[str]
    missing: tuple[Missing, ...]
    unreadable: int  # judgements
    collection: str
    sampled: int
    saved: int  # samples


def pending_work(db: Database, uids: Sequence[str]) -> Iterator[Pending]:
    return db.fetch_each(Pending._make, "pending_work", uids)


def outcomes(db: Database, uids: Sequence[str]) -> Iterator[WorkOutcome]:
    return db.fetch_each(_outcome, "work_outcomes", uids)


def _outcome(row: Record) -> WorkOutcome:
    uid, question, discards, unreadable, sampled = row
    failure = Failure.model_validate(question) if question["status"] == "failed" else None
    return WorkOutcome(
        uid,
        question["status"],
        failure,
        Counter(discards),
        missing_from(question),
        unreadable,
        question["collection"],
        sampled,
        sum(saved_from(question).values()),
    )


def record_failure(db: Database, uid: str, stage: Stage, error: str, max_attempts: int) -> None:
    def record(tx: Transaction) -> None:
        if tx.run("record_failure", uid=uid, stage=stage, error=error, max_attempts=max_attempts):
            record_change(tx, uid, "failed", f"at {stage}")

    db.write(record)


def to_retry(db: Database, uids: Sequence[str]) -> list[str]:
    return list(db.fetch_each(lambda row: row["uid"], "to_retry", uids))


class Queue(NamedTuple):
    """The queued questions that one worker's models can take further."""

    worker: str
    offers: Sequence[str]
    asks_model: bool  # those that may still ask a language model, or else those that will not
    limit: int

    def take(self, db: Database) -> list[str]:
        """The oldest of them that are free."""
        rows = db.fetch("queued_work", builtin=BUILTIN, **self._asdict())
        uids = [row["uid"] for row in rows if row["uid"]]  # or it is being deleted
        if uids and self.asks_model:
            db.execute("take_up", uids=sorted(uids), worker=self.worker)
        return uids


def count_queued(db: Database) -> int:
    return int(db.fetch("count_queued")[0]["queued"])


def record_delay(db: Database, uids: Iterable[str], error: str, seconds: float) -> None:
    db.execute("record_delay", uids=sorted(uids), error=error, seconds=seconds)


class Leases:
    """One sweep's leases. They only save effort: the question's lock keeps the data right.

    Neo4j's clock times them, so the runners' clocks need not agree. Questions are locked in the
    order of their uids, so runners do not deadlock.
    """

    def __init__(self, db: Database, seconds: float) -> None:
        self._db = db
        self._seconds = seconds
        self._owner = uuid4().hex
        self._held: set[str] = set()
        self._finished: set[str] = set()
        self._renewing = threading.Lock()

    def take(self, uids: Sequence[str], stage: Stage) -> dict[str, Recipe]:
        """The recipes of those that still need `stage` and that no other runner holds."""
        self._held.update(uids)
        rows = self._db.execute(
            "take_leases", uids=sorted(uids), stage=stage, owner=self._owner, seconds=self._seconds
        )
        recipes = {uid: recipe_from(recipe) for uid, recipe in rows}
        self._held -= set(uids) - recipes.keys()
        return recipes

    def finish(self, uid: str) -> None:
        """It is given back with the next renewal, which saves a write for each question."""
        self._finished.add(uid)

    def renew(self) -> None:
        """For another thread. It does nothing while an earlier renewal still waits for a lock."""
        if self._renewing.acquire(blocking=False):
            try:
                finished = self._finished & self._held
                self._extend(self._held - finished, self._seconds)
                self._extend(finished, None)
                self._held -= finished
            finally:
                self._renewing.release()

    def release(self) -> None:
        with self._renewing:
            held, self._held = self._held, set()
            self._extend(held, None)

    def _extend(self, uids: set[str], seconds: float | None) -> None:
        if uids:
            self._db.execute("renew_leases", uids=sorted(uids), owner=self._owner, seconds=seconds)


def add_costs(tx: Transaction, question_uid: str, costs: Iterable[Cost]) -> None:
    rows = [
        cost.model_dump()
        | {
            "uid": uid("k", question_uid, cost.stage, cost.model),
            "name": caption(f"{cost.stage}: {cost.model}"),
        }
        for cost in summed(costs)
    ]
    if rows:
        tx.run("add_costs", uid=question_uid, costs=rows)


def spent_on(db: Database, uids: Sequence[str]) -> tuple[list[Cost], int]:
    """What these questions have cost so far, and how many traces were sampled for them."""
    costs: list[Cost] = []
    samples = 0
    for _, own, sampled in db.fetch_each(tuple, "spent_on", uids):
        costs, samples = summed([*costs, *(Cost(**cost) for cost in own)]), samples + sampled
    return costs, samples


def total_costs(db: Database) -> list[Cost]:
    return summed(db.fetch_as(lambda row: Cost(**row), "total_costs"))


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
