"""Which side of each split and join the steps that came later are on.

A side is worked out from the step that merging matched, and is then kept with its own trace as
evidence. So it outlasts the deletion of that other step, and travels in an export.
"""

from dataclasses import replace

from reasoning_consensus.records.evidence import Evidence
from reasoning_consensus.scoring.overrides import Overruled
from reasoning_consensus.store.database import Transaction
from reasoning_consensus.store.evidence import sides_property, trace_uid


def with_sides(tx: Transaction, evidence: Evidence) -> Evidence:
    """With the sides that the stored matches give. It only reads."""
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
