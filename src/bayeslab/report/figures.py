"""The report's figures. Each draws nothing where there is nothing to show."""

import re
import textwrap
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from .. import plots
from ..plots import COLOURS
from . import misfit
from .analysis import Analysis
from .models import YES_NO
from .precision import Precision

MOST_POINTS = 2000
MOST_BARS = 60
DATA = "0.55"
LEGEND: dict[str, Any] = {"loc": "outside upper center", "ncols": 4, "columnspacing": 1}
DRAWABLE = re.compile(r"[\n -~\xa0-\u04ff€]+")  # Latin, Greek and Cyrillic
WIDTH = 5.5  # inches: narrow enough that the lettering can still be read on a phone


def _label(analysis: Analysis, opening: str = "", width: int = 50) -> str:
    """The column's name and unit: never a formula, and only in letters that the font has."""
    name, unit = analysis.column.name, str(analysis.question.unit or "")
    name = name if DRAWABLE.fullmatch(name) else "value"
    if DRAWABLE.fullmatch(unit) and unit != name and analysis.kind != YES_NO:
        name += f" ({unit})"
    return textwrap.fill(opening + name, width, max_lines=3, placeholder="…").replace("$", r"\$")


def _axes(height: float = 3, panels: int = 1) -> Any:
    return plt.subplots(panels, figsize=(WIDTH, height))[1]


def _mark_average(analysis: Analysis, ax: Axes) -> None:
    ax.set_xlabel(_label(analysis, "average of "))
    ax.locator_params(axis="x", nbins=5)
    if analysis.kind == YES_NO:
        ax.set_xlabel("chance of a yes")
        ax.xaxis.set_major_formatter(PercentFormatter(1))


def _mark_values(analysis: Analysis, axis: Any) -> None:
    axis.set_label_text(_label(analysis, width=50 if axis.axis_name == "x" else 22))
    if analysis.kind == YES_NO:
        axis.set_ticks([0, 1], ["no", "yes"])
    else:
        axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5], integer=analysis.discrete))


def _edges(analysis: Analysis, low: float, high: float) -> np.ndarray:
    """Bins that each span equally many of the steps to which the values were rounded."""
    bins = int(np.clip(2 * np.sqrt(analysis.values.size), 8, MOST_BARS))
    if analysis.discrete:
        step, bins = 1.0, MOST_BARS
    elif 1 < analysis.distinct.size < analysis.values.size / 2:
        step = np.diff(analysis.distinct).min()
    else:
        return np.linspace(low, high, bins + 1) if low < high else low + np.array([-0.5, 0.5])
    width = step * max(1, np.ceil((high - low) / step / bins))
    start = analysis.distinct[0] + step * np.floor((low - analysis.distinct[0]) / step) - step / 2
    return start + width * np.arange(np.floor((high - start) / width) + 2)


def _bars(ax: Axes, edges: np.ndarray, heights: np.ndarray, **style: Any) -> None:
    ax.bar(edges[:-1], heights, np.diff(edges), align="edge", color=DATA, linewidth=0.5, **style)


def _mark_threshold(analysis: Analysis, ax: Axes) -> None:
    threshold, (low, high) = analysis.question.threshold, ax.get_xlim()
    if threshold is not None and low < threshold < high:
        label = Precision(analysis).quoted(threshold)
        ax.axvline(threshold, color="0.2", linestyle=":", label=label)


def data(analysis: Analysis) -> None:
    """A histogram, and the values by row."""
    values, rows = analysis.values, analysis.column.values.index
    top, bottom = _axes(4.6, panels=2)
    edges = _edges(analysis, values.min(), values.max())
    _bars(top, edges, np.histogram(values, edges)[0])
    top.set(ylabel="rows", title="How the values are spread")
    top.yaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5]))
    _mark_values(analysis, top.xaxis)
    every = -(-values.size // MOST_POINTS)
    shown = np.r_[0 : values.size : every, values.argmin(), values.argmax()]
    bottom.plot(rows[shown], values[shown], ".", color="0.3", ms=7 if shown.size < 200 else 2)
    if analysis.answer:
        bottom.plot(analysis.outliers, "o", color=COLOURS["wrong"], clip_on=False)
    bottom.set(xlabel="row", title=f"In order (one row in {every:,})" if every > 1 else "In order")
    bottom.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5], min_n_ticks=1))
    bottom.xaxis.set_major_formatter("{x:,.0f}")
    _mark_values(analysis, bottom.yaxis)


