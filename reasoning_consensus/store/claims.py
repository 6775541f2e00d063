"""Write a result into the graph as claims, bundles and proofs."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from reasoning_consensus.records.evidence import REJECTED, Evidence, Trace
from reasoning_consensus.records.ids import uid
from reasoning_consensus.records.results import (
    Answer,
    Bundle,
    Claim,
    Decision,
    Departure,
    Dispute,
    Result,
)
from reasoning_consensus.records.weightings import SIMPLE
from reasoning_consensus.scoring.overrides import Overruled
from reasoning_consensus.store.database import Transaction
from reasoning_consensus.store.revisions import headline
from reasoning_consensus.store.traces import caption, trace_uid

_Row = dict[str, object]
_Uids = Mapping[str, str]  # by id


def delete_derived(tx: Transaction, question_uid: str) -> None:
    tx.run("delete_derived", uid=question_uid)


def same_graph(one: Result, other: Result) -> bool:
    """Whether their claims and bundles differ in properties alone."""

    def outline(result: Result) -> tuple[object, object]:
        claims = {claim.id: (claim.type, claim.steps_hash) for claim in result.claims}
        return claims, {bundle.id: (bundle.dropped, bundle.trace_ids) for bundle in result.bundles}

    return outline(one) == outline(other)


def write_derived(
    tx: Transaction,
    evidence: Evidence,
    result: Result,
    pending: Sequence[str],
    in_place: bool,
) -> None:
    """The question has no claims, or `in_place` those of a result with the `same_graph`.

    `pending` are the causes of work that the result does not yet include.
    """
    question = evidence.question.uid
    traces = {trace.id: trace_uid(question, trace.id) for trace in evidence.traces}
    claims = {claim.id: uid("c", question, claim.id) for claim in result.claims}
    bundles = {bundle.id: uid("b", question, bundle.id) for bundle in result.bundles}
    outcome = evidence.outcome(result.consensus.key if result.consensus else None)
    discards = {discard.trace_id: discard.reason for discard in result.discarded}
    decision = result.decision or Decision()
    roles = _roles(decision)
    keys = _position_keys(evidence) if result.open_ended else {}

    tx.run(
        "write_summary",
        uid=question,
        summary=headline(result)
        | {
            "revision": result.revision,
            "outcome": outcome,
            "decisive_exact": decision.decisive_exact,
            "rival": decision.parting and decision.parting.rival,
        },
        causes=list(pending),
        traces=[
            _trace(evidence, t, traces, discards.get(t.id)) | keys.get(t.id, {})
            for t in evidence.traces
        ],
    )
    claim_rows = [_claim(c, claims) | roles[c.id] for c in result.claims]
    bundle_rows = [_bundle(b, bundles, claims, traces) for b in result.bundles]
    if in_place:
        properties = [row["properties"] for row in bundle_rows]
        tx.run("update_derived", uid=question, claims=claim_rows, bundles=properties)
    else:
        moved = _moved(evidence) if result.overridden else {}
        tx.run("write_claims", uid=question, claims=claim_rows, claim_uids=claims, moved=moved)
        tx.run("write_bundles", bundles=bundle_rows)
    tx.run(
        "write_answers",
        uid=question,
        answers=[
            _answer(evidence, answer, rank, claims, bundles)
            for rank, answer in enumerate(result.answers, start=1)
        ],
    )
    if result.disputes or result.departures:
        tx.run(
            "write_disputes",
            disputes=[_dispute(d, rank, claims) for rank, d in enumerate(result.disputes, start=1)],
            departures=[_departure(d, traces, claims) for d in result.departures if d.claim],
        )


def _dispute(dispute: Dispute, rank: int, claims: _Uids) -> _Row:
    properties = dispute.model_dump(include={"strength", "by", "settled"}) | {"rank": rank}
    return {"claims": [claims[claim] for claim in dispute.claims], "properties": properties}


def _departure(departure: Departure, traces: _Uids, claims: _Uids) -> _Row:
    return {
        "trace": traces[departure.trace_id],
        "claim": claims[departure.claim or ""],
        "properties": departure.model_dump(include={"span", "sign", "instead"}),
    }


def _trace(evidence: Evidence, trace: Trace, traces: _Uids, discard: str | None) -> _Row:
    return {
        "uid": traces[trace.id],
        "scored": discard is None,
        "discard_reason": discard,
        "rejected": discard == REJECTED,
        "vote": (evidence.weighting or SIMPLE).vote(trace.model),
        "outcome": evidence.outcome(trace.verdict_key),
    }


def _position_keys(evidence: Evidence) -> dict[str, _Row]:
    """Analysts compare `verdict_key`, so it becomes the position's. The verdict's own is kept."""
    held = Overruled(evidence).traces
    return {
        trace.id: {"verdict_key": held[trace.id].verdict_key, "own_key": trace.verdict_key}
        for trace in evidence.traces
        if trace.id in held
    }


def _claim(claim: Claim, claims: _Uids) -> _Row:
    row = claim.model_dump(exclude={"passages", "contradicts", "steps_hash"}) | {
        "uid": claims[claim.id],
        "name": caption(claim.text),
        "models": list(claim.models),
    }
    if (passages := claim.passages) is None:
        return row
    return row | {
        "source": claim.source,
        "contradicts": [passage.text for passage in claim.contradicts] or None,
        "passages": [passage.text for passage in passages],
        "passage_parts": [passage.part for passage in passages],
        "passage_matches": [passage.match for passage in passages],
        "passage_starts": [passage.span[0] for passage in passages],
        "passage_ends": [passage.span[1] for passage in passages],
    }


def _roles(decision: Decision) -> dict[str, _Row]:
    """Each claim's part in deciding the answer. After a search cut short, some are unknown."""
    usual: _Row = {"decisive": False if decision.decisive_exact else None, "weakest_link": False}
    roles: dict[str, _Row] = defaultdict(usual.copy)
    for decisive in decision.decisive:
        roles[decisive.claim] |= {"decisive": True, "answer_if_rejected": decisive.answer}
    if decision.weakest_link:
        roles[decision.weakest_link.claim]["weakest_link"] = True
    if parting := decision.parting:
        for side, ids in (
            ("shared", parting.shared),
            ("consensus", parting.consensus_claims),
            ("rival", parting.rival_claims),
        ):
            for id in ids:
                roles[id]["parting"] = side
    return roles


