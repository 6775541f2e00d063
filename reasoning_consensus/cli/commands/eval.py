"""`eval`: the experiments."""

import asyncio
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast, get_args

import typer

from reasoning_consensus.cli.options import SAMPLING, AsJson, Budget, with_model_flags
from reasoning_consensus.cli.render.eval_tables import (
    print_accuracy,
    print_diversity,
    print_judged,
    print_merge,
    print_paper,
)
from reasoning_consensus.cli.render.panel_tables import print_panel
from reasoning_consensus.cli.render.terminal import notice, print_json, stage_progress
from reasoning_consensus.config import load_settings
from reasoning_consensus.config.choosing import ModelOptions
from reasoning_consensus.consensus import Consensus
from reasoning_consensus.errors import InputError
from reasoning_consensus.evaluation.diversity import DEFAULT_SAMPLES
from reasoning_consensus.evaluation.labelled import LABELS
from reasoning_consensus.evaluation.merge_quality import Labels, evaluate_merge
from reasoning_consensus.evaluation.plots import check_plot
from reasoning_consensus.records.costs import summed
from reasoning_consensus.records.recipes import BUILTIN, DEFAULT_EMBEDDER, MAX_TRACES, Strategy
from reasoning_consensus.records.reports import IngestReport
from reasoning_consensus.records.weightings import DEFAULT_SEED, DEFAULT_SIZE, FEWEST

if TYPE_CHECKING:
    from reasoning_consensus.evaluation.paper import Ingestion
    from reasoning_consensus.evaluation.trials import Experiment


Studied = Annotated[str, typer.Option(metavar="NAME", help="The stored questions to study.")]
Seeds = Annotated[str, typer.Option(metavar="LIST", help="Like 42-46, or 1,2.")]
SetAside = Annotated[
    int, typer.Option(metavar="N", min=0, help="Questions set aside to learn the priors from.")
]
Limit = Annotated[int | None, typer.Option(metavar="N", min=1, help="Only N of the questions.")]
Plot = Annotated[Path | None, typer.Option(metavar="FILE", help="Also draw: .png, .svg or .pdf.")]

DEFAULT_SEEDS = "42-46"

MOST = 100

_QualityJudge = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The model that compares proofs.", rich_help_panel="Models"),
]
_Retry = Annotated[bool, typer.Option("--retry", help="Ask again where a reply was unreadable.")]

app = typer.Typer(
    help="Measure the method, and rerun the paper's experiments.", no_args_is_help=True
)


def parse_seeds(text: str) -> list[int]:
    """`42-46` and `42,43` alike. Each counts once."""
    seeds: dict[int, None] = {}
    for part in text.split(","):
        found = re.fullmatch(r"\s*([0-9]{1,18})(?:\s*-\s*([0-9]{1,18}))?\s*", part)
        run = range(int(found[1]), int(found[2] or found[1]) + 1) if found else range(0)
        if not 0 < len(run) <= MOST - len(seeds):
            raise InputError(f"--seeds takes up to {MOST} numbers. Write them like 42-46, or 1,2.")
        seeds |= dict.fromkeys(run)
    return list(seeds)


def accuracy(
    collection: Annotated[str, typer.Option(metavar="NAME", help="Its questions need `gold`.")],
    model: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Pool only these models. Repeatable.")
    ] = None,
    seeds: Annotated[str, typer.Option(metavar="LIST", help="Like 42-46, or 1,2.")] = "42-46",
    size: Annotated[
        int, typer.Option("--calibration", metavar="N", help="Questions to learn from.")
    ] = DEFAULT_SIZE,
    plot: Annotated[Path | None, typer.Option(metavar="FILE", help=".png, .svg or .pdf.")] = None,
    as_json: AsJson = False,
) -> None:
    """Compare ways of choosing the answer on held-out questions. It stores nothing."""
    from reasoning_consensus.evaluation.plots import check_plot, plot_accuracy

    check_plot(plot)
    numbers = parse_seeds(seeds)
    with Consensus() as store, stage_progress() as progress:
        report = store.experiments.accuracy(collection, model or (), size, numbers, progress)
    (print_json if as_json else print_accuracy)(report)
    if plot:
        plot_accuracy(report, plot)


