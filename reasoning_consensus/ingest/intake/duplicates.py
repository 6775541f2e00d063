"""Which of a line's traces are stored already, and which only equal a stored one."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import count

from reasoning_consensus.records.evidence import Evidence, Trace, trace_id
from reasoning_consensus.records.questions import Question


def _may_be(new: Trace, old: Trace) -> bool:
    """A file that is ingested again may have gained or lost its traces' own ids."""
    return None in (new.own_id, old.own_id) or new.own_id == old.own_id


# From the surest to the least sure sign that two equal traces are one.
_SIGNS: tuple[Callable[[Trace, Trace], bool], ...] = (
    lambda new, old: new.id == old.id and new.own_id == old.own_id,
    lambda new, old: new.own_id is not None and new.own_id == old.own_id,
    lambda new, old: new.id == old.id and _may_be(new, old),
)


def identified(stored: Evidence, submitted: Evidence) -> Evidence:
    """The line, in which each trace has the id of the stored one that it repeats, or a free one."""
    old = _by_sample(stored.traces)
    ids: dict[str, str] = {}
    for sample, new in _by_sample(submitted.traces).items():
        if sample in old:
            ids |= _ids(stored.question, old[sample], new)
    traces = tuple(replace(trace, id=ids.get(trace.id, trace.id)) for trace in submitted.traces)
    return replace(submitted, traces=traces)


def _by_sample(traces: Iterable[Trace]) -> dict[tuple[str, str], list[Trace]]:
    equal = defaultdict(list)
    for trace in sorted(traces, key=lambda trace: trace.id):
        equal[trace.model, trace.text].append(trace)
    return equal


def _ids(question: Question, old: Sequence[Trace], new: Sequence[Trace]) -> dict[str, str]:
    """For traces of one model and text, by the ids that their line gave them."""
    unmatched = {trace.id: trace for trace in old}
    ids: dict[str, str] = {}

    def match(traces: Iterable[Trace], is_same: Callable[[Trace, Trace], bool]) -> None:
        for trace in (trace for trace in traces if trace.id not in ids):
            if found := next(
                (id for id, other in unmatched.items() if is_same(trace, other)), None
            ):
                ids[trace.id] = unmatched.pop(found).id

    for is_same in _SIGNS:
        match(new, is_same)
    taken = {trace.id for trace in old}
    displaced = [trace for trace in new if trace.id in taken]
    match(displaced, _may_be)
    taken |= {trace.id for trace in new if trace.id not in ids}
    copies = (trace_id(question, new[0].model, new[0].text, copy) for copy in count())
    free = (id for id in copies if id not in taken)
    return ids | {trace.id: next(free) for trace in displaced if trace.id not in ids}
