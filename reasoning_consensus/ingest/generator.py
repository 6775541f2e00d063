"""Asking a served model for one trace: the request, and how its reply is read."""

from typing import NamedTuple

from reasoning_consensus.llm.chat import Reply, Request, Schema, object_schema
from reasoning_consensus.records.endings import CutOff
from reasoning_consensus.records.questions import Question, lettered
from reasoning_consensus.verdicts.reading import read_verdict

_TEXT: Schema = {"type": "string"}


class Written(NamedTuple):
    text: str
    verdict: str | None
    cut_off: CutOff | None


def sample_request(question: Question, task: str, seed: int, constrain: bool) -> Request:
    """The answer's format is ours, whatever the template, since `read_sample` depends on it."""
    answer = "the letter of your choice" if question.choices else "your answer, with no explanation"
    if question.open_ended:
        answer = "your position, in one sentence that stands alone, with no reasons"
    if not constrain:
        ending = f'After your reasoning, end with a line that is "Answer: " and then {answer}.'
        return Request(prompt=f"{task}\n\n{ending}", seed=seed)
    ending = (
        f'Reply in JSON. Put all your reasoning under "reasoning", then under "answer" {answer}.'
    )
    letters = {**_TEXT, "enum": list(lettered(question.choices))}
    schema = object_schema(reasoning=_TEXT, answer=letters if question.choices else _TEXT)
    return Request(prompt=f"{task}\n\n{ending}", seed=seed, schema=schema)


def read_sample(question: Question, reply: Reply) -> Written:
    """Thoughts lead the trace, but give no verdict. Nor does a reply that was cut off."""
    text = reply.text
    verdict = None if reply.cut_off else read_verdict(text, question.choices, question.text)
    if reply.value and not reply.cut_off:
        reasoning, answer = reply.value["reasoning"], reply.value["answer"]
        if isinstance(reasoning, str) and isinstance(answer, str):
            text = with_verdict(reasoning, answer)
            undressed = answer.strip() and read_verdict(with_verdict("", answer), question.choices)
            verdict = undressed or answer.strip() or None
    if reply.thoughts:
        text = f"<think>\n{reply.thoughts}\n</think>\n\n{text}".rstrip()
    return Written(text, verdict, reply.cut_off)


def with_verdict(reasoning: str, verdict: str | None) -> str:
    return f"{reasoning.strip()}\n\nAnswer: {verdict}".lstrip() if verdict else reasoning
