"""A result as flat rows with short labels. To export a record's field, list it here."""

from collections import defaultdict
from collections.abc import Iterator

from reasoning_consensus.records.evidence import Evidence
from reasoning_consensus.records.ids import uid
from reasoning_consensus.records.results import Bundle, Result

Snapshot = tuple[Evidence, Result]
FlatRow = dict[str, object]

QUESTION_KEY: dict[str, type] = {"collection": str, "question_id": str, "question_uid": str}
QUESTION_COLUMNS: dict[str, type] = {
    "question": str,
    "status": str,
    "revision": int,
    "answer": str,
    "answer_text": str,
    "share": float,
    "confidence": float,
    "doubt": float,
    "tied": bool,
    "majority": str,
    "gold": str,
    "outcome": str,
    "weighting": str,
    "weighting_version": int,
    "rule": str,
    "overridden": bool,
    "unaltered_answer": str,
    "partial": bool,
    "traces_total": int,
    "traces_scored": int,
}
CLAIM_COLUMNS: dict[str, type] = {
    "claim_id": str,
    "claim_uid": str,
    "type": str,
    "text": str,
    "weight": float,
    "gate": str,
    "mass": float,
    "defeat_mass": float,
    "traces": int,
    "models": dict,
    "rank": int,
    "in_strongest_proof": bool,
    "rejected": bool,
    "decisive": bool,
    "source": str,
    "passages": list,
    "in_proof": bool,
    "contradicted_by": list,
}
BUNDLE_COLUMNS: dict[str, type] = {
    "bundle_id": str,
    "bundle_uid": str,
    "kind": str,
    "strength": float,
    "mass": float,
    "dropped": bool,
    "traces": int,
    "models": dict,
    "in_strongest_proof": bool,
    "in_proof": bool,
}


def question_row(evidence: Evidence, result: Result) -> FlatRow:
    question, best = evidence.question, result.consensus
    return result.model_dump(include=set(QUESTION_COLUMNS)) | {
        "collection": question.collection,
        "question_id": question.id,
        "question_uid": question.uid,
        "question": question.text,
        "share": best and best.share,
        "gold": evidence.gold,
        "outcome": evidence.outcome(best.key if best else None) if result.revision else None,
    }


def claim_rows(evidence: Evidence, result: Result) -> Iterator[FlatRow]:
    proof = set(result.consensus.strongest_proof.claims if result.consensus else ())
    ranks = {a.claim: rank for rank, a in enumerate(result.answers, start=1) if not a.barred}
    decisive = {found.claim for found in result.decision.decisive} if result.decision else set()
    otherwise = False if result.decision and result.decision.decisive_exact else None
    shown = set(result.consensus.shown_proof.claims if result.consensus else ())
    against = defaultdict(list)
    for dispute in result.disputes:
        for id, other in (dispute.claims, reversed(dispute.claims)):
            against[id].append(other)
    for claim in result.claims:
        yield claim.model_dump() | {
            "claim_id": claim.id,
            "claim_uid": uid("c", evidence.question.uid, claim.id),
            "rank": ranks.get(claim.id),
            "in_strongest_proof": claim.id in proof,
            "in_proof": claim.id in shown,
            "contradicted_by": against.get(claim.id),
            "decisive": claim.id in decisive or otherwise,
            "source": claim.source,
            "passages": None if claim.passages is None else [p.text for p in claim.passages],
        }


def bundle_rows(evidence: Evidence, result: Result) -> Iterator[FlatRow]:
    proof = set(result.consensus.strongest_proof.bundles if result.consensus else ())
    shown = set(result.consensus.shown_proof.bundles if result.consensus else ())
    for bundle in result.bundles:
        yield bundle.model_dump() | {
            "bundle_id": bundle.id,
            "bundle_uid": uid("b", evidence.question.uid, bundle.id),
            "in_strongest_proof": bundle.id in proof,
            "in_proof": bundle.id in shown,
        }


def shortened(text: str, length: int) -> str:
    """`text` on one line, cut with an ellipsis past `length` characters."""
    line = " ".join(text.split(maxsplit=length))
    return line if len(line) <= length else line[: length - 1].rstrip() + "…"


def bundle_label(bundle: Bundle) -> str:
    if bundle.kind == "defeat":
        return "unless"
    return "AND" if len(bundle.premises) > 1 else "so" if bundle.premises else "stated"
