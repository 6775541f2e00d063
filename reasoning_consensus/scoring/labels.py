"""Name each answer the way the traces do."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from reasoning_consensus.records.evidence import Trace
from reasoning_consensus.records.questions import Question, lettered
from reasoning_consensus.scoring.graph import commonest


def answer_labels(question: Question, traces: Sequence[Trace]) -> dict[str, str]:
    """A label for each verdict key: a value's commonest spelling, or a choice's letter or text.

    All of a question's choices are labelled alike: by text where most traces wrote the text.
    """
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for trace in traces:
        if trace.verdict and trace.verdict_key:
            spellings[trace.verdict_key][trace.verdict.strip()] += 1
    if not question.choices:
        return {key: commonest(written) for key, written in spellings.items()}

    choices = {key: text.strip() for key, text in lettered(question.choices).items()}
    letters = sum((t.verdict or "").strip(" ().").upper() == t.verdict_key for t in traces)
    texts_are_clear = len({*choices, *choices.values()}) == 2 * len(choices)
    by_text = texts_are_clear and 2 * letters < len(traces)
    return {key: choices[key] if by_text else key for key in spellings}
