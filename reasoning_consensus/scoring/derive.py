"""The one pure function from a question's evidence, audit log included, to its result."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import replace
from fractions import Fraction
from functools import cache, cached_property
from itertools import chain, count

from reasoning_consensus.records.dags import Step
from reasoning_consensus.records.evidence import Evidence, Trace
from reasoning_consensus.records.findings import Findings
from reasoning_consensus.records.questions import Question, lettered
from reasoning_consensus.records.recipes import DEFAULT_TOP_K
from reasoning_consensus.records.results import (
    Answer,
    Bundle,
    Claim,
    ClaimType,
    Decision,
    Departure,
    Discard,
    OwnWords,
    Proof,
    Result,
)
from reasoning_consensus.records.weightings import SIMPLE, Weighting
from reasoning_consensus.scoring.confidence import probabilities
from reasoning_consensus.scoring.decision import decision, doubt
from reasoning_consensus.scoring.departures import Departures
from reasoning_consensus.scoring.disputes import disputes
from reasoning_consensus.scoring.graph import ANSWER_PREFIX, Inference, MergedGraph, commonest
from reasoning_consensus.scoring.grounding import Passages
from reasoning_consensus.scoring.overrides import Overruled
from reasoning_consensus.scoring.proofs import claims_below, strongest_proof, top_proofs
from reasoning_consensus.scoring.ranking import Ranking
from reasoning_consensus.scoring.rulings import Choices
from reasoning_consensus.scoring.typical import StepsOf, TypicalProof, own_steps
from reasoning_consensus.scoring.weights import WeightedGraph

_LONGEST_POSITION = 300  # characters; an answer's id holds its label, and must fit in a request


def derive(evidence: Evidence) -> Result:
    """Every trace with a verdict must have been extracted, and every valid step clustered."""
    overruled, weighting = Overruled(evidence), evidence.weighting or SIMPLE
    traces = sorted(evidence.traces, key=lambda trace: trace.id)
    scored = [trace for trace in traces if not overruled.discard_reason(trace)]
    result = Result(
        weighting=weighting.name,
        weighting_version=weighting.version,
        rule=weighting.rule,
        open_ended=bool(evidence.question.open_ended),
        traces_total=len(traces),
        traces_scored=len(scored),
        discarded=[
            Discard(trace_id=trace.id, model=trace.model, reason=reason)
            for trace in traces
            if (reason := overruled.discard_reason(trace))
        ],
        partial=bool(evidence.missing),
        missing_samples=list(evidence.missing or ()),
        saved_samples=dict(evidence.saved or {}),
        weak_models=sorted({t.model for t in scored if t.sampling and t.sampling.weak}),
        overrides=overruled.overrides,
        overridden=any(not override.stale for override in overruled.overrides),
        decision=Decision(),
    )
    scoring = _Scoring(evidence, overruled) if scored else None
    if scoring:
        scoring.report(result)
    if result.overridden:
        unaltered = replace(evidence, log=())
        scoring = _Scoring(unaltered, Overruled(unaltered))
    if scoring:
        result.unaltered_key, result.unaltered_answer = scoring.names[scoring.ranked[0]]
    result.doubt = doubt(result)
    return result


class Winners:
    """The key and the confidence that `derive` would give under each of many weightings, without
    the cost of the rest. The question has a scored trace, and no overrides."""

    def __init__(self, evidence: Evidence) -> None:
        self._evidence, self._overruled = evidence, Overruled(evidence)
        self._known: dict[str, tuple[str, float | None]] = {}

    def under(self, weighting: Weighting) -> tuple[str, float | None]:
        if (name := weighting.model_dump_json()) not in self._known:
            scoring = _Scoring(replace(self._evidence, weighting=weighting), self._overruled)
            key, confidences = scoring.names[scoring.ranked[0]][0], scoring.confidences()
            self._known[name] = key, confidences[0] if confidences else None
        return self._known[name]


class _Scoring:
    """Weighs a question that has a scored trace, and writes that as the records of a result."""

    def __init__(self, evidence: Evidence, overruled: Overruled) -> None:
        valid = [trace for _, trace in sorted(overruled.traces.items())]
        scored = [trace for trace in valid if trace.id not in overruled.rejected_traces]
        labels = answer_labels(evidence.question, valid)  # rejecting a trace renames no answer
        self._weighting = weighting = evidence.weighting or SIMPLE
        merged = MergedGraph(scored, overruled.claim_of, labels, weighting)
        self._evidence, self._overruled, self._scored = evidence, overruled, scored
        self._findings = evidence.findings or Findings()
        self._own_words = cache(self._read_words)
        self._graph = graph = WeightedGraph(merged, overruled.rejected_claims)
        self._claims, self._attesters = merged.claims, merged.attesters
        self._bundle_id = {link: link.id for link in self._attesters}
        # Each answer's key and label, by its claim.
        self.names = {ANSWER_PREFIX + label: (key, label) for key, label in labels.items()}
        self._ranking = Ranking(weighting.rule, graph, scored, overruled.claim_of)
        answers = self.names.keys() & merged.claims
        self.ranked = self._ranking.ranked(answers, graph.weight, graph.barred)
        self._scored_votes, self._valid_votes, self._saved_votes = (
            sum(map(weighting.exact_vote, models), Fraction())
            for models in (
                (trace.model for trace in scored),
                (trace.model for trace in valid),
                Counter(evidence.saved).elements(),
            )
        )

    def confidences(self) -> list[float] | None:
        """Each answer's, in their order."""
        curve = self._weighting.confidence
        if not (curve and self._ranking.by_vote) or self.ranked[0] in self._graph.barred:
            return None
        saved, felled = self._saved_votes, self._valid_votes - sum(self._votes)
        return probabilities(curve, [*map(float, self._votes)], float(saved), float(felled))

    @cached_property
    def _votes(self) -> list[Fraction]:
        """Under the rule `vote`, each answer's, in their order."""
        return [self._ranking.merit(claim) * self._scored_votes for claim in self.ranked]

    def report(self, result: Result) -> None:
        graph, merit = self._graph, self._ranking.merit
        total = sum(map(merit, self.ranked), Fraction())
        result.answers = [self._answer(claim, total) for claim in self.ranked]
        for answer, confidence in zip(result.answers, self.confidences() or (), strict=False):
            answer.confidence = confidence
        if best := result.consensus:
            result.answer, result.answer_text = best.label, best.text
            result.confidence = best.confidence
            leading = [
                (self._ranking.backing(a), graph.weight[a])
                for a in self.ranked[:2]
                if a not in graph.barred
            ]
            result.tied = leading[:1] == leading[1:]
        if self._saved_votes:
            lead = self._votes[0] - max(self._votes[1:], default=0)
            result.settled = self._ranking.by_vote and lead > self._saved_votes
        if result.open_ended:
            standing = [answer.label for answer in result.answers if not answer.barred]
            result.positions = standing[: self._evidence.top_k or DEFAULT_TOP_K]
        most_votes = max(answer.traces for answer in result.answers)
        leaders = [answer.label for answer in result.answers if answer.traces == most_votes]
        result.majority_tied = len(leaders) > 1
        result.majority = None if result.majority_tied else leaders[0]

        texts = {answer.claim: answer.text for answer in result.answers}
        heaviest = sorted(graph.weight, key=lambda claim: (-float(graph.weight[claim]), claim))
        result.claims = [self._claim(claim, texts.get(claim)) for claim in heaviest]
        result.bundles = [self._bundle(link) for link in sorted(self._attesters)]
        result.decision = decision(graph, self._ranking, self.ranked)
        found = self._findings.contradictions
        result.disputes = disputes(graph, result.answers, self._steps, found, result.overrides)
        result.departures = self._departures(result)

    def _departures(self, result: Result) -> list[Departure]:
        if not result.consensus or not result.answers[1:]:
            return []
        best, *rivals = result.answers
        claims = {claim.id: claim for claim in result.claims}
        winners = sorted(self._claims[best.claim].holders)
        departures = Departures(
            self._evidence.question, best, self._steps, winners, claims, result.disputes
        )
        return [
            departures.of(self._overruled.traces[trace], rival)
            for rival in rivals
            for trace in sorted(self._claims[rival.claim].holders)
        ]

    @cached_property
    def _steps(self) -> StepsOf:
        return {trace.id: own_steps(trace, self._overruled.claim_of) for trace in self._scored}

    @cached_property
    def _passages(self) -> Passages:
        return Passages(self._evidence.question, self._findings.sources)

    def _answer(self, claim: str, total: Fraction) -> Answer:
        graph, (key, label) = self._graph, self.names[claim]
        top, exact = top_proofs(graph, claim, self._evidence.top_k or DEFAULT_TOP_K)
        return Answer(
            label=label,
            key=key,
            text=lettered(self._evidence.question.choices).get(key) or label,
            claim=claim,
            weight=float(graph.weight[claim]),
            share=float(self._ranking.merit(claim) / total if total else graph.mass[claim]),
            traces=len(self._claims[claim].holders),
            models=self._models(self._claims[claim].holders),
            net_support=math.fsum(graph.weight[c] for c in claims_below(graph.support, claim)),
            proof=self._typical(claim, key),
            strongest_proof=self._proof(strongest_proof(graph, claim)),
            top_proofs=sorted(map(self._proof, top), key=lambda proof: -proof.score),
            top_proofs_exact=exact,
            barred=claim in graph.barred,
            fallen=self._ranking.fallen(claim),
        )

    def _claim(self, claim: str, text: str | None) -> Claim:
        graph, node = self._graph, self._claims[claim]
        inferences = sum(bool(link.members) for link in graph.support[claim])
        return Claim(
            id=claim,
            type=node.type,
            weight=float(graph.weight[claim]),
            gate="Or" if inferences > 1 else "And" if inferences else "Atomic",
            mass=float(graph.mass[claim]),
            defeat_mass=float(graph.defeat_mass[claim]),
            traces=len(node.holders),
            models=self._models(node.holders),
            rejected=claim in graph.rejected,
            steps_hash=None if claim in self.names else self._overruled.steps_hash(claim),
            **dict(self._own_words(text or node.text, node.type)),
        )

    def _read_words(self, text: str, type: ClaimType) -> OwnWords:
        if type != "Fact":
            return OwnWords(text=text)
        passages = self._passages
        return OwnWords(text=text, passages=passages.find(text), contradicts=passages.against(text))

    def _bundle(self, link: Inference) -> Bundle:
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

    def _typical(self, answer: str, key: str) -> Proof:
        choices = Choices(self._evidence.question)

        def is_choice(step: Step) -> bool:
            if step.type != "Fact" or not choices.rewords(step.text, key):
                return False
            passages = self._own_words(step.text, step.type).passages
            return all(passage.choice for passage in passages or ())

        def is_reason(step: Step) -> bool:
            return choices.adds_to(step.text, key)

        typical = TypicalProof(self._graph, answer, self._steps, is_choice, is_reason)
        proof = self._proof(typical.argument.links[::-1], typical.argument.trace)
        proof.main = typical.main()
        return proof

    def _proof(self, links: list[Inference], author: str | None = None) -> Proof:
        # A trace that argues for a claim agrees with a proof that simply states it.
        backers = set.intersection(
            *(self._attesters[b] if b.members else self._claims[b.target].holders for b in links)
        )
        author = author if author in backers else min(backers, default=None)
        voices = [author] if author else sorted(self._claims[links[0].target].holders)
        return Proof(
            claims=[link.target for link in links],
            bundles=[self._bundle_id[link] for link in links],
            score=math.fsum(self._graph.weight[link.target] for link in links),
            traces=len(backers),
            stitched=not backers,
            trace_id=author,
            model=author and self._overruled.traces[author].model,
            wordings=dict(self._wordings([link.target for link in links[1:]], voices)),
        )

    def _wordings(self, claims: list[str], traces: list[str]) -> Iterator[tuple[str, OwnWords]]:
        """As the first of these traces that has each claim put it, unless one has its own text."""
        for claim in claims:
            node = self._claims[claim]
            said = [self._steps[t][claim].text for t in traces if claim in self._steps[t]]
            if said and node.text not in said:
                yield claim, self._own_words(said[0], node.type)

    def _models(self, traces: Set[str]) -> dict[str, int]:
        models = Counter(self._overruled.traces[trace].model for trace in traces)
        return dict(sorted(models.items()))


