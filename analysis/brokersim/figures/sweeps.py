"""Each metric of a sweep against its parameter, with a line for each value of the others."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeVar

from matplotlib.lines import Line2D

from brokersim.drawing.marks import draw_curves, top_of, values_of
from brokersim.drawing.page import Page, say_empty
from brokersim.drawing.style import COLOURS, INK, MUTED, colour_of, line_key, line_style
from brokersim.drawing.text import plain
from brokersim.drawing.units import (
    count_axis,
    is_share,
    known,
    latency_axis,
    seconds_per_unit,
    share_axis,
)
from brokersim.figures.heading import NOTHING_COMPLETED, latency_caveats, start_page
from brokersim.results.grid import Grid, Parameter
from brokersim.results.key_figures import ALWAYS, IF_ANY, LAST_COMPLETION, UNFINISHED, key_figures
from brokersim.results.labels import label_of
from brokersim.results.summary import Run, Summary
from brokersim.results.tables import Curve, Results

THROUGHPUT = "total.throughput"
LATENCIES = [f"total.latency_ms.{statistic}" for statistic in ("mean", "p50", "p99", "p999")]
TITLES = {
    **{one.metric: one.title for one in (*ALWAYS, *IF_ANY)},
    LAST_COMPLETION.metric: LAST_COMPLETION.title,
    UNFINISHED.metric: UNFINISHED.title,
    LATENCIES[-1]: "99.9th percentile of latency",
}
MOST_PANELS = 8
MOST_DOTS = 40
BOUND = {"color": INK, "linewidth": 0.9, "linestyle": (0, (5, 3)), "zorder": 2}
BEST = {"color": "#F0E442", "alpha": 0.5, "linewidth": 9, "zorder": 1}
FAILING = {"marker": "o", "linestyle": "none", "markerfacecolor": "white", "markersize": 5}

Item = TypeVar("Item")


def spread_sample(items: Sequence[Item], most: int) -> list[Item]:
    """Evenly spaced, with the first and the last."""
    if len(items) <= most:
        return list(items)
    return [items[round(i * (len(items) - 1) / (most - 1))] for i in range(most)]


def title_of(metric: str) -> str:
    return plain(TITLES.get(metric) or label_of(metric), 44)


def tick_values(places: dict[str, float], room: int) -> list[str]:
    """Those whose labels fit side by side in so many characters."""
    span = max(places.values()) - min(places.values())
    gap = span * (max(len(plain(value, 18)) for value in places) + 2) / room
    chosen: list[str] = []
    for value, place in places.items():
        if not chosen or place - places[chosen[-1]] >= gap:
            chosen.append(value)
    return chosen


def parameter_axis(axes: Any, parameter: Parameter, room: int) -> None:
    shown = tick_values(parameter.places, room)
    axes.set_xticks([parameter.places[one] for one in shown], [plain(one, 18) for one in shown])
    low, high = min(parameter.places.values()), max(parameter.places.values())
    margin = (high - low) * (0.03 if parameter.is_amount else 0.15) or 1
    axes.set_xlim(low - margin, high + margin)
    axes.set_xlabel(plain(parameter.path, 50))


def metric_axis(axes: Any, metric: str, values: list[float], top: float) -> None:
    if seconds_per_unit(metric):
        latency_axis(axes, values, "latency" if "latency" in metric else "time")
    elif is_share(metric):
        share_axis(axes.yaxis, "share")
    else:
        is_rate = metric.endswith(".throughput")
        count_axis(axes.yaxis, "messages per second" if is_rate else "count", top)


class Lines:
    """The lines that all of a sweep's plots share. Each is styled as a run would be."""

    def __init__(self, summary: Summary, load_first: bool = False) -> None:
        self.summary, grid = summary, Grid(summary, load_first)
        self.parameter = grid.parameters[0]
        slices = grid.slices(1)
        names = spread_sample(list(slices), len(COLOURS))
        self.lines = []
        for position, name in enumerate(names):
            what_if = all(run.what_if for run in slices[name])
            style = replace(slices[name][0], position=position, name=name, what_if=what_if)
            self.lines.append((style, slices[name]))
        self.notes = (
            [f"{len(names)} of the {len(slices):,} lines."] if len(names) < len(slices) else []
        )
        if limited := sum(bool(run.error) for run in grid.points):
            self.notes.append(f"Points that hit a limit, and have no figures: {limited:,}.")

    def page(self, title: str, metrics: Sequence[str], marks: bool = True) -> Page:
        key = line_key([style for style, _ in self.lines]) if len(self.summary.axes) > 1 else []
        if self.has_dots() and not all(run.passes for _, runs in self.lines for run in runs):
            key.append((Line2D([], [], color=MUTED, **FAILING), "an expectation fails"))
        if marks and any(self.bounds(metric) for metric in metrics):
            key.append((Line2D([], [], **BOUND), "expected bound"))
        if marks and self.summary.best:
            key.append((Line2D([], [], **BEST), "best"))
        caveats = latency_caveats(self.summary) if any("latency" in one for one in metrics) else []
        intervals = "bands" if marks else "whiskers"
        return start_page(self.summary, title, key, [*self.notes, *caveats], intervals)

    def has_dots(self) -> bool:
        return len(self.parameter.places) <= MOST_DOTS

    def bounds(self, metric: str) -> list[float]:
        """Those that are the same at every point: another metric is no line."""
        bounds: dict[str, set[float]] = {}
        for run in self.summary.runs:
            for one in run.expectations:
                if one.metric == metric and one.is_of_whole_run and not math.isnan(one.bound):
                    bounds.setdefault(one.that, set()).add(one.bound)
        return [min(own) for own in bounds.values() if len(own) == 1]

    def curve(self, runs: list[Run], metric: str) -> Curve:
        scale = seconds_per_unit(metric) or 1
        return Curve(
            [self.parameter.places[run.parameters[self.parameter.path]] for run in runs],
            [scale * run.metric(metric).value for run in runs],
            [
                math.nan if metric.endswith(".max") else scale * run.metric(metric).ci95
                for run in runs
            ],
        )

    def draw_dots(self, axes: Any, style: Run, runs: list[Run], x: Any, y: Any) -> None:
        if self.has_dots():
            faces = [colour_of(style) if run.passes else "white" for run in runs]
            axes.scatter(x, y, s=22, facecolors=faces, edgecolors=colour_of(style), zorder=4)

    def draw_metric(self, axes: Any, metric: str, room: int) -> None:
        curves = [(style, self.curve(runs, metric)) for style, runs in self.lines]
        draw_curves(axes, curves, width=1.6 if self.parameter.is_amount else 0.6)
        for (style, runs), (_, curve) in zip(self.lines, curves, strict=True):
            self.draw_dots(axes, style, runs, curve.x, curve.value)
        bounds = [bound * (seconds_per_unit(metric) or 1) for bound in self.bounds(metric)]
        for bound in bounds:
            axes.axhline(bound, **BOUND)
        if (best := self.summary.best.get(self.parameter.path)) in self.parameter.places:
            axes.axvline(self.parameter.places[best], **BEST)
        axes.set_title(title_of(metric))
        parameter_axis(axes, self.parameter, room)
        top = max([top_of(curves), *(1.06 * bound for bound in bounds)])
        metric_axis(axes, metric, [*values_of(curves), *bounds], top)
        if not values_of(curves):
            say_empty(axes, NOTHING_COMPLETED)


