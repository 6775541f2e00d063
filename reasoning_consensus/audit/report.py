"""A report to file with a case: one HTML file, with no script and nothing fetched."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property, partial
from itertools import permutations

from reasoning_consensus.audit.drawing import figures
from reasoning_consensus.audit.drawing.layout import TooLargeError
from reasoning_consensus.audit.drawing.printing import Sheets, on_paper
from reasoning_consensus.audit.history import Moment, read_moment
from reasoning_consensus.audit.maths.typesetting import widener
from reasoning_consensus.audit.narrative import Narrative, narrate, provenance
from reasoning_consensus.audit.templates import TEMPLATES
from reasoning_consensus.records.results import Answer, Bundle, Claim, Proof, StoredTrace
from reasoning_consensus.store import locking
from reasoning_consensus.store.database import Database, Transaction

_DRAWN = 3  # answers; the proofs of the others are only written out


@dataclass(frozen=True)
class Case(Moment):
    """With what the template looks up in it."""

    provenance = staticmethod(provenance)

    @cached_property
    def told(self) -> Narrative:
        return narrate(self.result)

    @cached_property
    def claims(self) -> dict[str, Claim]:
        return {claim.id: claim for claim in self.result.claims}

    @cached_property
    def fallen(self) -> set[str]:
        return {id for answer in self.result.answers for id in answer.fallen}

    @cached_property
    def numbers(self) -> dict[str, int]:
        """By which the report refers to claims: the outline's lines keep their own numbers, and
        the rest of the proofs come next, premises leading."""
        best = self.result.consensus
        proofs = (p for answer in self.result.answers for p in self.proofs(answer).values())
        ids = [line.claim for line in self.told.brief.proofs[best.label].lines] if best else []
        ids += [bundle.target for proof in proofs for bundle in self.steps(proof)]
        return {id: n for n, id in enumerate(dict.fromkeys([*ids, *self.claims]), start=1)}

    @cached_property
    def defeats(self) -> dict[str, list[Bundle]]:
        found: dict[str, list[Bundle]] = {}
        for bundle in self.result.bundles:
            if bundle.kind == "defeat" and not bundle.dropped:
                found.setdefault(bundle.target, []).append(bundle)
        return found

    @cached_property
    def opposed(self) -> dict[str, list[str]]:
        """For each claim in an unsettled dispute, the claims against it."""
        found: dict[str, list[str]] = {}
        for dispute in self.result.disputes:
            if not dispute.settled:
                for claim, other in permutations(dispute.claims):
                    found.setdefault(claim, []).append(other)
        return found

    @cached_property
    def _bundles(self) -> dict[str, Bundle]:
        return {bundle.id: bundle for bundle in self.result.bundles}

    def in_order(self, claims: Iterable[str]) -> list[str]:
        return sorted(claims, key=self.numbers.__getitem__)

    def proofs(self, answer: Answer) -> dict[str, Proof]:
        """By title. The consensus also has its strongest and its fullest, where they are others."""
        titled = {
            "The typical proof" if answer.proof else "The strongest proof": answer.shown_proof
        }
        if answer is self.result.consensus:
            titles = "The strongest proof", "The fullest proof"
            for title, proof in zip(
                titles, (answer.strongest_proof, *answer.top_proofs), strict=False
            ):
                if all({*proof.claims} != {*other.claims} for other in titled.values()):
                    titled[title] = proof
        return titled

    def steps(self, proof: Proof) -> list[Bundle]:
        """Each claim's bundle, after those of its premises."""
        waiting = {self._bundles[id].target: self._bundles[id] for id in proof.bundles}
        ordered, stack = [], [(proof.claims[0], False)]
        place, seen = {id: at for at, id in enumerate(proof.claims)}, set()
        while stack:
            id, is_ready = stack.pop()
            if is_ready:
                ordered.append(waiting[id])
            elif id not in seen:
                seen.add(id)
                premises = sorted(waiting[id].premises, key=place.__getitem__)
                stack += [(id, True), *((premise, False) for premise in premises)]
        return ordered

    def drawing(self, answer: Answer, title: str, proof: Proof) -> Sheets | None:
        if not any(answer is drawn for drawn in self.result.answers[:_DRAWN]):
            return None
        try:
            return on_paper(figures.of_proof(f"{title} of {answer.label}", self.result, proof))
        except TooLargeError:
            return None

    def marked(self, trace: StoredTrace) -> Iterator[tuple[str, list[str] | None]]:
        """Its text in pieces, each with the claims that were read from it."""
        widened = widener(trace.text)
        spans = sorted((widened(step.span), step.claim or "") for step in trace.steps if step.span)
        pieces: list[tuple[int, int, list[str]]] = []
        for (start, end), claim in spans:
            if claim not in self.claims:
                continue
            if pieces and start < pieces[-1][1]:
                start, earlier_end, claims = pieces.pop()
                claims.append(claim)
                pieces.append((start, max(end, earlier_end), claims))
            else:
                pieces.append((start, end, [claim]))
        done = 0
        for start, end, claims in pieces:
            yield trace.text[done:start], None
            yield trace.text[start:end], list(dict.fromkeys(claims))
            done = end
        yield trace.text[done:], None


def report(db: Database, uids: Iterable[str], revision: int | None = None) -> Iterator[str]:
    """Each question starts a new page, and one at a time is held in memory."""
    cases = (locking.read_whole(db, uid, partial(_read, uid, revision)) for uid in uids)
    return render(filter(None, cases))


def render(cases: Iterator[Case]) -> Iterator[str]:
    first = next(cases, None)
    template = TEMPLATES.get_template("report.html")
    stream = template.stream(first=first, rest=cases, now=datetime.now(UTC))
    stream.enable_buffering(1_000)
    return stream


def _read(uid: str, revision: int | None, tx: Transaction) -> Case:
    return Case(**vars(read_moment(tx, uid, revision)))
