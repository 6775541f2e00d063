"""The task that a generator is set. `[templates]` in consensus.toml replaces or adds to these."""

import re
from collections.abc import Mapping

from reasoning_consensus.errors import InputError
from reasoning_consensus.records.questions import Question, lettered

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
