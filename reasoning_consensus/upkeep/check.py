"""Check a store, a question at a time, and rebuild what can be derived again."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import TypeVar

from reasoning_consensus.ingest.stages.score import rescore
from reasoning_consensus.records.audit_log import chain_fault
from reasoning_consensus.records.reports import Checked, Finding, Progress
from reasoning_consensus.store.audit_entries import entries_from
from reasoning_consensus.store.database import Database, Transaction
from reasoning_consensus.store.inspection import Stored, at_rest, loose_nodes, pages, read_stored
from reasoning_consensus.store.locking import Locked, lock
from reasoning_consensus.store.revisions import read_revision, record_change
from reasoning_consensus.store.runners import WORKERS, is_under_way, sign
from reasoning_consensus.store.schema import missing_indexes
from reasoning_consensus.store.traces import read_evidence
from reasoning_consensus.store.work import advance, change, resume
from reasoning_consensus.upkeep.invariants import UNREADABLE, Breach, faults

_T = TypeVar("_T")
_DERIVED = ("Claim", "Bundle", "Proof")
_CAUSE = "rebuilt"
SECOND_LOOK_SECONDS = 2.0


def check(
    db: Database,
    named: Sequence[str],
    collection: str | None,
    rebuild: bool,
    progress: Progress | None,
) -> Checked:
    """The questions with the `named` uids, or else a collection's, or else the whole store."""
    report, whole = Checked(), not named and collection is None
    # Loose nodes go before any rebuilding, since they hold uids that their successors need.
    for finding in (*_schema(db, rebuild), *_loose(db, rebuild)) if whole or rebuild else ():
        report.add(finding)
    stored = (row["uid"] for row in pages(db, "page_questions", collection=collection))
    for uid in named or stored:
        _question(db, uid, rebuild, report)
        if progress:
            progress("check", report.questions, len(named) or None)
    for id, name, fault in () if named else _twice(lambda: _deletions(db, collection)):
        report.add(Finding(part="log", detail=f"once deleted, {fault}", id=id, collection=name))
    return report


def _question(db: Database, uid: str, rebuild: bool, report: Checked) -> None:
    stored, found = at_rest(db, uid, partial(_inspect, uid))
    if not stored:  # it has just been deleted
        return
    left = db.write(partial(_rebuild, uid)) if found and rebuild else found
    if rebuild and stored.question.get("status") == "pending":
        change(db, uid, partial(_queue_if_abandoned, uid), advancing=False)
    report.questions += 1
    report.unfinished += bool(stored.question.get("stage"))
    id, collection = (str(stored.question.get(key)) for key in ("id", "collection"))
    for part, detail in found:
        rebuilt = all(fault.part != part for fault in left)
        report.add(Finding(part=part, detail=detail, id=id, collection=collection, rebuilt=rebuilt))


def _inspect(uid: str, tx: Transaction) -> tuple[Stored | None, list[Breach]]:
    stored = read_stored(tx, uid)
    return stored, faults(tx, uid, stored) if stored else []


def _rebuild(uid: str, tx: Transaction) -> list[Breach]:
    """The faults that are left. Altered evidence must never become a revision."""
    lock(tx, uid)
    stored, found = _inspect(uid, tx)
    parts = {fault.part for fault in found}
    if not stored or parts & {"evidence", "log"}:
        return found
    try:
        latest = read_revision(tx, uid, None)
    except UNREADABLE:
        return found
    if latest.revision != stored.question.get("revision"):
        return found  # a new one would take a lost one's number
    if "state" in parts:
        resume(tx, uid)
    state, evidence = lock(tx, uid), read_evidence(tx, uid)
    if state and evidence and latest.revision and state.stage in (None, "score"):
        if rescore(tx, evidence, latest, _CAUSE).revision != latest.revision:
            record_change(tx, uid, "rescored", _CAUSE)
        if state.stage:
            advance(tx, uid)
    return _inspect(uid, tx)[1]


def _queue_if_abandoned(uid: str, tx: Transaction, state: Locked) -> None:
    if state.stage and not is_under_way(tx, uid):
        sign(tx, uid, WORKERS)


def _schema(db: Database, rebuild: bool) -> Iterator[Finding]:
    missing = left = missing_indexes(db)
    if missing and rebuild:
        db.change_schema([*missing.values()])
        left = missing_indexes(db)
    for name in missing:
        detail = f"the index or constraint {name} is missing or has failed"
        yield Finding(part="schema", detail=detail, rebuilt=name not in left)


def _loose(db: Database, rebuild: bool) -> Iterator[Finding]:
    """A claim that goes can leave its bundles loose, so a rebuild looks until none is left."""
    nodes = _twice(lambda: loose_nodes(db))
    while rebuild and (derived := [node for node in nodes if node[0] in _DERIVED]):
        db.execute("delete_loose", uids=[uid for _, uid in derived])
        yield from (_loose_finding(*node, rebuilt=True) for node in derived)
        nodes = _twice(lambda: loose_nodes(db))
    yield from (_loose_finding(*node, rebuilt=False) for node in nodes)


def _loose_finding(label: str, uid: str, rebuilt: bool) -> Finding:
    detail = f"the {label} {uid} belongs to no question"
    return Finding(part="loose", detail=detail, rebuilt=rebuilt)


def _deletions(db: Database, collection: str | None) -> Iterator[tuple[str, str, str]]:
    for _, id, name, head, entries in pages(db, "page_deletions", collection=collection):
        try:
            fault = chain_fault(entries_from(entries), head, is_erased=True)
        except UNREADABLE:
            fault = "its entries cannot be read"
        if fault:
            yield str(id), str(name), fault


def _twice(look: Callable[[], Iterable[_T]]) -> list[_T]:
    """What no lock covers. A reader can see half of a commit, so only what lasts counts."""
    if not (first := set(look())):
        return []
    time.sleep(SECOND_LOOK_SECONDS)
    return sorted(first.intersection(look()), key=str)
