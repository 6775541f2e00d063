"""Find, list, count and delete stored questions."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from pydantic import FiniteFloat, TypeAdapter

from reasoning_consensus.errors import ConflictError, NotFoundError
from reasoning_consensus.records.evidence import Evidence
from reasoning_consensus.records.paging import Page, page_of, place_of
from reasoning_consensus.records.recipes import STAGE_ORDER, Stage
from reasoning_consensus.records.results import Result
from reasoning_consensus.records.status import (
    CollectionStatus,
    Failure,
    Filter,
    ListOrder,
    QuestionState,
    QuestionSummary,
    StoreStatus,
)
from reasoning_consensus.store.audit_entries import record_deletion
from reasoning_consensus.store.database import Database, Transaction
from reasoning_consensus.store.locking import lock, read_present, read_whole
from reasoning_consensus.store.revisions import read_revision, record_change
from reasoning_consensus.store.runners import backlog
from reasoning_consensus.store.schema import schema_version
from reasoning_consensus.store.traces import read_evidence
from reasoning_consensus.store.work import total_costs

_Place = tuple[str | float, str]  # an id and a collection, or a doubt and a uid

_LISTED = TypeAdapter(tuple[str, _Place])
# Each order's statement, the shape of a place in it, and the place before its first.
_ORDERS: dict[ListOrder, tuple[str, TypeAdapter[_Place], _Place]] = {
    "id": ("list_questions", TypeAdapter(tuple[str, str]), ("", "")),
    "doubt": ("list_doubtful", TypeAdapter(tuple[FiniteFloat, str]), (2.0, "")),
}
_EQUAL = Filter.model_fields.keys() - {"any_tie", "differs", "contains", "review_below"}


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
        pending_by_stage={stage: stages[stage] for stage in STAGE_ORDER if stages[stage]},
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


def require_collection(db: Database, collection: str) -> None:
    if not db.fetch("has_collection", collection=collection)[0]["found"]:
        raise NotFoundError(
            f"There is no collection {collection!r}. `consensus status` shows the collections."
        )


def find_page(
    db: Database, wanted: Filter, order: ListOrder, cursor: str | None, limit: int
) -> Page[QuestionSummary]:
    statement, shape, start = _ORDERS[order]
    found = db.fetch_as(
        lambda row: _LISTED.validate_python(tuple(row)),
        statement,
        equal=wanted.model_dump(include=_EQUAL, exclude_none=True),
        below=wanted.review_below,
        differs=wanted.differs,
        any_tie=wanted.any_tie,
        words=(wanted.contains or "").lower().split(),
        after=place_of(cursor, shape, start),
        limit=limit + 1,
    )
    page = page_of(found, limit, lambda listed: listed[1])
    items = summaries(db, [uid for uid, _ in page.items])
    return Page(items=list(items), next_cursor=page.next_cursor)


def read_state(db: Database, uid: str) -> QuestionState:
    def read(tx: Transaction) -> QuestionState:
        [(_, summary)] = tx.run("question_summaries", uids=[uid])
        [[state]] = tx.run("question_state", uid=uid)
        return QuestionState(**summary | state | {"created_at": state["created_at"].to_native()})

    return read_present(db, uid, read)


def moved_on(db: Database, states: Iterable[QuestionState]) -> set[str]:
    known = {(state.uid, state.status, state.stage or "", state.error or "") for state in states}
    return {row["uid"] for row in db.fetch("moved_on", states=[*map(list, known)])}
