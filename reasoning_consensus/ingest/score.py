"""The score stage: derive the result from the evidence, all under the question's lock."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from reasoning_consensus.records.evidence import Evidence
from reasoning_consensus.records.recipes import SIMPLE
from reasoning_consensus.records.results import QuestionResult, Result
from reasoning_consensus.scoring.derive import derive
from reasoning_consensus.scoring.reviews import latest_review, with_states
from reasoning_consensus.store.changes import record_change
from reasoning_consensus.store.database import Transaction
from reasoning_consensus.store.derived import delete_derived, same_graph, write_derived
from reasoning_consensus.store.evidence import read_evidence
from reasoning_consensus.store.locking import Locked
from reasoning_consensus.store.log import write_states
from reasoning_consensus.store.revisions import read_revision, revise

if TYPE_CHECKING:  # auditors rescore too, and should not wait for the models' libraries to load
    from reasoning_consensus.ingest.job import Job


async def score(job: "Job") -> None:
    def write(tx: Transaction, state: Locked) -> None:
        if state.stage == "score" and (evidence := read_evidence(tx, job.uid)):
            cause = ", ".join(state.causes)
            (rescore if state.revision else _score_first)(tx, evidence, cause)
            record_change(tx, job.uid, "rescored" if state.revision else "completed", cause)

    await job.write(write)


def rescore(tx: Transaction, evidence: Evidence, cause: str, pending: Sequence[str] = ()) -> Result:
    """The caller holds the lock. `pending` are the causes of work that `evidence` leaves out."""
    result = _revised(tx, evidence, read_revision(tx, evidence.question.uid, None), cause)
    delete_derived(tx, evidence.question.uid)
    write_derived(tx, evidence, result, pending)
    return result


def reweigh(tx: Transaction, evidence: Evidence, latest: QuestionResult, cause: str) -> Result:
    """`rescore` where no evidence has changed since `latest`, so that the graph can mostly stay."""
    result = _revised(tx, evidence, latest, cause)
    if not (in_place := same_graph(latest, result)):
        delete_derived(tx, evidence.question.uid)
    write_derived(tx, evidence, result, in_place=in_place)
    return result


def _score_first(tx: Transaction, evidence: Evidence, cause: str) -> None:
    write_derived(tx, evidence, _revised(tx, evidence, None, cause))


def _revised(
    tx: Transaction, evidence: Evidence, latest: QuestionResult | None, cause: str
) -> Result:
    weighting = evidence.weighting or SIMPLE
    result = revise(tx, evidence.question.uid, latest, derive(evidence), weighting, cause)
    restate(tx, evidence, result)
    return result


def restate(tx: Transaction, evidence: Evidence, result: Result) -> None:
    """Record how the entries of the audit log stand, now that `result` is the latest."""
    if log := with_states(evidence.log, result, evidence.weighting or SIMPLE):
        write_states(tx, evidence.question.uid, log, latest_review(log))
