"""What must hold of all a question's traces together, however many lines brought them."""

from collections import Counter
from collections.abc import Sequence

from reasoning_consensus.formats.jsonl import MAX_CHARACTERS, FieldError, too_many
from reasoning_consensus.records.evidence import POSITION, Evidence, Trace
from reasoning_consensus.records.recipes import MAX_TRACES
from reasoning_consensus.scoring.graph import ANSWER_PREFIX
from reasoning_consensus.verdicts.keys import may_agree, with_keys

# A question is written in one transaction and exported as one line, so its size has limits.
# Twenty traces of 30,000 words have about 40,000 steps.
MAX_QUESTION_STEPS = 50_000


def check_size(traces: Sequence[Trace], to_sample: int = 0) -> None:
    for unit, size, limit in (
        ("traces", len(traces) + to_sample, MAX_TRACES),
        ("characters", sum(len(trace.text) for trace in traces), MAX_CHARACTERS),
        ("steps", sum(len(trace.dag.nodes) for trace in traces if trace.dag), MAX_QUESTION_STEPS),
    ):
        if size > limit:
            raise FieldError("traces", too_many(limit, unit))


def check_choices(choices: Sequence[str]) -> None:
    """Before sampling. Recorded traces have voted on the choices as they are."""
    for choice, copies in Counter(choice.strip() for choice in choices).items():
        if not choice:
            raise FieldError("choices", "a choice is blank; write it, or leave it out")
        if copies > 1:
            raise FieldError(
                "choices", f"{choice[:80]!r} is listed twice, which would split its votes; drop one"
            )


def check_clusters(evidence: Evidence) -> None:
    """A cluster holds the Conclusions of one answer, or no Conclusion."""
    answer_of: dict[str, str | None] = {}
    for trace in with_keys(evidence).traces:
        for step in trace.dag.nodes if trace.dag and trace.verdict_key else ():
            if not step.cluster:
                continue
            where = f"step {step.id!r} of a trace by {trace.model!r} has the cluster"
            if step.cluster.startswith(ANSWER_PREFIX):
                raise FieldError("traces", f"{where} {step.cluster!r}, an answer's id; rename it")
            key = POSITION if evidence.question.open_ended else trace.verdict_key
            answer = key if step.type == "Conclusion" else None
            first = answer_of.setdefault(step.cluster, answer)
            # Answers that a late trace or a new release parts are regrouped when they are scored.
            if first != answer and not (first and answer and may_agree(first, answer)):
                raise FieldError(
                    "traces",
                    f"{where} {step.cluster!r}, which joins a Conclusion with another answer's "
                    "or with another type of step; change the cluster, or drop that trace's dag",
                )
