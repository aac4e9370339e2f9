"""Summary figures, with a bar for each run."""

import math
from typing import Any

from matplotlib.patches import Patch

from brokersim.drawing.page import Page
from brokersim.drawing.style import INK, MUTED, bar_style, run_labels
from brokersim.drawing.units import (
    count_axis,
    duration_axis,
    format_count,
    format_duration,
    known,
    share_axis,
)
from brokersim.figures.heading import latency_caveats, start_page
from brokersim.results.key_figures import KeyFigure, key_figures
from brokersim.results.summary import Run
from brokersim.results.tables import Results

# Shades that no run has, which differ in lightness too; each with a colour for text on it.
STAGES = {
    "producer": ("in the producer", "#2D1E5F", "white"),
    "queue": ("in the broker and on the network", "#7566B0", "white"),
    "buffer": ("in the consumer's buffer", "#C9BFE6", INK),
    "handling": ("being handled", "#E8DCA8", INK),
}


def bars_height(runs: list[Run], each: float) -> float:
    return 0.3 + each * len(runs)


def write_beside(axes: Any, row: int, x: float, text: str, colour: str = INK) -> None:
    axes.annotate(
        text,
        (x, row),
        xytext=(4, 0),
        textcoords="offset points",
        va="center",
        size=8.5,
        color=colour,
    )


def draw_key_figure(axes: Any, figure: KeyFigure, runs: list[Run]) -> None:
    scale = figure.seconds_per_unit or 1
    reach = 0.0

    def show(value: float) -> str:
        return format_duration(value) if figure.seconds_per_unit else format_count(value)

    for row, run in enumerate(runs):
        value, ci95 = (scale * part for part in run.metric(figure.metric))
        if math.isnan(value):
            write_beside(axes, row, 0, "no value", MUTED)
            continue
        axes.barh(row, value, height=0.68, **bar_style(run))
        end = value + ci95 if ci95 > 0 else value
        if end > value:
            axes.plot(
                [max(0, value - ci95), end],
                [row, row],
                color=INK,
                linewidth=1,
                marker="|",
                markersize=5,
            )
        label = show(value)
        low, high = (scale * one for one in run.ranges.get(figure.metric, (0, 0)))
        if high > 1.02 * low:
            axes.plot(
                [low, high], [row + 0.45] * 2, color=MUTED, linewidth=2, solid_capstyle="butt"
            )
            label += f" ({show(low)} to {show(high)})"
            reach = max(reach, high / 1.25, 1.7 * end)
        write_beside(axes, row, end, label)
        reach = max(reach, end)
    axes.set_title(figure.title)
    if figure.seconds_per_unit:
        duration_axis(axes.xaxis, figure.axis, reach * 1.3, most_ticks=5)
    else:
        count_axis(axes.xaxis, figure.axis, reach * 1.3, most_ticks=5)


def comparison(results: Results) -> Page:
    runs, figures = results.runs, key_figures(results.runs)
    notes = latency_caveats(results.summary)
    if results.summary.has_ranges:
        notes.append("The line under a bar, and the figures in brackets, are its range.")
    page = start_page(results.summary, "Key figures", notes=notes, intervals="whiskers")
    panels = page.panels(len(figures), 2, bars_height(runs, 0.24), run_labels(runs))
    for axes, figure in zip(panels, figures, strict=True):
        draw_key_figure(axes, figure, runs)
    return page


def latency_breakdown(results: Results) -> Page | None:
    runs = results.runs
    shares = [
        [run.metric(f"total.latency_share.{stage}").value for stage in STAGES] for run in runs
    ]
    if not any(known(own) for own in shares):
        return None
    key = [(Patch(facecolor=colour), label) for label, colour, _ in STAGES.values()]
    page = start_page(
        results.summary, "Where latency went", key, latency_caveats(results.summary), intervals=""
    )
    absolute, relative = page.panels(2, 2, bars_height(runs, 0.4), run_labels(runs))
    means = [run.metric("total.latency_ms.mean").value / 1000 for run in runs]
    for row, (mean, own) in enumerate(zip(means, shares, strict=True)):
        if math.isnan(mean):
            write_beside(absolute, row, 0, "nothing was completed", MUTED)
            continue
        start = 0.0
        for share, (_, colour, text_colour) in zip(own, STAGES.values(), strict=True):
            if share > 0:
                absolute.barh(row, share * mean, 0.68, start * mean, color=colour)
                relative.barh(row, share, 0.68, start, color=colour)
                if share >= 0.11:
                    relative.text(
                        start + share / 2,
                        row,
                        f"{share:.0%}",
                        ha="center",
                        va="center",
                        size=8.5,
                        color=text_colour,
                    )
                start += share
        write_beside(absolute, row, mean, format_duration(mean))
    absolute.set_title("Mean latency")
    duration_axis(absolute.xaxis, "latency", max(known(means), default=0) * 1.3, 5)
    relative.set_title("As shares")
    share_axis(relative.xaxis, "share of the mean latency")
    return page
