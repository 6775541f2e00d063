"""Key a question's verdicts among each other, and keep its Conclusions in step with the keys.

A late trace can join two answers or part them, and so can a release with better keys. Only the
Conclusions move, and by their keys alone, so that no model is needed.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from reasoning_consensus.records.dags import Step
from reasoning_consensus.records.evidence import Evidence, Trace
from reasoning_consensus.records.ids import digest
from reasoning_consensus.store.database import Transaction
from reasoning_consensus.store.keys import write_keys
from reasoning_consensus.verdicts.keys import with_keys
from reasoning_consensus.verdicts.values import value_of

_STATES = "The answer is "  # how the built-in extractor words a Conclusion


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
