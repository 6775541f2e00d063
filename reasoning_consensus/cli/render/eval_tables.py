"""Each experiment's report as a table."""

from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from rich.table import Table

from reasoning_consensus.audit.wording import count
from reasoning_consensus.cli.render.summaries import print_costs
from reasoning_consensus.cli.render.terminal import first, out, plain, say, table_of
from reasoning_consensus.evaluation.diversity import DiversityReport
from reasoning_consensus.evaluation.merge_quality import MergeReport, Scores

if TYPE_CHECKING:
    from reasoning_consensus.evaluation.accuracy import AccuracyReport
    from reasoning_consensus.evaluation.judged import JudgedReport
    from reasoning_consensus.evaluation.paper import PaperReport


_METHODS = {
    "majority": "most traces; ties shared",
    "best_single": "the best model on calibration",
    "simple": "paper's rule, equal votes",
    "accuracy": "paper's rule and priors",
    "vote": "equal votes; ties by claims",
    "accuracy_no_graph": "paper's priors; ties shared",
    "calibrated_no_graph": "our priors; ties shared",
    "calibrated_paper_rule": "paper's rule, our priors",
    "calibrated_no_gold": "our priors, from no gold",
    "calibrated": "our priors; ties by claims",
}

_BLOCKS = {
    "mixed": "1a accuracy",
    "weak": "1b accuracy",
    "strong": "1c accuracy",
    "ranking": "2a rho",
    "winrate": "2b win rate",
    "diversity": "3 diversity",
    "correct": "3 correct",
}


def spread(mean: float | None, deviation: float | None, form: str = ".3f") -> str:
    if mean is None:
        return "none"
    return f"{mean:{form}}" + ("" if deviation is None else f" ± {deviation:{form}}")


def print_accuracy(report: "AccuracyReport") -> None:
    say(
        f"{report.collection}: {count(report.test_questions, 'test question')} and "
        f"{report.calibration_questions} for calibration, over {count(len(report.seeds), 'seed')}."
    )
    table = table_of("method", "% right", "gain (95%)", "")
    for name, mean in report.methods.items():
        gain = report.gains.get(name)
        table.add_row(
            name,
            f"{100 * mean:.1f} ± {100 * report.deviations[name]:.1f}",
            f"{100 * gain.mean:+.1f} ± {100 * (gain.high - gain.mean):.1f}" if gain else "",
            _METHODS[name],
        )
    out.print(table)
    out.print()
    table = table_of("one trace of", "% right")
    for name, mean in sorted(report.models.items(), key=lambda entry: -entry[1]):
        table.add_row(plain(name), f"{100 * mean:.1f} ± {100 * report.model_deviations[name]:.1f}")
    out.print(table)
    if confidence := report.confidence:
        out.print(
            f"\nConfidence: calibration error {confidence.calibration_error:.3f}, Brier score "
            f"{confidence.brier:.3f} against a constant's {confidence.constant_brier:.3f}."
        )


def print_judged(report: "JudgedReport") -> None:
    aside = f" and {report.calibration:,} for calibration" * bool(report.calibration)
    say(
        f"{report.collection}: {count(report.questions, 'test question')}{aside}, "
        f"over {count(len(report.seeds), 'seed')}."
    )
    say(f"Judge: {report.judge}")
    is_ranking = report.experiment == "ranking"
    headings = ["Spearman's rho"] if is_ranking else ["win rate", "steps: consensus, other"]
    table = table_of("weighting", *headings, "scored", "left out", "unscored")
    for name, found in report.weightings.items():
        cells = [spread(found.mean, found.deviation, ".3f" if is_ranking else ".1%")]
        if not is_ranking:
            cells.append(", ".join(f"{steps:.1f}" for steps in found.steps))
        counts = found.scored, sum(found.left_out.values()), sum(found.unscored.values())
        table.add_row(name, *cells, *(f"{number:,}" for number in counts))
    out.print(table)
    if len(report.seeds) > 1:
        say("A question is counted once for each seed.")
    for name, found in report.weightings.items():
        for kind, reasons in (("left out", found.left_out), ("unscored", found.unscored)):
            for line in first([f"{name}, {n:,} {kind}: {why}" for why, n in reasons.items()]):
                say(line, indent=2)
    print_costs(report.costs)
    for line in report.notes:
        say(line)
    if report.reused:
        say(f"The store answered {count(report.reused, 'request')}.")
    if report.unanswered:
        say(
            f"These figures are partial: {count(report.unanswered, 'request')} had no reply. "
            "Run the same command again to resume."
        )
    elif any(found.unscored for found in report.weightings.values()):
        say("Once the cause is mended (see `consensus doctor`), --retry asks those again.")


