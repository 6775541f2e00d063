"""Settle whether a question is open-ended. Its first verdicts do that, unless its owner says."""

from dataclasses import replace

from reasoning_consensus.records.evidence import GIVEN, Evidence, Extraction, Trace
from reasoning_consensus.verdicts.answers import answer_key
from reasoning_consensus.verdicts.open_ended import is_evidently_open, with_position


def settle(stored: Evidence, submitted: Evidence) -> tuple[Evidence, Evidence]:
    """Both, with their verdicts and gold answers as the question is to compare them."""
    open_ended = submitted.question.open_ended
    if open_ended is None:
        open_ended = stored.question.open_ended
    if open_ended is None and _opens(stored, submitted):
        open_ended = True
    submitted = compared(submitted, open_ended)
    if stored.traces and bool(open_ended) != bool(stored.question.open_ended):
        stored = replace(stored, traces=tuple(map(_unplaced, stored.traces)))
        # Verdicts are now read another way, so those of the line replace the stored ones.
        traces = tuple(replace(trace, verdict_given=True) for trace in submitted.traces)
        submitted = replace(submitted, traces=traces)
    if open_ended != stored.question.open_ended:
        stored = compared(stored, open_ended)
    return stored, submitted


def _opens(stored: Evidence, submitted: Evidence) -> bool:
    """Once a verdict is stored it is settled, and an export must give its result again."""
    if submitted.exported or not submitted.traces or any(t.verdict_key for t in stored.traces):
        return False
    traces = {trace.id: trace for trace in (*stored.traces, *submitted.traces)}
    gold = submitted.gold or stored.gold
    return is_evidently_open(replace(submitted, traces=tuple(traces.values()), gold=gold))


def compared(evidence: Evidence, open_ended: bool | None) -> Evidence:
    """No key tells whether a position is the gold answer, so an open question has none."""
    question = replace(evidence.question, open_ended=open_ended)
    if open_ended:
        traces = tuple(with_position(trace, question.text) for trace in evidence.traces)
        return replace(evidence, question=question, traces=traces, gold_key=None)
    return replace(
        evidence, question=question, gold_key=answer_key(evidence.gold, question.choices)
    )


def for_another_verdict(extraction: Extraction, old_key: str | None) -> Extraction | None:
    """An extractor's DAG is made again. A given one stays, but leaves the old answer's claim."""
    if extraction.extractor != GIVEN:
        return None
    if not (extraction.dag and old_key):
        return extraction
    nodes = tuple(
        step.model_copy(update={"cluster": None}) if step.type == "Conclusion" else step
        for step in extraction.dag.nodes
    )
    return replace(extraction, dag=extraction.dag.model_copy(update={"nodes": nodes}))


def _unplaced(trace: Trace) -> Trace:
    extraction = trace.extraction and for_another_verdict(trace.extraction, trace.verdict_key)
    return replace(trace, extraction=extraction)
