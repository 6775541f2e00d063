"""The score stage: derive the result from the evidence, all under the question's lock.

A late trace can join two answers or part them, and so can a release with better keys. Only the
Conclusions move, and by their keys alone, so that no model is needed.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from reasoning_consensus.records.dags import Step
from reasoning_consensus.records.evidence import Evidence, Trace
from reasoning_consensus.records.ids import digest
from reasoning_consensus.records.results import QuestionResult, Result
from reasoning_consensus.records.weightings import SIMPLE
from reasoning_consensus.scoring.derive import derive
from reasoning_consensus.scoring.overrides import latest_review, with_states
from reasoning_consensus.store.audit_entries import write_states
from reasoning_consensus.store.claims import delete_derived, same_graph, write_derived
from reasoning_consensus.store.database import Transaction
from reasoning_consensus.store.locking import Locked
from reasoning_consensus.store.revisions import read_revision, record_change, revise
from reasoning_consensus.store.steps import record_sides, write_keys
from reasoning_consensus.store.traces import read_evidence
from reasoning_consensus.verdicts.answers import with_keys
from reasoning_consensus.verdicts.values import value_of

if TYPE_CHECKING:  # auditors rescore too, and should not wait for the models' libraries to load
    from reasoning_consensus.ingest.stages.job import Job


_STATES = "The answer is "  # how the built-in extractor words a Conclusion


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


def rekey(tx: Transaction, before: Evidence) -> Evidence:
    """The caller holds the lock, and the question has no work left but scoring."""
    after = with_keys(before)
    if not (after.question.choices or after.question.open_ended):
        after = replace(after, traces=tuple(_regrouped(after.traces)))
    if after != before:
        write_keys(tx, before, after)
    return after


def _regrouped(traces: Sequence[Trace]) -> Iterator[Trace]:
    """No cluster holds two answers, and those that merely state one answer are one cluster."""
    scored = {t.id: (t, t.dag.conclusion) for t in traces if t.dag and t.verdict_key}
    stating = {(t.verdict_key, step.cluster) for t, step in scored.values() if _is_built_in(t)}
    groups: dict[tuple[str, str], list[str]] = defaultdict(list)
    for id, (trace, step) in scored.items():
        is_stating = (trace.verdict_key, step.cluster) in stating
        groups[trace.verdict_key or "", "" if is_stating else step.cluster or ""].append(id)

    cluster_of: dict[str, str] = {}
    for group in sorted(groups, key=lambda group: (-len(groups[group]), group)):
        held = Counter(scored[id][1].cluster or "" for id in groups[group])
        free = sorted(held.keys() - cluster_of.values(), key=lambda id: (-held[id], id))
        cluster = free[0] if free else "c" + digest(sorted(groups[group]), length=10)
        cluster_of |= dict.fromkeys(groups[group], cluster)

    for trace in traces:
        yield _concluding(trace, cluster_of[trace.id]) if trace.id in scored else trace


def _is_built_in(trace: Trace) -> bool:
    return bool(trace.extraction and trace.extraction.extractor.startswith("rules-"))


def _concluding(trace: Trace, cluster: str) -> Trace:
    assert trace.extraction
    assert trace.dag
    old = trace.dag.conclusion
    new = old.model_copy(update={"cluster": cluster, "text": _true_text(trace, old)})
    nodes = tuple(new if step is old else step for step in trace.dag.nodes)
    dag = trace.dag.model_copy(update={"nodes": nodes})
    return replace(trace, extraction=replace(trace.extraction, dag=dag))


def _true_text(trace: Trace, conclusion: Step) -> str:
    """The extractor `rules-1` wrote each verdict in lower case, which says bb of a trace's BB."""
    verdict = (trace.verdict or "").strip(". ")
    is_lowered = _is_built_in(trace) and conclusion.text == f"{_STATES}{verdict.casefold()}."
    if is_lowered and value_of(verdict) != value_of(verdict.casefold()):
        return f"{_STATES}{verdict}."
    return conclusion.text
