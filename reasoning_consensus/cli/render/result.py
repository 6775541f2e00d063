"""A result for a person: the answer, its proof, what is disputed, and what to check."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from reasoning_consensus.audit.brief import Brief, support
from reasoning_consensus.audit.maths.typesetting import readable
from reasoning_consensus.audit.narrative import Narrative, narrate
from reasoning_consensus.audit.outline import Outline
from reasoning_consensus.audit.wording import (
    DEEDS,
    count,
    figure,
    makers,
)
from reasoning_consensus.cli.render.proof_trees import ProofTrees
from reasoning_consensus.cli.render.terminal import out, plain
from reasoning_consensus.records.results import (
    Answer,
    Claim,
    Proof,
    QuestionResult,
    Review,
)

_ASKED_CHARACTERS = 600  # of a question or a context, on the first screen

_UNFINISHED = {
    "waiting": "It has no traces yet. Ingest it again with some.",
    "pending": "Work on it is unfinished. If no run is under way, run the same command again.",
    "failed": "Work on it failed. `consensus status` says why.",
}

_ASKED_LINES, _ASKED_WIDTH = 6, 130  # at either end of one that has many lines
_LISTED = 8  # claims under one heading; --json has them all
_CHARACTERS = 220


def print_result(
    result: QuestionResult, top: int = 0, unaltered: bool = False, full: bool = False
) -> None:
    """`top` is how many of the top proofs to draw. Unless `full`, the rest fits a screen."""
    if unaltered:
        out.print(Text("The models' own consensus, with every override left out.", "yellow"))
    told = narrate(result)
    parts = [plain(_title(result), "bold"), _facts(result, told, full), *_overrides(result)]
    if best := result.consensus:
        parts += _outline(best, told.brief.proofs[best.label], full)
    parts += (
        *_disputes(told.brief, full),
        *_rivals(result, told.brief, full),
        *_checks(told.brief),
    )
    if best and full:
        parts += (*_whole_proofs(result, best), *_what_decides(result, told))
    if best and top:
        parts += _top_proofs(result, best, top)
    parts += _not_scored(result)
    if result.answers and not full:
        parts.append(Text("\nWith --full, `show` has every step, dispute and rival.", "dim"))
    for part in parts:
        out.print(part)


def _said(text: str, style: str = "", full: bool = False) -> Text:
    """A model's words, with its formulas in plain signs."""
    return plain(readable(text), style, None if full else _CHARACTERS)


def _outline(best: Answer, proof: Outline, full: bool) -> Iterator[RenderableType]:
    kind = "the most typical argument" if best.proof else "the strongest proof"
    yield Text.assemble(("\nWhy", "bold"), f": {kind}, ", plain(proof.makers))
    lines = Table.grid(padding=(0, 1))
    lines.add_column(style="bold", justify="right", no_wrap=True)
    lines.add_column(overflow="fold")
    for line in proof.lines:
        warnings = (
            _said(warning, "yellow", full) for warning in line.warnings[: None if full else 1]
        )
        about = plain(f"{line.claim}, {line.note}", "dim")
        lines.add_row(f"{line.number}.", Group(_said(line.text, full=full), about, *warnings))
    yield Text(proof.remark, "yellow") if proof.remark else lines


def _disputes(brief: Brief, full: bool) -> Iterator[RenderableType]:
    if brief.disputes or brief.no_dispute:
        yield Text("\nIn dispute", "bold")
    if brief.no_dispute:
        yield Text(brief.no_dispute)
    shown = [point for point in brief.disputes if full or point.is_main]
    rows = Table.grid(padding=(0, 1))
    rows.add_column(style="bold", justify="right", no_wrap=True)
    rows.add_column(overflow="fold")
    for point in shown:
        for opening, side in zip(("•", "against"), point.sides, strict=True):
            text = _said("(REJECTED) " * side.rejected + side.text, full=full)
            rows.add_row(
                opening, Text.assemble(text, " ", plain(f"({side.held}) {side.claim}", "dim"))
            )
        if point.note:
            rows.add_row("", plain(point.note, "dim"))
    if shown:
        yield rows


def _rivals(result: QuestionResult, brief: Brief, full: bool) -> Iterator[RenderableType]:
    if not brief.rivals:
        return
    title = "Other positions" if result.open_ended else "Dissent"
    yield Text(f"\n{title if result.consensus else 'Answers that cannot win'}", "bold")
    answers = {answer.label: answer for answer in result.answers}
    shown = [rival for rival in brief.rivals if full or rival.is_serious]
    for rival in shown:
        yield _said(rival.name, "bold", full)
        yield Padding.indent(plain(rival.support, "dim"), 2)
        for parting in rival.partings[: None if full else 1]:
            words = [plain(parting.sentence), _said(parting.text or "", "yellow", full)]
            yield Padding.indent(Text(" ").join(words), 2)
            if parting.instead:
                instead = Text("The winning side: ") + _said(parting.instead, "green", full)
                yield Padding.indent(instead, 2)
        if full:
            proof = _tree(result, answers[rival.label].shown_proof, "Its proof")
            yield from (Padding.indent(part, 2) for part in proof)
    if others := [rival.label for rival in brief.rivals if rival not in shown]:
        yield _said(f"With less support: {'; '.join(others)}")


