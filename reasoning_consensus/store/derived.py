"""Write a result into the graph as claims, bundles and proofs, in place of the last one."""

from collections.abc import Mapping

from reasoning_consensus.records.evidence import Evidence, Trace
from reasoning_consensus.records.ids import uid
from reasoning_consensus.records.recipes import SIMPLE
from reasoning_consensus.records.results import Answer, Bundle, Claim, Result
from reasoning_consensus.store.captions import caption
from reasoning_consensus.store.database import Transaction
from reasoning_consensus.store.evidence import trace_uid
from reasoning_consensus.store.revisions import headline

_Row = dict[str, object]
_Uids = Mapping[str, str]  # by id


def write_derived(tx: Transaction, evidence: Evidence, result: Result) -> None:
    question = evidence.question.uid
    traces = {trace.id: trace_uid(question, trace.id) for trace in evidence.traces}
    claims = {claim.id: uid("c", question, claim.id) for claim in result.claims}
    bundles = {bundle.id: uid("b", question, bundle.id) for bundle in result.bundles}
    outcome = _outcome(result.answers[0].key if result.answers else None, evidence.gold_key)

    tx.run("delete_derived", uid=question)
    tx.run(
        "write_summary",
        uid=question,
        summary=headline(result) | {"revision": result.revision, "outcome": outcome},
        traces=[_trace(evidence, trace, traces) for trace in evidence.traces],
    )
    tx.run(
        "write_claims",
        uid=question,
        claims=[_claim(c, claims) for c in result.claims],
        claim_uids=claims,
    )
    tx.run("write_bundles", bundles=[_bundle(b, bundles, claims, traces) for b in result.bundles])
    tx.run(
        "write_answers",
        uid=question,
        answers=[
            _answer(evidence, answer, rank, claims, bundles)
            for rank, answer in enumerate(result.answers, start=1)
        ],
    )


def _outcome(key: str | None, gold_key: str | None) -> str | None:
    if key is None:
        return "no verdict"
    return gold_key and ("right" if key == gold_key else "wrong")


def _trace(evidence: Evidence, trace: Trace, traces: _Uids) -> _Row:
    return {
        "uid": traces[trace.id],
        "scored": trace.discard_reason is None,
        "discard_reason": trace.discard_reason,
        "vote": (evidence.weighting or SIMPLE).vote(trace.model),
        "outcome": _outcome(trace.verdict_key, evidence.gold_key),
    }


def _claim(claim: Claim, claims: _Uids) -> _Row:
    return claim.model_dump() | {
        "uid": claims[claim.id],
        "name": caption(claim.text),
        "models": list(claim.models),
    }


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
    proofs = [("strongest", 1, answer.strongest_proof)]
    proofs += [("top", number, proof) for number, proof in enumerate(answer.top_proofs, start=1)]
    own = answer.model_dump(include={"label", "key", "share", "net_support", "top_proofs_exact"})
    return {
        "claim": claims[answer.claim],
        "properties": own | {"rank": rank, "outcome": _outcome(answer.key, evidence.gold_key)},
        "proofs": [
            {
                "bundles": [bundles[bundle] for bundle in proof.bundles],
                "properties": proof.model_dump(include={"score", "traces", "stitched"})
                | {
                    "uid": uid("p", evidence.question.uid, answer.key, kind, number),
                    "name": "strongest" if kind == "strongest" else f"top {number}",
                    "kind": kind,
                    "rank": number,
                },
            }
            for kind, number, proof in proofs
        ],
    }
