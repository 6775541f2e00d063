"""The experiments' plots, drawn without pyplot, so that a caller's own backend is left alone."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reasoning_consensus.errors import InputError
from reasoning_consensus.evaluation.accuracy import AccuracyReport
from reasoning_consensus.evaluation.diversity import DiversityReport
from reasoning_consensus.evaluation.judged import JudgedReport
from reasoning_consensus.evaluation.paper import POOLS, PaperReport

if TYPE_CHECKING:
    from matplotlib.axes import Axes


# No date in the file, so that the same figures give the same bytes.
_METADATA: dict[str, dict[str, None]] = {
    ".png": {},
    ".svg": {"Date": None},
    ".pdf": {"CreationDate": None},
}
_OKABE_ITO = ["#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9", "#000000"]
_PANEL = (5.6, 4.2)  # inches
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # names of models and collections may hold dollar signs
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.grid": True,
    "grid.color": "#E5E5E5",
    "legend.frameon": False,
    "savefig.dpi": 150,
    "svg.fonttype": "none",
    "svg.hashsalt": "consensus",
}

_NAME = 36  # characters of a model's name

_PANELS = {
    "Table 1: accuracy": set(POOLS),
    "Table 2: rho and win rate": {"ranking", "winrate"},
    "Table 3: diversity": {"diversity"},
}


def check_plot(path: Path | None) -> None:
    """Refuses a path that `figure` would, before the work that fills the figure."""
    if path is None:
        return
    if path.suffix.lower() not in _METADATA:
        raise InputError(f"Cannot tell the format of {path}. End its name in .png, .svg or .pdf.")
    try:
        folder, taken = path.parent.is_dir(), path.is_dir()
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot write {path}: {error}. Choose another path.") from None
    if not folder:
        raise InputError(f"Cannot write {path}: there is no folder {path.parent}. Create it.")
    if taken:
        raise InputError(f"Cannot write {path}: it is a folder. Name a file.")


@contextmanager
def figure(path: Path, columns: int = 1) -> Iterator[list["Axes"]]:
    """Axes side by side, saved to `path` in the format of its suffix when the block ends well."""
    check_plot(path)
    from cycler import cycler
    from matplotlib import style
    from matplotlib.figure import Figure

    suffix, drawn = path.suffix.lower(), io.BytesIO()
    colours = {"axes.prop_cycle": cycler(color=_OKABE_ITO)}
    with style.context(["default", _STYLE | colours]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # a name in another script
        sheet = Figure(figsize=(_PANEL[0] * columns, _PANEL[1]), layout="constrained")
        yield list(sheet.subplots(1, columns, squeeze=False)[0])
        sheet.savefig(drawn, format=suffix[1:], metadata=_METADATA[suffix])
    try:
        path.write_bytes(drawn.getvalue())
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another path.") from None


def plot_accuracy(report: AccuracyReport, path: Path) -> None:
    with figure(path, columns=3) as (gains, reliability, coverage):
        names = list(report.gains)[::-1]
        means = [100 * report.gains[name].mean for name in names]
        errors = [100 * (report.gains[name].high - report.gains[name].mean) for name in names]
        gains.errorbar(means, names, xerr=errors, fmt="o", capsize=3)
        gains.axvline(0, color="black", linewidth=0.8)
        gains.set(
            title=f"{report.collection[:30]}: the majority gets {report.methods['majority']:.1%}",
            xlabel="points over the majority, with a 95% interval",
        )
        if not (confidence := report.confidence):
            return

        bins, most = confidence.bins, max(bin.answers for bin in confidence.bins)
        said, right = [bin.confidence for bin in bins], [bin.accuracy for bin in bins]
        reliability.plot([0, 1], [0, 1], "k--", linewidth=0.8)
        reliability.plot(said, right)
        reliability.scatter(said, right, s=[8 + 160 * bin.answers / most for bin in bins])
        reliability.set(
            title=f"Reliability: calibration error {confidence.calibration_error:.3f}",
            xlabel="confidence (a larger dot holds more answers)",
            ylabel="fraction right",
        )

        kept = confidence.coverage
        coverage.plot([point.coverage for point in kept], [point.accuracy for point in kept], "o-")
        coverage.set(
            title="Accuracy against coverage",
            xlabel="fraction kept, the most confident first",
            ylabel="fraction right",
            xlim=(0, 1.02),
        )


def plot_judged(report: JudgedReport, path: Path) -> None:
    """Each seed's figure, and their mean and deviation, against what chance would give."""
    ranking = report.experiment == "ranking"
    with figure(path) as [axes]:
        axes.axhline(0 if ranking else 0.5, color="grey", linestyle="--", label="chance")
        for place, found in enumerate(report.weightings.values()):
            if found.mean is None:
                axes.annotate("nothing scored", (place, 0.1), ha="center")
                continue
            seeds = list(found.by_seed.values())
            axes.plot([place - 0.1] * len(seeds), seeds, "o", color="C5", label="a seed")
            label = "mean and deviation"
            axes.errorbar(place, found.mean, found.deviation, fmt="C0s", capsize=5, label=label)
        axes.set_xticks(range(len(report.weightings)), list(report.weightings))
        axes.set(
            title=f"{report.collection}, judged by {report.judge}",
            xlabel="weighting",
            ylabel="Spearman's rho, judge against score" if ranking else "consensus proof's wins",
            xlim=(-0.6, len(report.weightings) - 0.4),
            ylim=(-1.05 if ranking else -0.05, 1.05),
        )
        handles, labels = axes.get_legend_handles_labels()
        once = dict(zip(labels, handles, strict=True))
        axes.legend(once.values(), once.keys())


def plot_diversity(report: DiversityReport, path: Path) -> None:
    pools = [*report.models.items(), ("mixed", report.mixed)]
    with figure(path) as [axes]:
        for place, (_, pool) in enumerate(pools):
            if pool.diversity is None:
                lack = "too few correct traces" if pool.drawn else "too few samples"
                axes.annotate(f" {lack}", (0, place), va="center", color="grey")
            else:
                colour = "C1" if pool is report.mixed else "C0"
                axes.barh(place, pool.diversity, xerr=pool.deviation, color=colour, capsize=3)
        axes.set_yticks(range(len(pools)), [name[-_NAME:] for name, _ in pools])
        axes.set(
            title=f"{report.collection}, {report.samples} traces a pool",
            xlabel="mean pairwise 1 - cosine of correct traces",
            ylim=(len(pools) - 0.5, -0.5),
        )
        axes.set_xlim(left=0)


def plot_paper(report: PaperReport, path: Path) -> None:
    with figure(path, len(_PANELS)) as panels:
        for axes, (title, blocks) in zip(panels, _PANELS.items(), strict=True):
            axes.set(title=title, xlabel="published", ylabel="ours")
            shown = (found for found in report.figures if found.block in blocks)
            for benchmark, own in groupby(shown, key=lambda found: found.benchmark):
                if pairs := [
                    (f.published.mean, f.ours.mean) for f in own if f.published and f.ours
                ]:
                    axes.plot(*zip(*pairs, strict=True), "o", label=benchmark)
            if axes.lines:
                axes.legend(frameon=True)  # or its markers would pass for figures
            else:
                axes.annotate("no figure of ours", (0.05, 0.9), xycoords="axes fraction")
            axes.axline((0, 0), slope=1, color="grey", linestyle="--")
