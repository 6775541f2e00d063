"""The proof that people are shown first: the argument that is most typical of an answer's traces.

It is one trace's own argument, so it is complete and in one voice. A judge misses paraphrases, so
traces are compared by their words, and not by their claims.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from statistics import fmean

from reasoning_consensus.records.dags import Step
from reasoning_consensus.records.evidence import Trace
from reasoning_consensus.scoring.graph import Inference
from reasoning_consensus.scoring.rulings import is_about_an_option
from reasoning_consensus.scoring.weights import WeightedGraph
from reasoning_consensus.text.meaning.notation import plain
from reasoning_consensus.text.meaning.workings import figures
from reasoning_consensus.text.words import is_whole, leans_back, overlap, term_sequence, terms

MAIN = 10  # claims of a proof that fit the first screen
_UNCLEAR = 0.85  # of an argument's merit, if a premise is the choice itself or a stray pronoun
_REPEATS = 0.8  # the overlap of two claims' terms

StepsOf = Mapping[
    str, Mapping[str, Step]
]  # by trace and then by claim, the step that first says it


@dataclass(frozen=True)
class OwnArgument:
    trace: str
    links: list[Inference]  # in reading order: each after its premises, and the answer's last
    steps: Mapping[str, Step]  # the trace's own among them, by claim, without its Conclusion

    @cached_property
    def keys(self) -> dict[str, frozenset[object]]:
        """Each claim's terms, and their neighbouring pairs."""
        said = {claim: term_sequence(plain(step.text)) for claim, step in self.steps.items()}
        return {claim: frozenset((*own, *pairwise(own))) for claim, own in said.items()}

    @cached_property
    def all_keys(self) -> frozenset[object]:
        return frozenset().union(*self.keys.values())


def own_steps(trace: Trace, claim_of: Mapping[tuple[str, str], str]) -> dict[str, Step]:
    assert trace.dag
    steps: dict[str, Step] = {}
    for step in trace.dag.nodes:
        steps.setdefault(claim_of[trace.id, step.id], step)
    return steps


class TypicalProof:
    """`is_choice` tells a step that only rewords the answer, and so is no premise for it.
    `is_reason` tells one that brings in something of its own."""

    def __init__(
        self,
        graph: WeightedGraph,
        answer: str,
        steps: StepsOf,
        is_choice: Callable[[Step], bool],
        is_reason: Callable[[Step], bool],
    ) -> None:
        self._graph, self._is_choice, self._is_reason = graph, is_choice, is_reason
        traces = sorted(graph.merged.claims[answer].holders)
        arguments = [self._argument(trace, steps[trace], answer) for trace in traces]
        self._held = Counter(key for argument in arguments for key in argument.all_keys)
        self._squares = sum(count**2 for count in self._held.values())
        self._others = max(1, len(arguments) - 1)
        self.argument = max(arguments, key=self._merit)

    def main(self) -> list[str]:
        """All the claims of a short argument. Of a long one, the whole sentences that other traces
        share most, that lie nearest to the answer, and that do not repeat each other."""
        argument, claims = self.argument, self._graph.merged.claims
        depth: dict[str, int] = {}
        for link in argument.links:
            depth[link.target] = max((depth[member] + 1 for member in link.members), default=0)
        text = {
            claim: (argument.steps.get(claim) or claims[claim]).text
            for claim in depth
            if claims[claim].type in ("Fact", "Reasoning")
            and not (claim in argument.steps and self._is_choice(argument.steps[claim]))
        }
        said = [c for c in text if not (is_about_an_option(text[c]) or text[c].endswith(":"))]
        if len(said) <= MAIN:
            return said or [*text][-MAIN:]
        whole = [claim for claim in said if is_whole(text[claim])] or said
        deepest = max(depth.values())

        def weight(claim: str) -> float:
            share = self._share(argument.keys.get(claim, frozenset()))
            return share + depth[claim] / deepest / 4 + (claim == whole[-1])

        main: dict[str, frozenset[str]] = {}
        for claim in sorted(whole, key=weight, reverse=True):
            own = terms(plain(text[claim]))
            is_repeat = len(own) > 2 and any(
                overlap(own, its) >= _REPEATS and {*figures(text[claim])} <= {*figures(text[other])}
                for other, its in main.items()
            )
            if len(main) < MAIN and not is_repeat:
                main[claim] = own
        return [claim for claim in said if claim in main]

    def _argument(self, trace: str, steps: Mapping[str, Step], answer: str) -> OwnArgument:
        links = list(self._walk(trace, {claim: at for at, claim in enumerate(steps)}, answer))
        own = (link.target for link in links if link.target in steps)
        return OwnArgument(
            trace, links, {c: steps[c] for c in own if steps[c].type != "Conclusion"}
        )

    def _walk(self, trace: str, place: Mapping[str, int], answer: str) -> Iterator[Inference]:
        """Another trace's bundle stands in only where this one's is dropped or barred."""
        graph, chosen = self._graph, dict[str, Inference]()
        waiting = [(answer, False)]
        while waiting:
            claim, is_ready = waiting.pop()
            if is_ready:
                yield chosen[claim]
            elif claim not in chosen:
                chosen[claim] = link = max(
                    graph.options[claim],
                    key=lambda b: (trace in graph.merged.attesters[b], len(b.members)),
                )
                premises = sorted(link.members, key=lambda member: -place.get(member, 0))
                waiting += [(claim, True), *((member, False) for member in premises)]

    def _merit(self, argument: OwnArgument) -> tuple[bool, bool, float]:
        """A whole argument with a reason comes first, and then the F1 of its words."""
        attesters, claims = self._graph.merged.attesters, self._graph.merged.claims
        is_own = all(
            argument.trace in (attesters[link] if link.members else claims[link.target].holders)
            for link in argument.links
        )
        steps = argument.steps.values()
        has_reason = any(self._is_reason(step) and not self._is_choice(step) for step in steps)
        is_clear = not any(
            self._is_choice(step) or (leans_back(step.text) and not step.support) for step in steps
        )
        precision = fmean([*map(self._share, argument.keys.values())] or [0])
        others = [self._held[key] - 1 for key in argument.all_keys]
        squares = self._squares - sum(2 * count + 1 for count in others)
        recall = sum(count**2 for count in others) / (squares or 1)
        typicality = 2 * precision * recall / (precision + recall or 1)
        typicality += math.log1p(len(argument.steps)) / 1_000  # among equals, the fuller one
        return has_reason, is_own, round(typicality * (1 if is_clear else _UNCLEAR), 9)

    def _share(self, keys: frozenset[object]) -> float:
        """Of the other traces that have a key, on average."""
        return sum(self._held[key] - 1 for key in keys) / (len(keys) * self._others or 1)
