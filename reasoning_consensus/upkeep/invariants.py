"""What must hold of one stored question, such as that its graph says what its result does.

An upgrade alone makes no difference: what a revision's release did not store is not expected.
"""

import math
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from reasoning_consensus.audit.history import is_merged
from reasoning_consensus.records.audit_log import chain_fault
from reasoning_consensus.records.evidence import Evidence, Trace
from reasoning_consensus.records.reports import CheckedPart
from reasoning_consensus.records.results import Result
from reasoning_consensus.records.weightings import SIMPLE
from reasoning_consensus.scoring.derive import derive
from reasoning_consensus.scoring.overrides import Overruled, latest_review, with_states
from reasoning_consensus.store.database import Transaction
from reasoning_consensus.store.inspection import Properties, Stored
from reasoning_consensus.store.revisions import headline, read_revision
from reasoning_consensus.store.traces import read_evidence

# Damage can give any property any type, and the readers expect none of it.
UNREADABLE = (ValueError, LookupError, TypeError, AttributeError)
_EXAMPLES = 3

Things = dict[str, Properties]  # by a name for people, such as "claim 'f'"

_CLAIM = {"type", "text", "weight", "gate", "mass", "defeat_mass", "traces", "models", "rejected"}
_BUNDLE = {"kind", "strength", "mass", "traces", "models", "target", "premises", "trace_ids"}
_ANSWER = {"key", "share", "net_support", "confidence"}
_PROOF = {"score", "traces", "stitched", "bundles"}


class Breach(NamedTuple):
    part: CheckedPart
    detail: str


def faults(tx: Transaction, uid: str, stored: Stored) -> list[Breach]:
    """At most one for each part. Nothing is recomputed from evidence that is damaged."""
    try:
        evidence = read_evidence(tx, uid)
        assert evidence
        damage = _fault("evidence", _evidence(stored, evidence))
    except UNREADABLE as error:
        return _fault("evidence", [f"it cannot be read ({_brief(error)})"])
    found = [
        *damage,
        *_fault("log", filter(None, [chain_fault(evidence.log, evidence.log_head)])),
        *_fault("state", _state(stored.question, bool(evidence.traces))),
        *_fault("vectors", _vectors(stored)),
    ]
    try:
        latest = read_revision(tx, uid, None).as_result()
    except UNREADABLE as error:
        return found + _fault("revision", [f"the latest cannot be read ({_brief(error)})"])

    revision, derived = [*_numbers(stored)], []
    expected = of_result(latest) if latest.revision else {"the headline": {}}
    if stored.question.get("status") == "done" and not damage:
        try:
            result = derive(evidence)
        except UNREADABLE as error:
            return found + _fault("evidence", [f"it cannot be scored ({_brief(error)})"])
        if any(not answer.proof for answer in latest.answers):
            _as_first_released(result, latest)
        recomputed = of_result(result)
        if latest.revision:
            headline = {"the headline": recomputed["the headline"]}
            own = [*differences(expected, recomputed)] or [
                *differences({"the headline": stored.revisions[-1]}, headline)
            ]
            revision += (f"in revision {latest.revision}, {difference}" for difference in own)
        expected = recomputed
        derived = [*_marks(stored, evidence, result), *_states(stored, evidence, result)]
    derived[:0] = differences(of_graph(stored), expected)
    return found + _fault("revision", revision) + _fault("derived", derived)


def _as_first_released(result: Result, stored: Result) -> None:
    """It had no typical proofs, and it counted the votes that overrides fell against the winner."""
    for answer in result.answers:
        answer.proof = None
    if result.overridden and result.confidence is not None:
        result.confidence, result.doubt = stored.confidence, stored.doubt
        for answer, old in zip(result.answers, stored.answers, strict=False):
            answer.confidence = old.confidence


def _fault(part: CheckedPart, details: Iterable[str]) -> list[Breach]:
    rest = iter(details)
    first, more = [*islice(rest, _EXAMPLES)], sum(1 for _ in rest)
    return [Breach(part, "; ".join(first) + f"; and {more:,} more" * bool(more))] if first else []


def _brief(error: Exception) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split())[:200]}"


def _evidence(stored: Stored, evidence: Evidence) -> Iterator[str]:
    """Each trace has its model, and steps that are its DAG's."""
    expected: Things = {}
    for position, trace in enumerate(evidence.traces):
        expected[f"trace {trace.id!r}"] = {
            "position": position,
            "models": [trace.model],
            "extractions": int(trace.extraction is not None),
        }
        expected |= _steps(trace, evidence.question.uid)
    yield from differences(_traces_and_steps(stored), expected)
    if stored.question.get("status") == "done":
        yield from (f"trace {t.id!r} is not merged" for t in evidence.traces if not is_merged(t))


def _steps(trace: Trace, question_uid: str) -> Things:
    return {
        _step_name(trace.id, step.id): {
            "type": step.type,
            "text": step.text,
            "span": step.span and list(step.span),
            "question": question_uid,
            "premises": [
                [edge, number, premise]
                for edge, bundles in (
                    ("STEP_SUPPORTS", step.support),
                    ("STEP_DEFEATS", step.defeats),
                )
                for number, bundle in enumerate(bundles)
                for premise in dict.fromkeys(bundle)
            ],
        }
        for step in (trace.dag.nodes if trace.dag else ())
    }


def _traces_and_steps(stored: Stored) -> Things:
    traces = [(f"trace {trace['id']!r}", trace) for trace, _ in stored.traces]
    steps = [(_step_name(t["id"], s["id"]), s) for t, steps in stored.traces for s in steps]
    return named(traces + steps)


