"""A result for a person: the answer, what to beware of, its proof, and then the dissent."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text
from rich.tree import Tree

from reasoning_consensus.audit.explanation import confidence, grounds, method
from reasoning_consensus.audit.wording import DEEDS
from reasoning_consensus.cli.render.terminal import count, out, percent, plain
from reasoning_consensus.records.results import (
    Answer,
    Bundle,
    Claim,
    Decision,
    Proof,
    QuestionResult,
    Result,
    Review,
)

_FEW_TRACES = 3  # below it, no majority can outvote a single mistake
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
    yield plain(_title(result), "bold")
    yield _facts(result)
    if result.overrides:
        yield from overrides(result)
    rivals = [answer for answer in result.answers if answer is not result.consensus]
    if best := result.consensus:
        yield from _proof(result, "Strongest proof", best.strongest_proof)
        for rank, proof in enumerate(best.top_proofs[:top], start=1):
            yield from _proof(result, f"Top proof {rank} of {len(best.top_proofs)}", proof)
        if top and not best.top_proofs_exact:
            yield Text("The search for top proofs was cut short; better ones may exist.", "yellow")
        yield from what_decides(result)
        yield Text("\nOther positions" if result.open_ended else "\nDissent", "bold")
        if not rivals:
            yield Text("None: every scored trace gives this answer.")
    elif rivals:
        yield Text("\nAnswers that cannot win", "bold")
    lesser = [a for a in rivals if result.positions and not a.barred][len(result.positions) - 1 :]
    for rival in rivals:
        if rival not in lesser:
            yield from _rival(result, rival)
    if lesser:
        more = count(len(lesser), "position")
        yield Text(f"And {more} with less support: see --json, or ingest with a higher --top-k.")
    if result.discarded:
        yield Text("\nNot scored", "bold")
        models = defaultdict(list)
        for discard in result.discarded:
            models[discard.reason].append(discard.model)
        for reason, names in models.items():
            yield plain(f"{count(len(names), 'trace')} ({', '.join(sorted(set(names)))}): {reason}")


def _title(result: QuestionResult) -> str:
    title = f"{result.id} in {result.collection}"
    if not result.revised_at:
        return title
    return (
        f"{title}, revision {result.revision} of {result.latest_revision} "
        f"({result.revised_at:%Y-%m-%d %H:%M} UTC, {result.cause})"
    )


def _facts(result: QuestionResult) -> Table:
    facts = Table.grid(padding=(0, 2))
    facts.add_column(style="bold", no_wrap=True)
    facts.add_column(overflow="fold")
    if result.context:
        facts.add_row("Context", plain(result.context, "dim", _CONTEXT_CHARACTERS, newline="\n"))
    facts.add_row("Question", plain(result.question, newline="\n"))
    facts.add_row()
    if best := result.consensus:
        facts.add_row("Answer", plain(_name(best), "bold green"))
        facts.add_row("Support", plain(_support(result, best)))
        if sureness := confidence(result):
            facts.add_row("Confidence", sureness)
    else:
        facts.add_row("Answer", Text("none"))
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
        facts.add_row("Method", plain(method(result)))
    if result.priors:
        votes = ", ".join(f"{model} {vote:.3g}" for model, vote in result.priors.items())
        facts.add_row("Votes", plain(f"{votes}, others {result.default_vote:.3g}"))
    for caution in _cautions(result):
        facts.add_row("Note", plain(caution, "yellow"))
    return facts


def _review(review: Review) -> Text:
    origin = " of the store that it was imported from" * review.imported
    who = f"by {review.by} on {review.at:%Y-%m-%d}, of revision {review.revision}{origin}"
    return plain(f"{review.state}: {who}", "" if review.state == "current" else "yellow")


def _cautions(result: QuestionResult) -> Iterator[str]:
    scored, total = result.traces_scored, result.traces_total
    if result.status != "done":
        yield _UNFINISHED[result.status]
    for missing in result.missing_samples:
        lacking = f"{count(missing.samples, 'sample')} of {missing.model}"
        yield f"This result is partial: it lacks {lacking}. Cause: {missing.reason}."
    for model in result.weak_models:
        yield f"{model} is a small, weak stand-in for real models. Do not rely on its reasoning."
    if total and not scored:
        yield "No trace could be scored."
    elif total and (scored < _FEW_TRACES or 2 * scored < total):
        yield f"Few traces were scored, only {scored} of {total}: this is a weak consensus."
    if stale := sum(override.stale for override in result.overrides):
        yield f"{count(stale, 'override')} went stale, and no longer affect{'s' * (stale == 1)} it."
    if result.answers and not result.consensus:
        yield "Every proof of every answer uses a rejected claim."
    yield from grounds(result)


def _proof(result: QuestionResult, title: str, proof: Proof) -> Iterator[RenderableType]:
    yield Text.assemble((f"\n{title}", "bold"), f", score {proof.score:.3g}: ", _origin(proof))
    yield from ProofTrees(result, proof)


def _origin(proof: Proof) -> Text:
    if proof.stitched:
        return Text("stitched from several traces; none makes all of it", "yellow")
    return Text(f"made in full by {count(proof.traces, 'trace')}")


def _rival(result: QuestionResult, rival: Answer) -> Iterator[RenderableType]:
    yield plain(_name(rival), "bold")
    yield Padding.indent(plain(_support(result, rival)), 2)
    if rival.barred:
        yield Padding.indent(Text("It cannot win: every proof uses a rejected claim.", "yellow"), 2)
    yield Padding.indent(Text.assemble("Its strongest proof, ", _origin(rival.strongest_proof)), 2)
    for tree in ProofTrees(result, rival.strongest_proof):
        yield Padding.indent(tree, 2)


def _name(answer: Answer) -> str:
    return answer.label if answer.text == answer.label else f"{answer.label}: {answer.text}"


def _support(result: QuestionResult, answer: Answer) -> str:
    weights = f"weight {answer.weight:.3g}, net support {answer.net_support:.3g}"
    who = attestation(answer.traces, result.traces_scored, answer.models)
    share = "share" if result.rule == "paper" else "of the vote"
    return f"{percent(answer.share)} {share} ({weights}), {who}"


def what_decides(result: QuestionResult) -> Iterator[RenderableType]:
    yield Text("\nWhat decides this answer", "bold")
    if not (decision := result.decision):
        yield Text("Not computed in this revision. `consensus rescore` adds one that has it.")
        return
    claims = {claim.id: claim for claim in result.claims}
    yield from _decisive(decision, claims)
    if link := decision.weakest_link:
        claim = claims[link.claim]
        held = f"{claim.traces}/{result.traces_scored} traces hold it"
        objected = ", against an objection" if claim.defeat_mass else ""
        yield Text(
            f"The weakest link keeps {percent(link.kept)} of its support ({held}{objected}):"
        )
        yield from _listed([claim])
    if parting := decision.parting:
        common = count(len(parting.shared), "claim") if parting.shared else "no claim"
        yield plain(
            f"Traces of {result.answer} and {parting.rival} share {common} of their proofs."
        )
        for label, ids in (
            (result.answer, parting.consensus_claims),
            (parting.rival, parting.rival_claims),
        ):
            yield plain(f"{label} goes its own way at:")
            yield from _listed(claims[id] for id in ids)


def overrides(result: QuestionResult) -> Iterator[RenderableType]:
    yield Text("\nOverrides", "bold")
    claims = {claim.id: claim for claim in result.claims}
    for override in result.overrides:
        deed = DEEDS[override.action] + (f", {override.trace}" if override.trace else "")
        yield plain(f"{override.entry}. {override.by} {deed}: {override.reason or ''}")
        if override.stale:
            stale = Text("Stale: what it names is gone, so it has no effect.", "yellow")
            yield Padding.indent(stale, 2)
        yield from _listed(claims[id] for id in override.claims)


def _decisive(decision: Decision, claims: dict[str, Claim]) -> Iterator[RenderableType]:
    by_answer = defaultdict(list)
    for decisive in decision.decisive:
        by_answer[decisive.answer].append(claims[decisive.claim])
    for answer, group in by_answer.items():
        effect = f"changes the answer to {answer}" if answer else "leaves no answer"
        yield plain(f"Rejecting {'any one of these' if group[1:] else 'this claim'} {effect}:")
        yield from _listed(group)
    if not decision.decisive_exact:
        yield Text("The search for deciding claims was cut short; others may exist.", "yellow")
    elif not by_answer:
        yield Text("Rejecting any one claim leaves the answer as it is.")


def _listed(claims: Iterable[Claim]) -> Iterator[RenderableType]:
    listed = list(claims)
    for claim in listed[:_LISTED]:
        line = Text.assemble(plain(claim.id, "dim"), " ", plain(claim.text, limit=_CHARACTERS))
        yield Padding.indent(line, 2)
    if more := listed[_LISTED:]:
        yield Padding.indent(Text(f"and {len(more):,} more, listed by --json"), 2)


def attestation(traces: int, scored: int, models: Mapping[str, int]) -> str:
    names = ", ".join(name if n == 1 else f"{name} ×{n}" for name, n in models.items())
    return f"{traces}/{scored} traces: {names}"


def origin_of(claim: Claim, limit: int | None) -> str | None:
    """Where a Fact comes from. `limit` cuts each passage short."""
    if claim.passages is None:
        return None
    places = (
        f"{p.match} from {f'choice {p.choice}' if p.choice else f'the {p.part}'}"
        + ("" if limit and p.match == "quoted" else f': "{plain(p.text, limit=limit)}"')
        for p in claim.passages
    )
    return "; ".join(places) or "asserted by the model alone"


def _text(claim: Claim) -> str:
    return "(REJECTED) " * claim.rejected + claim.text


class ProofTrees:
    def __init__(self, result: Result, proof: Proof) -> None:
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
        about = filter(None, (f"id {id}", origin_of(claim, _PASSAGE_CHARACTERS)))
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
        return attestation(part.traces, self._scored, part.models)
