"""A result for a person: the answer, what to beware of, its proof, and then the dissent."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text
from rich.tree import Tree

from reasoning_consensus.audit.narrative import Narrative, Provenance, narrate
from reasoning_consensus.audit.wording import DEEDS, answer_name, count, models, percent
from reasoning_consensus.cli.render.terminal import out, plain
from reasoning_consensus.records.results import (
    Answer,
    Bundle,
    Claim,
    Proof,
    QuestionResult,
    Result,
    Review,
)

_CONTEXT_CHARACTERS = 1_500

_UNFINISHED = {
    "waiting": "It has no traces yet. Ingest it again with some.",
    "pending": "Work on it is unfinished. If no run is under way, run the same command again.",
    "failed": "Work on it failed. `consensus status` says why.",
}

_LISTED = 8  # claims under one heading; --json has them all
_CHARACTERS = 200

_DEPTH = 6  # a deeper branch goes on in a tree of its own, where it has the width
_PASSAGE_CHARACTERS = 100


def print_result(result: QuestionResult, top: int, unaltered: bool = False) -> None:
    """`top` is how many of the top proofs to draw after the strongest."""
    if unaltered:
        out.print(Text("The models' own consensus, with every override left out.", "yellow"))
    for part in _parts(result, top):
        out.print(part)


def _parts(result: QuestionResult, top: int) -> Iterator[RenderableType]:
    told = narrate(result)
    yield plain(_title(result), "bold")
    yield _facts(result, told)
    if result.overrides:
        yield from _overrides(result)
    rivals = [answer for answer in result.answers if answer is not result.consensus]
    if best := result.consensus:
        yield from _proof(result, told, best, 0, "Strongest proof")
        for rank in range(1, len(best.top_proofs[:top]) + 1):
            yield from _proof(
                result, told, best, rank, f"Top proof {rank} of {len(best.top_proofs)}"
            )
        if top and not best.top_proofs_exact:
            yield Text("The search for top proofs was cut short; better ones may exist.", "yellow")
        yield from _what_decides(result, told)
        yield Text("\nOther positions" if result.open_ended else "\nDissent", "bold")
        if not rivals:
            yield Text("None: every scored trace gives this answer.")
    elif rivals:
        yield Text("\nAnswers that cannot win", "bold")
    lesser = [a for a in rivals if result.positions and not a.barred][len(result.positions) - 1 :]
    for rival in rivals:
        if rival not in lesser:
            yield from _rival(result, told, rival)
    if lesser:
        more = count(len(lesser), "position")
        yield Text(f"And {more} with less support: see --json, or ingest with a higher --top-k.")
    if result.discarded:
        yield Text("\nNot scored", "bold")
        by_reason = defaultdict(list)
        for discard in result.discarded:
            by_reason[discard.reason].append(discard.model)
        for reason, names in by_reason.items():
            yield plain(f"{count(len(names), 'trace')} ({', '.join(sorted(set(names)))}): {reason}")


def _title(result: QuestionResult) -> str:
    title = f"{result.id} in {result.collection}"
    if not result.revised_at:
        return title
    return (
        f"{title}, revision {result.revision} of {result.latest_revision} "
        f"({result.revised_at:%Y-%m-%d %H:%M} UTC, {result.cause})"
    )


def _facts(result: QuestionResult, told: Narrative) -> Table:
    facts = Table.grid(padding=(0, 2))
    facts.add_column(style="bold", no_wrap=True)
    facts.add_column(overflow="fold")
    if result.context:
        facts.add_row("Context", plain(result.context, "dim", _CONTEXT_CHARACTERS, newline="\n"))
    facts.add_row("Question", plain(result.question, newline="\n"))
    facts.add_row()
    if best := result.consensus:
        facts.add_row("Answer", plain(told.headline, "bold green"))
        facts.add_row("Support", plain(_support(result, best)))
    else:
        facts.add_row("Answer", "none")
    if told.confidence:
        facts.add_row("Confidence", told.confidence)
    for rank, answer in enumerate(result.answers[1 : len(result.positions)], start=2):
        facts.add_row(f"Position {rank}", plain(f"{answer.label} ({percent(answer.share)})"))
    if result.answers:
        facts.add_row("Majority", plain(result.majority or "tied"))
    if result.overridden:
        unaltered = f"{result.unaltered_answer}, the models' answer before the overrides below"
        facts.add_row("Unaltered", plain(unaltered))
    if review := result.review:
        facts.add_row("Review", _review(review))
    if result.gold:
        facts.add_row("Gold", plain(result.gold))
    if result.revision:
        facts.add_row("Method", plain(told.method))
    if told.votes:
        facts.add_row("Votes", plain(told.votes))
    for caution in filter(None, (_UNFINISHED.get(result.status), *told.cautions, *told.grounds)):
        facts.add_row("Note", plain(caution, "yellow"))
    return facts


def _review(review: Review) -> Text:
    origin = " of the store that it was imported from" * review.imported
    who = f"by {review.by} on {review.at:%Y-%m-%d}, of revision {review.revision}{origin}"
    return plain(f"{review.state}: {who}", "" if review.state == "current" else "yellow")


def _proof(
    result: QuestionResult, told: Narrative, answer: Answer, rank: int, title: str
) -> Iterator[RenderableType]:
    """The strongest proof has the rank 0."""
    proof = [answer.strongest_proof, *answer.top_proofs][rank]
    makers = Text(told.makers[answer.label][rank], "yellow" if proof.stitched else "")
    if answer is result.consensus:
        yield Text.assemble((f"\n{title}", "bold"), f", score {proof.score:.3g}: ", makers)
    else:
        yield Text.assemble(f"{title}, ", makers)
    yield from ProofTrees(result, told, proof)


def _rival(result: QuestionResult, told: Narrative, rival: Answer) -> Iterator[RenderableType]:
    yield plain(answer_name(rival), "bold")
    yield Padding.indent(plain(_support(result, rival)), 2)
    if rival.barred:
        yield Padding.indent(Text("It cannot win: every proof uses a rejected claim.", "yellow"), 2)
    for part in _proof(result, told, rival, 0, "Its strongest proof"):
        yield Padding.indent(part, 2)


def _support(result: QuestionResult, answer: Answer) -> str:
    weights = f"weight {answer.weight:.3g}, net support {answer.net_support:.3g}"
    who = _attestation(answer.traces, result.traces_scored, answer.models)
    share = "share" if result.rule == "paper" else "of the vote"
    return f"{percent(answer.share)} {share} ({weights}), {who}"


def _what_decides(result: QuestionResult, told: Narrative) -> Iterator[RenderableType]:
    yield Text("\nWhat decides this answer", "bold")
    claims = {claim.id: claim for claim in result.claims}
    for remark in told.decides:
        yield plain(remark.sentence)
        if not remark.in_brief:
            yield from _listed(claims[id] for id in remark.claims)


def _overrides(result: QuestionResult) -> Iterator[RenderableType]:
    yield Text("\nOverrides", "bold")
    claims = {claim.id: claim for claim in result.claims}
    for override in result.overrides:
        deed = DEEDS[override.action] + (f", {override.trace}" if override.trace else "")
        yield plain(f"{override.entry}. {override.by} {deed}: {override.reason or ''}")
        if override.stale:
            stale = Text("Stale: what it names is gone, so it has no effect.", "yellow")
            yield Padding.indent(stale, 2)
        yield from _listed(claims[id] for id in override.claims)


def _listed(claims: Iterable[Claim]) -> Iterator[RenderableType]:
    listed = list(claims)
    for claim in listed[:_LISTED]:
        line = Text.assemble(plain(claim.id, "dim"), " ", plain(claim.text, limit=_CHARACTERS))
        yield Padding.indent(line, 2)
    if more := listed[_LISTED:]:
        yield Padding.indent(Text(f"and {len(more):,} more, listed by --json"), 2)


def _attestation(traces: int, scored: int, by_model: dict[str, int]) -> str:
    return f"{traces}/{scored} traces: {models(by_model)}"


def origin_of(fact: Claim, provenance: Provenance, limit: int | None) -> str:
    """`limit` cuts each passage short, and leaves out those that the fact only quotes."""
    quotes = (
        "" if limit and passage.match == "quoted" else f': "{plain(passage.text, limit=limit)}"'
        for passage in fact.passages or ()
    )
    return "; ".join(phrase + next(quotes, "") for phrase in provenance.phrases)


def _text(claim: Claim) -> str:
    return "(REJECTED) " * claim.rejected + claim.text


class ProofTrees:
    def __init__(self, result: Result, told: Narrative, proof: Proof) -> None:
        self._provenance = told.provenance
        self._scored = result.traces_scored
        self._claims = {claim.id: claim for claim in result.claims}
        used = set(proof.bundles)
        self._support = {bundle.target: bundle for bundle in result.bundles if bundle.id in used}
        self._defeats = defaultdict(list)
        for bundle in result.bundles:
            if bundle.kind == "defeat" and not bundle.dropped:
                self._defeats[bundle.target].append(bundle)
        self._numbers: dict[str, int] = {}
        self._roots = deque(self._support[proof.claims[0]].premises)  # the answer's conclusion

    def __iter__(self) -> Iterator[Tree]:
        while self._roots:
            yield self._tree(self._roots.popleft(), depth=1)

    def _tree(self, id: str, depth: int) -> Tree:
        claim, bundle = self._claims[id], self._support[id]
        about = [f"id {id}"]
        if id in self._provenance:
            about.append(origin_of(claim, self._provenance[id], _PASSAGE_CHARACTERS))
        lines = self._heading(claim), *self._backing(claim, bundle), plain(", ".join(about), "dim")
        tree = Tree(Group(*lines), guide_style="dim")
        for premise in bundle.premises:
            if premise in self._numbers:
                tree.add(self._heading(self._claims[premise], " (see its own entry)", limit=60))
            elif depth >= _DEPTH and self._support[premise].premises:
                tree.add(self._heading(self._claims[premise], " (continued below)", limit=60))
                self._roots.append(premise)
            else:
                tree.children.append(self._tree(premise, depth + 1))
        for defeat in self._defeats[id]:
            objection = " AND ".join(_text(self._claims[premise]) for premise in defeat.premises)
            who = plain(f"objection raised in {self._attestation(defeat)}", "dim")
            ids = plain(f"id {', '.join(defeat.premises)}", "dim")
            tree.add(Group(plain(f"UNLESS {objection}", "red"), who, ids))
        return tree

    def _heading(self, claim: Claim, note: str = "", limit: int | None = None) -> Text:
        number = self._numbers.setdefault(claim.id, len(self._numbers) + 1)
        return Text.assemble(
            (f"[{number}] ", "bold"), plain(_text(claim), limit=limit), (note, "dim")
        )

    def _backing(self, claim: Claim, bundle: Bundle) -> Iterator[Text]:
        yield plain(
            f"{claim.type}, weight {claim.weight:.3g}, in {self._attestation(claim)}", "dim"
        )
        if not bundle.premises:
            if claim.type == "Conclusion":
                yield Text("given with no reason", "yellow")
            return
        size = len(bundle.premises)
        source = "the claim below" if size == 1 else f"the {size} claims below together"
        same = bundle.traces == claim.traces > 1
        who = f"all {bundle.traces} of them" if same else self._attestation(bundle)
        lone = bundle.traces == 1 < self._scored
        yield plain(f"inferred from {source} in {who}", "yellow" if lone else "cyan")

    def _attestation(self, part: Claim | Bundle) -> str:
        return _attestation(part.traces, self._scored, part.models)
