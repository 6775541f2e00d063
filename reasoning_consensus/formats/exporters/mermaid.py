"""Write a Mermaid flowchart of each answer's typical proof, and of what speaks against it."""

import logging
import re
from collections.abc import Iterable, Iterator
from itertools import islice

from reasoning_consensus.formats.exporters.flat_rows import Snapshot, shortened
from reasoning_consensus.records.questions import Question
from reasoning_consensus.records.results import Answer, Bundle, Claim, Result

# Mermaid's defaults for maxEdges and maxTextSize, which a diagram cannot raise for itself.
MAX_EDGES = 500
MAX_CHARACTERS = 50_000

# With these, any one question stays inside both.
_ANSWERS = 5
_CLAIMS = 40
_BUNDLES = 40
_PREMISES = 8
_DISPUTES = 3
_TEXT_LENGTH = 140

_HEADER = """\
flowchart LR
  classDef Fact fill:#dbeafe,stroke:#1d4ed8,color:#111
  classDef Reasoning fill:#f3f4f6,stroke:#4b5563,color:#111
  classDef Planning fill:#fff,stroke:#9ca3af,color:#111
  classDef Conclusion fill:#fef3c7,stroke:#b45309,color:#111
  classDef Answer fill:#fff,stroke:#15803d,color:#111
  classDef Consensus fill:#bbf7d0,stroke:#15803d,stroke-width:3px,color:#111
  classDef Defeat fill:#fee2e2,stroke:#b91c1c,color:#111
  classDef Note fill:#fff,stroke:#9ca3af,stroke-dasharray:3,color:#111
"""

# Control codes, and the marks that reorder a line.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_SYNTAX = re.compile(r"[!-&*+/:->@\[-`{-~]")  # of Mermaid, Markdown or HTML
# Escaping does not stop Mermaid from acting on a formula, an icon, a line break, a link,
# "direction TB" or its own stand-ins for entities. An invisible word joiner inside them does.
_MAGIC = re.compile(r"\$(?=\$)|:(?=fa-)|\\(?=n)|www(?=\.)|direction(?= [TBLR])|ﬂ(?=°)|¶(?=ß)")

log = logging.getLogger(__name__)


def mermaid(snapshots: Iterable[Snapshot]) -> Iterator[str]:
    yield _HEADER
    fitting, edges, characters, number = 0, 0, len(_HEADER), 0
    for number, (evidence, result) in enumerate(snapshots, start=1):
        chart = _Chart(f"q{number}", evidence.question, result)
        text = "".join(f"  {line}\n" for line in chart.lines)
        edges += chart.edges
        characters += len(text.encode("utf-16-le")) // 2  # as JavaScript counts
        fitting += edges <= MAX_EDGES and characters <= MAX_CHARACTERS
        yield text
    if not number:
        yield '  empty["No questions"]:::Note\n'
    elif fitting < number:
        log.warning(
            f"This flowchart has {edges:,} edges and {characters:,} characters, and Mermaid draws "
            f"{MAX_EDGES:,} and {MAX_CHARACTERS:,} by default: enough for the first {fitting:,} of "
            f"its {number:,} questions. Name fewer questions, or export GraphML."
        )


