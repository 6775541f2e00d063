"""Erase one trace, with all that quotes it, and score its question again. No model is called."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from reasoning_consensus.audit.history import is_merged
from reasoning_consensus.errors import NotFoundError
from reasoning_consensus.ingest.stages.score import rekey, rescore
from reasoning_consensus.merging.wordings import wording
from reasoning_consensus.records.audit_log import Entry, amended, chain_fault, next_entry
from reasoning_consensus.records.evidence import Evidence, Trace
from reasoning_consensus.records.findings import wording_key
from reasoning_consensus.records.results import QuestionResult
from reasoning_consensus.store.audit_entries import amend_entries, append_entries
from reasoning_consensus.store.catalog import refuse_reviewed
from reasoning_consensus.store.database import Transaction
from reasoning_consensus.store.locking import Locked, lock, present
from reasoning_consensus.store.revisions import read_revision, record_change
from reasoning_consensus.store.steps import record_sides, set_findings
from reasoning_consensus.store.traces import (
    erase_evidence,
    erase_revisions,
    read_evidence,
    update_metadata,
)
from reasoning_consensus.store.work import advance, resume

ERASED_REASON = "[erased with a trace]"
_CAUSE = "trace deleted"
_QUOTE_WORDS = 3


def erase_trace(uid: str, id: str, reviewed: bool, by: str, tx: Transaction) -> QuestionResult:
    """The question as it then stands."""
    state, before = present(lock(tx, uid), uid), present(read_evidence(tx, uid), uid)
    trace = next((trace for trace in before.traces if trace.id == id), None)
    if not trace:
        raise NotFoundError(
            f"{before.question.id!r} has no trace {id!r}. "
            "`consensus audit explain` lists a question's traces."
        )
    if not reviewed:
        refuse_reviewed(tx, uid)

    record_sides(tx, before)  # while the steps that later ones were matched with are still there
    left = replace(before, traces=tuple(other for other in before.traces if other is not trace))
    changed = _without_quotes(left, trace)
    # Vouching for the new text of an entry that was tampered with would hide that.
    vouched = [] if chain_fault(before.log, before.log_head) else changed
    entry = next_entry(
        before.log,
        before.log_head,
        "delete_trace",
        amends=vouched,
        by=by,
        trace=id,
        revision=state.revision,
        question_hash=before.question.content_hash,
    )
    amend_entries(tx, uid, changed)
    append_entries(tx, uid, [entry])
    models = sorted(row["uid"] for row in tx.run("question_models", uid=uid))
    wordings = {wording(text) for other in left.traces for text in _shown(other)}
    erase_evidence(tx, uid, id, wordings)
    if left.findings:
        set_findings(tx, uid, left.findings.about(set(map(wording_key, wordings))))
    update_metadata(tx, uid, left.metadata_without([trace]))
    _score(tx, uid, state)
    numbers = {entry.number for entry in changed}
    reasons = {e.reason for e in before.log if e.number in numbers and e.reason} - {ERASED_REASON}
    erase_revisions(tx, uid, state.revision, [id, *reasons])
    tx.run("delete_unused_models", uids=models)
    after = read_revision(tx, uid, None)
    if after.revision != state.revision:
        record_change(tx, uid, "rescored" if state.revision else "completed", after.cause)
    return after


def _score(tx: Transaction, uid: str, before: Locked) -> None:
    """The result in the graph quotes the trace, so it cannot wait for unfinished work."""
    resume(tx, uid)
    state, evidence = lock(tx, uid), read_evidence(tx, uid)
    assert state
    assert evidence
    latest = read_revision(tx, uid, None)
    if state.stage == "score" or (before.revision and not state.stage):
        rescore(tx, rekey(tx, evidence), latest, ", ".join([*state.causes, _CAUSE]))
        advance(tx, uid)
    elif before.revision:
        ready = replace(evidence, traces=tuple(filter(is_merged, evidence.traces)))
        rescore(tx, ready, latest, _CAUSE, pending=state.causes or [_CAUSE])


def _without_quotes(left: Evidence, trace: Trace) -> list[Entry]:
    """The entries that change. They go on applying to the steps of other traces."""
    question = left.question
    others = [question.text, question.context or "", *question.choices]
    others += (text for other in left.traces for text in (other.text, *_shown(other)))
    texts = [trace.text, *_shown(trace), *map(str, trace.metadata.values())]
    own = _phrases(texts) - _phrases(others) if left.log else set()
    about: set[int | None] = set()
    changed = []
    for entry in left.log:
        steps = tuple(tuple(a for a in group if a.trace != trace.id) for group in entry.steps)
        loses_group = any(old and not new for old, new in zip(entry.steps, steps, strict=True))
        if entry.trace == trace.id or loses_group or entry.undoes in about:
            about.add(entry.number)
        reason = entry.reason
        if reason and (entry.number in about or own & _phrases([reason])):
            reason = ERASED_REASON
        if (steps, reason) != (entry.steps, entry.reason):
            changed.append(amended(entry, steps, reason))
    return changed


def _shown(trace: Trace) -> Iterator[str]:
    yield trace.verdict or ""
    yield from (step.text for step in (trace.dag.nodes if trace.dag else ()))


def _phrases(texts: Iterable[str]) -> set[tuple[str, ...]]:
    """Each word, and each run of a few."""
    return {
        tuple(words[start : start + size])
        for words in (re.findall(r"\w+", text.casefold()) for text in texts)
        for size in (1, _QUOTE_WORDS)
        for start in range(len(words) - size + 1)
    }
