"""Questions, traces and extractions, in and out of the graph.

Metadata is kept whole as JSON. Its flat fields are also properties, to filter on.
"""

import json
import re
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import asdict
from typing import Any

from pydantic_core import to_json

from reasoning_consensus.records.audit_log import Side
from reasoning_consensus.records.dags import Dag
from reasoning_consensus.records.endings import CutOff
from reasoning_consensus.records.evidence import (
    Evidence,
    Extraction,
    Metadata,
    Missing,
    Sampling,
    Trace,
)
from reasoning_consensus.records.findings import Findings
from reasoning_consensus.records.ids import uid
from reasoning_consensus.records.questions import Question
from reasoning_consensus.records.recipes import Recipe
from reasoning_consensus.records.results import SourceStep, StoredTrace, TraceStep
from reasoning_consensus.records.weightings import Weighting
from reasoning_consensus.store.audit_entries import entries_from
from reasoning_consensus.store.database import Transaction

_LENGTH = 60

PREFIX = "meta_"  # no property of ours starts with it
# Neo4j never forgets a property's name, and reads a node's properties one after another.
MAX_FIELDS = 100
MAX_NAME = 100
MAX_VALUE = 10_000  # characters


def caption(text: str) -> str:
    line = " ".join(text[: 4 * _LENGTH].split())
    return line if len(line) <= _LENGTH else line[: _LENGTH - 1].rstrip() + "…"


def metadata_properties(metadata: Mapping[str, object]) -> dict[str, object]:
    return {"metadata": json.dumps(metadata) if metadata else None, **_flat(metadata)}


def _flat(metadata: Mapping[str, object]) -> dict[str, object]:
    """Those of an object called `metadata` count too, after the others."""
    inner = metadata.get("metadata")
    flat: dict[str, object] = {}
    for field, value in [*metadata.items(), *(inner.items() if isinstance(inner, dict) else ())]:
        name = re.sub(r"\W+", "_", field.lower()).strip("_")
        if 0 < len(name) <= MAX_NAME and len(flat) < MAX_FIELDS and _is_property(value):
            flat.setdefault(PREFIX + name, value)
    return flat


def _is_property(value: object) -> bool:
    """A text, a number or a boolean, or a list of one of these."""
    items = value if isinstance(value, list) else [value]
    types = {type(item) for item in items}
    return (
        (types <= {int, float} or types in ({str}, {bool}))
        and all(abs(item) < 2**63 for item in items if isinstance(item, int))
        and sum(len(str(item)) for item in items) <= MAX_VALUE
    )


def trace_uid(question_uid: str, trace_id: str) -> str:
    return uid("t", question_uid, trace_id)


def open_question(tx: Transaction, question: Question) -> None:
    """Lock the question, which is created if it is new."""
    properties = asdict(question) | {"name": caption(question.id)}
    while not tx.run("open_question", uid=question.uid, properties=properties):
        pass  # it was deleted while this waited for its lock


def update_question(
    tx: Transaction,
    evidence: Evidence,
    causes: Sequence[str],
    recipe: Recipe | None = None,
    unsampled: Sequence[str] = (),
) -> None:
    """A `recipe` comes with the models of its panel that owe samples."""
    properties = {
        "open_ended": evidence.question.open_ended,
        "gold": evidence.gold,
        "gold_key": evidence.gold_key,
        "weighting_json": evidence.weighting and evidence.weighting.model_dump_json(),
        "top_k": evidence.top_k,
        "findings": evidence.findings and evidence.findings.model_dump_json(),
        **metadata_properties(evidence.metadata),
        **missing_properties(evidence.missing or ()),
        **saved_properties(evidence.saved or {}),
        **(recipe_properties(recipe) | {"unsampled": unsampled} if recipe else {}),
    }
    tx.run("update_question", uid=evidence.question.uid, properties=properties, causes=causes)


def update_metadata(tx: Transaction, question_uid: str, metadata: Metadata) -> None:
    tx.run("update_question", uid=question_uid, properties=metadata_properties(metadata), causes=[])


def missing_properties(missing: Sequence[Missing]) -> dict[str, object]:
    """Three lists in step, since a property cannot hold records."""
    return {
        "missing_models": [entry.model for entry in missing],
        "missing_samples": [entry.samples for entry in missing],
        "missing_reasons": [entry.reason for entry in missing],
    }


def missing_from(stored: Mapping[str, Any]) -> tuple[Missing, ...]:
    lists = (stored.get(name) or () for name in missing_properties(()))
    return tuple(Missing(model=m, samples=n, reason=r) for m, n, r in zip(*lists, strict=True))


