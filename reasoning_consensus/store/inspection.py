"""The graph as it stands, read for `check` with no trust in its shape."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeVar

import neo4j

from reasoning_consensus.errors import ServiceError
from reasoning_consensus.store.database import READ_ONLY, Database, Transaction, code_of
from reasoning_consensus.store.locking import lock
from reasoning_consensus.store.vectors import index_name

Properties = dict[str, Any]
_T = TypeVar("_T")
_PAGE = 500


class Stored(NamedTuple):
    question: Properties
    revisions: list[Properties]  # without their results
    traces: list[tuple[Properties, list[Properties]]]  # each with its steps
    claims: list[Properties]
    bundles: list[Properties]
    answers: list[Properties]
    proofs: list[Properties]
    disputes: list[Properties]


def read_stored(tx: Transaction, uid: str) -> Stored | None:
    for question, revisions in tx.run("inspect_question", uid=uid):
        vector = index_name(str(question.get("embedder")))
        traces = [(t, steps) for t, steps in tx.run("inspect_traces", uid=uid, vector=vector)]
        return Stored(question, revisions, traces, *tx.run("inspect_derived", uid=uid)[0])
    return None


def at_rest(db: Database, uid: str, work: Callable[[Transaction], _T]) -> _T:
    """Run `work` while no writer has the question. A read-only database has none, and no locks."""

    def locked(tx: Transaction) -> _T:
        lock(tx, uid)
        return work(tx)

    try:
        return db.write(locked)
    except ServiceError as error:
        if code_of(error) not in READ_ONLY:
            raise
        return db.read(work)


def pages(db: Database, name: str, **parameters: object) -> Iterator[neo4j.Record]:
    """Every row of a statement that pages by `uid`."""
    after = ""
    while page := db.fetch(name, after=after, limit=_PAGE, **parameters):
        rows = [row for row in page if row["uid"]]  # the others are being deleted
        yield from rows
        after = rows[-1]["uid"] if rows else after


def loose_nodes(db: Database) -> set[tuple[str, str]]:
    """The labels and uids of a page of the nodes that belong to no question."""
    return {(label, uid) for label, uid in db.fetch("find_loose", limit=_PAGE)}
