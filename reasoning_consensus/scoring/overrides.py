"""Apply a question's audit log to its merged steps, and say how each entry then stands.

The stored clusters stay as they are.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Literal, NamedTuple, cast

from reasoning_consensus.records.audit_log import (
    Anchor,
    Entry,
    OverrideAction,
    Side,
    State,
    overrides_in_force,
    undone,
)
from reasoning_consensus.records.dags import Step
from reasoning_consensus.records.evidence import POSITION, REJECTED, Evidence, Trace
from reasoning_consensus.records.ids import digest
from reasoning_consensus.records.results import Override, Result, Review
from reasoning_consensus.records.weightings import Weighting
from reasoning_consensus.verdicts.answers import may_agree

Place = tuple[str, str]  # a trace's id, and a step's
_Groups = dict[Place, int]  # the group of one entry that each step goes with
_LEAVING = 0  # of a split's two groups


class Move(NamedTuple):
    """Why a step is not in the claim that merging gave it."""

    verdict: Literal["split", "joined"]
    entry: int


class Overruled:
    """Each step's claim once splits and joins are made, in log order, and what is rejected.

    Steps of rejected traces keep their claims, so that they still anchor other overrides.
    In `traces`, the verdict key of an open-ended question is the claim of the trace's Conclusion.

    A step that a split or a join does not name is its *follower* if the step's trace records a
    side in it. With `matches`, the step that merging matched each with, sides are worked out anew.
    """

    def __init__(self, evidence: Evidence, matches: Mapping[Place, Place] | None = None) -> None:
        self.traces = {trace.id: trace for trace in evidence.traces if not trace.discard_reason}
        self._open_ended = evidence.question.open_ended
        self._own_keys = {trace.id: trace.verdict_key for trace in evidence.traces}
        self.steps: dict[Place, Step] = {}
        self.claim_of: dict[Place, str] = {}
        self.members: dict[str, set[Place]] = defaultdict(set)
        self.moves: dict[Place, Move | None] = {}  # None: it went with the step that it matched
        self.rejected_traces: set[str] = set()
        for trace in self.traces.values():
            for step in trace.dag.nodes if trace.dag else ():
                if step.cluster:
                    self.steps[trace.id, step.id] = step
                    self.claim_of[trace.id, step.id] = step.cluster
                    self.members[step.cluster].add((trace.id, step.id))
        self._matches = matches
        self._sides: dict[str, dict[Anchor, int]] = defaultdict(dict)  # by the entry's hash
        for trace in evidence.traces:
            for side in trace.sides:
                self._sides[side.entry][side.step] = side.group

        entries = overrides_in_force(evidence.log)
        applied = [self._apply(entry) for entry in entries]
        # Only now, so that a rejection follows its steps through later splits and joins.
        self.overrides = [self._report(*pair) for pair in zip(entries, applied, strict=True)]
        self.rejected_claims = {
            claim for o in self.overrides if o.action == "reject_claim" for claim in o.claims
        }
        for (id, _), claim in self._positions():
            self.traces[id] = replace(self.traces[id], verdict_key=claim)

    def discard_reason(self, trace: Trace) -> str | None:
        return REJECTED if trace.id in self.rejected_traces else trace.discard_reason

    def scored_steps(self, claim: str) -> list[Place]:
        return sorted(p for p in self.members.get(claim, ()) if p[0] not in self.rejected_traces)

    def sides(self) -> dict[str, tuple[Side, ...]]:
        """By trace."""
        found = defaultdict(list)
        for entry, followers in sorted(self._sides.items()):
            for step, group in followers.items():
                found[step.trace].append(Side(entry=entry, group=group, step=step))
        return {trace: tuple(sides) for trace, sides in found.items()}

    def steps_hash(self, claim: str) -> str:
        steps = ((place, self.steps[place]) for place in sorted(self.members[claim]))
        return digest([(place, step.span, step.text) for place, step in steps], length=12)

    def answer_of(self, place: Place) -> str | None:
        """Only steps that agree in this may share a claim."""
        key = self._own_key(place)
        return POSITION if key and self._open_ended else key

    def _own_key(self, place: Place) -> str | None:
        return self._own_keys[place[0]] if self.steps[place].type == "Conclusion" else None

    def _positions(self) -> list[tuple[Place, str]]:
        places = self.claim_of.items() if self._open_ended else ()
        return [(place, claim) for place, claim in places if self._own_key(place)]

    @cached_property
    def anchors(self) -> dict[Place, Anchor]:
        seen: Counter[object] = Counter()
        anchors = {}
        for place, step in self.steps.items():
            trace, answer = place[0], self._own_key(place)
            alike = trace, step.span, step.text, answer
            anchors[place] = Anchor(
                trace=trace, span=step.span, text=step.text, answer=answer, repeat=seen[alike]
            )
            seen[alike] += 1
        return anchors

    @cached_property
    def _places(self) -> dict[Anchor, Place]:
        return {_without_answer(anchor): place for place, anchor in self.anchors.items()}

    def _placed(self, anchors: Iterable[tuple[Anchor, int]]) -> _Groups:
        """A Conclusion is lost when its verdict is corrected, but not when it is keyed anew."""
        groups = {}
        for anchor, group in anchors:
            if place := self._places.get(_without_answer(anchor)):
                key, verdict = anchor.answer, self.traces[place[0]].verdict
                if key == self._own_key(place) or may_agree(key or "", verdict or ""):
                    groups[place] = group
        return groups

    def _named(self, entry: Entry) -> _Groups:
        return self._placed((a, number) for number, group in enumerate(entry.steps) for a in group)

    def _followers(self, entry: Entry) -> _Groups:
        return self._placed(self._sides.get(entry.hash, {}).items())

    def _resolve(self, entry: Entry) -> list[list[Place]]:
        """The groups that are left. One whose named steps are all gone lives on in a follower."""
        groups: dict[int, list[Place]] = defaultdict(list)
        for place, number in self._named(entry).items():
            groups[number].append(place)
        for place, number in self._followers(entry).items():
            groups.setdefault(number, [place])
        return [groups[number] for number in range(len(entry.steps)) if number in groups]

    def _apply(self, entry: Entry) -> bool:
        """False if it is stale."""
        groups = self._resolve(entry)
        if entry.action == "reject_trace" and entry.trace in self.traces:
            self.rejected_traces.add(entry.trace)
            return True
        if entry.action == "split" and len(groups) == 2:
            self._split(entry, groups[_LEAVING])
            return True
        if entry.action == "join" and len(groups) > 1:
            return self._join(entry, [place for group in groups for place in group])
        if entry.action in ("dispute", "dismiss"):
            return len(groups) == 2
        return entry.action == "reject_claim" and bool(groups)

    def _split(self, entry: Entry, founders: list[Place]) -> None:
        named = self._named(entry)
        halves = self._halves(named, self._followers(entry))
        self._note_followers(entry, halves)
        leaving = {place for place, half in halves.items() if half == _LEAVING}
        recorded = {*named, *self._followers(entry)}
        for claim in sorted(self._claims(recorded & leaving) & self._claims(recorded - leaving)):
            own = sorted(self.members[claim].intersection(founders))
            new = next(id for id in _split_ids(claim, own) if id not in self.members)
            for place in self.members[claim] & leaving:
                self._move(place, new, Move("split", entry.number) if place in named else None)

    def _halves(self, named: _Groups, followers: _Groups) -> _Groups:
        """The half of each step that can be tied to a named one. Any other stays."""
        claims = self._claims([*named, *followers])
        steps = sorted(place for claim in claims for place in self.members[claim])
        halves = self._alike(named, steps) | named
        if self._matches is None:
            return followers | halves
        matches = {p: self._matches[p] for p in steps if self._matches.get(p) in self.steps}
        halves = _spread(halves, matches)
        halves = _spread(followers | halves, matches)  # those whose match is gone, or was exported
        return _spread(self._alike(halves, steps) | halves, matches)

    def _alike(self, halves: _Groups, steps: Iterable[Place]) -> _Groups:
        """The steps whose wording is found in one half only."""
        found = defaultdict(set)
        for place, half in halves.items():
            found[self._wording(place)].add(half)
        return {p: min(where) for p in steps if len(where := found[self._wording(p)]) == 1}

    def _join(self, entry: Entry, places: list[Place]) -> bool:
        if len(set(map(self.answer_of, places))) > 1:
            return False
        known = self._followers(entry) | self._named(entry)
        groups = {self.claim_of[place]: known[place] for place in places}
        self._note_followers(entry, {p: n for c, n in groups.items() for p in self.members[c]})
        first = self.claim_of[places[0]]
        for claim in groups.keys() - {first}:
            for place in set(self.members[claim]):
                self._move(place, first, Move("joined", entry.number))
        return True

    def _note_followers(self, entry: Entry, groups: _Groups) -> None:
        if self._matches is not None:
            unnamed = groups.keys() - self._named(entry).keys()
            self._sides[entry.hash] = {self.anchors[p]: groups[p] for p in sorted(unnamed)}

    def _move(self, place: Place, claim: str, move: Move | None) -> None:
        self.members[self.claim_of[place]].remove(place)
        self.members[claim].add(place)
        self.claim_of[place], self.moves[place] = claim, move

    def _claims(self, places: Iterable[Place]) -> set[str]:
        return {self.claim_of[place] for place in places}

    def _wording(self, place: Place) -> str:
        return (self._open_ended and self._own_key(place)) or self.steps[place].text.strip()

    def _most_of(self, places: list[Place]) -> list[Place]:
        """One of the claim that has most of these steps, should a split have parted them."""
        held = Counter(self.claim_of[p] for p in places if p[0] not in self.rejected_traces)
        return [max(sorted(places), key=lambda place: held[self.claim_of[place]])]

    def _report(self, entry: Entry, applied: bool) -> Override:
        groups = self._resolve(entry)
        if entry.action in ("dispute", "dismiss"):
            groups = [self._most_of(group) for group in groups]
        claims = dict.fromkeys(self.claim_of[place] for group in groups for place in group)
        return Override(
            entry=entry.number,
            action=cast(OverrideAction, entry.action),
            by=entry.by,
            reason=entry.reason,
            stale=not applied,
            claims=[claim for claim in claims if applied and self.scored_steps(claim)],
            trace=entry.trace,
        )


def _without_answer(anchor: Anchor) -> Anchor:
    """It still tells a Conclusion from a step of the same words."""
    return anchor.model_copy(update={"answer": ""}) if anchor.answer else anchor


def _spread(groups: _Groups, matches: Mapping[Place, Place]) -> _Groups:
    """A step goes with the step that it matched, or failing that with one that matched it."""
    groups = dict(groups)
    near = defaultdict(list)
    for links in (((b, a) for a, b in matches.items()), matches.items()):
        for source, target in links:
            near[source].append(target)
        pending = deque(groups)
        while pending:
            source = pending.popleft()
            for target in near[source]:
                if target not in groups:
                    groups[target] = groups[source]
                    pending.append(target)
    return groups


def _split_ids(claim: str, leaving: list[Place]) -> Iterator[str]:
    """Made from content, so that a preview shows the id that the split then gets."""
    id = claim
    while True:
        yield (id := "c" + digest(id, leaving, length=10))


def result_hash(result: Result, weighting: Weighting) -> str:
    """Names what a review saw, in any store. Fields that a later release adds stay out of it."""
    return digest(
        [weighting.name, weighting.priors, weighting.default, result.rule],
        [(a.label, [proof.bundles for proof in a.top_proofs]) for a in result.answers],
        [(claim.id, claim.type, claim.text, claim.weight) for claim in result.claims],
        [(bundle.id, bundle.trace_ids) for bundle in result.bundles],
        [(discard.trace_id, discard.reason) for discard in result.discarded],
        [(m.model, m.samples, m.reason) for m in result.missing_samples],
        [(override.entry, override.stale) for override in result.overrides],
        length=32,
    )


def with_states(log: Sequence[Entry], result: Result, weighting: Weighting) -> list[Entry]:
    """A review that has gone out of date stays so, even if the same result comes back."""
    seen = result_hash(result, weighting) if log else None
    states: dict[int, State] = {o.entry: "stale" if o.stale else "active" for o in result.overrides}
    for entry in log:
        if entry.action == "review":
            holds = entry.result_hash == seen and entry.state != "out of date"
            states[entry.number] = "current" if holds else "out of date"
    states |= dict.fromkeys(undone(log), "undone")
    return [e.model_copy(update={"state": states.get(e.number, "recorded")}) for e in log]


def latest_review(log: Sequence[Entry]) -> Review | None:
    for entry in reversed(log):
        if entry.state == "current" or entry.state == "out of date":
            fields = entry.model_dump(include={"by", "at", "revision", "imported"})
            return Review(entry=entry.number, state=entry.state, **fields)
    return None
