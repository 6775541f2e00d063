"""A question's steps as the embed and merge stages see them, and the clusters that they get."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from reasoning_consensus.records.dags import StepType
from reasoning_consensus.records.evidence import Evidence, Trace
from reasoning_consensus.records.findings import Findings
from reasoning_consensus.records.questions import Question
from reasoning_consensus.records.recipes import Stage
from reasoning_consensus.scoring.overrides import Overruled
from reasoning_consensus.store.database import Database, Transaction
from reasoning_consensus.store.locking import read_whole
from reasoning_consensus.store.traces import (
    caption,
    findings_from,
    question_from,
    sides_property,
    trace_uid,
)
from reasoning_consensus.store.vectors import for_embedder

SAME_ANSWER = "same answer"  # stands for the judge of a Conclusion that its key has placed


class StoredStep(NamedTuple):
    uid: str
    trace: str
    verdict_key: str | None
    type: StepType
    text: str
    cluster: str | None
    embedded: bool
    merged: bool  # False for a given cluster too, until the merge stage has recorded it
    id: str  # within its trace
    position: str | None = None  # its trace's verdict, on a Conclusion of an open-ended question


class Steps(NamedTuple):
    question: Question
    version: str
    stage: Stage | None
    findings: Findings | None
    steps: list[StoredStep]


class Membership(NamedTuple):
    step: str
    cluster: str
    judge: str
    how: str  # it was placed; the graph calls this `verdict`
    matched: str
    similarity: float | None  # None: measured from the stored vectors


def read_steps(db: Database, uid: str) -> Steps | None:
    def read(tx: Transaction) -> Steps:
        [(question, version, stage, findings, rows)] = tx.run("read_steps", uid=uid)
        steps = [StoredStep(*row) for row in rows]
        return Steps(question_from(question), version, stage, findings_from(findings), steps)

    return read_whole(db, uid, read)


def read_judges(tx: Transaction, uid: str) -> set[str]:
    """Who placed the question's steps."""
    return {row["judge"] for row in tx.run("read_judges", uid=uid)}


def clear_clusters(tx: Transaction, uid: str, given_too: bool) -> None:
    tx.run("clear_clusters", uid=uid, given_too=given_too)


def set_clusters(tx: Transaction, embedder: str, memberships: Sequence[Membership]) -> None:
    tx.run_text(for_embedder("set_clusters", embedder), rows=[m._asdict() for m in memberships])


def set_findings(tx: Transaction, uid: str, findings: Findings) -> None:
    tx.run("set_findings", uid=uid, findings=findings.model_dump_json())


def write_keys(tx: Transaction, before: Evidence, after: Evidence) -> None:
    uid = after.question.uid
    pairs = list(zip(before.traces, after.traces, strict=True))
    keys = [
        {"uid": trace_uid(uid, new.id), "old": old.verdict_key, "new": new.verdict_key}
        for old, new in pairs
        if old.verdict_key != new.verdict_key
    ]
    tx.run("set_keys", uid=uid, gold_key=after.gold_key, traces=keys)
    if rows := [_conclusion(uid, old, new) for old, new in pairs if old.dag != new.dag]:
        tx.run("move_conclusions", uid=uid, traces=rows, judge=SAME_ANSWER)


def _conclusion(question_uid: str, old: Trace, new: Trace) -> dict[str, object]:
    assert old.dag
    assert new.dag
    step = new.dag.conclusion
    is_reworded = step.text != old.dag.conclusion.text
    return {
        "uid": trace_uid(question_uid, new.id),
        "step": {"cluster": step.cluster, "text": step.text, "name": caption(step.text)},
        "dag": json.dumps(new.dag.model_dump(mode="json")) if is_reworded else None,
    }


def with_sides(tx: Transaction, evidence: Evidence) -> Evidence:
    """With the side of each split and join that the steps which came later are on. It only reads.

    A side is worked out from the step that merging matched, and is then kept with its own trace as
    evidence. So it outlasts the deletion of that other step, and travels in an export.
    """
    if not any(entry.action in ("split", "join") for entry in evidence.log):
        return evidence
    rows = tx.run("read_matches", uid=evidence.question.uid)
    sides = Overruled(evidence, {tuple(step): tuple(matched) for step, matched in rows}).sides()
    traces = (replace(trace, sides=sides.get(trace.id, ())) for trace in evidence.traces)
    return replace(evidence, traces=tuple(traces))


def record_sides(tx: Transaction, evidence: Evidence) -> Evidence:
    """The same, and stored. The caller holds the lock."""
    sided = with_sides(tx, evidence)
    rows = [
        {"uid": trace_uid(evidence.question.uid, new.id), **sides_property(new)}
        for old, new in zip(evidence.traces, sided.traces, strict=True)
        if old.sides != new.sides
    ]
    if rows:
        tx.run("set_sides", traces=rows)
    return sided
