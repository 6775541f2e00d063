"""A report to file with a case: one HTML file, with no script and nothing fetched."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property, partial

from reasoning_consensus.audit.drawing import figures
from reasoning_consensus.audit.drawing.layout import TooLargeError
from reasoning_consensus.audit.drawing.printing import Sheets, on_paper
from reasoning_consensus.audit.history import Moment, read_moment
from reasoning_consensus.audit.maths.typesetting import widener
from reasoning_consensus.audit.narrative import Narrative, narrate
from reasoning_consensus.audit.templates import TEMPLATES
from reasoning_consensus.records.results import Answer, Bundle, Claim, Proof, StoredTrace
from reasoning_consensus.store import locking
from reasoning_consensus.store.database import Database, Transaction

_DRAWN = 3  # answers; the proofs of the others are only written out


@dataclass(frozen=True)
class Case(Moment):
    """With what the template looks up in it."""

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
        """By which the report refers to claims: those of the proofs first, premises leading."""
        proofs = [answer.strongest_proof for answer in self.result.answers]
        proofs[1:1] = self.result.consensus.top_proofs[:1] if self.result.consensus else []
        ids = [bundle.target for proof in proofs for bundle in self.steps(proof)]
        return {id: n for n, id in enumerate(dict.fromkeys([*ids, *self.claims]), start=1)}

    @cached_property
    def defeats(self) -> dict[str, list[Bundle]]:
        found: dict[str, list[Bundle]] = {}
        for bundle in self.result.bundles:
            if bundle.kind == "defeat" and not bundle.dropped:
                found.setdefault(bundle.target, []).append(bundle)
        return found

    @cached_property
    def _bundles(self) -> dict[str, Bundle]:
        return {bundle.id: bundle for bundle in self.result.bundles}

    def steps(self, proof: Proof) -> list[Bundle]:
        """Each claim's bundle, after those of its premises."""
        waiting = {self._bundles[id].target: self._bundles[id] for id in proof.bundles}
        ordered, stack = [], [(proof.claims[0], False)]
        seen = set()
        while stack:
            id, is_ready = stack.pop()
            if is_ready:
                ordered.append(waiting[id])
            elif id not in seen:
                seen.add(id)
                stack += [(id, True), *((p, False) for p in reversed(waiting[id].premises))]
        return ordered

    def drawing(self, answer: Answer, rank: int | None) -> Sheets | None:
        if not any(answer is drawn for drawn in self.result.answers[:_DRAWN]):
            return None
        try:
            return on_paper(figures.proof(self.result, answer.label, rank))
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
