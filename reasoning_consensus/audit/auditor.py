"""What an auditor can do with a stored question. None of it calls a model."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import TypeVar

from pydantic import TypeAdapter, ValidationError

from reasoning_consensus.audit.entries import Drafter, find_claim
from reasoning_consensus.audit.settled import settled
from reasoning_consensus.audit.who import who
from reasoning_consensus.errors import InputError, NotFoundError
from reasoning_consensus.ingest.score import rescore, restate
from reasoning_consensus.records.audit import Explanation, Log, Outcome, Request
from reasoning_consensus.records.dags import field_path
from reasoning_consensus.records.evidence import Evidence
from reasoning_consensus.records.log import Entry
from reasoning_consensus.records.recipes import MAX_TRACES
from reasoning_consensus.records.results import QuestionResult
from reasoning_consensus.records.sources import StoredTrace
from reasoning_consensus.scoring.derive import derive
from reasoning_consensus.scoring.explain import term
from reasoning_consensus.scoring.reviews import latest_review, with_states
from reasoning_consensus.store import catalog
from reasoning_consensus.store.changes import record_change
from reasoning_consensus.store.database import Database, Transaction
from reasoning_consensus.store.evidence import read_evidence
from reasoning_consensus.store.locking import lock
from reasoning_consensus.store.log import append_entries, read_deletions, read_log
from reasoning_consensus.store.revisions import read_revision
from reasoning_consensus.store.sides import with_sides
from reasoning_consensus.store.sources import read_sources, read_traces

_T = TypeVar("_T")
_REQUEST: TypeAdapter[Request] = TypeAdapter(Request)
_CAUSES = {
    "reject_claim": "claim rejected",
    "reject_trace": "trace rejected",
    "split": "claim split",
    "join": "claims joined",
    "review": "reviewed",
}


class Auditor:
    """Reached as `Consensus.audit`. A bare id works where it is unique."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def override(
        self,
        id: str,
        request: Request | Mapping[str, object],
        *,
        collection: str | None = None,
        by: str | None = None,
        preview: bool = False,
    ) -> Outcome:
        """Log an override, a review or an undo, and rescore at once. `by` is the local user's
        name unless given. A preview stores nothing."""
        try:
            checked = _REQUEST.validate_python(request)
        except ValidationError as error:
            first = error.errors()[0]
            raise InputError(
                f"{field_path(first['loc'][1:]) or 'action'}: {first['msg']}."
            ) from None
        name, uid = who(by), catalog.find(self._db, id, collection)
        if preview:
            return self._read(uid, partial(_preview, uid, checked, name))
        return self._db.write(partial(_override, uid, checked, name))

    def log(self, id: str, *, collection: str | None = None) -> Log:
        """Every entry with its state, oldest first, and whether the hash chain verifies."""
        uid = catalog.find(self._db, id, collection)
        return self._read(uid, lambda tx: _present(read_log(tx, uid), uid))

    def deletions(self, id: str | None = None, *, collection: str | None = None) -> list[Log]:
        """The logs that deleted questions have left, without their text, oldest first."""
        return self._db.read(lambda tx: read_deletions(tx, id, collection))

    def unaltered(self, id: str, *, collection: str | None = None) -> QuestionResult:
        """The latest result as it would be without any override. No revision stores it."""
        uid = catalog.find(self._db, id, collection)

        def read(tx: Transaction) -> QuestionResult:
            latest = read_revision(tx, uid, None)
            if not latest.overrides:
                return latest
            evidence = settled(_present(read_evidence(tx, uid), uid), latest)
            result = derive(replace(evidence, log=()))
            own = {"status": latest.status, "revision": latest.revision, "review": None}
            return latest.model_copy(update=dict(result) | own)

        return self._read(uid, read)

    def explain(self, id: str, claim: str, *, collection: str | None = None) -> Explanation:
        """A claim of the latest result, with the arithmetic of its weight and its source steps."""
        uid = catalog.find(self._db, id, collection)
        return self._read(uid, partial(_explain, uid, claim))

    def traces(self, id: str, *, collection: str | None = None) -> list[StoredTrace]:
        """Each trace's own DAG, with the claim that each step belongs to after overrides."""
        uid = catalog.find(self._db, id, collection)
        return self._read(uid, lambda tx: read_traces(tx, uid, after=-1, limit=MAX_TRACES))

    def _read(self, uid: str, work: Callable[[Transaction], _T]) -> _T:
        return _present(catalog.read_whole(self._db, uid, work), uid)


def _draft(
    uid: str, request: Request, by: str, tx: Transaction
) -> tuple[QuestionResult, Evidence, str]:
    """The latest result, its evidence with the new entry last in its log, and the cause."""
    before = read_revision(tx, uid, None)
    evidence = settled(_present(read_evidence(tx, uid), uid), before)
    is_latest = request.revision in (None, before.revision)
    seen = before if is_latest else read_revision(tx, uid, request.revision)
    entry = Drafter(evidence, before, seen).entry(request, by)
    cause = _CAUSES.get(entry.action) or f"entry {entry.undoes} undone"
    return before, replace(evidence, log=(*evidence.log, entry)), cause


def _override(uid: str, request: Request, by: str, tx: Transaction) -> Outcome:
    state = _present(lock(tx, uid), uid)
    before, evidence, cause = _draft(uid, request, by, tx)
    append_entries(tx, uid, evidence.log[-1:])
    is_review = _is_about_review(evidence.log)
    if is_review:
        restate(tx, evidence, before)
    else:
        rescore(tx, evidence, before, cause, pending=state.causes)
    after = read_revision(tx, uid, None)
    entry = with_states(evidence.log, after, after.votes)[-1]
    record_change(tx, uid, "reviewed" if is_review else "overridden", cause)
    return Outcome(entry=entry, preview=False, before=before, after=after)


def _preview(uid: str, request: Request, by: str, tx: Transaction) -> Outcome:
    before, evidence, cause = _draft(uid, request, by, tx)
    after = before
    if not _is_about_review(evidence.log):
        own = {"status": before.status, "revision": before.revision + 1}
        unwritten = {"cause": cause, "revised_at": None, "software_version": None}
        after = before.model_copy(update=dict(derive(with_sides(tx, evidence))) | own | unwritten)
    log = with_states(evidence.log, after, after.votes)
    after = after.model_copy(update={"review": latest_review(log)})
    return Outcome(entry=log[-1], preview=True, before=before, after=after)


def _is_about_review(log: tuple[Entry, ...]) -> bool:
    """The last entry is a review or undoes one, so the result stays as it is."""
    subject = log[-1].undoes or log[-1].number
    return any(entry.action == "review" for entry in log if entry.number == subject)


def _explain(uid: str, id: str, tx: Transaction) -> Explanation:
    result = read_revision(tx, uid, None)
    claim = find_claim(result, id)
    votes = {row["id"]: row["vote"] for row in tx.run("read_votes", uid=uid)}
    premises = {p for bundle in result.bundles if bundle.target == id for p in bundle.premises}
    rejections = (o for o in result.overrides if o.action == "reject_claim")
    return Explanation(
        revision=result.revision,
        claim=claim,
        votes=math.fsum(votes.values()),
        support=term(result, claim, "support", votes),
        defeat=term(result, claim, "defeat", votes),
        rejected_by=[rejection.entry for rejection in rejections if id in rejection.claims],
        premises=[other for other in result.claims if other.id in premises],
        sources=read_sources(tx, uid, id),
    )


def _present(found: _T | None, uid: str) -> _T:
    if found is None:
        raise NotFoundError(f"The question {uid} has just been deleted.")
    return found