def print_diversity(report: DiversityReport) -> None:
    say(
        f"{report.collection}: {count(report.questions, 'question')} with a gold answer, "
        f"{report.samples} traces in each pool."
    )
    say(f"Embedder: {report.embedder}")
    table, lacking = table_of("pool", "diversity", "questions", "correct traces"), []
    for name, pool in [*report.models.items(), ("mixed", report.mixed)]:
        if pool.drawn:
            table.add_row(
                plain(name, limit=40),
                spread(pool.diversity, pool.deviation),
                f"{pool.measured:,} of {pool.drawn:,}",
                spread(pool.correct, pool.correct_deviation, ".1f"),
            )
        elif pool.most_samples:
            lacking.append(f"{name}: at most {pool.most_samples} for a question")
    if table.rows:
        out.print(table)
        say("Diversity is over the questions where a pool has two correct traces or more.")
    if lacking:
        say(f"Too few samples for a pool of {report.samples}. Lower --samples, or ingest more.")
        for line in first(lacking):
            say(line, indent=2)
    if not report.mixed.most_samples:
        say("No question has traces of two models, so there is no mixed pool.")


def print_paper(report: "PaperReport") -> None:
    say(f"The published figures are from {report.source}.")
    for benchmark, figures in groupby(report.figures, key=lambda figure: figure.benchmark):
        table = table_of("table", "method or model", "published", "ours")
        for figure in figures:
            form = ".4f" if "accuracy" in _BLOCKS[figure.block] else ".3f"  # as published
            cells = (spread(*c, form) if c else "" for c in (figure.published, figure.ours))
            table.add_row(_BLOCKS[figure.block], figure.row.rpartition("/")[2], *cells)
        out.print(f"\n{benchmark}", style="bold")
        out.print(table)
    out.print()
    print_costs(report.costs)
    for line in report.notes:
        say(line)
    if not report.complete:
        say("Some work failed, so these figures are partial. Run the same command again.")


def print_merge(report: MergeReport) -> None:
    noise = f"noise {report.noise:g}, mean of {report.seeds} seeds" if report.noise else None
    out.print(plain("Judge: " + ", ".join(filter(None, (report.judge, report.strategy, noise)))))
    out.print(plain(f"Candidates: {report.embedder} at {report.min_similarity:g}"))
    table = Table(box=None, pad_edge=False, collapse_padding=True)
    table.add_column("file", overflow="fold")
    for heading in ("questions", "precision", "recall", "F1", "requests", "prompt tokens"):
        table.add_column(heading, justify="right", no_wrap=True)
    for file in report.files:
        table.add_row(plain(Path(file.file).name), *_cells(file))
    if len(report.files) > 1:
        table.add_row("all", *_cells(report))
    out.print(table)
    if report.max_steps_per_request:
        out.print(
            "Requests and tokens are for each question. A request showed at most "
            f"{report.max_steps_per_request} steps.\n"
            f"{count(report.unreadable, 'unreadable judgement')}."
        )


def _cells(scores: Scores) -> list[str]:
    return [
        f"{scores.questions:,}",
        *(f"{share:.3f}" for share in (scores.precision, scores.recall, scores.f1)),
        f"{scores.requests_per_question:,.1f}",
        f"{scores.prompt_tokens_per_question:,.0f}",
    ]
