"""Pending work, and the leases under which runners share it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple
from uuid import uuid4

from neo4j import Record

from reasoning_consensus.records.evidence import Missing
from reasoning_consensus.records.recipes import BUILTIN, Recipe, Stage
from reasoning_consensus.records.reports import Failure
from reasoning_consensus.records.results import Status
from reasoning_consensus.store.changes import record_change
from reasoning_consensus.store.database import Database, Transaction
from reasoning_consensus.store.evidence import missing_from
from reasoning_consensus.store.recipes import recipe_from


class Pending(NamedTuple):
    uid: str
    stage: Stage
    leased: bool
    queued: bool  # for workers
    deaths: int  # of the runners that held it, since it last got further
    models: list[str]  # that the stage still needs


class Outcome(NamedTuple):
    uid: str
    status: Status
    failure: Failure | None
    discards: Counter[str]
    missing: tuple[Missing, ...]
    unreadable: int  # verdicts


def pending_work(db: Database, uids: Sequence[str]) -> Iterator[Pending]:
    return db.fetch_each(Pending._make, "pending_work", uids)


def outcomes(db: Database, uids: Sequence[str]) -> Iterator[Outcome]:
    return db.fetch_each(_outcome, "work_outcomes", uids)


def _outcome(row: Record) -> Outcome:
    uid, question, discards, unreadable = row
    failure = Failure.model_validate(question) if question["status"] == "failed" else None
    return Outcome(
        uid, question["status"], failure, Counter(discards), missing_from(question), unreadable
    )


def record_failure(db: Database, uid: str, stage: Stage, error: str, max_attempts: int) -> None:
    def record(tx: Transaction) -> None:
        if tx.run("record_failure", uid=uid, stage=stage, error=error, max_attempts=max_attempts):
            record_change(tx, uid, "failed", f"at {stage}")

    db.write(record)


def to_retry(db: Database, uids: Sequence[str]) -> list[str]:
    return list(db.fetch_each(lambda row: row["uid"], "to_retry", uids))


def queued_work(db: Database, asks_model: bool, offers: Sequence[str], limit: int) -> list[str]:
    rows = db.fetch(
        "queued_work", asks_model=asks_model, builtin=BUILTIN, offers=offers, limit=limit
    )
    return [row["uid"] for row in rows if row["uid"]]  # or it is being deleted


def count_queued(db: Database) -> int:
    return int(db.fetch("count_queued")[0]["queued"])


def record_delay(db: Database, uids: Iterable[str], error: str, seconds: float) -> None:
    db.execute("record_delay", uids=sorted(uids), error=error, seconds=seconds)


class Leases:
    """One runner's leases. They only save effort: the question's lock keeps the data right.

    Neo4j's clock times them, so the runners' clocks need not agree. Questions are locked in the
    order of their uids, so runners do not deadlock.
    """

    def __init__(self, db: Database, seconds: float, owner: str | None = None) -> None:
        self._db = db
        self._owner = owner or uuid4().hex
        self.seconds = seconds

    def take(self, uids: Sequence[str], stage: Stage) -> dict[str, Recipe]:
        """The recipes of those that still need `stage` and that no other runner holds."""
        rows = self._db.execute(
            "take_leases", uids=sorted(uids), stage=stage, owner=self._owner, seconds=self.seconds
        )
        return {uid: recipe_from(recipe) for uid, recipe in rows}

    def renew(self, uids: Sequence[str]) -> None:
        self._db.execute("renew_leases", uids=sorted(uids), owner=self._owner, seconds=self.seconds)

    def release(self, uids: Sequence[str]) -> None:
        self._db.execute("renew_leases", uids=sorted(uids), owner=self._owner, seconds=None)
