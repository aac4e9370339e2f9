"""A captured scenario beside what was observed."""

import math
from typing import Any

import numpy as np
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, NullLocator

from brokersim.drawing.page import Page, say_empty
from brokersim.drawing.style import COLOURS, INK, MUTED
from brokersim.drawing.text import plain
from brokersim.drawing.units import count_axis, duration_axis, format_count
from brokersim.results.fit import Fit, Queue, Readings

SIMULATED, MISFIT = COLOURS[:2]
MOST_QUEUES_OVER_TIME = 4
MOST_POINTS = 60
TITLES = {"ack_rate": "acks per second", "ready": "ready", "unacked": "unacked"}


def in_steps(times_s: list[float], rows: Any, is_counter: bool) -> tuple[Any, Any]:
    """Single readings are mostly noise, so several make one point."""
    times, values = np.array(times_s), np.array(rows, dtype=float)
    size = math.ceil(len(times) / MOST_POINTS)
    if is_counter:
        times, values = times[::size], values[:, ::size]
        return (times[1:] + times[:-1]) / 2, np.diff(values) / np.diff(times)
    starts = np.arange(0, len(times), size)
    counts = np.diff([*starts, len(times)])
    return np.add.reduceat(times, starts) / counts, np.add.reduceat(values, starts, axis=1) / counts


def draw_over_time(axes: Any, fit: Fit, readings: Readings, is_counter: bool) -> None:
    times, simulated = in_steps(fit.times_s, readings.simulated, is_counter)
    if not readings.observed or not len(times):
        say_empty(axes, "not observed")
        axes.set(xticks=[], yticks=[])
        return
    observed = in_steps(fit.times_s, [readings.observed], is_counter)[1][0]
    low, high = np.percentile(simulated, [5, 95], axis=0)
    marker = "o" if len(times) < 5 else ""
    axes.fill_between(times, low, high, color=SIMULATED, alpha=0.2, linewidth=0)
    axes.plot(times, simulated.mean(axis=0), color=SIMULATED, linewidth=1.4, marker=marker)
    axes.plot(times, observed, color=INK, linewidth=1, marker=marker)
    duration_axis(axes.xaxis, "time", fit.times_s[-1], most_ticks=5)
    count_axis(axes.yaxis, "", 1.1 * max(high.max(), observed.max()), most_ticks=4)


def draw_queue(panels: list[Any], fit: Fit, queue: Queue) -> None:
    for axes, (name, title) in zip(panels, TITLES.items(), strict=True):
        is_rate = name == "ack_rate"
        draw_over_time(axes, fit, queue.series["acked" if is_rate else name], is_rate)
        own = {"acks"} if is_rate else {name, "timing"}
        differs = bool(own & set(queue.misfits))
        axes.set_title(title + ": does not fit" * differs, color=MISFIT if differs else INK)
    panels[0].set_ylabel(plain(queue.name, 20), weight="bold")


def draw_all_queues(axes: Any, queues: list[Queue], name: str) -> None:
    """A dot for each queue. The scale is logarithmic but for the stretch next to zero."""
    known = [queue for queue in queues if not math.isnan(queue.means[name].observed)]
    highest = 1.5 * max([1.0, *(value for queue in known for value in queue.means[name])])
    axes.plot([0, highest], [0, highest], color=MUTED, linewidth=0.8)
    for colour, differs in ((SIMULATED, False), (MISFIT, True)):
        means = [queue.means[name] for queue in known if bool(queue.misfits) == differs]
        axes.scatter(
            [one.observed for one in means],
            [one.simulated for one in means],
            s=45 if differs else 14,
            color=colour,
            marker="X" if differs else "o",
            alpha=1 if differs else 0.6,
            linewidths=0,
            clip_on=False,
            zorder=3,
        )
    decades = [10.0**power for power in range(-1, math.floor(math.log10(highest)) + 1)]
    for axis in (axes.xaxis, axes.yaxis):
        getattr(axes, f"set_{axis.axis_name}scale")("symlog", linthresh=0.1, linscale=0.7)
        axis.set_ticks([0, *decades[:: math.ceil(len(decades) / 4)]])
        axis.set_major_formatter(FuncFormatter(lambda value, _: format_count(value)))
        axis.set_minor_locator(NullLocator())
    axes.set(xlim=(0, highest), ylim=(0, highest), xlabel="observed", ylabel="simulated")
    axes.set_title(f"mean {TITLES[name]}")


def observed_and_simulated(fit: Fit) -> Page:
    has_overview = len(fit.queues) > MOST_QUEUES_OVER_TIME
    shown = fit.queues[: MOST_QUEUES_OVER_TIME - has_overview]
    key: list[tuple[Any, str]] = [
        (Line2D([], [], color=INK, linewidth=1), "observed"),
        (Line2D([], [], color=SIMULATED), f"mean of {fit.replications} simulations"),
        (Patch(facecolor=SIMULATED, alpha=0.2), "90% of them"),
    ]
    notes = []
    if has_overview:
        notes.append(
            f"The top row has a dot for each of the {len(fit.queues):,} queues with messages, and "
            "an orange cross if it does not fit. Below are those that do not fit, and then those "
            "that held the most."
        )
    page = Page(f"{plain(fit.scenario)}: observed and simulated", fit.verdict, key, notes)
    panels = page.panels(3 * (len(shown) + has_overview), 3, 1.7)
    if has_overview:
        for axes, name in zip(panels, TITLES, strict=False):
            draw_all_queues(axes, fit.queues, name)
    for row, queue in enumerate(shown, has_overview):
        draw_queue(panels[3 * row : 3 * row + 3], fit, queue)
    return page