def _step_name(trace: str, step: str) -> str:
    return f"step {step!r} of trace {trace!r}"


def _state(question: Properties, has_traces: bool) -> Iterator[str]:
    """A question in the wrong state would be passed over by every runner."""
    status, stage = question.get("status"), question.get("stage")
    if status not in (("pending", "failed") if stage else ("done", "waiting")):
        yield f"its status is {status!r}, and its next stage {stage!r}"
    elif not stage and has_traces and (question.get("causes") or status == "waiting"):
        yield f"its status is {status!r}, with changes that were never scored"


def _vectors(stored: Stored) -> Iterator[str]:
    if stored.question.get("status") == "done":
        for trace, steps in stored.traces:
            bare = (step["id"] for step in steps if not step["has_vector"])
            yield from (f"{_step_name(trace['id'], step)} has no vector" for step in bare)


def _numbers(stored: Stored) -> Iterator[str]:
    numbers, latest = [r.get("number") for r in stored.revisions], stored.question.get("revision")
    if numbers != [*range(1, len(numbers) + 1)] or latest != len(numbers):
        yield f"the latest should be {latest!r}, and those stored are {str(numbers)[:80]}"


def _marks(stored: Stored, evidence: Evidence, result: Result) -> Iterator[str]:
    """What a result leaves on traces and steps."""
    claim_of, weighting = Overruled(evidence).claim_of, evidence.weighting or SIMPLE
    discards = {discard.trace_id: discard.reason for discard in result.discarded}
    expected: Things = {}
    for trace in evidence.traces:
        scored = trace.id not in discards
        expected[f"trace {trace.id!r}"] = {
            "scored": scored,
            "discard_reason": discards.get(trace.id),
            "vote": weighting.vote(trace.model),
        }
        for step in trace.dag.nodes if trace.dag else ():
            claims = [claim_of[trace.id, step.id]] if scored else []
            expected[_step_name(trace.id, step.id)] = {"claims": claims}
    return differences(_traces_and_steps(stored), expected)


def _states(stored: Stored, evidence: Evidence, result: Result) -> Iterator[str]:
    log = with_states(evidence.log, result, evidence.weighting or SIMPLE)
    for found, expected in zip(evidence.log, log, strict=True):
        if found.state != expected.state:
            yield f"entry {found.number} of the log is {found.state!r}, not {expected.state!r}"
    state = review.state if (review := latest_review(log)) else None
    expected_review = {"review": state, "reviewed": state == "current"}
    yield from differences({"the question": stored.question}, {"the question": expected_review})


def of_result(result: Result) -> Things:
    things = {"the headline": {k: v for k, v in headline(result).items() if k != "doubt"}}
    for claim in result.claims:
        things[f"claim {claim.id!r}"] = claim.model_dump(include=_CLAIM) | {"labelled": True}
    for bundle in result.bundles:
        edge = "DROPPED" if bundle.dropped else f"{bundle.kind.upper()}S"
        things[f"bundle {bundle.id!r}"] = bundle.model_dump(include=_BUNDLE) | {
            "relationship": edge
        }
    for rank, answer in enumerate(result.answers, start=1):
        ranked = {"rank": None if answer.barred else rank}
        things[f"answer {answer.label!r}"] = answer.model_dump(include=_ANSWER) | ranked
        for kind, number, proof in answer.proofs:
            things[f"{kind} proof {number} of {answer.label!r}"] = proof.model_dump(include=_PROOF)
    for rank, dispute in enumerate(result.disputes, start=1):
        things[f"dispute {rank}"] = dispute.model_dump(include={"claims", "strength", "settled"})
    return things


def of_graph(stored: Stored) -> Things:
    return named(
        [
            ("the headline", stored.question),
            *((f"claim {c['id']!r}", c) for c in stored.claims),
            *((f"bundle {b['id']!r}", b) for b in stored.bundles),
            *((f"answer {a['label']!r}", a) for a in stored.answers),
            *((f"{p['kind']} proof {p['rank']} of {p['answer']!r}", p) for p in stored.proofs),
            *((f"dispute {d['rank']}", d) for d in stored.disputes),
        ]
    )


def named(nodes: Iterable[tuple[str, Properties]]) -> Things:
    things: Things = {}
    for name, node in nodes:
        things[f"a second {name}" if name in things else name] = node
    return things


def differences(found: Things, expected: Things) -> Iterator[str]:
    """Properties that nothing is expected of are passed over."""
    for name, properties in expected.items():
        if name not in found:
            yield f"{name} is missing"
            continue
        for key, value in properties.items():
            if not _same(stored := found[name].get(key), value):
                yield f"{name} has {key} {_shown(stored)}, not {_shown(value)}"
    yield from (f"{name} should not be there" for name in found if name not in expected)


def _same(found: object, expected: object) -> bool:
    if isinstance(found, list | dict) and isinstance(expected, list | dict):
        if isinstance(found, dict):  # a revision counts each model's traces, where a node names it
            return found == expected
        return sorted(map(repr, found)) == sorted(map(repr, expected))
    if isinstance(found, float) and isinstance(expected, float):
        return math.isclose(found, expected, rel_tol=1e-9)
    return found == expected


def _shown(value: object) -> str:
    text = "null" if value is None else repr(list(value) if isinstance(value, Mapping) else value)
    return text if len(text) <= 80 else text[:79] + "…"
