"""A question's evidence, traces and audit log as they stood at one of its revisions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from reasoning_consensus.errors import ConflictError
from reasoning_consensus.records.audit_log import Entry, is_about_review, overrides_in_force
from reasoning_consensus.records.audit_requests import Log
from reasoning_consensus.records.evidence import NO_VERDICT, Evidence, Trace
from reasoning_consensus.records.recipes import MAX_TRACES
from reasoning_consensus.records.results import QuestionResult, StoredTrace
from reasoning_consensus.scoring.derive import derive
from reasoning_consensus.scoring.overrides import (
    Overruled,
    Place,
    latest_review,
    result_hash,
    with_states,
)
from reasoning_consensus.store.audit_entries import read_log
from reasoning_consensus.store.database import Transaction
from reasoning_consensus.store.locking import present
from reasoning_consensus.store.revisions import read_revision
from reasoning_consensus.store.traces import read_evidence, read_traces


@dataclass(frozen=True)
class Moment:
    result: QuestionResult
    traces: list[StoredTrace]
    log: Log


def read_moment(tx: Transaction, uid: str, revision: int | None) -> Moment:
    """The latest revision's also has the traces that are yet to be scored."""
    result, log = read_revision(tx, uid, None), present(read_log(tx, uid), uid)
    traces = read_traces(tx, uid, after=-1, limit=MAX_TRACES)
    if revision in (None, result.revision):
        return Moment(result, traces, log)
    result, evidence = read_revision(tx, uid, revision), read_evidence(tx, uid)
    assert evidence
    then = as_of(evidence, result)
    entries = with_states([*_reviews_then(then.log, result)], result, result.votes)
    return Moment(
        result.model_copy(update={"review": latest_review(entries)}),
        [*_traces_then(traces, result, _claims_then(then, result))],
        log.model_copy(update={"entries": entries}),
    )


def log_at(tx: Transaction, uid: str, revision: int | None) -> Log:
    if _is_latest(tx, uid, revision):
        return present(read_log(tx, uid), uid)
    return read_moment(tx, uid, revision).log


def traces_at(
    tx: Transaction, uid: str, revision: int | None, after: int, limit: int
) -> list[StoredTrace]:
    """A page of them. Only an earlier revision needs them all read."""
    if _is_latest(tx, uid, revision):
        return read_traces(tx, uid, after, limit)
    return [t for t in read_moment(tx, uid, revision).traces if t.position > after][:limit]


def _is_latest(tx: Transaction, uid: str, revision: int | None) -> bool:
    return revision is None or revision == read_revision(tx, uid, None).revision


def _reviews_then(log: Sequence[Entry], result: QuestionResult) -> Iterator[Entry]:
    """The entries, each out of date only if it had lapsed by the time of `result`."""
    last_change = max((e.number for e in log if not is_about_review(e, log)), default=0)
    for entry in log:
        is_earlier = not entry.imported and entry.revision < result.revision
        lapsed = entry.number < last_change or (is_earlier and entry.state == "out of date")
        yield entry.model_copy(update={"state": "out of date" if lapsed else "recorded"})


def _claims_then(then: Evidence, result: QuestionResult) -> dict[Place, str]:
    """The claim of each step, for the claims whose steps are provably those of `result`."""
    unsided = replace(then, traces=tuple(replace(trace, sides=()) for trace in then.traces))
    found: dict[Place, str] = {}
    for overruled in map(Overruled, (then, unsided)):  # a side may have been recorded since
        for claim in result.claims:
            steps = overruled.scored_steps(claim.id)
            if steps and overruled.steps_hash(claim.id) == claim.steps_hash:
                found |= dict.fromkeys(steps, claim.id)
    return found


def _traces_then(
    traces: list[StoredTrace], result: QuestionResult, claim_of: dict[Place, str]
) -> Iterator[StoredTrace]:
    by_claim = {answer.claim: answer for answer in result.answers}
    answers = {
        id: by_claim[b.target] for b in result.bundles if b.target in by_claim for id in b.trace_ids
    }
    discards = {discard.trace_id: discard.reason for discard in result.discarded}
    for trace in traces:
        answer = answers.get(trace.id)
        if not (answer or trace.id in discards):
            continue
        steps = [
            s.model_copy(update={"claim": claim_of.get((trace.id, s.id))}) for s in trace.steps
        ]
        own = {"scored": bool(answer), "discard_reason": discards.get(trace.id), "steps": steps}
        if answer and answer.key != trace.verdict_key:  # corrected since, or its position regrouped
            own |= {"verdict": answer.label, "verdict_key": answer.key}
        elif discards.get(trace.id) == NO_VERDICT:
            own |= {"verdict": None, "verdict_key": None}
        yield trace.model_copy(update=own)


def settled(evidence: Evidence, latest: QuestionResult) -> Evidence:
    """Traces that are still being worked on hold up no auditor. A redo or a correction does."""
    if not latest.revision:
        raise ConflictError(
            f"{latest.id!r} has no result yet: it is {latest.status}. Ingest it, then try again."
        )
    if latest.status == "done":
        return evidence
    if _gives(earlier := _before_later_traces(evidence, latest), latest):
        return earlier
    raise ConflictError(
        f"{latest.id!r} is being reworked, so the claims of revision {latest.revision} may be "
        "about to go. Nothing was recorded. Let its ingest or redo finish, or run that again, "
        "and then look at the new result."
    )


def behind(evidence: Evidence, result: QuestionResult) -> Evidence | None:
    """The evidence that gives `result`. None if a correction or a redo has replaced some of it."""
    return earlier if _gives(earlier := as_of(evidence, result), result) else None


def as_of(evidence: Evidence, result: QuestionResult) -> Evidence:
    """Without the traces and the entries that came after `result`."""
    return replace(_before_later_traces(evidence, result), log=_log_as_of(evidence.log, result))


def _before_later_traces(evidence: Evidence, result: QuestionResult) -> Evidence:
    ids = {trace for bundle in result.bundles for trace in bundle.trace_ids}
    ids |= {discard.trace_id for discard in result.discarded}
    return replace(
        evidence,
        traces=tuple(trace for trace in evidence.traces if trace.id in ids),
        weighting=result.votes,
        missing=tuple(result.missing_samples),
        saved=result.saved_samples,
    )


def is_merged(trace: Trace) -> bool:
    return bool(trace.discard_reason or (trace.dag and all(s.cluster for s in trace.dag.nodes)))


def _gives(evidence: Evidence, result: QuestionResult) -> bool:
    if not all(map(is_merged, evidence.traces)):
        return False
    return result_hash(derive(evidence), result.votes) == result_hash(result, result.votes)


def _log_as_of(log: Sequence[Entry], result: QuestionResult) -> tuple[Entry, ...]:
    """The entries that led to `result`, and its reviews."""
    end = len(log)
    for place, entry in reversed([*enumerate(log)]):
        if not entry.imported:
            if entry.revision + (not is_about_review(entry, log)) <= result.revision:
                break
            end = place
    # An imported entry has another store's revision, so only the result can tell if it was there.
    applied = [override.entry for override in result.overrides]
    while end and [e.number for e in overrides_in_force(log[:end])] != applied:
        end -= 1
    return tuple(log[:end])
