"""Find, list, count, read and delete stored questions."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeVar, get_args

from reasoning_consensus.errors import ConflictError, NotFoundError
from reasoning_consensus.records.evidence import Evidence
from reasoning_consensus.records.recipes import Stage
from reasoning_consensus.records.reports import (
    CollectionStatus,
    Failure,
    QuestionSummary,
    StoreStatus,
)
from reasoning_consensus.records.results import Result
from reasoning_consensus.store.backlog import backlog
from reasoning_consensus.store.changes import record_change
from reasoning_consensus.store.costs import total_costs
from reasoning_consensus.store.database import Database, Transaction
from reasoning_consensus.store.evidence import read_evidence
from reasoning_consensus.store.locking import lock
from reasoning_consensus.store.log import record_deletion
from reasoning_consensus.store.migrations import schema_version
from reasoning_consensus.store.revisions import read_revision

_T = TypeVar("_T")


def find(db: Database, id: str, collection: str | None) -> str:
    """The uid of the one question with this id or uid."""
    found = db.fetch("find_question", id=str(id), collection=collection)
    rows = [row for row in found if None not in row.values()]  # or it is being deleted
    if not rows:
        where = f" in the collection {collection!r}" if collection else ""
        raise NotFoundError(f"There is no question {id!r}{where}. `consensus list` shows the ids.")
    if len(rows) > 1:
        names = ", ".join(repr(row["collection"]) for row in rows)
        raise ConflictError(
            f"The id {id!r} is in the collections {names}. "
            "Name one with --collection (collection=NAME)."
        )
    return str(rows[0]["uid"])


def question_uids(db: Database, collection: str | None) -> list[str]:
    """By collection, then in the order of arrival."""
    uids = [row["uid"] for row in db.fetch("question_uids", collection=collection) if row["uid"]]
    if collection is not None and not uids:
        raise NotFoundError(
            f"There is no collection {collection!r}. `consensus status` shows the collections."
        )
    return uids


def summaries(db: Database, uids: Sequence[str]) -> Iterator[QuestionSummary]:
    return db.fetch_each(lambda row: QuestionSummary(**row["summary"]), "question_summaries", uids)


def status(db: Database) -> StoreStatus:
    collections, stages = db.read(_count)
    return StoreStatus(
        schema_version=schema_version(db),
        questions=sum(collection.questions for collection in collections),
        collections=collections,
        pending_by_stage={stage: stages[stage] for stage in get_args(Stage) if stages[stage]},
        backlog=backlog(db),
        failures=db.fetch_as(lambda row: Failure(**row["failure"]), "list_failures"),
        costs=total_costs(db),
    )


def _count(tx: Transaction) -> tuple[list[CollectionStatus], Counter[Stage]]:
    """The questions of each collection, and those pending at each stage."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    stages: Counter[Stage] = Counter()
    for collection, state, stage, questions, traces, scored in tx.run("count_questions"):
        counts[collection].update({state: questions}, questions=questions)
        counts[collection].update(traces=traces, traces_scored=scored)
        if state == "pending":
            stages[stage] += questions
    return [CollectionStatus(collection=name, **count) for name, count in counts.items()], stages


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


def snapshot(db: Database, uid: str) -> tuple[Evidence, Result] | None:
    """Evidence and result as they stood together."""

    def read(tx: Transaction) -> tuple[Evidence, Result] | None:
        evidence = read_evidence(tx, uid)
        return (evidence, read_revision(tx, uid, None).as_result()) if evidence else None

    return read_whole(db, uid, read)


def delete(db: Database, uids: Sequence[str], reviewed: bool, by: str) -> int:
    """Erase questions and all that they own, and say how many were there."""
    if not reviewed:
        _refuse_reviewed(list(db.fetch_each(lambda row: row["id"], "reviewed_questions", uids)))

    def erase(uid: str, tx: Transaction) -> bool:
        if not (state := lock(tx, uid)):
            return False
        if not reviewed:  # it may have been since
            refuse_reviewed(tx, uid)
        record_deletion(tx, uid, state.revision, by)
        models = sorted(row["uid"] for row in tx.run("question_models", uid=uid))
        tx.run("delete_derived", uid=uid)
        tx.run("delete_evidence", uid=uid)
        tx.run("delete_unused_models", uids=models)
        record_change(tx, uid, "deleted")
        tx.run("delete_question", uid=uid)
        return True

    deleted = sum(db.write(partial(erase, uid)) for uid in uids)
    db.execute("delete_unused_weightings")
    return deleted


def refuse_reviewed(tx: Transaction, uid: str) -> None:
    _refuse_reviewed([row["id"] for row in tx.run("reviewed_questions", uids=[uid])])


def _refuse_reviewed(ids: Sequence[str]) -> None:
    if ids:
        which = f"{ids[0]!r} and {len(ids) - 1:,} more have" if ids[1:] else f"{ids[0]!r} has"
        raise ConflictError(
            f"{which} been reviewed. Add --reviewed (reviewed=true) to delete all the same: "
            "the audit log then stays, without the deleted text."
        )
