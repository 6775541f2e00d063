"""The one explanation of a result. The terminal, the report and the page only lay it out."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Literal

from pydantic import BaseModel, Field

from reasoning_consensus.audit.brief import Brief, brief
from reasoning_consensus.audit.wording import (
    DEEDS,
    answer_name,
    count,
    figure,
    if_rejected,
    is_unsourced,
    makers,
    models,
    origin,
    percent,
    sentence_case,
)
from reasoning_consensus.records.audit_log import Action, Entry
from reasoning_consensus.records.questions import Passage
from reasoning_consensus.records.results import (
    Answer,
    Claim,
    Decision,
    Decisive,
    QuestionResult,
    Result,
    SourceStep,
)
from reasoning_consensus.records.weightings import scoring_method

Topic = Literal["Decisive claims", "Weakest link"]

_FEW_TRACES = 3  # below it, no majority can outvote a single mistake

_WHY_MERGED = {
    "first": "it founded the claim",
    "identical": "its text is identical to another step's",
    "answer": "its trace gives this answer",
    "given": "its cluster came with the input",
    "split": "an auditor split it from another claim",
    "joined": "an auditor joined its claim to this one",
}


class Remark(BaseModel):
    """A sentence, and the claims to list under it."""

    topic: Topic
    sentence: str
    claims: list[str] = []


class Provenance(BaseModel):
    """Where a Fact comes from."""

    brief: str
    unsourced: bool = Field(description="It was not found in the question or its context.")
    phrases: list[str] = Field(
        description="One for each passage that contradicts or gives it, or one if none."
    )


class Narrative(BaseModel):
    """A result in words. A sentence is null where there is nothing to say."""

    revision: int
    headline: str = Field(description="The consensus, or that there is none.")
    confidence: str | None
    majority: str | None
    unaltered: str | None = Field(description="What the models answered before any override.")
    method: str
    saved: str | None = Field(description="The samples that a settled answer did not need.")
    votes: str | None = Field(description="Of each model, where they are not all 1.")
    cautions: list[str]
    grounds: list[str] = Field(description="Why this answer won, if counting traces does not say.")
    brief: Brief
    decides: list[Remark] = Field(description="For whoever asks for more than the brief.")
    if_rejected: dict[str, str] = Field(description="For each decisive claim.")
    makers: dict[str, list[str]] = Field(
        description="By answer: who makes its strongest proof, and then each of its top proofs."
    )
    provenance: dict[str, Provenance] = Field(description="For each Fact.")
    deeds: dict[Action, str] = Field(description="What each action in the audit log is called.")


def narrate(result: QuestionResult) -> Narrative:
    decision = result.decision or Decision()
    return Narrative(
        revision=result.revision,
        headline=_headline(result),
        confidence=_confidence(result),
        majority=_majority(result),
        unaltered=_unaltered(result),
        method=scoring_method(result.rule, result.weighting, result.weighting_version),
        saved=_saved(result),
        votes=_votes(result),
        cautions=[*_cautions(result)],
        grounds=[*_grounds(result)],
        brief=brief(result, f"{result.context or ''} {result.question}"),
        decides=[*_decides(result, decision)] if result.consensus else [],
        if_rejected={d.claim: f"Rejecting it {if_rejected(d.answer)}." for d in decision.decisive},
        makers={
            answer.label: [*map(makers, (answer.strongest_proof, *answer.top_proofs))]
            for answer in result.answers
        },
        provenance={c.id: provenance(c) for c in result.claims if c.passages is not None},
        deeds=DEEDS,
    )


def provenance(fact: Claim) -> Provenance:
    phrases = [*map(_passage, fact.passages or ())] or ["not found in the question"]
    if fact.contradicts:
        phrases = [f"contradicted by the {passage.part}" for passage in fact.contradicts]
    return Provenance(brief=origin(fact) or "", unsourced=is_unsourced(fact), phrases=phrases)


def why_merged(step: SourceStep) -> str:
    if step.verdict in _WHY_MERGED:
        return f"Here because {_WHY_MERGED[step.verdict]}."
    matched = f'"{step.matched}"' if step.matched else "a step that has since gone"
    cosine = "" if step.similarity is None else f" (cosine {step.similarity:.2f})"
    return f"Here because {step.judge} judged it the same as {matched}{cosine}."


def answer_change(before: Result, after: Result, is_preview: bool) -> str:
    """What an auditor's act does to the answer, as a clause."""
    old, new = ((r.answer or "no answer") + " (tied)" * r.tied for r in (before, after))
    if old == new:
        return f"the result {'would stay' if is_preview else 'stays'} {new}"
    return f"the result {'would change' if is_preview else 'changed'} from {old} to {new}"


def act_effect(before: Result, after: Result, is_preview: bool) -> str:
    effect = f"{sentence_case(answer_change(before, after, is_preview))}."
    if before.confidence is None or after.confidence is None:
        return effect
    old, new = percent(before.confidence), percent(after.confidence)
    return f"{effect} Confidence: {old} before, {new} after."


