"""The stages of rule-based extraction, from a trace's text to its DAG."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

from reasoning_consensus.extraction.excerpts import (
    ARGUES,
    Excerpt,
    reasoning_passage,
    reply_passage,
)
from reasoning_consensus.extraction.rules.abandoned import standing
from reasoning_consensus.extraction.rules.clauses import Clause
from reasoning_consensus.extraction.rules.discourse import NO_STEP, Role
from reasoning_consensus.extraction.rules.essays import with_other_side_conceded
from reasoning_consensus.extraction.rules.linking import (
    Chooser,
    LinkedStep,
    fitted_odds,
    link,
    signposted,
)
from reasoning_consensus.extraction.rules.origins import follow_back
from reasoning_consensus.extraction.rules.rewording import Cue
from reasoning_consensus.extraction.rules.splitting import ClauseSplitter
from reasoning_consensus.extraction.rules.tables import with_rows_worded
from reasoning_consensus.records.dags import MAX_STEPS, Dag, InvalidDag, Step
from reasoning_consensus.records.questions import Question, lettered
from reasoning_consensus.text.latex import restore_commands
from reasoning_consensus.text.sentences import Span, sentence_spans
from reasoning_consensus.text.words import has_verb
from reasoning_consensus.verdicts.answers import answer_key
from reasoning_consensus.verdicts.open_ended import position_span
from reasoning_consensus.verdicts.reading import find_verdicts, read_verdict
from reasoning_consensus.verdicts.sides import side_of

_HEADING = re.compile(r"#{1,6} .*+|\*\*(?:Step \d|[^*\d])++\*\*")

_SHORT = 24  # clauses; past this, the model's links beat those of the wording alone
_SHORT_CHOICE = 24  # characters; up to here a choice reads as a label, such as "Not guilty"
_FORM_LINE = re.compile(r"(?:(?:final )?answer: ?)?[a-z]{2,}\.", re.IGNORECASE)


class RuleExtractor:
    name = "rules-3"

    async def extract(self, question: Question, text: str, verdict: str) -> Dag:
        return extract_dag(question, text, verdict)


def extract_dag(question: Question, text: str, verdict: str, choose: Chooser | None = None) -> Dag:
    choices = question.choices
    key = answer_key(verdict, choices)
    if key is None:
        raise InvalidDag(f"the verdict {verdict!r} names no answer to the question")

    verdicts = find_verdicts(text, choices)
    stated_at = [s.span for s in verdicts.statements if answer_key(s.verdict, choices) == key]
    if question.open_ended and (span := position_span(text, verdict)):
        stated_at.append(span)

    def read(passage: Excerpt) -> list[Clause]:
        spans = without_loops(sentence_spans(passage.masked), passage.text)
        sentences = map(ClauseSplitter(passage, choices).split, spans)
        clauses = chain.from_iterable(screen(sentences, passage, stated_at, key, choices))
        return standing(_within_limit(with_rows_worded(clauses)))

    passage = reply = reply_passage(text[: verdicts.end])
    clauses = read(reply) if reply else []
    if not passage or sum(clause.role is Role.CLAIM for clause in clauses) < ARGUES:
        passage = reasoning_passage(text[: verdicts.end])
        clauses = read(passage)

    if question.open_ended and (side := side_of(verdict, question.text)):
        clauses = with_other_side_conceded(clauses, passage.text, side)

    arrival = concluding_clause(clauses, key, choices)
    wording = verdict.strip() if question.open_ended else conclusion_text(verdict, key, choices)
    said = [clause for clause in clauses if clause.role not in NO_STEP]
    is_thought = len(said) > _SHORT or bool(reply)
    asked = f"{question.context or ''}\n{question.text}"
    *steps, end = link(
        [*said, _verdict_clause(arrival or next(reversed(clauses), None), wording)],
        asked,
        choose or (fitted_odds if is_thought else signposted),
    )
    if is_thought:
        follow_back([*steps, end], asked, passage is reply or not any(c.turn for c in clauses))
    ids = {step: f"s{number}" for number, step in enumerate(steps, start=1)}
    conclusion = Step(
        id=f"s{len(ids) + 1}",
        type="Conclusion",
        text=wording,
        span=passage.in_trace(arrival.span) if arrival else next(reversed(stated_at), None),
        support=_bundle(end.support, ids),
        defeats=_bundle(end.defeaters, ids),
    )
    return Dag(nodes=(*(_step(step, ids, passage) for step in steps), conclusion))


def _verdict_clause(last: Clause | None, wording: str) -> Clause:
    """What the Conclusion's premises are chosen for: the trace's own words, if it has any."""
    last = last or Clause(wording, (0, 0), Cue.NONE, Role.VERDICT)
    text = wording if last.role in (Role.FILLER, Role.PLAN) else last.text
    cue = last.cue if last.cue is Cue.CONTRASTED else Cue.INFERRED
    return replace(last, text=text, cue=cue, role=Role.VERDICT)


def _within_limit(clauses: Iterable[Clause]) -> Iterator[Clause]:
    """Stop reading as soon as the steps, with the Conclusion, outnumber MAX_STEPS."""
    steps = set[str]()
    for clause in clauses:
        if clause.role not in NO_STEP:
            steps.add(clause.text)
        if len(steps) >= MAX_STEPS:
            raise InvalidDag(f"the trace has more than {MAX_STEPS:,} steps")
        yield clause


def _step(node: LinkedStep, ids: dict[LinkedStep, str], passage: Excerpt) -> Step:
    is_plan = node.clause.role is Role.PLAN
    # What is only recalled under a plan, such as "Let me list the clauses", is still a fact.
    is_inferred = any(node.clause.is_drawn or p.clause.role is not Role.PLAN for p in node.support)
    return Step(
        id=ids[node],
        type="Planning" if is_plan else "Reasoning" if is_inferred else "Fact",
        text=node.clause.text,
        span=passage.in_trace(node.clause.span),
        support=_bundle(node.support, ids),
        defeats=_bundle(node.defeaters, ids),
    )


def _bundle(members: list[LinkedStep], ids: dict[LinkedStep, str]) -> tuple[tuple[str, ...], ...]:
    return (tuple(ids[member] for member in members),) if members else ()


def without_loops(spans: Iterable[Span], text: str) -> Iterator[Span]:
    """Skip a sentence from its third time on. The second may be where a verdict is settled."""
    times = Counter[str]()
    for start, end in spans:
        times[text[start:end]] += 1
        if times[text[start:end]] <= 2:
            yield start, end


def screen(
    sentences: Iterable[list[Clause]],
    passage: Excerpt,
    verdict_spans: Sequence[Span],
    key: str,
    choices: Sequence[str],
) -> Iterator[list[Clause]]:
    """Drop what copies out a choice, and mark what spells out the verdict `key` as a verdict.

    `verdict_spans` are the places in the trace that give that verdict.
    """
    listed = {_bare(f"{letter} {choice}") for letter, choice in lettered(choices).items()}
    chosen = _bare(f"{key} {lettered(choices).get(key, '')}")
    after_verdict = False
    for sentence in sentences:
        start = min(clause.span[0] for clause in sentence)
        end = max(clause.span[1] for clause in sentence)
        written = passage.text[start:end]
        words = _bare(written)
        if not any(clause.role is Role.VERDICT for clause in sentence):
            first, middle = passage.in_trace((start, (start + end) // 2))
            is_inside = any(low <= first and middle < high for low, high in verdict_spans)
            if is_inside and (written.rstrip("*").endswith(":") or words == " answer "):
                continue  # it leads in to the verdict
            if is_inside or (after_verdict and words in chosen):
                sentence = [replace(sentence[0], span=(start, end), role=Role.VERDICT)]
            elif (
                words in listed
                or _is_cut_off_repeat(passage.text, start, end)
                or (sentence[0].role is Role.CLAIM and _is_heading(written))
            ):
                continue
        after_verdict = sentence[-1].role is Role.VERDICT
        yield sentence


def _is_heading(written: str) -> bool:
    return bool(_HEADING.fullmatch(written)) and not has_verb(written)


def _is_cut_off_repeat(text: str, start: int, end: int) -> bool:
    """A loop that meets the token limit ends partway through a sentence given before."""
    return end == len(text) and text[start:end] in text[:start]


def _bare(text: str) -> str:
    words = re.findall(r"\w+", text.casefold())
    return f" {' '.join(words)} "


def conclusion_text(verdict: str, key: str, choices: Sequence[str]) -> str:
    """A value as the trace wrote it. One choice always gets the same words."""
    if not choices:
        return f"The answer is {restore_commands(verdict).strip().rstrip('.。')}."
    if all(0 < len(choice.strip()) <= _SHORT_CHOICE for choice in choices):
        choice = lettered(choices)[key].strip().removesuffix(".")
        return f'The answer is "{choice}".' if " " in choice else f"The answer is {choice}."
    return f"The answer is ({key})."


def concluding_clause(clauses: Sequence[Clause], key: str, choices: Sequence[str]) -> Clause | None:
    """Where the trace arrives at its verdict: the first of its last run of restatements."""
    arrival = None
    for clause in reversed(clauses):
        if clause.role is Role.VERDICT:
            if answer_key(read_verdict(clause.text, choices), choices) in (key, None):
                arrival = clause
        elif arrival and clause.role not in NO_STEP:
            # "It is uncertain whether she won. Answer: Uncertain" arrives before the form line.
            is_form = choices and _FORM_LINE.fullmatch(arrival.text)
            return clause if is_form and _predicates(clause, lettered(choices)[key]) else arrival
    return arrival


def _predicates(clause: Clause, choice: str) -> bool:
    return bool(re.search(rf"\bis {re.escape(choice)}\b", clause.text, re.IGNORECASE))