def _checks(brief: Brief) -> Iterator[RenderableType]:
    if brief.checks:
        yield Text("\nTo check", "bold")
    for check in brief.checks:
        yield Text.assemble(_said(check.sentence), " ", plain(check.claim, "dim"))


def _whole_proofs(result: QuestionResult, best: Answer) -> Iterator[RenderableType]:
    if best.proof:
        yield from _tree(result, best.proof, "\nThe whole argument")
    yield from _tree(result, best.strongest_proof, "\nStrongest proof")


def _top_proofs(result: QuestionResult, best: Answer, top: int) -> Iterator[RenderableType]:
    for rank, proof in enumerate(best.top_proofs[:top], start=1):
        yield from _tree(result, proof, f"\nTop proof {rank} of {len(best.top_proofs)}")
    if not best.top_proofs_exact:
        yield Text("The search for top proofs was cut short; better ones may exist.", "yellow")


def _tree(result: QuestionResult, proof: Proof, title: str) -> Iterator[RenderableType]:
    who = plain(makers(proof), "yellow" if proof.stitched else "")
    yield Text.assemble((title, "bold"), f", score {figure(proof.score)}: ", who)
    yield from ProofTrees(result, proof)


def _not_scored(result: QuestionResult) -> Iterator[RenderableType]:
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


def _facts(result: QuestionResult, told: Narrative, full: bool) -> Table:
    facts = Table.grid(padding=(0, 2))
    facts.add_column(style="bold", no_wrap=True)
    facts.add_column(overflow="fold")
    if result.context:
        facts.add_row("Context", _asked(result.context, "dim", full))
    facts.add_row("Question", _asked(result.question, "", full))
    facts.add_row()
    if best := result.consensus:
        facts.add_row("Answer", _said(told.headline, "bold green", full=True))
        weights = f" (weight {figure(best.weight)}, net support {figure(best.net_support)})"
        facts.add_row("Support", plain(support(result, best) + weights * full))
    else:
        facts.add_row("Answer", "none")
    if told.confidence:
        facts.add_row("Confidence", told.confidence)
    if result.answers and (full or result.majority != result.answer):
        facts.add_row("Majority", plain(result.majority or "tied"))
    if result.overridden:
        unaltered = f"{result.unaltered_answer}, the models' answer before the overrides below"
        facts.add_row("Unaltered", plain(unaltered))
    if review := result.review:
        facts.add_row("Review", _review(review))
    if result.gold:
        facts.add_row("Gold", plain(result.gold))
    if told.saved:
        facts.add_row("Samples", plain(told.saved))
    if result.usage.requests:
        facts.add_row("Cost", f"{count(result.usage.requests, 'request')}, {result.usage}")
    if result.revision and full:
        facts.add_row("Method", plain(told.method))
    if told.votes and full:
        facts.add_row("Votes", plain(told.votes))
    for caution in filter(None, (_UNFINISHED.get(result.status), *told.cautions, *told.grounds)):
        facts.add_row("Note", plain(caution, "yellow"))
    return facts


def _asked(text: str, style: str, full: bool) -> Text:
    """A long one keeps its opening and its end, which is where it asks."""
    text = readable(text).strip()
    if not full and len(lines := text.splitlines()) > 2 * _ASKED_LINES:
        kept = [*lines[:_ASKED_LINES], "[…]", *lines[-_ASKED_LINES:]]
        text = "\n".join(line[:_ASKED_WIDTH] + "…" * (len(line) > _ASKED_WIDTH) for line in kept)
    elif not full and len(text) > _ASKED_CHARACTERS:
        half = _ASKED_CHARACTERS // 2
        text = f"{text[:half].rpartition(' ')[0]} […] {text[-half:].partition(' ')[2]}"
    return plain(text, style, newline="\n")


def _review(review: Review) -> Text:
    origin = " of the store that it was imported from" * review.imported
    who = f"by {review.by} on {review.at:%Y-%m-%d}, of revision {review.revision}{origin}"
    return plain(f"{review.state}: {who}", "" if review.state == "current" else "yellow")


def _what_decides(result: QuestionResult, told: Narrative) -> Iterator[RenderableType]:
    yield Text("\nWhat decides this answer", "bold")
    claims = {claim.id: claim for claim in result.claims}
    for remark in told.decides:
        yield plain(remark.sentence)
        yield from _listed(claims[id] for id in remark.claims)


def _overrides(result: QuestionResult) -> Iterator[RenderableType]:
    if result.overrides:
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