def average(analysis: Analysis) -> None:
    """The prior and posterior of the mean."""
    if (answer := analysis.answer) is None or analysis.is_plain:
        return
    shade = analysis.average.interval(analysis.question.level)
    ax = plots.density(analysis.average, _axes(), label="posterior (with data)", shade=shade)
    plots.density(answer.prior.mean, ax, label="prior (without)", span=tuple(ax.dataLim.intervalx))
    ax.legend().remove()
    ax.set(ylabel="how plausible", yticks=[])
    _mark_average(analysis, ax)
    _mark_threshold(analysis, ax)
    ax.figure.legend(**LEGEND)


def forecast(analysis: Analysis) -> None:
    """The predictive distribution over a histogram of the data."""
    if analysis.answer is None:
        return
    predictive, values = analysis.forecast, analysis.values
    low, _, high = analysis.estimate(predictive)
    usual = analysis.column.values.drop(analysis.outliers.index)
    ends = np.r_[low, high, usual.quantile([0.002, 0.998])]
    if not analysis.is_plain:
        ends = np.r_[ends, predictive.interval(0.98)]
    edges = _edges(analysis, ends.min(), ends.max())
    ax = _axes()
    shares = np.histogram(values, edges)[0] / values.size
    style: dict[str, Any] = {"color": COLOURS["predictive"], "label": "forecast"}
    heights = shares if analysis.discrete else shares / np.diff(edges)
    _bars(ax, edges, heights, alpha=0.6, label="the data")
    if analysis.discrete and not analysis.is_plain:  # with no model, the bars are the forecast
        chances = predictive.probability(above=edges[:-1], below=edges[1:])
        ax.plot((edges[:-1] + edges[1:]) / 2, chances, "o", **style)
    elif not analysis.is_plain:
        x = np.linspace(ends.min(), ends.max(), 300)
        ax.plot(x, predictive.density(x), **style)
        ax.set_ylim(0, min(ax.get_ylim()[1], 2.5 * heights.max()))
    if analysis.kind != YES_NO:
        pad, label = analysis.discrete / 2, f"{100 * analysis.question.level:.10g}% interval"
        ax.axvspan(low - pad, high + pad, color=style["color"], alpha=0.17, label=label, zorder=0)
        _mark_threshold(analysis, ax)
    ax.set_ylabel("how common")
    ax.yaxis.set_major_formatter(PercentFormatter(1) if analysis.discrete else "")
    _mark_values(analysis, ax.xaxis)
    ax.figure.legend(**LEGEND)


def sensitivity(analysis: Analysis) -> None:
    """The estimate of the mean, and its interval, under each prior."""
    if analysis.answer is None or analysis.is_plain:
        return
    others = analysis.under_other_priors.items()
    rows = {label: list(analysis.estimate(it.posterior["mean"])) for label, it in others if it}
    ax = plots.intervals(rows, _axes(2.2))
    ax.set_ylabel("prior")
    _mark_average(analysis, ax)


def fit(analysis: Analysis, seed: int) -> None:
    """The sorted values against what the best model expects of them."""
    if analysis.answer is None or analysis.kind == YES_NO or analysis.values.size < 2:
        return
    posterior = analysis.solved.posterior
    ranks, (low, expected, high) = misfit.sorted_band(posterior, analysis.values.size, seed)
    shares = (ranks + 0.5) / analysis.values.size
    ax = _axes(3.4)
    colour, pad = COLOURS["predictive"], analysis.discrete / 2
    ax.fill_between(shares, low - pad, high + pad, color=colour, alpha=0.25, label="99% band")
    ax.plot(shares, expected, color=colour, label=f"{analysis.answer.best} model")
    seen = np.sort(analysis.values)[ranks]
    ax.plot(shares, seen, "o", color=COLOURS["data"], markersize=4, label="the data")
    # Log odds stretch both tails, which is where models tend to fail.
    ax.set(xscale="logit", xlabel="place among the sorted values")
    lower = [share for share in (1e-5, 1e-3, 0.05 if shares[0] > 1e-5 else 0) if share > shares[0]]
    ticks = [*lower, 0.5, *(1 - share for share in reversed(lower))]
    ax.set_xticks(ticks, [f"{100 * share:g}%" for share in ticks])
    ax.set_xticks([], minor=True)
    _mark_values(analysis, ax.yaxis)
    ax.figure.legend(**LEGEND)