def answer_labels(question: Question, traces: Sequence[Trace]) -> dict[str, str]:
    """A label for each verdict key: a value's commonest spelling, or a choice's letter or text.

    All of a question's choices are labelled alike: by text where most traces wrote the text.
    """
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for trace in traces:
        if trace.verdict and trace.verdict_key:
            spellings[trace.verdict_key][trace.verdict.strip()] += 1
    if question.open_ended:
        return _position_labels(spellings)
    if not question.choices:
        return {key: commonest(written) for key, written in spellings.items()}

    choices = {key: text.strip() for key, text in lettered(question.choices).items()}
    letters = sum((t.verdict or "").strip(" ().").upper() == t.verdict_key for t in traces)
    texts_are_clear = len({*choices, *choices.values()}) == 2 * len(choices)
    by_text = texts_are_clear and 2 * letters < len(traces)
    return {key: choices[key] if by_text else key for key in spellings}


def _position_labels(spellings: Mapping[str, Counter[str]]) -> dict[str, str]:
    """Two positions can be worded alike, as after a split. The lesser then gets a number."""
    labels: dict[str, str] = {}
    for key in sorted(spellings, key=lambda key: (-spellings[key].total(), key)):
        text = commonest(spellings[key])
        if len(text) > _LONGEST_POSITION:
            text = text[: _LONGEST_POSITION - 1].rstrip() + "…"
        numbered = chain([text], (f"{text} ({number})" for number in count(2)))
        labels[next(label for label in numbered if label not in labels)] = key
    return {key: label for label, key in labels.items()}
