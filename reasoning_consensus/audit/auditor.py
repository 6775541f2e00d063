"""What an auditor can do with a stored question. None of it calls a model."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Literal, TypeVar, get_args

from pydantic import TypeAdapter, ValidationError

from reasoning_consensus.audit import acts
from reasoning_consensus.audit.acts import find_claim
from reasoning_consensus.audit.drawing import figures
from reasoning_consensus.audit.drawing.figures import ProofKind
from reasoning_consensus.audit.drawing.svg import draw
from reasoning_consensus.audit.history import behind, log_at, read_moment, settled
from reasoning_consensus.audit.narrative import Narrative, narrate, why_merged
from reasoning_consensus.audit.shown import shown
from reasoning_consensus.errors import ConflictError, InputError, NotFoundError
from reasoning_consensus.records.audit_log import who
from reasoning_consensus.records.audit_requests import AuditRequest, Explanation, Log, Outcome
from reasoning_consensus.records.dags import field_path
from reasoning_consensus.records.recipes import MAX_TRACES
from reasoning_consensus.records.results import QuestionResult, StoredTrace
from reasoning_consensus.scoring.derive import derive
from reasoning_consensus.scoring.weights import term
from reasoning_consensus.store import catalog, locking
from reasoning_consensus.store.audit_entries import read_deletions
from reasoning_consensus.store.database import Database, Transaction
from reasoning_consensus.store.revisions import read_revision
from reasoning_consensus.store.traces import read_evidence, read_sources, read_traces

View = Literal["proof", "graph", "around", "trace"]

_T = TypeVar("_T")
_REQUEST: TypeAdapter[AuditRequest] = TypeAdapter(AuditRequest)


class Auditor:
    """Reached as `Consensus.audit`. A bare id works where it is unique."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def override(
        self,
        id: str,
        request: AuditRequest | Mapping[str, object],
        *,
        collection: str | None = None,
        by: str | None = None,
        preview: bool = False,
    ) -> Outcome:
        """Log an override, a review or an undo, and rescore at once. `by` is the local user's
        name unless given. A preview stores nothing: pass it to `confirm`.

        Raises OutcomeChangedError if the request's `revision` or `expect` is not met.
        """
        try:
            checked = _REQUEST.validate_python(request)
        except ValidationError as error:
            first = error.errors()[0]
            raise InputError(
                f"{field_path(first['loc'][1:]) or 'action'}: {first['msg']}."
            ) from None
        name, uid = who(by), catalog.find(self._db, id, collection)
        if preview:
            return self._read(uid, partial(acts.preview, uid, checked, name))
        return self._db.write(partial(acts.record, uid, checked, name))

    def confirm(self, preview: Outcome) -> Outcome:
        """Record exactly what a preview shows. If the act would now do anything else, nothing is
        recorded, and the OutcomeChangedError has the new preview."""
        request = preview.request.model_copy(update={"expect": preview.outcome_hash})
        return self.override(preview.before.uid, request, by=preview.entry.by)

    def log(self, id: str, *, collection: str | None = None, revision: int | None = None) -> Log:
        """Every entry with its state, oldest first, and whether the hash chain verifies. With
        `revision`, the log as it stood while that was the latest."""
        uid = catalog.find(self._db, id, collection)
        return self._read(uid, lambda tx: log_at(tx, uid, revision))

    def deletions(self, id: str | None = None, *, collection: str | None = None) -> list[Log]:
        """The logs that deleted questions have left, without their text, oldest first."""
        return self._db.read(lambda tx: read_deletions(tx, id, collection))

    def unaltered(
        self, id: str, *, collection: str | None = None, revision: int | None = None
    ) -> QuestionResult:
        """The latest result, or that revision, as it would be without any override. No revision
        stores it."""
        uid = catalog.find(self._db, id, collection)
        return shown(self._read(uid, partial(_unaltered, uid, revision)))

    def explain(self, id: str, claim: str, *, collection: str | None = None) -> Explanation:
        """A claim of the latest result, with the arithmetic of its weight and its source steps."""
        uid = catalog.find(self._db, id, collection)
        return self._read(uid, partial(_explain, uid, claim))

    def traces(self, id: str, *, collection: str | None = None) -> list[StoredTrace]:
        """Each trace's own DAG, with the claim that each step belongs to after overrides."""
        uid = catalog.find(self._db, id, collection)
        return self._read(uid, lambda tx: read_traces(tx, uid, after=-1, limit=MAX_TRACES))

    def narrative(
        self,
        id: str,
        *,
        collection: str | None = None,
        revision: int | None = None,
        unaltered: bool = False,
    ) -> Narrative:
        """The sentences that explain a result: the latest or that `revision`, and with `unaltered`
        as it would be without overrides."""
        return narrate(self._result(catalog.find(self._db, id, collection), revision, unaltered))

    def drawing(
        self,
        id: str,
        view: View = "proof",
        of: str | None = None,
        *,
        collection: str | None = None,
        kind: ProofKind = "typical",
        rank: int | None = None,
        revision: int | None = None,
        unaltered: bool = False,
    ) -> str:
        """As SVG: a proof `of` an answer, the whole graph, what is around a claim, or a trace's own
        DAG. A proof's `kind` is typical or strongest, and `rank` picks a top proof instead."""
        if kind not in get_args(ProofKind):
            raise InputError(f"There is no kind of proof {kind!r}. Give typical or strongest.")
        if view in ("around", "trace") and of is None:
            raise InputError(
                f"The view {view} needs the id of a claim or a trace. Give it as `of`."
            )
        if view == "trace" and unaltered:
            raise InputError("Traces have no unaltered view. Leave `unaltered` out.")
        uid = catalog.find(self._db, id, collection)
        match view:
            case "proof":
                figure = figures.proof(self._result(uid, revision, unaltered), of, rank, kind)
            case "graph":
                figure = figures.whole_graph(self._result(uid, revision, unaltered))
            case "around":
                figure = figures.around(self._result(uid, revision, unaltered), str(of))
            case "trace":
                figure = self._read(uid, partial(_own_dag, uid, revision, str(of)))
            case _:
                raise InputError(f"There is no view {view!r}. Give proof, graph, around or trace.")
        return str(draw(figure))

    def _result(self, uid: str, revision: int | None, unaltered: bool) -> QuestionResult:
        if unaltered:
            return self._read(uid, partial(_unaltered, uid, revision))
        return self._read(uid, lambda tx: read_revision(tx, uid, revision))

    def _read(self, uid: str, work: Callable[[Transaction], _T]) -> _T:
        return locking.read_present(self._db, uid, work)


def _unaltered(uid: str, revision: int | None, tx: Transaction) -> QuestionResult:
    altered = read_revision(tx, uid, revision)
    if not altered.overrides:
        return altered
    stored = locking.present(read_evidence(tx, uid), uid)
    evidence = settled(stored, altered) if revision is None else behind(stored, altered)
    if not evidence:
        raise ConflictError(
            f"The steps of {altered.id!r} have been reworked since revision {revision}, so that "
            "cannot be shown without its overrides. Look at the latest result."
        )
    result = derive(replace(evidence, log=()))
    own = {"status": altered.status, "revision": altered.revision, "review": None}
    return altered.model_copy(update=dict(result) | own)


def _own_dag(uid: str, revision: int | None, id: str, tx: Transaction) -> figures.Figure:
    moment = read_moment(tx, uid, revision)
    for trace in moment.traces:
        if trace.id == id:
            return figures.own_dag(moment.result, trace)
    raise NotFoundError(f"There is no trace {id[:200]!r}. /traces lists the question's.")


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
        sources=[s.model_copy(update={"why": why_merged(s)}) for s in read_sources(tx, uid, id)],
    )