class _Chart:
    """One question's subgraph."""

    def __init__(self, name: str, question: Question, result: Result) -> None:
        self.edges = 0
        self.lines = [f'subgraph {name}["{_label(f"{question.collection}: {question.id}", 60)}"]']
        self.lines.append("  direction LR")
        self._name = name
        self._claims = result.claims_as_in(result.answers[0].shown_proof) if result.answers else {}
        self._drawn: dict[str, str] = {}  # node names by claim id

        answers = result.answers[:_ANSWERS]
        for answer in answers:
            self._answer(answer, result)
        winning = set(result.consensus.shown_proof.bundles if result.consensus else ())
        reachable = (b for b in _bundles(answers, result.bundles) if b.target in self._drawn)
        for number, bundle in enumerate(islice(reachable, _BUNDLES)):
            self._bundle(f"{name}b{number}", bundle, bundle.id in winning)
        for dispute in result.disputes[:_DISPUTES]:
            self._dispute(*(self._claims[claim] for claim in dispute.claims))

        shown = f"{len(self._drawn)} of {len(result.claims)} claims shown"
        state = shown if answers else "No answer" if result.status == "done" else "No answer yet"
        self._node(f"{name}q", "[]", f"{_label(question.text)}<br>({state})", "Note")
        for answer in answers:
            self._edge(self._drawn[answer.claim], "-.-", f"{name}q")
        self.lines += ["end", f"style {name} fill:none,stroke:#9ca3af"]

    def _answer(self, answer: Answer, result: Result) -> None:
        title = style = "Consensus" if answer is result.consensus else "Answer"
        if answer is result.consensus:
            title += ", tied" * result.tied + ", overridden" * result.overridden
        elif answer.barred:
            title += ", barred"
        text = answer.text if answer.text == answer.label else f"{answer.label}: {answer.text}"
        standing = "" if answer.barred else f"share {answer.share:.3g}<br>"
        if answer is result.consensus and answer.confidence is not None:
            standing += f"confidence {answer.confidence:.3g}<br>"
        self._claim(self._claims[answer.claim], title, text, style, standing)

    def _bundle(self, name: str, bundle: Bundle, winning: bool) -> None:
        premises = sorted(bundle.premises, key=lambda claim: -self._claims[claim].weight)
        for claim in (self._claims[premise] for premise in premises[:_PREMISES]):
            if claim.id not in self._drawn and len(self._drawn) < _CLAIMS:
                self._claim(claim, claim.type, claim.text, claim.type)
        sources = [self._drawn[claim] for claim in premises[:_PREMISES] if claim in self._drawn]
        if hidden := len(premises) - len(sources):
            sources.append(self._node(f"{name}m", "[]", f"{hidden} not shown", "Note"))

        defeat = bundle.kind == "defeat"
        arrow = "-.->" if defeat else "==>" if winning else "-->"
        last = sources[0]
        if len(sources) > 1:
            last = self._node(name, "(())", "AND", "Defeat" if defeat else "Reasoning")
            for source in sources:
                self._edge(source, arrow, last)
        self._edge(last, "-.-x|defeats|" if defeat else arrow, self._drawn[bundle.target])

    def _dispute(self, one: Claim, other: Claim) -> None:
        for claim in (one, other):
            if claim.id not in self._drawn:
                self._claim(claim, claim.type, claim.text, claim.type)
        self._edge(self._drawn[one.id], "x-.-x|contradicts|", self._drawn[other.id])

    def _claim(self, claim: Claim, title: str, text: str, style: str, standing: str = "") -> None:
        name = self._drawn[claim.id] = f"{self._name}c{len(self._drawn)}"
        if claim.rejected:
            title, style = f"{title}, rejected", "Defeat"
        traces = f"{claim.traces} trace{'s' * (claim.traces != 1)}"
        figures = f"{standing}weight {claim.weight:.2g}, {traces}"
        self._node(name, "()", f"<b>{title}</b><br>{_label(text)}<br><i>{figures}</i>", style)

    def _node(self, name: str, shape: str, label: str, style: str) -> str:
        half = len(shape) // 2
        self.lines.append(f'  {name}{shape[:half]}"{label}"{shape[half:]}:::{style}')
        return name

    def _edge(self, source: str, arrow: str, target: str) -> None:
        self.edges += 1
        self.lines.append(f"  {source} {arrow} {target}")


def _bundles(answers: list[Answer], bundles: list[Bundle]) -> list[Bundle]:
    """The inferences of the answers' proofs and then the defeats, the most telling first."""
    inferences = {bundle.id: bundle for bundle in bundles if bundle.premises}
    proofs = dict.fromkeys(id for answer in answers for id in answer.shown_proof.bundles)
    defeats = [bundle for bundle in bundles if bundle.kind == "defeat" and not bundle.dropped]
    defeats.sort(key=lambda bundle: -bundle.strength)
    return [inferences[id] for id in proofs if id in inferences] + defeats


def _label(text: str, length: int = _TEXT_LENGTH) -> str:
    """`text` as Mermaid shows it literally between quotes."""
    visible = _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], shortened(text, length))
    inert = _MAGIC.sub("\\g<0>\u2060", shortened(visible, length))
    return _SYNTAX.sub(lambda match: f"#{ord(match[0])};", inert)