def parse_price(text: str) -> tuple[str, tuple[float, float]]:
    """A model's name may hold any sign, so the last `=` ends it."""
    model, _, prices = text.rpartition("=")
    found = re.fullmatch(r"{0},{0}".format(r"\s*\$?([0-9]*\.?[0-9]+)\s*"), prices)
    if not (found and model.strip()):
        raise InputError(
            f"The price {text[:80]!r} is unclear. Write it like my-model=0.50,2.00, "
            "in dollars for a million tokens of input and of output."
        )
    return model.strip(), (float(found[1]), float(found[2]))


def panel(
    collection: Studied,
    price: Annotated[
        list[str] | None,
        typer.Option(metavar="MODEL=IN,OUT", help="Dollars for a million tokens. Repeatable."),
    ] = None,
    complete: Annotated[
        bool, typer.Option("--complete", help="Only the questions that every model was asked.")
    ] = False,
    seed: Annotated[
        int, typer.Option(metavar="N", help="For splitting the questions.")
    ] = DEFAULT_SEED,
    plot: Plot = None,
    as_json: AsJson = False,
) -> None:
    """Find which models are worth paying for, from stored traces. It stores nothing.

    With too few gold answers, it measures agreement with the full panel.
    """
    from reasoning_consensus.evaluation.panel.panel_plot import plot_panel

    check_plot(plot)
    prices = dict(map(parse_price, price or ()))
    with Consensus() as store:
        report = store.experiments.panel(collection, prices, seed, complete)
    (print_json if as_json else print_panel)(report)
    if plot:
        plot_panel(report, plot)


def _command(experiment: "Experiment", help: str) -> Callable[..., None]:
    @with_model_flags(*SAMPLING, "extractor", "judge", "strategy")
    def command(
        collection: Studied,
        seeds: Seeds = DEFAULT_SEEDS,
        calibration: SetAside = DEFAULT_SIZE,
        limit: Limit = None,
        budget: Budget = None,
        retry: _Retry = False,
        plot: Plot = None,
        as_json: AsJson = False,
        quality_judge: _QualityJudge = None,
        *,
        models: ModelOptions,
    ) -> None:
        from reasoning_consensus.evaluation import judged, plots

        check_plot(plot)
        setup = judged.Setup(
            experiment=experiment,
            collection=collection,
            seeds=parse_seeds(seeds),
            calibration=calibration,
            limit=limit,
            budget=budget,
            retry=retry,
        )
        chosen: ModelOptions = {**models, "quality_judge": quality_judge}
        with Consensus(**chosen) as store, stage_progress() as progress:
            report = store.experiments.judged(setup, progress)
        (print_json if as_json else print_judged)(report)
        if plot:
            plots.plot_judged(report, plot)
        if report.unanswered:
            raise typer.Exit(1)

    command.__name__, command.__doc__ = experiment, help
    return command


ranking = _command("ranking", "Have a judge rank five proofs, and correlate that with the scores.")
winrate = _command("winrate", "Have a judge compare the consensus proof with another as long.")


def diversity(
    collection: Studied,
    samples: Annotated[
        int, typer.Option(metavar="N", min=2, max=MAX_TRACES, help="Traces in each pool.")
    ] = DEFAULT_SAMPLES,
    seed: Annotated[int, typer.Option(metavar="N", help="For drawing them.")] = DEFAULT_SEED,
    embedder: Annotated[
        str, typer.Option(metavar="NAME", help="A sentence-transformers name or folder.")
    ] = DEFAULT_EMBEDDER,
    limit: Limit = None,
    plot: Plot = None,
    as_json: AsJson = False,
) -> None:
    """Measure how unlike correct traces are, of one model and of several. It stores nothing."""
    from reasoning_consensus.evaluation.plots import plot_diversity

    check_plot(plot)
    load_settings(embedder=embedder)  # which checks the name
    with Consensus() as store, stage_progress() as progress:
        report = store.experiments.diversity(collection, embedder, samples, seed, limit, progress)
    (print_json if as_json else print_diversity)(report)
    if plot:
        plot_diversity(report, plot)


def _file(help: str) -> Any:
    return typer.Option(metavar="FILE", help=help, rich_help_panel="Benchmarks")


