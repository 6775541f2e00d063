"""Write a question as a line of the file format, with everything filled in."""

from typing import Any

from reasoning_consensus.formats.file_format import log_field
from reasoning_consensus.formats.gold import by_letter, two_readings
from reasoning_consensus.records.evidence import Evidence, Trace
from reasoning_consensus.records.results import Result


def export_line(evidence: Evidence, result: Result) -> dict[str, Any]:
    """Ingested into an empty store, it gives the same result with no extractor or judge."""
    question, calibration = evidence.question, evidence.calibration
    fields = {
        "id": question.id,
        "collection": question.collection,
        "context": question.context,
        "question": question.text,
        "choices": list(question.choices) or None,
        "open_ended": question.open_ended,
        "gold": _gold(evidence),
        "weighting": evidence.weighting and evidence.weighting.model_dump(exclude_none=True),
        "collection_calibration": calibration
        and calibration.model_dump(mode="json", exclude_none=True),
        "consensus_findings": evidence.findings
        and (evidence.findings.model_dump(mode="json", exclude_defaults=True) or None),
        "top_k": evidence.top_k,
        "missing_samples": [missing.model_dump() for missing in evidence.missing or ()] or None,
        "saved_samples": evidence.saved or None,
    }
    return {
        **_stated(fields),
        **evidence.metadata,
        "traces": [_trace(trace) for trace in evidence.traces],
        **log_field(evidence),
        "result": result.model_dump(mode="json"),
    }


def _gold(evidence: Evidence) -> str | None:
    gold, key, choices = evidence.gold, evidence.gold_key, evidence.question.choices
    return by_letter(key, choices) if gold and key and two_readings(gold, choices) else gold


def _trace(trace: Trace) -> dict[str, Any]:
    extraction = trace.extraction
    derived = {
        "sampling": trace.sampling and trace.sampling.model_dump(exclude_none=True),
        "dag": extraction and extraction.dag_json(),
        "extractor": extraction and extraction.extractor,
        "discarded": trace.discard_reason,
        "audit_sides": [side.model_dump(mode="json") for side in trace.sides] or None,
    }
    return {
        "trace_hash": trace.id,
        "model": trace.model,
        "text": trace.text,
        "answer": trace.verdict,
        **trace.metadata,
        **_stated(derived),
    }


def _stated(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}
