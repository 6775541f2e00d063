"""The one pure function from a question's evidence to its result."""

import math
from collections import Counter
from collections.abc import Mapping, Set
from fractions import Fraction

from reasoning_consensus.records.evidence import Evidence
from reasoning_consensus.records.questions import lettered
from reasoning_consensus.records.recipes import DEFAULT_TOP_K, SIMPLE
from reasoning_consensus.records.results import Answer, Bundle, Claim, Discard, Proof, Result
from reasoning_consensus.scoring.graph import ANSWER_PREFIX, Link, MergedGraph
from reasoning_consensus.scoring.labels import answer_labels
from reasoning_consensus.scoring.proofs import claims_below, strongest_proof, top_proofs
from reasoning_consensus.scoring.weights import WeightedGraph


def derive(evidence: Evidence) -> Result:
    """Every trace with a verdict must have been extracted, and every valid step clustered."""
    weighting = evidence.weighting or SIMPLE
    traces = sorted(evidence.traces, key=lambda trace: trace.id)
    scored = [trace for trace in traces if not trace.discard_reason]
    result = Result(
        weighting=weighting.name,
        traces_total=len(traces),
        traces_scored=len(scored),
        discarded=[
            Discard(trace_id=trace.id, model=trace.model, reason=trace.discard_reason)
            for trace in traces
            if trace.discard_reason
        ],
        partial=bool(evidence.missing),
        missing_samples=list(evidence.missing or ()),
        weak_models=sorted({t.model for t in scored if t.sampling and t.sampling.weak}),
    )
    if not scored:
        return result

    labels = answer_labels(evidence.question, scored)
    graph = WeightedGraph(MergedGraph(scored, labels, weighting))
    report = _Report(graph, {trace.id: trace.model for trace in scored})
    votes = Counter(trace.verdict_key for trace in scored)
    weight = {key: graph.weight[ANSWER_PREFIX + label] for key, label in labels.items()}
    ranked = sorted(labels, key=lambda key: (-weight[key], -votes[key], labels[key]))
    choices, total = lettered(evidence.question.choices), sum(weight.values(), Fraction())

    result.answers = [
        report.answer(key, labels[key], choices.get(key), total, evidence.top_k or DEFAULT_TOP_K)
        for key in ranked
    ]
    result.answer, result.answer_text = result.answers[0].label, result.answers[0].text
    result.tied = len(ranked) > 1 and weight[ranked[0]] == weight[ranked[1]]
    most_votes = max(votes.values())
    leaders = [labels[key] for key in ranked if votes[key] == most_votes]
    result.majority_tied = len(leaders) > 1
    result.majority = None if result.majority_tied else leaders[0]

    texts = {answer.claim: answer.text for answer in result.answers}
    heaviest_first = sorted(graph.weight, key=lambda claim: (-float(graph.weight[claim]), claim))
    result.claims = [report.claim(claim, texts.get(claim)) for claim in heaviest_first]
    result.bundles = [report.bundle(link) for link in sorted(graph.merged.attesters)]
    return result


class _Report:
    """Writes a weighted graph's parts as the records of a result."""

    def __init__(self, graph: WeightedGraph, model_of: Mapping[str, str]) -> None:
        self._graph = graph
        self._claims = graph.merged.claims
        self._attesters = graph.merged.attesters
        self._model_of = model_of
        self._bundle_id = {link: link.id for link in self._attesters}

    def answer(self, key: str, label: str, text: str | None, total: Fraction, k: int) -> Answer:
        graph, claim = self._graph, ANSWER_PREFIX + label
        top, exact = top_proofs(graph, claim, k)
        return Answer(
            label=label,
            key=key,
            text=text or label,
            claim=claim,
            weight=float(graph.weight[claim]),
            share=float(graph.weight[claim] / total if total else graph.mass(claim)),
            traces=len(self._claims[claim].holders),
            models=self._models(self._claims[claim].holders),
            net_support=math.fsum(graph.weight[below] for below in claims_below(graph, claim)),
            strongest_proof=self._proof(strongest_proof(graph, claim)),
            top_proofs=sorted(map(self._proof, top), key=lambda proof: -proof.score),
            top_proofs_exact=exact,
        )

    def claim(self, claim: str, text: str | None) -> Claim:
        node = self._claims[claim]
        inferences = sum(bool(link.members) for link in self._graph.support[claim])
        return Claim(
            id=claim,
            type=node.type,
            text=text or node.text,
            weight=float(self._graph.weight[claim]),
            gate="Or" if inferences > 1 else "And" if inferences else "Atomic",
            mass=float(self._graph.mass(claim)),
            defeat_mass=float(self._graph.defeat_mass(claim)),
            traces=len(node.holders),
            models=self._models(node.holders),
        )

    def bundle(self, link: Link) -> Bundle:
        return Bundle(
            id=self._bundle_id[link],
            kind=link.kind,
            target=link.target,
            premises=list(link.members),
            strength=float(self._graph.strength(link)),
            mass=float(self._graph.bundle_mass(link)),
            dropped=link in self._graph.dropped,
            traces=len(self._attesters[link]),
            models=self._models(self._attesters[link]),
            trace_ids=sorted(self._attesters[link]),
        )

    def _proof(self, links: list[Link]) -> Proof:
        # A trace that argues for a claim agrees with a proof that simply states it.
        backers = set.intersection(
            *(self._attesters[b] if b.members else self._claims[b.target].holders for b in links)
        )
        return Proof(
            claims=[link.target for link in links],
            bundles=[self._bundle_id[link] for link in links],
            score=math.fsum(self._graph.weight[link.target] for link in links),
            traces=len(backers),
            stitched=not backers,
        )

    def _models(self, traces: Set[str]) -> dict[str, int]:
        return dict(sorted(Counter(self._model_of[trace] for trace in traces).items()))
