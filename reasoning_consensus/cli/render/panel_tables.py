"""The report of `eval panel`: the panel to pay for, then each model, then the other panels."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from rich.table import Column, Table

from reasoning_consensus.audit.wording import count, percent
from reasoning_consensus.cli.render.terminal import out, plain
from reasoning_consensus.records.costs import money

if TYPE_CHECKING:
    from reasoning_consensus.evaluation.accuracy import Gain
    from reasoning_consensus.evaluation.panel.panel_report import Outlay, PanelReport, ScoredPanel

_STEPS = 8  # rows of a curve; --json has them all
_FEW = 100  # scoring questions, on which an interval is still several points wide


def print_panel(report: "PanelReport") -> None:
    for paragraph in _opening(report):
        out.print(plain(paragraph))
    out.print()
    for line in _choice(report):
        out.print(plain(line, "bold"))
    for table in (_models(report), _panels(report)):
        out.print()
        out.print(table)
    out.print()
    for paragraph in (*_on_scores(report), *_on_costs(report)):
        out.print(plain(paragraph))


def _opening(report: "PanelReport") -> Iterator[str]:
    yield (
        f"{report.collection}: panels are chosen on {report.choosing_questions:,} questions, "
        f"and scored on {report.scoring_questions:,} others."
    )
    if report.measure == "agreement":
        gold = count(report.gold_answers, "gold answer")
        lack = f"only {gold}" if report.gold_answers else "no gold answers"
        yield f"With {lack}, this measures agreement with the full panel, and not accuracy."
    if report.unit == "tokens":
        priced = any(model.price_source for model in report.models)
        lack = f"no price for {', '.join(report.unpriced)}" if priced else "no prices"
        yield f"With {lack}, cost goes by tokens. For money, add --price MODEL=IN,OUT."


def _choice(report: "PanelReport") -> Iterator[str]:
    chosen, full = report.cheapest, report.full
    if not chosen.gain:
        yield "No cheaper panel came within a point of the full one."
        return
    names = (
        _times(m.model, chosen.models[m.model]) for m in report.models if m.model in chosen.models
    )
    yield f"The cheapest panel within a point of the best: {', '.join(names)}."
    share = report.cost(chosen) / report.cost(full) if report.cost(full) else 1
    if report.measure == "agreement":
        outcome = f"gives the same answer to {chosen.score:.1%}"
    else:
        outcome = f"gets {chosen.score:.1%} right against {full.score:.1%}"
    yield f"For {percent(share)} of the full panel's cost, it {outcome}."
    if report.cost(report.until_settled) < report.cost(chosen):
        yield "The full panel with --until-settled costs less still, and changes no answer."


def _models(report: "PanelReport") -> Table:
    table = _table(["#", "model"], "asked", "samples", _unit(report), "% alone", "adds (95%)")
    for number, model in enumerate(report.models, start=1):
        alone = "" if model.alone is None else f"{100 * model.alone:.1f}"
        cells = (f"{model.questions:,}", *_outlay(report, model), alone, _points(model.adds))
        table.add_row(str(number), plain(model.model), *cells)
    return table


def _panels(report: "PanelReport") -> Table:
    heading = "% right" if report.measure == "accuracy" else "% agree"
    figures = "samples", _unit(report), "choosing", heading, "gain (95%)"
    table = _table(["panel", "models"], *figures)
    numbers = {model.model: number for number, model in enumerate(report.models, start=1)}
    named = {"cheapest": report.cheapest, "best": report.best, "full": report.full}
    shown = {
        _members(panel, numbers): panel for panel in (*_spaced(report.by_cost), *named.values())
    }
    for members, panel in sorted(shown.items(), key=lambda entry: report.cost(entry[1])):
        label = ", ".join(name for name in named if named[name] == panel)
        cells = (*_outlay(report, panel), *_scores(panel), _points(panel.gain))
        table.add_row(label, members if panel.gain else "all", *cells)
    settled = (*_outlay(report, report.until_settled), *_scores(report.full))
    table.add_row("until settled", "all", *settled)
    return table


def _on_scores(report: "PanelReport") -> Iterator[str]:
    if len(report.models) > 1:
        yield "A model adds the points that the full panel loses without it."
    else:
        yield "There is one model, so panels differ only in their number of samples."
    yield "Panels are picked by their score when choosing. A gain is over the full panel."
    if report.scoring_questions < _FEW:
        yield "So few questions leave much to luck. See whether another --seed chooses alike."
    studied = report.choosing_questions + report.scoring_questions
    if left_out := report.questions - studied:
        lacking = "gold answer" if report.measure == "accuracy" else "verdict"
        yield f"Left out: {count(left_out, 'question')} with no {lacking}."
    if lacking_models := sum(model.questions < studied for model in report.models):
        yield (
            f"Not every question was put to {count(lacking_models, 'model')}. Where a model is "
            "absent, it has no vote and no cost. --complete leaves those questions out."
        )


def _on_costs(report: "PanelReport") -> Iterator[str]:
    if report.unit == "dollars":
        yield "Money is for 1,000 questions."
    if estimated := sum(model.tokens_estimated for model in report.models):
        whose = "" if estimated == len(report.models) else f" of {count(estimated, 'model')}"
        yield f"Tokens{whose} are estimated from the length of the text."
    if report.processors:
        yield f"Costs include extraction and judging, by {', '.join(report.processors)}."


def _table(texts: Sequence[str], *figures: str) -> Table:
    """Names fold, so that no figure does."""
    return Table(
        Column(texts[0], no_wrap=True),
        Column(texts[1], overflow="fold"),
        *(Column(heading, justify="right", no_wrap=True) for heading in figures),
        box=None,
        pad_edge=False,
    )


def _unit(report: "PanelReport") -> str:
    return "per 1,000" if report.unit == "dollars" else "tokens"


def _outlay(report: "PanelReport", outlay: "Outlay") -> tuple[str, str]:
    cost = report.cost(outlay)
    written = money(1000 * cost) if report.unit == "dollars" else f"{cost:,.0f}"
    return f"{outlay.samples:.1f}", written


def _scores(panel: "ScoredPanel") -> tuple[str, str]:
    return f"{100 * panel.choosing_score:.1f}", f"{100 * panel.score:.1f}"


def _points(gain: "Gain | None") -> str:
    return f"{100 * gain.mean:+z.1f} ± {100 * (gain.high - gain.mean):.1f}" if gain else ""


def _times(name: str, samples: int) -> str:
    return name if samples == 1 else f"{name} × {samples}"


def _members(panel: "ScoredPanel", numbers: Mapping[str, int]) -> str:
    seats = sorted((numbers[model], samples) for model, samples in panel.models.items())
    return " ".join(f"#{number}" + f"×{samples}" * (samples > 1) for number, samples in seats)


def _spaced(panels: Sequence["ScoredPanel"]) -> list["ScoredPanel"]:
    """At even steps, from the first to the last."""
    return [panels[step * (len(panels) - 1) // (_STEPS - 1)] for step in range(_STEPS)]
