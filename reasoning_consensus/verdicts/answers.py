"""When two verdicts are the same answer: each gets a key, and equal keys agree.

A verdict may leave something out: 42 agrees with 42 m, and 5 with x = 5. But 42 km is not 42 m,
and beside both, 42 could mean either. So an answer depends on all the verdicts, though never on
their order, and never on the gold answer.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from reasoning_consensus.records.evidence import Evidence
from reasoning_consensus.records.questions import lettered
from reasoning_consensus.text.latex import with_commas
from reasoning_consensus.text.numerals import plain_figures
from reasoning_consensus.text.units import is_noun, read_units
from reasoning_consensus.verdicts import asked
from reasoning_consensus.verdicts.quantities import Value
from reasoning_consensus.verdicts.values import value_of

_AXES = ("x", "y", "z")  # x = 5 and y = 5 are two lines, whatever the question names

_DRESSED_LETTER = re.compile(
    r"(?:(?:option|choice) )?\(?(?P<letter>[a-z]{1,2})(?:[).:]\s*(?P<text>.*))?", re.DOTALL
)


class Said(NamedTuple):
    verdict: str
    trace: str = ""  # its text shows how its figures are to be read


class _Reading(NamedTuple):
    """The two differ for a list without brackets, such as "3, 4"."""

    as_set: Value
    in_order: Value


class Answers:
    def __init__(self, question: str, verdicts: Iterable[Said]) -> None:
        self._question = question
        self._readings = {said: self._read(said) for said in verdicts}
        self._value = _lists_settled(set(self._readings.values()), asked.a_set(question))
        values = set(self._value.values())
        self._by_figure: dict[str, list[Value]] = defaultdict(list)
        self._names: dict[str, set[str]] = defaultdict(set)
        for value in values:
            self._by_figure[value.figure].append(value)
            self._names[value.exact].update({value.name} - {""})

        # An answer is known by its fullest value, so those are placed first.
        self._answer: dict[Value, str] = {}
        bare = {value.figure: value.figure for value in values if not value.unit}  # by answer
        for value in sorted(values, key=lambda value: (-len(value.unit), value)):
            answer = self._completed(value) or self._own(value)
            if not value.unit and bare.setdefault(answer, value.figure) != value.figure:
                answer = self._own(value)  # 25 and 0.25 can each be 25%, but not both
            self._answer[value] = answer

        self._keys: dict[str, str] = {}
        for value in sorted(values, key=lambda value: (len(value.unit), value)):
            answer = self._answer[value]
            if all(self._answer[v] == answer for v in self._by_figure[value.figure]):
                self._keys.setdefault(answer, value.figure)
            elif self._own(value) == answer:
                self._keys.setdefault(answer, self._with_name(value, value.spelled))

    def key(self, said: Said) -> str:
        """Its figure alone, unless another answer has that figure too."""
        return self._keys[self._answer[self._value[self._readings[said]]]]

    def gold_key(self, gold: str) -> str:
        """The key of the answer that it is, if any. A data set may write its figures the English
        way in any language, so both ways count."""
        readings = [*self._read(Said(gold)), value_of(gold)]
        listed = {reading.in_order: value for reading, value in self._value.items()}
        if readings[0] == readings[1]:  # it spells out a set, if it is one
            listed = {r.as_set: v for r, v in sorted(self._value.items(), reverse=True)} | listed
        elif not asked.a_set(self._question):
            readings = [readings[1], readings[0], value_of(gold, True)]
        for value in (listed.get(value, value) for value in readings):
            for answer in (self._own(value), self._completed(value), self._shortened(value)):
                if answer and answer in self._keys:
                    return self._keys[answer]
        return self._unlike_any(readings[0])

    def _unlike_any(self, gold: Value) -> str:
        spellings = (gold.figure, self._with_name(gold, gold.spelled), f"{gold.spelled} (gold)")
        return next(key for key in spellings if key not in self._keys.values())

    def _read(self, said: Said) -> _Reading:
        verdict = with_commas(said.verdict)
        if asked.a_label(self._question) and re.fullmatch(r"[\d./]++", verdict):
            return _Reading(Value(verdict), Value(verdict))
        if asked.a_figure(self._question):  # so 2,5 is no list
            verdict = re.sub(r"\A(\D{0,4}\d++),(?=\d\d?\D*+\Z)", r"\1.", verdict)
        if not re.search(r"['\"(\[]|\\\{|\A\s*\{", verdict):
            verdict = plain_figures(verdict, f"{self._question}\n{said.trace}")
        unit = value_of(verdict).unit
        if len(unit) == 1 and self._is_variable(unit[0]):  # 2m, in a problem about m
            verdict = re.sub(rf"(?<=[\d}}]) ?(?={unit[0]}\W*\Z)", "*", verdict)
        as_set, in_order = (self._telling(value_of(verdict, ordered)) for ordered in (False, True))
        return _Reading(as_set, in_order)

    def _telling(self, value: Value) -> Value:
        """Without what tells no answers apart: a letter that the trace chose itself, and its
        words for what the question counts."""
        if value.unit and asked.a_count(self._question) and all(map(is_noun, value.unit)):
            value = Value(value.figure, name=value.name)
        is_telling = value.name in _AXES or len(value.name) > 2 or self._is_variable(value.name)
        # y = 2x and f(x) = 2x are one function.
        return value if is_telling and not value.has_variables else value._replace(name="")

    def _is_variable(self, letter: str) -> bool:
        """Whether the question uses this letter on its own, and not as a unit."""
        if len(letter) != 1 or not letter.isalpha() or letter in "aAI":
            return False
        alone = rf"(?<![\w'’/°.(])(?<!\d )(?<!\bin ){letter}(?![\w'’/])"
        return letter.isascii() and bool(re.search(alone, self._question))

    def _own(self, value: Value) -> str:
        return self._with_name(value, value.exact)

    def _with_name(self, value: Value, text: str) -> str:
        is_contested = value.name and len(self._names[value.exact] | {value.name}) > 1
        return f"{value.name} = {text}" if is_contested else text

    def _completed(self, value: Value) -> str | None:
        """The one answer that gives this figure more of a unit. Of several, the one whose unit
        the question names."""
        alike = self._by_figure[value.figure]
        fuller = [v for v in alike if set(value.unit) < set(v.unit) and _fits(v, value)]
        if len({self._answer[v] for v in fuller}) > 1:
            fuller = [v for v in fuller if self._units_asked.issuperset(v.unit)]
        answers = {self._answer[v] for v in fuller}
        return answers.pop() if len(answers) == 1 else None

    @cached_property
    def _units_asked(self) -> set[str]:
        words = set(re.findall(r"[^\W\d]+|\S", self._question))
        return {unit for word in words for unit in read_units(f" {word}") or ()}

    def _shortened(self, gold: Value) -> str | None:
        """The answer that gives the gold figure with less of a unit, and nothing against it."""
        alike = self._by_figure[gold.figure]
        fitting = {self._answer[v] for v in alike} - {
            self._answer[v] for v in alike if not _fits(v, gold)
        }
        return fitting.pop() if len(fitting) == 1 else None


def _lists_settled(readings: set[_Reading], asks_a_set: bool) -> dict[_Reading, Value]:
    """A list is what another verdict spells out: a tuple, as (3, 4) and p = 3, q = 4 are, or a
    set. Failing that, its order counts unless the question asks for a set."""
    spelled_out = {r.in_order.figure for r in readings if r.as_set == r.in_order}
    tuples: dict[Value, set[Value]] = defaultdict(set)
    for reading in readings:
        if reading.in_order.figure in spelled_out and reading.in_order.figure.startswith("("):
            tuples[reading.as_set].add(reading.in_order)

    def settled(reading: _Reading) -> Value:
        orders = tuples[reading.as_set]
        if asks_a_set and len(orders) < 2:
            return min(orders, default=reading.as_set)
        is_set = not orders and reading.as_set.figure in spelled_out
        return reading.as_set if is_set else reading.in_order

    return {reading: settled(reading) for reading in readings}


def _fits(one: Value, other: Value) -> bool:
    """Whether the two differ only in what one of them leaves out."""
    units, names = (set(one.unit), set(other.unit)), {one.name, other.name} - {""}
    return len(names) < 2 and (units[0] <= units[1] or units[1] <= units[0])


def answer_key(verdict: str | None, choices: Sequence[str]) -> str | None:
    """A choice's letter or, with no choices, a value's key while it has no rival that differs
    only in its unit or name; see `with_keys`. None if it names no answer."""
    if not (verdict and verdict.strip()):
        return None
    return _choice_key(verdict.strip(), lettered(choices)) if choices else value_of(verdict).figure


def with_keys(evidence: Evidence) -> Evidence:
    """The evidence with each free-form verdict keyed among the others, and then the gold answer."""
    if evidence.question.choices:
        return evidence
    said = {t.id: Said(t.verdict, t.text) for t in evidence.traces if t.verdict and t.verdict_key}
    answers = Answers(evidence.question.text, said.values())
    traces = tuple(
        replace(trace, verdict_key=answers.key(said[trace.id])) if trace.id in said else trace
        for trace in evidence.traces
    )
    gold_key = evidence.gold_key and evidence.gold and answers.gold_key(evidence.gold)
    return replace(evidence, traces=traces, gold_key=gold_key)


def may_agree(one: str, other: str) -> bool:
    """Whether two keys or verdicts are one value but for its case, unit or name."""
    return not _meanings(one).isdisjoint(_meanings(other))


def _meanings(text: str) -> set[str]:
    values = value_of(text), value_of(text.casefold())
    return {meaning for value in values for meaning in (value.figure, value.exact)}


def _choice_key(written: str, choices: dict[str, str]) -> str | None:
    if written in choices:
        return written
    for key, choice in choices.items():
        if choice.strip() == written:
            return key
    folded = _fold(written)
    if alike := [key for key, choice in choices.items() if _fold(choice) == folded]:
        return alike[0] if len(alike) == 1 else None
    dressed = _DRESSED_LETTER.fullmatch(folded)
    if dressed and (key := dressed["letter"].upper()) in choices:
        return key if dressed["text"] in (None, "", _fold(choices[key])) else None
    return _choice_key(bare, choices) if (bare := written.strip("* 。")) != written else None


def _fold(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).casefold().split()).removesuffix(".")
