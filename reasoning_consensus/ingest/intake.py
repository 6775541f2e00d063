"""Take a submitted question into the store. Only what is new or different changes anything."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

from reasoning_consensus.formats.jsonl import FieldError
from reasoning_consensus.ingest.checks import check_clusters, check_size
from reasoning_consensus.records.evidence import GIVEN, Evidence, Extraction, Trace
from reasoning_consensus.records.recipes import DEFAULT_TOP_K, SIMPLE, Recipe
from reasoning_consensus.store import evidence as store
from reasoning_consensus.store.database import Database, Transaction
from reasoning_consensus.store.locking import advance


class Admission(NamedTuple):
    has_work: bool  # False where the question was done, and nothing in the submission is new
    traces_added: int
    models: set[str]  # of all its traces


def admit(db: Database, submitted: Evidence, recipe: Recipe) -> Admission:
    """Durable on return. Raises FieldError, and stores nothing, if it contradicts the store."""
    return db.write(partial(_admit, submitted, recipe))


def _admit(submitted: Evidence, recipe: Recipe, tx: Transaction) -> Admission:
    question = submitted.question
    status = store.open_question(tx, question, recipe)
    stored = (status and store.read_evidence(tx, question.uid)) or Evidence(question=question)
    if stored.question != question:
        raise FieldError(
            "id",
            f"{question.id!r} is already stored in {question.collection!r} with another question, "
            "context or choices; give this one another id or collection, or delete that one",
        )

    known = {trace.id: trace for trace in stored.traces}
    added = [trace for trace in submitted.traces if trace.id not in known]
    updates = [_updated(known[t.id], t) for t in submitted.traces if t.id in known]
    changed = [trace for trace in updates if trace != known[trace.id]]
    redone = [trace for trace in changed if _needs_redoing(known[trace.id], trace)]
    merged = Evidence(
        question=question,
        traces=(*(known | {trace.id: trace for trace in changed}).values(), *added),
        gold=submitted.gold or stored.gold,
        gold_key=submitted.gold_key or stored.gold_key,
        weighting=submitted.weighting or stored.weighting or SIMPLE,
        top_k=submitted.top_k or stored.top_k or DEFAULT_TOP_K,
        metadata=stored.metadata | submitted.metadata,
    )
    models = {trace.model for trace in merged.traces}
    if merged == stored and status != "failed":
        return Admission(has_work=status != "done", traces_added=0, models=models)

    check_size(merged.traces)
    check_clusters(merged.traces)
    store.update_question(tx, merged, _causes(stored, merged, len(added), len(changed)))
    store.add_traces(tx, question.uid, added, first=len(known))
    if changed:
        store.update_traces(tx, question.uid, changed, redo={trace.id for trace in redone})
    store.add_extractions(tx, question.uid, added + redone)
    advance(tx, question.uid)
    return Admission(has_work=True, traces_added=len(added), models=models)


def _updated(old: Trace, new: Trace) -> Trace:
    """A verdict or a DAG that is given corrects the stored one."""
    trace = replace(old, metadata=old.metadata | new.metadata)
    if new.verdict_given:
        trace = replace(trace, verdict=new.verdict, verdict_key=new.verdict_key)
    if _adds_to(old.extraction, new.extraction):
        return replace(trace, extraction=new.extraction)
    if old.extraction and trace.verdict_key != old.verdict_key:
        return replace(trace, extraction=_for_another_verdict(old.extraction, old.verdict_key))
    return trace


def _for_another_verdict(extraction: Extraction, old_key: str | None) -> Extraction | None:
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


def _needs_redoing(old: Trace, new: Trace) -> bool:
    return (old.verdict_key, old.extraction) != (new.verdict_key, new.extraction)


def _adds_to(old: Extraction | None, new: Extraction | None) -> bool:
    """The stored DAG over again, with or without the clusters that it has got, adds nothing."""
    if not (old and new):
        return new is not None
    if not (old.dag and new.dag):
        return (old.error, old.dag_json()) != (new.error, new.dag_json())
    clusters = {step.id: step.cluster for step in old.dag.nodes}
    return old.dag.nodes != tuple(
        step.model_copy(update={"cluster": step.cluster or clusters.get(step.id)})
        for step in new.dag.nodes
    )


def _causes(old: Evidence, new: Evidence, added: int, changed: int) -> list[str]:
    happened = {
        f"{added} trace{'s' * (added != 1)} added": added,
        f"{changed} trace{'s' * (changed != 1)} corrected": changed,
        "weighting changed": old.traces and old.weighting != new.weighting,
        "top_k changed": old.traces and old.top_k != new.top_k,
        "gold answer changed": old.traces and old.gold_key != new.gold_key,
    }
    return [cause for cause, did in happened.items() if did]
