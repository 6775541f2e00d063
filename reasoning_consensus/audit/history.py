"""A question's traces and audit log as they stood at one of its revisions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from reasoning_consensus.audit.settled import as_of
from reasoning_consensus.records.audit import Log
from reasoning_consensus.records.evidence import NO_VERDICT, Evidence
from reasoning_consensus.records.log import Entry, is_about_review
from reasoning_consensus.records.recipes import MAX_TRACES
from reasoning_consensus.records.results import QuestionResult
from reasoning_consensus.records.sources import StoredTrace
from reasoning_consensus.scoring.overrides import Overruled, Place
from reasoning_consensus.scoring.reviews import latest_review, with_states
from reasoning_consensus.store.catalog import present
from reasoning_consensus.store.database import Transaction
from reasoning_consensus.store.evidence import read_evidence
from reasoning_consensus.store.log import read_log
from reasoning_consensus.store.revisions import read_revision
from reasoning_consensus.store.sources import read_traces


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
