"""The runners that are alive, and which of them see a question through."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from reasoning_consensus.records.recipes import Stage
from reasoning_consensus.store.database import Database, Transaction

_HANDED_AT_ONCE = 5_000


class Attendant(NamedTuple):
    run: str | None  # None stands for all workers
    budgeted: bool = False  # what it leaves is not for workers to spend on


WORKERS = Attendant(None)


class Others(NamedTuple):
    queued: bool
    offers: list[str]


def offer(stage: Stage, model: str) -> str:
    """A model in a role, as runners announce it and as queued_work.cypher spells it."""
    return f"{stage} {model}"


def sign(tx: Transaction, uid: str, attendant: Attendant) -> None:
    """The caller holds the question's lock."""
    tx.run("sign_question", uid=uid, **attendant._asdict())


def is_under_way(tx: Transaction, uid: str) -> bool:
    """It is pending, and somebody sees it through."""
    return any(row["found"] for row in tx.run("is_under_way", uid=uid))


def others(tx: Transaction, uids: Sequence[str], attendant: Attendant) -> dict[str, Others]:
    rows = tx.run("attended_by_others", uids=uids, **attendant._asdict())
    return {uid: Others(queued, offers) for uid, queued, offers in rows}


def announce(db: Database, uid: str, properties: Mapping[str, object], seconds: float) -> list[str]:
    """Returns the runners that have died."""
    [[dead]] = db.execute("announce_runner", uid=uid, properties=properties, seconds=seconds)
    return list(dead)


def retire(db: Database, uid: str, unfinished: bool = True) -> None:
    """Forget a runner, once the workers have what it left."""
    while unfinished:
        unfinished = db.execute("hand_over", run=uid, limit=_HANDED_AT_ONCE)[0]["questions"] > 0
    db.execute("delete_runner", uid=uid)
