"""Change the keys of a question's verdicts, and the clusters of its Conclusions, in place."""

import json

from reasoning_consensus.records.evidence import Evidence, Trace
from reasoning_consensus.store.captions import caption
from reasoning_consensus.store.database import Transaction
from reasoning_consensus.store.evidence import trace_uid

SAME_ANSWER = "same answer"  # stands for the judge of a Conclusion that its key has placed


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