def saved_properties(saved: Mapping[str, int]) -> dict[str, object]:
    return {"saved_models": [*saved] or None, "saved_samples": [*saved.values()] or None}


def saved_from(stored: Mapping[str, Any]) -> dict[str, int]:
    lists = (stored.get(name) or () for name in saved_properties({}))
    return dict(sorted(zip(*lists, strict=True)))


def sides_property(trace: Trace) -> dict[str, object]:
    return {"audit_sides": [side.model_dump_json() for side in trace.sides] or None}


def add_traces(tx: Transaction, question_uid: str, traces: Sequence[Trace], first: int) -> None:
    """`first` is the position of the first of them among the question's traces."""
    rows = [
        {
            "model_uid": uid("m", trace.model),
            "properties": _trace_properties(question_uid, trace) | {"position": position},
        }
        for position, trace in enumerate(traces, start=first)
    ]
    rows.sort(key=lambda row: str(row["model_uid"]))  # writers then lock models in one order
    if rows:
        tx.run("add_traces", uid=question_uid, traces=rows)


def update_traces(
    tx: Transaction, question_uid: str, traces: Sequence[Trace], redo: Set[str]
) -> None:
    """The traces whose ids are in `redo` lose their current extraction."""
    rows = [
        {"properties": _trace_properties(question_uid, t), "redo": t.id in redo} for t in traces
    ]
    tx.run("update_traces", traces=rows)


def add_extractions(tx: Transaction, question_uid: str, traces: Sequence[Trace]) -> None:
    """Store each trace's extraction, if it comes with one and has none yet."""
    if rows := [_extraction_row(question_uid, t, t.extraction) for t in traces if t.extraction]:
        tx.run("add_extractions", extractions=rows)


def earlier_extractions(
    tx: Transaction, question_uid: str, extractor: str
) -> dict[str, Extraction]:
    """The DAGs that this extractor once made for the traces' present verdicts, by trace id."""
    found = {}
    for id, stored in tx.run("earlier_extractions", uid=question_uid, extractor=extractor):
        dag = json.loads(stored)
        dag["nodes"] = [step | {"cluster": None} for step in dag["nodes"]]  # an export has some
        found[id] = Extraction(extractor=extractor, dag=Dag.model_validate(dag))
    return found


def read_evidence(tx: Transaction, question_uid: str) -> Evidence | None:
    rows = tx.run("read_evidence", uid=question_uid)
    if not rows:
        return None
    stored, traces, log = rows[0]
    weighting = stored.get("weighting_json")
    return Evidence(
        question=question_from(stored),
        traces=tuple(map(_trace_from, traces)),
        findings=findings_from(stored.get("findings")),
        missing=missing_from(stored),
        saved=saved_from(stored),
        gold=stored.get("gold"),
        gold_key=stored.get("gold_key"),
        weighting=Weighting.model_validate_json(weighting) if weighting else None,
        top_k=stored.get("top_k"),
        log=entries_from(log),
        log_head=stored.get("audit_head"),
        metadata=json.loads(stored.get("metadata") or "{}"),
    )


def findings_from(stored: str | None) -> Findings | None:
    return Findings.model_validate_json(stored) if stored else None


def question_from(stored: Mapping[str, Any]) -> Question:
    return Question(
        id=stored["id"],
        collection=stored["collection"],
        text=stored["text"],
        context=stored.get("context"),
        choices=tuple(stored["choices"]),
        open_ended=stored.get("open_ended"),
    )


def _trace_from(stored: Mapping[str, Any]) -> Trace:
    extraction = None
    if found := stored["extraction"]:
        dag = json.loads(found["dag"] or "null")
        if found["error"]:
            extraction = Extraction(
                extractor=found["extractor"], error=found["error"], invalid_dag=dag
            )
        else:
            clusters = dict(stored["clusters"])
            for step in dag["nodes"]:
                step["cluster"] = clusters.get(step["id"])
            extraction = Extraction(extractor=found["extractor"], dag=Dag.model_validate(dag))
    return Trace(
        id=stored["id"],
        model=stored["model"],
        text=stored["text"],
        verdict=stored["verdict"],
        verdict_key=stored["verdict_key"],
        ending=stored["ending"] and CutOff(stored["ending"]),
        sampling=stored["sampling"] and Sampling(**stored["sampling"]),
        extraction=extraction,
        sides=tuple(map(Side.model_validate_json, stored["audit_sides"] or ())),
        metadata=json.loads(stored["metadata"] or "{}"),
    )


