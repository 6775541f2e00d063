"""The plot of `eval panel`: what each model adds, and the score against samples and cost."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from reasoning_consensus.evaluation.panel.panel_report import Outlay, PanelReport, ScoredPanel
from reasoning_consensus.evaluation.plots import figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_NAME = 30  # characters
_WIDE = 50  # the dearest panel over the cheapest, from which an axis is logarithmic
_ROOM = 190  # points of type, for all the models' names


def plot_panel(report: PanelReport, path: Path) -> None:
    in_money = report.unit == "dollars"
    with figure(path, columns=3) as (worth, by_samples, by_cost):
        _worth(worth, report)
        _curve(by_samples, report, report.by_samples, lambda outlay: outlay.samples)
        by_samples.set(title="Against samples", xlabel="samples for a question")
        scale = 1000 if in_money else 1
        _curve(by_cost, report, report.by_cost, lambda outlay: scale * report.cost(outlay))
        by_cost.set(
            title="Against money" if in_money else "Against tokens, for want of prices",
            xlabel="dollars for 1,000 questions" if in_money else "tokens for a question",
        )
        by_samples.sharey(by_cost)
        by_cost.legend(frameon=True, loc="lower right", fontsize="small")


def _worth(axes: "Axes", report: PanelReport) -> None:
    models = report.models
    for place, model in enumerate(models):
        if gain := model.adds:
            error = 100 * (gain.high - gain.mean)
            axes.errorbar(100 * gain.mean, place, xerr=error, fmt="C0o", capsize=3)
        else:
            lack = "not asked the scoring questions" if len(models) > 1 else "the only model"
            axes.annotate(f" {lack}", (0, place), va="center", color="grey")
    axes.axvline(0, color="black", linewidth=0.8)
    names = [model.model[-_NAME:] for model in models]
    axes.set_yticks(range(len(models)), names, fontsize=min(10, _ROOM / len(models)))
    axes.set(
        title=f"{report.collection[:_NAME]}: what each model adds",
        xlabel=f"points of {report.measure}, with a 95% interval",
        ylim=(len(models) - 0.5, -0.5),
    )


def _curve(
    axes: "Axes",
    report: PanelReport,
    panels: Sequence[ScoredPanel],
    spent: Callable[[Outlay], float],
) -> None:
    """A bar is the interval of each panel's difference from the full one."""
    full, cheapest = 100 * report.full.score, report.cheapest
    places, scores = [*map(spent, panels)], [100 * panel.score for panel in panels]
    errors = [100 * (panel.gain.high - panel.gain.mean) if panel.gain else 0 for panel in panels]
    label = "best for the cost, when choosing"
    axes.errorbar(places, scores, errors, fmt="C0o-", ecolor="C5", markersize=4, label=label)
    axes.axhline(full, color="grey", linestyle="--", linewidth=0.8)
    axes.plot(spent(report.full), full, "ks", label="full panel")
    axes.plot(spent(report.until_settled), full, "C2D", label="full panel, until settled")
    label = "cheapest within a point of the best"
    axes.plot(spent(cheapest), 100 * cheapest.score, "C1*", markersize=14, zorder=3, label=label)
    measure = "right" if report.measure == "accuracy" else "agreeing with the full panel"
    axes.set_ylabel(f"% {measure}, of {report.scoring_questions:,}")
    if 0 < _WIDE * min(places) < spent(report.full):
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter("{x:,.10g}")
    else:
        axes.set_xlim(left=0)
