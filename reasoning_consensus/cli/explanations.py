"""A claim's arithmetic and its source steps, and the index in which to find its id."""

from collections.abc import Iterator, Mapping, Sequence

from rich.padding import Padding
from rich.text import Text

from reasoning_consensus.cli.proof_tree import origin_of
from reasoning_consensus.cli.summaries import table_of
from reasoning_consensus.cli.terminal import count, out, plain
from reasoning_consensus.records.audit import Explanation, Term
from reasoning_consensus.records.results import Claim, QuestionResult
from reasoning_consensus.records.sources import SourceStep, StoredTrace

_CHARACTERS = 160
_WHY = {
    "first": "it founded the claim",
    "identical": "its text is identical to another step's",
    "answer": "its trace gives this answer",
    "given": "its cluster came with the input",
    "split": "an auditor split it from another claim",
    "joined": "an auditor joined its claim to this one",
}


def print_index(result: QuestionResult, traces: Sequence[StoredTrace]) -> None:
    out.print(plain(f"{result.id} in {result.collection}, revision {result.revision}", "bold"))
    claims = table_of("claim", "type", "weight", "traces", "text")
    for claim in result.claims:
        weight = "rejected" if claim.rejected else f"{claim.weight:.3g}"
        text = plain(claim.text, limit=_CHARACTERS)
        claims.add_row(plain(claim.id), claim.type, weight, str(claim.traces), text)
    table = table_of("trace", "model", "verdict", "not scored")
    for trace in traces:
        cells = (trace.model, trace.verdict or "", trace.discard_reason or "")
        table.add_row(trace.id, *(plain(cell, limit=_CHARACTERS) for cell in cells))
    out.print(claims, "", table)


def print_explanation(explanation: Explanation) -> None:
    claim, support, defeat = explanation.claim, explanation.support, explanation.defeat
    out.print(plain(claim.text, "bold", newline="\n"))
    out.print(plain(f"{claim.type} {claim.id}, in revision {explanation.revision}", "dim"))
    if origin := origin_of(claim, limit=None):
        out.print(plain(origin[0].upper() + origin[1:]))

    formula = " − ".join(f"{t.mass:.3g} × {t.strength:.3g}" for t in (support, defeat) if t.bundles)
    if claim.rejected:
        entries = ", ".join(map(str, explanation.rejected_by))
        formula = f"0, since an auditor rejected it (entry {entries})"
    elif support.value < defeat.value:
        formula = f"max(0, {formula}) = 0"
    else:
        formula += f" = {claim.weight:.3g}"
    out.print(Text.assemble(("\nWeight", "bold"), f" = {formula}"))
    premises = {premise.id: premise for premise in explanation.premises}
    for title, term in (("Held by", support), ("Defeated in", defeat)):
        if term.bundles:
            votes = f"{term.votes:g} of {explanation.votes:g} votes"
            out.print(f"{title} {count(len(term.trace_ids), 'trace')}: {votes} = {term.mass:.3g}")
            for line, indent in _bundles(term, premises):
                out.print(Padding.indent(line, indent))

    out.print(Text("\nSteps", "bold"))
    for source in explanation.sources:
        span = f", characters {source.span[0]} to {source.span[1]}" if source.span else ""
        out.print(plain(f"{source.trace}:{source.step} by {source.model}{span}"))
        out.print(Padding.indent(plain(source.text), 2))
        out.print(Padding.indent(plain(f"Here because {_why(source)}.", "dim"), 2))


def _bundles(term: Term, premises: Mapping[str, Claim]) -> Iterator[tuple[Text, int]]:
    for bundle in term.bundles:
        kind = f"from {count(len(bundle.premises), 'claim')}" if bundle.premises else "outright"
        note = " (the strongest)" if bundle.strongest and term.bundles[1:] else ""
        strength = "dropped from a cycle" if bundle.dropped else f"strength {bundle.strength:.3g}"
        yield plain(f"{kind}, in {count(bundle.traces, 'trace')}: {strength}{note}"), 2
        for id in bundle.premises:
            claim = premises[id]
            weight = "rejected" if claim.rejected else f"weight {claim.weight:.3g}"
            weakest = ", the weakest" if id == bundle.weakest and bundle.premises[1:] else ""
            yield plain(f"{id} ({weight}{weakest}): {claim.text}", limit=2 * _CHARACTERS), 4


def _why(source: SourceStep) -> str:
    if source.verdict in _WHY:
        return _WHY[source.verdict]
    matched = f'"{source.matched}"' if source.matched else "a step that has since gone"
    cosine = "" if source.similarity is None else f" (cosine {source.similarity:.2f})"
    return f"{source.judge} judged it the same as {matched}{cosine}"
