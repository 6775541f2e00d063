"""The score stage: derive the result from the evidence, all under the question's lock."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from reasoning_consensus.ingest.rekeying import rekey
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
from reasoning_consensus.store.sides import record_sides

if TYPE_CHECKING:  # auditors rescore too, and should not wait for the models' libraries to load
    from reasoning_consensus.ingest.job import Job


async def score(job: "Job") -> None:
    def write(tx: Transaction, state: Locked) -> None:
        if state.stage == "score" and (evidence := read_evidence(tx, job.uid)):
            cause = ", ".join(state.causes)
            latest = read_revision(tx, job.uid, None) if state.revision else None
            rescore(tx, rekey(tx, evidence), latest, cause)
            record_change(tx, job.uid, "rescored" if state.revision else "completed", cause)

    await job.write(write)


def rescore(
    tx: Transaction,
    evidence: Evidence,
    latest: QuestionResult | None,
    cause: str,
    *,
    pending: Sequence[str] = (),
    reweighing: bool = False,
) -> Result:
    """The caller holds the lock, and has read `latest` under it; None if it was never scored.

    `pending` are the causes of work that `evidence` leaves out. When `reweighing`, only the
    weighting has changed since `latest`, so the graph can mostly stay.
    """
    evidence = record_sides(tx, evidence)
    uid, weighting = evidence.question.uid, evidence.weighting or SIMPLE
    result = revise(tx, uid, latest, derive(evidence), weighting, cause)
    restate(tx, evidence, result)
    in_place = reweighing and latest is not None and same_graph(latest, result)
    if latest and not in_place:
        delete_derived(tx, uid)
    write_derived(tx, evidence, result, pending, in_place)
    return result


def restate(tx: Transaction, evidence: Evidence, result: Result) -> None:
    """Record how the entries of the audit log stand, now that `result` is the latest."""
    if log := with_states(evidence.log, result, evidence.weighting or SIMPLE):
        write_states(tx, evidence.question.uid, log, latest_review(log))