def _trace_properties(question_uid: str, trace: Trace) -> dict[str, object]:
    return {
        "uid": trace_uid(question_uid, trace.id),
        "id": trace.id,
        "name": caption(trace.model),
        "model": trace.model,
        "text": trace.text,
        "verdict": trace.verdict,
        "verdict_key": trace.verdict_key,
        "ending": trace.ending and trace.ending.value,
        "own_key": None,  # see `_position_keys` in claims.py
        **sides_property(trace),
        **metadata_properties(trace.metadata),
        **(trace.sampling.model_dump() if trace.sampling else {}),
    }


def _extraction_row(question_uid: str, trace: Trace, extraction: Extraction) -> dict[str, object]:
    """The DAG is kept whole as it came, and unfolded into steps for walking and merging."""
    dag = extraction.dag_json()
    properties = {
        "name": caption(extraction.extractor),
        "extractor": extraction.extractor,
        "dag": None if dag is None else json.dumps(dag),
        "error": extraction.error,
        "verdict_key": trace.verdict_key,
    }
    extraction_uid = uid("x", question_uid, trace.id, extraction.extractor, dag, extraction.error)
    steps = extraction.dag.nodes if extraction.dag else ()
    at = {step.id: position for position, step in enumerate(steps)}
    return {
        "uid": extraction_uid,
        "trace": trace_uid(question_uid, trace.id),
        "verdict_key": trace.verdict_key,
        "properties": properties,
        "steps": [
            {
                "uid": uid("s", extraction_uid, step.id),
                "id": step.id,
                "position": at[step.id],
                "name": caption(step.text),
                "type": step.type,
                "text": step.text,
                "span": step.span,
                "cluster": step.cluster,
            }
            for step in steps
        ],
        "edges": [
            {"type": type, "premise": at[member], "target": at[step.id], "bundle": n}
            for step in steps
            for type, bundles in (("STEP_SUPPORTS", step.support), ("STEP_DEFEATS", step.defeats))
            for n, bundle in enumerate(bundles)
            for member in dict.fromkeys(bundle)
        ],
    }


def read_traces(tx: Transaction, uid: str, after: int, limit: int) -> list[StoredTrace]:
    """In the order given, from the one after position `after`."""
    return [
        StoredTrace(**trace, steps=_steps(dag, dict(claims)) if dag else [])
        for trace, dag, claims in tx.run("read_traces", uid=uid, after=after, limit=limit)
    ]


def read_sources(tx: Transaction, uid: str, claim: str) -> list[SourceStep]:
    return [SourceStep(**source) for [source] in tx.run("read_sources", uid=uid, claim=claim)]


def _steps(dag: str, claim_of: dict[str, str]) -> list[TraceStep]:
    return [
        TraceStep(**step.model_dump() | {"claim": claim_of.get(step.id)})
        for step in Dag.model_validate(json.loads(dag)).nodes
    ]


def erase_evidence(tx: Transaction, question_uid: str, trace: str, texts_left: Set[str]) -> None:
    """`texts_left` are the wordings that a judge may have been shown of the other traces."""
    tx.run("delete_trace", uid=question_uid, trace=trace)
    tx.run("delete_quoting_replies", uid=question_uid, texts=sorted(texts_left))


def erase_revisions(tx: Transaction, question_uid: str, last: int, quotes: Iterable[str]) -> None:
    """Those up to `last` in whose result one of `quotes` is a whole string."""
    as_json = [to_json(quote).decode() for quote in quotes]
    tx.run("erase_revisions", uid=question_uid, last=last, quotes=as_json)


def erased_samples(question: Mapping[str, Any]) -> frozenset[tuple[str, int]]:
    """The model and the number of each sample that was deleted, and is never to be taken again."""
    models, samples = question["erased_models"] or (), question["erased_samples"] or ()
    return frozenset(zip(models, samples, strict=True))


def none_erased(tx: Transaction, question_uid: str, traces: Set[str]) -> bool:
    """A model's reply about these traces may arrive after one has gone, and would quote it."""
    return any(row["found"] for row in tx.run("has_traces", uid=question_uid, traces=[*traces]))


def recipe_properties(recipe: Recipe) -> dict[str, object]:
    properties = asdict(recipe)
    panel = properties.pop("panel")
    return properties | {"panel_models": list(panel), "panel_samples": list(panel.values())}
