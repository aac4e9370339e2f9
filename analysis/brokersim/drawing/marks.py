"""Curves with their intervals, and what is marked on an axis of time."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.patches import Patch, PathPatch
from matplotlib.path import Path

from brokersim.drawing.style import MUTED, colour_of, line_style
from brokersim.drawing.text import plain
from brokersim.drawing.units import duration_axis, format_instant, inches_along, known
from brokersim.results.summary import Run
from brokersim.results.tables import Curve, Event, Results

WARM_UP = {"facecolor": "#000000", "alpha": 0.07, "linewidth": 0}
SPAN = {"facecolor": "#F0E442", "alpha": 0.17, "linewidth": 0}
FLAG = {"boxstyle": "square,pad=0.15", "facecolor": "white", "edgecolor": MUTED, "linewidth": 0.6}
FLAG_INCHES_PER_NUMBER = 0.11
DASH = 5  # line widths
MOST_EVENT_NOTES = 8

RunCurves = Sequence[tuple[Run, Curve]]


def hidden_part(curve: Curve, later: Sequence[Curve], tolerance: float) -> Any:
    """Its values where one of the later curves lies on it, and NaN elsewhere."""
    value = np.array(curve.value)
    is_hidden = np.zeros(len(value), dtype=bool)
    for other in later:
        _, own, theirs = np.intersect1d(curve.x, other.x, return_indices=True)
        gaps = np.abs(value[own] - np.array(other.value)[theirs])
        is_hidden[own] |= gaps <= tolerance + 0.02 * value[own]
    # Curves that only cross hide nothing.
    is_stretch = np.count_nonzero(is_hidden[1:] & is_hidden[:-1]) >= max(1, len(value) / 20)
    return np.where(is_hidden & is_stretch, value, np.nan)


def uncover(axes: Any, curves: RunCurves, width: float) -> None:
    """Where curves coincide, the lower ones are drawn again in dashes, so that they take turns."""
    tolerance = 0.005 * float(np.median(values_of(curves) or [0]))
    hidden = []
    for position, (run, curve) in enumerate(curves):
        part = hidden_part(curve, [one for _, one in curves[position + 1 :]], tolerance)
        if not np.isnan(part).all():
            hidden.append((run, Path(np.column_stack([curve.x, part]))))
    for turn, (run, path) in enumerate(hidden):
        dashes = (DASH * (turn + 1), (DASH, DASH * len(hidden)))
        style = {"color": colour_of(run), "linewidth": width, "linestyle": dashes}
        axes.add_artist(PathPatch(path, fill=False, joinstyle="round", zorder=3.5, **style))


def draw_curves(axes: Any, curves: RunCurves, width: float = 1.3) -> None:
    # However many bands lie on each other, the lines must show through them.
    band_alpha = 0.2 / max(1, sum(bool(curve.x) for _, curve in curves)) ** 0.6
    for run, curve in curves:
        value, ci95 = np.array(curve.value), np.array(curve.ci95)
        if np.any(ci95 > 0):
            low = np.maximum(value - ci95, value / 200)  # zero has no place on a log scale
            axes.fill_between(
                curve.x, low, value + ci95, color=colour_of(run), alpha=band_alpha, linewidth=0
            )
        # A value between two gaps is on no line, so it gets a dot.
        gaps = np.pad(np.isnan(value), 1, constant_values=True)
        alone = np.flatnonzero(gaps[:-2] & ~gaps[1:-1] & gaps[2:]).tolist()
        dots = {"marker": "o", "markersize": 2.5, "markevery": alone} if alone else {}
        axes.plot(curve.x, value, linewidth=width, zorder=3, **dots, **line_style(run))
    uncover(axes, curves, width)


def values_of(curves: RunCurves) -> list[float]:
    return known(value for _, curve in curves for value in curve.value)


def top_of(curves: RunCurves) -> float:
    """Room for every value, and for bands unless they would squash the lines."""
    highest = max(values_of(curves), default=0)
    bands = known(
        v + ci for _, curve in curves for v, ci in zip(curve.value, curve.ci95, strict=True)
    )
    return 1.06 * min(max([highest, *bands]), 1.3 * highest)


def in_seconds(curve: Curve) -> Curve:
    return Curve(curve.x, [ms / 1000 for ms in curve.value], [ms / 1000 for ms in curve.ci95])


class TimeAxis:
    """Shades the warm-up and marks the timeline. Events are numbered, and explained in notes."""

    def __init__(self, results: Results) -> None:
        self._runs = results.runs
        self._end = max(run.duration_s for run in results.runs)
        self._warm_up = min(run.warmup_s for run in results.runs)
        self._events: dict[str, list[Event]] = defaultdict(list)
        for event in sorted(results.timeline, key=lambda event: event.at_s):
            self._events[event.label].append(event)

    @property
    def has_events(self) -> bool:
        return bool(self._events)

    def key(self) -> list[tuple[Any, str]]:
        is_common = all(run.warmup_s == self._warm_up for run in self._runs)
        label = "warm-up" if is_common else "shortest warm-up"
        return [(Patch(**WARM_UP), label)] if self._warm_up > 0 else []

    def notes(self) -> list[str]:
        labels = list(self._events)
        notes = [
            f"[{number}] {plain(label, 56)}: {self._when(self._events[label])}"
            for number, label in enumerate(labels[:MOST_EVENT_NOTES], 1)
        ]
        if len(labels) > MOST_EVENT_NOTES:
            notes.append(
                f"{len(labels) - MOST_EVENT_NOTES} more kinds of event are in timeline.csv."
            )
        return notes

    def draw(self, axes: Any) -> None:
        duration_axis(axes.xaxis, "time", self._end)
        across = axes.get_xaxis_transform()
        if self._warm_up > 0:
            axes.axvspan(0, self._warm_up, **WARM_UP)
        events = [event for own in self._events.values() for event in own]
        if not events:
            return
        axes.broken_barh(merged_spans(events), (0, 1), transform=across, snap=False, **SPAN)
        # A crowd of events becomes ticks along the top, so that the curves stay visible.
        step = self._end / 2000
        times = sorted({event.at_s // step: event.at_s for event in events}.values())
        foot = 0 if len(times) <= 20 else 0.96
        axes.vlines(times, foot, 1, transform=across, color=MUTED, linewidth=0.7)

    def flag(self, axes: Any) -> None:
        """Numbers the events above the panel, where they cover no curve."""
        for at_s, numbers in self._flags(self._end / inches_along(axes.xaxis)):
            axes.annotate(
                numbers,
                (at_s, 1),
                (0, 3),
                axes.get_xaxis_transform(),
                "offset points",
                ha="center",
                va="bottom",
                size=7.5,
                bbox=FLAG,
                annotation_clip=False,
            )

    def _flags(self, seconds_per_inch: float) -> list[tuple[float, str]]:
        """The numbers of events that are too close to tell apart share a flag."""
        marks: set[tuple[float, int]] = set()
        for number, events in enumerate(list(self._events.values())[:MOST_EVENT_NOTES], 1):
            times = sorted({event.at_s for event in events})
            marks.update((at_s, number) for at_s in (times if len(times) <= 6 else times[:1]))
        flags: list[tuple[float, set[int]]] = []
        for at_s, number in sorted(marks):
            flags.append((at_s, {number}))
            while len(flags) > 1:
                (before, theirs), (after, own) = flags[-2:]
                reach = FLAG_INCHES_PER_NUMBER * (len(theirs) + len(own) + 1) / 2
                if after - before > reach * seconds_per_inch:
                    break
                flags[-2:] = [((before + after) / 2, theirs | own)]
        return [(at_s, ",".join(map(str, sorted(numbers)))) for at_s, numbers in flags]

    def _when(self, events: list[Event]) -> str:
        first, counts = events[0], Counter(event.run for event in events)
        when = f"at {format_instant(first.at_s)}"
        if first.until_s > first.at_s:
            when += f" for {format_instant(first.until_s - first.at_s)}"
        if max(counts.values()) > 1:
            when = f"{counts[first.run]} times in the first replication, first {when}"
        elif len({(event.at_s, str(event.until_s)) for event in events}) > 1:
            when += f" in {plain(first.run, 24)}, and differently in other runs"
        if len(counts) < len(self._runs):
            when += f"; only in {plain(', '.join(counts), 36)}"
        return when


def merged_spans(events: list[Event]) -> list[tuple[float, float]]:
    """Starts and lengths, without the overlaps that would darken the shade."""
    spans: list[list[float]] = []
    for at_s, until_s in sorted((e.at_s, e.until_s) for e in events if not math.isnan(e.until_s)):
        if spans and at_s <= spans[-1][1]:
            spans[-1][1] = max(spans[-1][1], until_s)
        else:
            spans.append([at_s, until_s])
    return [(at_s, until_s - at_s) for at_s, until_s in spans]
