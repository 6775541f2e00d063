"""A proof as a few numbered lines, with a long derivation folded into its main results."""

import re
from collections import ChainMap, defaultdict
from collections.abc import Iterator, Mapping, Set

from pydantic import BaseModel, Field

from reasoning_consensus.audit.wording import count, is_unsourced, makers, origin
from reasoning_consensus.records.results import Answer, Bundle, Claim, Decision, Result
from reasoning_consensus.scoring.typical import MAIN
from reasoning_consensus.text.meaning.workings import has_slip
from reasoning_consensus.text.words import leans_back, terms

_DEFINES = re.compile(r"(?:Let|Put|Set|Place|Define|Denote|Write|Call) ")


class ProofLine(BaseModel):
    number: int
    claim: str
    text: str = Field(description="In the words of the trace that makes the proof.")
    note: str = Field(description="How many traces hold it, and what it rests on.")
    warnings: list[str]
    doubt: str | None = Field(description="Why to check it, as the rest of a sentence.")
    folded: list[str] = Field(description="The claims that lead up to it, and have no line.")


class Outline(BaseModel):
    makers: str
    lines: list[ProofLine] = Field(description="Each after those that it rests on.")
    folded: list[str] = Field(description="The claims between the last line and the answer.")
    remark: str | None = Field(description="Why it has no lines.")


def outlines(result: Result, asked: Set[str]) -> dict[str, Outline]:
    """By answer. `asked` are the question's terms."""
    claims, bundles = {c.id: c for c in result.claims}, {b.id: b for b in result.bundles}
    return {
        answer.label: _outline(answer, _Folding(result, answer, claims, bundles, asked))
        for answer in result.answers
    }


def _outline(answer: Answer, folding: "_Folding") -> Outline:
    lines = [*map(folding.line, folding.numbers)]
    rest = folding.fold(answer.claim)
    remark = "Its traces only reword the choice." if rest else "Its traces give no reason."
    return Outline(
        makers=makers(answer.shown_proof),
        lines=lines,
        folded=rest,
        remark=None if lines else remark,
    )


class _Folding:
    def __init__(
        self,
        result: Result,
        answer: Answer,
        claims: dict[str, Claim],
        bundles: Mapping[str, Bundle],
        asked: Set[str],
    ) -> None:
        proof, self._result, self._asked = answer.shown_proof, result, asked
        self._claims = ChainMap(proof.reworded(claims), claims)
        self._premises = {bundles[id].target: bundles[id].premises for id in proof.bundles}
        self._order = {id: at for at, id in enumerate(reversed(proof.claims))}
        said = [id for id in self._order if self._claims[id].type in ("Fact", "Reasoning")]
        main = proof.main if answer.proof else said[-MAIN:]
        self.numbers = {id: number for number, id in enumerate(main, start=1)}
        self._hidden = set(said) - self.numbers.keys()
        self._rests_on: dict[str, set[int]] = defaultdict(set)  # the nearest lines beneath
        for id in self._order:
            for premise in self._premises[id]:
                number = self.numbers.get(premise)
                self._rests_on[id] |= {number} if number else self._rests_on[premise]

    def line(self, id: str) -> ProofLine:
        claim, folded = self._claims[id], self.fold(id)
        notes = [f"{claim.traces}/{self._result.traces_scored} traces"]
        is_premise = not (folded or self._rests_on[id])
        if (source := origin(claim)) and (is_premise or not is_unsourced(claim)):
            notes.append(source)
        if self._rests_on[id]:
            notes.append("from " + " + ".join(map(str, sorted(self._rests_on[id]))))
        if folded:
            notes.append(f"by way of {count(len(folded), 'more step')}")
        faults = [*self._faults(claim)]
        is_assumed = is_premise and is_unsourced(claim) and self._is_worth_checking(claim)
        unsourced = "was not found in the question" if is_assumed else None
        return ProofLine(
            number=self.numbers[id],
            claim=id,
            text=claim.text,
            note=", ".join(notes),
            warnings=[warning for _, warning in faults],
            doubt=faults[0][0] if faults else unsourced,
            folded=folded,
        )

    def fold(self, id: str) -> list[str]:
        """Each hidden claim goes under the first line that needs it."""
        found: set[str] = set()
        waiting = [id]
        while waiting:
            new = {p for p in self._premises[waiting.pop()] if p not in self.numbers} - found
            found |= new
            waiting += new
        own = sorted(found & self._hidden, key=self._order.__getitem__)
        self._hidden -= found
        return own

    def _is_worth_checking(self, premise: Claim) -> bool:
        """One in the question's own words is more often a paraphrase that was missed, so it is
        only if it decides the answer."""
        if _DEFINES.match(premise.text) or leans_back(premise.text):
            return False
        own, decision = terms(premise.text), self._result.decision or Decision()
        decides = any(each.claim == premise.id and each.answer for each in decision.decisive)
        return decides or 2 * len(own - self._asked) >= len(own)

    def _faults(self, claim: Claim) -> Iterator[tuple[str, str]]:
        """Each in brief and in full."""
        if claim.rejected:
            yield "is rejected", "An auditor has rejected it."
        if has_slip(claim.text):
            yield "has a slip in its arithmetic", "Its arithmetic is wrong."
        for passage in claim.contradicts:
            yield f"goes against the {passage.part}", f'The {passage.part} says: "{passage.text}"'
        for dispute in self._result.disputes:
            if claim.id in dispute.claims and not dispute.settled:
                [other] = (self._claims[id] for id in dispute.claims if id != claim.id)
                by = count(other.traces, "trace")
                yield f"is contradicted in {by}", f'Contradicted in {by}: "{other.text}"'
        for bundle in self._result.bundles if claim.defeat_mass else ():
            if (bundle.target, bundle.kind, bundle.dropped) == (claim.id, "defeat", False):
                objection = " and ".join(f'"{self._claims[id].text}"' for id in bundle.premises)
                by = count(bundle.traces, "trace")
                yield f"meets an objection in {by}", f"Objection in {by}: {objection}"
