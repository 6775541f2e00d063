"""The evidence behind one revision of a question, without what has arrived since."""

from collections.abc import Sequence
from dataclasses import replace

from reasoning_consensus.errors import ConflictError
from reasoning_consensus.records.evidence import Evidence, Trace
from reasoning_consensus.records.log import Entry, is_about_review, overrides_in_force
from reasoning_consensus.records.results import QuestionResult
from reasoning_consensus.scoring.derive import derive
from reasoning_consensus.scoring.reviews import result_hash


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