def _moved(evidence: Evidence) -> dict[str, dict[str, _Row]]:
    overruled = Overruled(evidence)
    moved: dict[str, dict[str, _Row]] = defaultdict(dict)
    for (trace, step), move in overruled.moves.items():
        why = move and {"judge": "auditor", **move._asdict()}
        moved[trace][step] = {"claim": overruled.claim_of[trace, step], "why": why}
    return dict(moved)


def _bundle(bundle: Bundle, bundles: _Uids, claims: _Uids, traces: _Uids) -> _Row:
    size, supports = len(bundle.premises), bundle.kind == "support"
    name = "unless" if not supports else "AND" if size > 1 else "so" if size else "stated"
    return {
        "type": "DROPPED" if bundle.dropped else "SUPPORTS" if supports else "DEFEATS",
        "target": claims[bundle.target],
        "premises": [claims[premise] for premise in bundle.premises],
        "traces": [traces[trace] for trace in bundle.trace_ids],
        "properties": bundle.model_dump(include={"id", "kind", "strength", "mass", "traces"})
        | {
            "uid": bundles[bundle.id],
            "name": name,
            "size": size,
            "models": list(bundle.models),
        },
    }


def _answer(evidence: Evidence, answer: Answer, rank: int, claims: _Uids, bundles: _Uids) -> _Row:
    own = answer.model_dump(
        include={"label", "key", "share", "net_support", "top_proofs_exact", "barred", "confidence"}
    )
    own["rank"] = None if answer.barred else rank  # so rank 1 is always the consensus
    return {
        "claim": claims[answer.claim],
        "properties": own | {"outcome": evidence.outcome(answer.key)},
        "proofs": [
            {
                "bundles": [bundles[bundle] for bundle in proof.bundles],
                "properties": proof.model_dump(include={"score", "traces", "stitched", "model"})
                | {
                    "uid": uid("p", evidence.question.uid, answer.key, kind, number),
                    "name": f"top {number}" if kind == "top" else kind,
                    "kind": kind,
                    "rank": number,
                },
            }
            for kind, number, proof in answer.proofs
        ],
    }