def side_effects(
    entry: Entry, before: QuestionResult, after: QuestionResult, is_preview: bool
) -> Iterator[str]:
    """What else an auditor should know of an act."""
    named = {id for o in after.overrides if o.entry == entry.number for id in o.claims}
    if entry.action in ("split", "join") and any(c.rejected for c in after.claims if c.id in named):
        yield f"An earlier rejection carries over to this {entry.action}."
    if entry.action == "reject_claim":
        yield from _twins(after)
    was, now = before.review, after.review
    if was and now and (was.state, now.state) == ("current", "out of date"):
        yield f"The review by {now.by} {'would go' if is_preview else 'is'} out of date."


def _headline(result: Result) -> str:
    if result.consensus:
        return answer_name(result.consensus)
    return "No answer" if result.revision else "No result yet"


def _confidence(result: Result) -> str | None:
    if result.confidence is None:
        return None
    caveat = ", none of them overridden" * result.overridden
    return f"{percent(result.confidence)}, as calibrated on questions with known answers{caveat}"


def _majority(result: Result) -> str | None:
    if not result.answers:
        return None
    if result.majority is None:
        return "A majority vote is tied."
    agrees = result.majority == result.answer
    return f"A majority vote {'agrees' if agrees else f'gives {result.majority} instead'}."


def _unaltered(result: Result) -> str | None:
    if not result.overridden:
        return None
    return f"Without overrides, the answer is {result.unaltered_answer or 'none'}."


def _saved(result: Result) -> str | None:
    if not result.settled:
        return None
    taken = count(result.traces_total, "trace")
    saved = count(sum(result.saved_samples.values()), "sample")
    return f"Settled after {taken}, which saved {saved}: {models(result.saved_samples)}."


def _votes(result: QuestionResult) -> str | None:
    votes = [f"{model} {figure(vote)}" for model, vote in result.priors.items()]
    return ", ".join([*votes, f"others {figure(result.default_vote)}"]) if votes else None


def _cautions(result: QuestionResult) -> Iterator[str]:
    scored, total = result.traces_scored, result.traces_total
    for missing in result.missing_samples:
        lacking = f"{count(missing.samples, 'sample')} of {missing.model}"
        yield f"This result is partial: it lacks {lacking}. Cause: {missing.reason}."
    if result.settled is False:
        saved = count(sum(result.saved_samples.values()), "sample")
        yield (
            f"Sampling stopped early, and the {saved} that it saved could now change the answer. "
            "Ask again to take what is needed."
        )
    for model in result.weak_models:
        yield f"{model} is a small, weak stand-in for real models. Do not rely on its reasoning."
    if total and not scored:
        yield "No trace could be scored."
    elif total and (scored < _FEW_TRACES or 2 * scored < total):
        yield f"Few traces were scored, only {scored} of {total}: this is a weak consensus."
    if stale := sum(override.stale for override in result.overrides):
        yield f"{count(stale, 'override')} went stale, and no longer affect{'s' * (stale == 1)} it."
    yield from _twins(result)
    if result.answers and not result.consensus:
        yield "Every proof of every answer uses a rejected claim."
    if (review := result.review) and review.state == "out of date":
        yield (
            f"The review by {review.by} is out of date: the result has changed since "
            f"revision {review.revision}."
        )


def _twins(result: Result) -> Iterator[str]:
    """Equal words stay apart where a pronoun in them may stand for something else."""
    rejected = {claim.text for claim in result.claims if claim.rejected}
    for claim in result.claims:
        if claim.text in rejected and not claim.rejected:
            yield f"Claim {claim.id} has the words of a rejected claim, and still stands."


def _grounds(result: Result) -> Iterator[str]:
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
    if not any(
        answer.weight if result.rule == "paper" else answer.net_support for answer in running
    ):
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


def _decides(result: Result, decision: Decision) -> Iterator[Remark]:
    # That rejecting the conclusion changes the answer goes without saying.
    ends = {claim.id for claim in result.claims if claim.type == "Conclusion"}
    yield from _decisive(
        [d for d in decision.decisive if d.claim not in ends], decision.decisive_exact
    )
    if link := decision.weakest_link:
        claim = next(claim for claim in result.claims if claim.id == link.claim)
        held = f"{claim.traces}/{result.traces_scored} traces hold it"
        held += ", against an objection" * bool(claim.defeat_mass)
        sentence = f"The weakest link keeps {percent(link.kept)} of its support ({held}):"
        yield Remark(topic="Weakest link", sentence=sentence, claims=[claim.id])


def _decisive(found: list[Decisive], is_exact: bool) -> Iterator[Remark]:
    topic: Topic = "Decisive claims"
    by_answer = defaultdict(list)
    for decisive in found:
        by_answer[decisive.answer].append(decisive.claim)
    for answer, claims in by_answer.items():
        these = "any one of these" if claims[1:] else "this claim"
        yield Remark(
            topic=topic, sentence=f"Rejecting {these} {if_rejected(answer)}:", claims=claims
        )
    if not is_exact:
        sentence = "The search for deciding claims was cut short; others may exist."
        yield Remark(topic=topic, sentence=sentence)
    elif not by_answer:
        yield Remark(topic=topic, sentence="Rejecting any one reason leaves the answer as it is.")


def _passage(passage: Passage) -> str:
    if passage.choice:
        return f"{passage.match} from choice {passage.choice}, and not found in the question"
    return f"{passage.match} from the {passage.part}"
