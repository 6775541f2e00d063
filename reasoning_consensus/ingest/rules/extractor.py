"""The stages of rule-based extraction, from a trace's text to its DAG."""

from collections.abc import Sequence

from reasoning_consensus.formats.answers import answer_key
from reasoning_consensus.formats.verdicts import find_verdicts
from reasoning_consensus.ingest.rules.clauses import ClauseSplitter
from reasoning_consensus.ingest.rules.conclusions import conclusion_span, conclusion_text
from reasoning_consensus.ingest.rules.linking import Node, link
from reasoning_consensus.ingest.rules.masking import mask
from reasoning_consensus.ingest.rules.passages import reasoning_passage
from reasoning_consensus.ingest.rules.roles import Role
from reasoning_consensus.ingest.rules.sentences import sentence_spans
from reasoning_consensus.records.dags import MAX_STEPS, Dag, InvalidDag, Step, StepType
from reasoning_consensus.records.questions import Question


class RuleExtractor:
    name = "rules-1"

    async def extract(self, question: Question, text: str, verdict: str) -> Dag:
        return extract_dag(text, verdict, question.choices)


def extract_dag(text: str, verdict: str, choices: Sequence[str]) -> Dag:
    key = answer_key(verdict, choices)
    if key is None:
        raise InvalidDag(f"the verdict {verdict!r} names no answer to the question")

    verdicts = find_verdicts(text, choices)
    passage = reasoning_passage(text[: verdicts.end])
    masked = mask(passage.text)
    splitter = ClauseSplitter(passage.text, masked, choices)
    sentences = [splitter.split(span) for span in sentence_spans(masked)]
    nodes, grounds = link(sentences)
    if len(nodes) >= MAX_STEPS:
        raise InvalidDag(f"the trace has more than {MAX_STEPS:,} steps")

    ids = {node: f"s{number}" for number, node in enumerate(nodes, start=1)}

    def bundles(members: list[Node]) -> tuple[tuple[str, ...], ...]:
        return (tuple(ids[member] for member in members),) if members else ()

    steps = [
        Step(
            id=ids[node],
            type=_type_of(node),
            text=node.clause.text,
            span=passage.in_trace(node.clause.span),
            support=bundles(node.support),
            defeats=bundles(node.defeaters),
        )
        for node in nodes
    ]
    clauses = [clause for sentence in sentences for clause in sentence]
    conclusion = Step(
        id=f"s{len(steps) + 1}",
        type="Conclusion",
        text=conclusion_text(key, choices),
        span=conclusion_span(key, choices, passage, clauses, verdicts),
        support=bundles(grounds),
    )
    return Dag(nodes=(*steps, conclusion))


def _type_of(node: Node) -> StepType:
    if node.clause.role is Role.PLAN:
        return "Planning"
    return "Reasoning" if node.support else "Fact"