def metrics_page(summary: Summary, title: str, metrics: list[str]) -> Page:
    lines = Lines(summary)
    page = lines.page(f"{title} against {plain(lines.parameter.name)}", metrics)
    columns = min(2, len(metrics))
    panels = page.panels(len(metrics), columns, height=3.6 if len(metrics) <= 2 else 2.3)
    for axes, metric in zip(panels, metrics, strict=True):
        lines.draw_metric(axes, metric, room=88 // columns)
    return page


def throughput(results: Results) -> Page:
    is_batch = LAST_COMPLETION in key_figures(results.runs)
    metrics = [THROUGHPUT, LAST_COMPLETION.metric] if is_batch else [THROUGHPUT]
    return metrics_page(results.summary, "Throughput", metrics)


def latency(results: Results) -> Page:
    return metrics_page(results.summary, "Latency", LATENCIES)


def other_metrics(results: Results) -> Page | None:
    """What the expectations name, what went wrong, and the busiest consumers and queues."""
    summary = results.summary
    wanted = [
        *summary.expected_metrics(),
        *(figure.metric for figure in key_figures(summary.runs)),
        *(
            f"consumers.{one}.busy_share"
            for one in summary.ranked_ids("consumers", "busy_share")[:2]
        ),
        *(
            f"queues.{one}.{depth}.mean"
            for one in summary.ranked_ids("queues", "ready.mean", "unacked.mean")[:2]
            for depth in ("ready", "unacked")
        ),
    ]
    metrics = [one for one in dict.fromkeys(wanted) if one not in (THROUGHPUT, *LATENCIES)]
    return metrics_page(summary, "Other metrics", metrics[:MOST_PANELS]) if metrics else None


def latency_vs_throughput(results: Results) -> Page:
    lines, metrics = Lines(results.summary, load_first=True), [LATENCIES[0], LATENCIES[2]]
    lines.notes.append(f"Each line runs through the values of {plain(lines.parameter.path)}.")
    page = lines.page("Latency against throughput", metrics, marks=False)
    for axes, metric in zip(page.panels(2, 2), metrics, strict=True):
        rates, latencies = [], []
        for style, runs in lines.lines:
            rate, delay = lines.curve(runs, THROUGHPUT), lines.curve(runs, metric)
            whiskers = delay.ci95 if lines.has_dots() and known(delay.ci95) else None
            axes.errorbar(rate.value, delay.value, whiskers, elinewidth=0.7, **line_style(style))
            lines.draw_dots(axes, style, runs, rate.value, delay.value)
            rates += known(rate.value)
            latencies += known(delay.value)
        axes.set_title(title_of(metric))
        count_axis(axes.xaxis, "throughput (messages per second)", 1.06 * max(rates, default=0))
        latency_axis(axes, latencies)
        if not latencies:
            say_empty(axes, NOTHING_COMPLETED)
    return page
