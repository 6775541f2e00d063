"""Replay recorded traces through a scripted server, to measure what calibration gains with no gold,
and what stopping once settled then saves. It takes the half of each file that nothing was tuned on.
"""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from benchmarks.report import Row, file_arguments, print_rows
from benchmarks.scratch import read_questions, scratch_store
from reasoning_consensus import Consensus
from reasoning_consensus.evaluation.accuracy import plain_vote, reliability
from reasoning_consensus.formats.file_format import Replacements, parse_line
from reasoning_consensus.formats.lines import Line
from reasoning_consensus.llm.chat import seed_for
from reasoning_consensus.records.ids import digest
from reasoning_consensus.records.weightings import SIMPLE, Ballot
from reasoning_consensus.scoring.calibrating import calibrated_weighting
from reasoning_consensus.store.calibrations import read_ballots
from reasoning_consensus.store.link import Link
from tests.support.scripted import ScriptedServer

_DRAWS = 100  # of a small collection

_Line = dict[str, Any]


def measure(path: Path) -> Row:
    lines = sorted(read_questions(path), key=lambda line: digest("half", line["id"]))[1::2]
    replies = {(model, seed): text for model, _, seed, text in _replies(lines)}
    samples = {model: number + 1 for model, number, *_ in sorted(_replies(lines))}
    with ScriptedServer(
        lambda seen: replies.get((seen.model, seen.body["seed"]), "Pass.")
    ) as server:
        panel = [{"model": m, "endpoint": server.url, "samples": n} for m, n in samples.items()]
        with scratch_store(generators=panel) as store:
            store.ingest(*_asked(lines, ""), collection="c")
            with Consensus(home=store.settings.home, generators=panel, until_settled=True) as early:
                return {"file": path.name} | _without_gold(store) | _stopping(early, lines)


def _replies(lines: Sequence[_Line]) -> Iterator[tuple[str, int, int, str]]:
    """Each trace's model, its number, the seed that it will be asked for with, and its text."""
    for line in lines:
        question = parse_line(Line("", 1, line | {"traces": None}), Replacements()).question
        for model in {trace["model"] for trace in line["traces"]}:
            texts = (trace["text"] for trace in line["traces"] if trace["model"] == model)
            for number, text in enumerate(texts):
                yield model, number, seed_for(0, question.content_hash, model) + number, text


def _asked(lines: Sequence[_Line], prefix: str) -> Iterator[_Line]:
    return (line | {"id": prefix + line["id"], "traces": None} for line in lines)


def _without_gold(store: Consensus) -> Row:
    """Gains are in points over the majority. Small collections are scored by their votes alone."""
    link, chance = Link(store.settings), random.Random(0)
    ballots = read_ballots(link.db, "c")
    link.close()
    store.calibrate("c", size=0)
    store.rescore(collection="c")
    right = fmean(question.outcome == "right" for question in store.list())
    majority = fmean(plain_vote(ballot, SIMPLE) for ballot in ballots)
    row: Row = {"questions": len(ballots), "majority": 100 * majority}
    row["gain"] = 100 * (right - majority)
    for size in (100, 30):
        draws = (chance.sample(ballots, min(size, len(ballots))) for _ in range(_DRAWS))
        row[f"gain_{size}"] = fmean(map(_gain, draws))
    return row


def _gain(ballots: Sequence[Ballot]) -> float:
    weighting = calibrated_weighting([], [ballot.verdicts for ballot in ballots])
    return 100 * fmean(plain_vote(b, weighting) - plain_vote(b, SIMPLE) for b in ballots)


def _stopping(store: Consensus, lines: Sequence[_Line]) -> Row:
    """On the questions whose gold answers calibration did not see."""
    seen = set(store.calibrate("c").questions)
    store.rescore(collection="c")
    tested = [line for line in lines if line["id"] not in seen]
    report = store.ingest(*_asked(tested, "early "), collection="c")
    whole, early = ([store.state(p + line["id"]) for line in tested] for p in ("", "early "))
    keys = (
        [(best := store.show(q.uid).consensus) and best.key for q in run] for run in (whole, early)
    )
    errors = [
        reliability([(q.confidence, q.outcome == "right") for q in run if q.confidence is not None])
        for run in (whole, early)
    ]
    return {
        "tested": len(tested),
        "same_answer": sum(a == b for a, b in zip(*keys, strict=True)),
        "samples": report.samples_taken / (report.samples_taken + report.samples_saved),
        "error_all": errors[0].calibration_error,
        "error_early": errors[1].calibration_error,
    }


def main(argv: Sequence[str] | None = None) -> None:
    arguments = file_arguments(__doc__).parse_args(argv)
    print_rows([measure(path) for path in arguments.files], arguments.json)


if __name__ == "__main__":
    main()
