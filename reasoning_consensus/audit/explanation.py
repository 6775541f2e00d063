"""How the rule came to its answer, for `show` and the report. The page's are in grounds.js."""

from collections.abc import Iterator

from reasoning_consensus.audit.wording import count, percent
from reasoning_consensus.records.results import Answer, Result


def method(result: Result) -> str:
    version = f"@{result.weighting_version}" if result.weighting_version else ""
    return f"rule {result.rule}, weighting {result.weighting}{version}"


def confidence(result: Result) -> str | None:
    if result.confidence is None:
        return None
    caveat = ", none of them overridden" * result.overridden
    return f"{percent(result.confidence)}, as calibrated on questions with known answers{caveat}"


def grounds(result: Result) -> Iterator[str]:
    """Whatever keeps the answer from being simply that of the most traces."""
    if not (best := result.consensus):
        return
    running = [answer for answer in result.answers if not answer.barred]
    if result.rule == "vote":
        yield from _by_vote(result, best, running)
    elif result.majority not in (None, best.label):
        yield f"More traces answer {result.majority}, but their reasons weigh no more."
    if result.tied:
        level = [a for a in running if (a.share, a.weight) == (best.share, best.weight)]
        # A third answer may have fewer claims, which a result does not count.
        tie = (
            f"{_labels(level[:2])} are tied in votes, claims and weight"
            if result.rule == "vote"
            else f"{_labels(level)} are tied in weight"
        )
        yield f"{tie}. More traces, then the label's order, decided."
    if not any(answer.weight for answer in running):
        yield "The weights are 0, or too small to print: no answer is well supported."


def _by_vote(result: Result, best: Answer, running: list[Answer]) -> Iterator[str]:
    for answer in running:
        if answer.fallen:
            lost = f"{len(answer.fallen)} of its {count(answer.traces, 'trace')}"
            yield f"{answer.label} loses the vote of {lost}, for resting on a rejected claim."
    level = [answer for answer in running if answer.share == best.share]
    if all(len(answer.fallen) == answer.traces for answer in running):
        yield "No vote stands, so weight decided, and the shares count the votes as they were cast."
    elif level[1:] and not result.tied:
        yield f"{_labels(level)} have equal votes. More distinct claims, then weight, decided."
    for answer in running[1:]:
        if answer.label == result.majority and answer.traces - len(answer.fallen) > best.traces:
            yield f"More traces answer {answer.label}, but the priors give their models less say."
    heaviest = max(running, key=lambda answer: answer.weight)
    if heaviest.weight > best.weight:
        yield f"The reasons for {heaviest.label} weigh more, so the paper's rule would choose it."


def _labels(answers: list[Answer]) -> str:
    return " and ".join(answer.label for answer in answers)
