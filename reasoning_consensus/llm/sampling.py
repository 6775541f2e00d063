"""Asking a model for one trace: the task that it is set, and how its reply is read.

`[templates]` in consensus.toml replaces or adds to the tasks.
"""

import re
from collections.abc import Mapping
from typing import NamedTuple

from reasoning_consensus.errors import InputError
from reasoning_consensus.llm.chat import Reply, Request, Schema, object_schema
from reasoning_consensus.records.endings import CutOff
from reasoning_consensus.records.questions import Question, lettered
from reasoning_consensus.verdicts.reading import read_verdict

# Each starts with the context, which questions often share, for a server's prefix cache.
TEMPLATES = {
    "statute": """\
The law and the facts:
{context}

Question: {question}

Choices:
{choices}

Reason as a lawyer would. Name each provision that bears on the question and the conditions it \
sets, test the facts against each condition and exception, and show any arithmetic. Rely on the \
text given wherever it speaks.""",
    "multiple-choice": """\
{context}

Question: {question}

Choices:
{choices}

One choice is right. Reason step by step: state the principles that decide the question, apply \
them to its particulars, and say what rules out any close rival.""",
    "narrative": """\
The story:
{context}

Question: {question}

Choices:
{choices}

Reason step by step from the story alone. Set out what it establishes, and who knows what. Then \
weigh that evidence for and against each possible answer.""",
    "entailment": """\
Premises:
{context}

To be decided: {question}

Choices:
{choices}

Take the premises as true and assume nothing else. Reason step by step, naming the premises behind \
each inference. The statement is true if it follows from them, false if its denial does, and \
uncertain if neither does.""",
    "free-form": """\
{context}

Question: {question}

Choices:
{choices}

Reason step by step, stating each fact that you rely on and what follows from it.""",
}

_PLACEHOLDER = re.compile(r"\{(context|question|choices)\}")
_ENTAILMENT_LABELS = {"true", "false", "uncertain", "unknown"}

_TEXT: Schema = {"type": "string"}


def usual_template(question: Question) -> str:
    if not question.choices:
        return "free-form"
    labels = {choice.strip(". ").casefold() for choice in question.choices}
    is_entailment = question.context and len(labels) > 2 and labels <= _ENTAILMENT_LABELS
    return "entailment" if is_entailment else "multiple-choice"


def find_template(name: str, own: Mapping[str, str]) -> str:
    known = {**TEMPLATES, **own}
    if name not in known:
        raise InputError(
            f"There is no template {name!r}. Use one of {', '.join(known)}, "
            "or add it under [templates] in consensus.toml."
        )
    return known[name]


def render(name: str, own: Mapping[str, str], question: Question) -> str:
    """Other braces stay as they are, and a paragraph with only empty placeholders is left out."""
    template = find_template(name, own)
    parts = {
        "context": question.context or "",
        "question": question.text,
        "choices": "\n".join(f"{key}. {text}" for key, text in lettered(question.choices).items()),
    }
    for part, text in parts.items():
        if text and f"{{{part}}}" not in template:
            raise InputError(
                f"the template {name!r} would hide the {part} from the models; add {{{part}}} to it"
            )
    return "\n\n".join(
        _PLACEHOLDER.sub(lambda found: parts[found[1]], paragraph)
        for paragraph in template.strip().split("\n\n")
        if not (used := _PLACEHOLDER.findall(paragraph)) or any(parts[part] for part in used)
    )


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