@with_model_flags(*SAMPLING, "extractor", "judge", "endpoint", "api_key_env")
def paper(
    sara: Annotated[Path | None, _file("SARA, entailment.")] = None,
    gpqa: Annotated[Path | None, _file("GPQA Diamond.")] = None,
    musr_m: Annotated[Path | None, _file("MuSR, murder mysteries.")] = None,
    musr_op: Annotated[Path | None, _file("MuSR, object placements.")] = None,
    musr_ta: Annotated[Path | None, _file("MuSR, team allocation.")] = None,
    folio: Annotated[Path | None, _file("FOLIO, validation.")] = None,
    seeds: Seeds = DEFAULT_SEEDS,
    calibration: Annotated[
        int, typer.Option(metavar="N", min=FEWEST, help="Questions to learn the priors from.")
    ] = DEFAULT_SIZE,
    limit: Limit = None,
    plot: Plot = None,
    as_json: AsJson = False,
    *,
    models: ModelOptions,
) -> None:
    """Rerun the paper's benchmarks, and print its published figures beside ours.

    Run it again to resume. With no file, it prints the published figures alone.
    """
    from reasoning_consensus.evaluation import paper as recipe
    from reasoning_consensus.evaluation.plots import plot_paper

    check_plot(plot)
    numbers = parse_seeds(seeds)
    given = {"SARA": sara, "GPQA-D": gpqa, "MuSR-M": musr_m, "MuSR-OP": musr_op}
    given |= {"MuSR-TA": musr_ta, "FOLIO": folio}
    if files := {name: path for name, path in given.items() if path}:
        settings, plan = load_settings(**models), list(recipe.ingestions(list(files)))
        recipe.check_models(settings)
        for step in plan:  # all of them, before anything is paid for
            _check(step, files, models, limit, calibration)
        ingested = [_ingest(step, files, models, limit) for step in plan]
        with Consensus(**models) as store, stage_progress() as progress:
            report = store.experiments.paper(list(files), numbers, calibration, progress)
        report.costs = summed([*(cost for done in ingested for cost in done.costs), *report.costs])
        for step, done in zip(plan, ingested, strict=True):
            if done.failed or done.partial or done.pending:
                report.complete = False
                report.notes.append(f"{step.collection} is not whole. See `consensus status`.")
    else:
        report = recipe.published_only()
    (print_json if as_json else print_paper)(report)
    if plot:
        plot_paper(report, plot)
    if not report.complete:
        raise typer.Exit(1)


def _check(
    step: "Ingestion",
    files: Mapping[str, Path],
    models: ModelOptions,
    limit: int | None,
    calibration: int,
) -> None:
    path = files[step.benchmark]
    with Consensus(**(models | step.models)) as store:
        found = store.estimate_ingest(
            path, collection=step.collection, limit=limit, format=step.format
        )
    if found.bad_lines:
        raise InputError(str(found.bad_lines[0]))
    if found.read.with_gold <= calibration:
        raise InputError(
            f"{path} gives {found.read.with_gold} questions with a gold answer, and calibration "
            f"alone takes {calibration}. Give more, or lower --calibration."
        )


def _ingest(
    step: "Ingestion", files: Mapping[str, Path], models: ModelOptions, limit: int | None
) -> IngestReport:
    notice(f"Ingesting {step.benchmark} into {step.collection}", "bold")
    with Consensus(**(models | step.models)) as store, stage_progress() as progress:
        return store.ingest(
            files[step.benchmark],
            collection=step.collection,
            limit=limit,
            progress=progress,
            format=step.format,
        )


for experiment in (accuracy, panel, ranking, winrate, diversity, paper):
    app.command()(experiment)


@app.command()
@with_model_flags(*SAMPLING, "extractor")
def merge(
    files: Annotated[list[Path], typer.Argument(help="JSON Lines, with a cluster on every step.")],
    models: ModelOptions,
    noise: Annotated[
        float | None, typer.Option(metavar="P", help="How often `--judge labels` errs, 0 to 1.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Merge steps with their clusters hidden, and compare. It stores nothing.

    With `--judge labels`, the clusters answer in a model's place, which measures the strategy.
    """
    labels = None
    if models.get("judge") == LABELS:
        labels = Labels(_strategy(models.get("strategy")), noise or 0)
        models = {**models, "judge": BUILTIN, "strategy": None}
    elif noise is not None:
        raise InputError("--noise is for --judge labels. Any other judge makes its own mistakes.")
    settings = load_settings(**models)
    with stage_progress() as progress:
        report = asyncio.run(evaluate_merge(files, settings, labels, progress))
    (print_json if as_json else print_merge)(report)


def _strategy(name: str | None) -> Strategy:
    if name not in (None, *get_args(Strategy)):
        raise InputError(f"--strategy is {' or '.join(get_args(Strategy))}, and not {name!r}.")
    return cast(Strategy, name or Labels.strategy)
