"""The stages of rule-based extraction, from a trace's text to its DAG."""

from collections.abc import Iterable, Sequence
from itertools import chain

from reasoning_consensus.ingest.rules.clauses import Clause, ClauseSplitter
from reasoning_consensus.ingest.rules.conclusions import concluding_clause, conclusion_text
from reasoning_consensus.ingest.rules.linking import Node, link
from reasoning_consensus.ingest.rules.passages import Passage, reasoning_passage
from reasoning_consensus.ingest.rules.roles import NO_STEP, Role
from reasoning_consensus.ingest.rules.screening import screen, without_loops
from reasoning_consensus.records.dags import MAX_STEPS, Dag, InvalidDag, Step
from reasoning_consensus.records.questions import Question
from reasoning_consensus.text.sentences import sentence_spans
from reasoning_consensus.verdicts.keys import answer_key
from reasoning_consensus.verdicts.positions import position_span
from reasoning_consensus.verdicts.reading import find_verdicts


class RuleExtractor:
    name = "rules-2"

    async def extract(self, question: Question, text: str, verdict: str) -> Dag:
        return extract_dag(text, verdict, question.choices, bool(question.open_ended))


def extract_dag(text: str, verdict: str, choices: Sequence[str], is_position: bool = False) -> Dag:
    key = answer_key(verdict, choices)
    if key is None:
        raise InvalidDag(f"the verdict {verdict!r} names no answer to the question")

    verdicts = find_verdicts(text, choices)
    stated_at = [s.span for s in verdicts.statements if answer_key(s.verdict, choices) == key]
    if is_position and (span := position_span(text, verdict)):
        stated_at.append(span)
    passage = reasoning_passage(text[: verdicts.end])
    splitter = ClauseSplitter(passage, choices)
    split = map(splitter.split, without_loops(sentence_spans(passage.masked), passage.text))
    sentences = _within_limit(screen(split, passage, stated_at, key, choices))
    argument = link(sentences)

    ids = {node: f"s{number}" for number, node in enumerate(argument.nodes, start=1)}
    arrival = concluding_clause(list(chain.from_iterable(sentences)), key, choices)
    conclusion = Step(
        id=f"s{len(ids) + 1}",
        type="Conclusion",
        text=verdict.strip() if is_position else conclusion_text(verdict, key, choices),
        span=passage.in_trace(arrival.span) if arrival else next(reversed(stated_at), None),
        support=_bundle(argument.support, ids),
        defeats=_bundle(argument.defeaters, ids),
    )
    return Dag(nodes=(*(_step(node, ids, passage) for node in argument.nodes), conclusion))


def _within_limit(sentences: Iterable[list[Clause]]) -> list[list[Clause]]:
    """Stop reading as soon as the steps, with the Conclusion, outnumber MAX_STEPS."""
    kept, steps = [], set[str]()
    for sentence in sentences:
        kept.append(sentence)
        steps.update(clause.text for clause in sentence if clause.role not in NO_STEP)
        if len(steps) >= MAX_STEPS:
            raise InvalidDag(f"the trace has more than {MAX_STEPS:,} steps")
    return kept


def _step(node: Node, ids: dict[Node, str], passage: Passage) -> Step:
    is_plan = node.clause.role is Role.PLAN
    return Step(
        id=ids[node],
        type="Planning" if is_plan else "Reasoning" if node.support else "Fact",
        text=node.clause.text,
        span=passage.in_trace(node.clause.span),
        support=_bundle(node.support, ids),
        defeats=_bundle(node.defeaters, ids),
    )


def _bundle(members: list[Node], ids: dict[Node, str]) -> tuple[tuple[str, ...], ...]:
    return (tuple(ids[member] for member in members),) if members else ()
