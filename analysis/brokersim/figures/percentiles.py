"""Latency by percentile, on an axis that gives each further nine the same room."""

import math
from typing import Any

from brokersim.drawing.marks import RunCurves, draw_curves, in_seconds, values_of
from brokersim.drawing.page import Page, say_empty
from brokersim.drawing.text import plain
from brokersim.drawing.units import inches_along, latency_axis
from brokersim.figures.heading import NOTHING_COMPLETED, latency_caveats, lined_runs, start_page
from brokersim.results.tables import Curve, Results

MOST_PRODUCERS = 6


def nines(percentile: float) -> float:
    return 2 - math.log10(100 - percentile) if percentile < 100 else math.nan


def tails_of(results: Results, metric: str) -> RunCurves:
    tails = []
    for run in results.runs:
        curve = in_seconds(results.percentiles.get((run.name, metric), Curve()))
        tails.append((run, Curve([nines(x) for x in curve.x], curve.value, curve.ci95)))
    return tails


def draw_tails(axes: Any, tails: RunCurves, scaled_to: RunCurves) -> None:
    draw_curves(axes, tails, width=1.8)
    reach = max([1, *(x for _, curve in scaled_to for x in curve.x)])
    further = [
        f"{100 - 10.0 ** (2 - n):.{max(0, n - 2)}f}" for n in range(1, int(reach + 1e-6) + 1)
    ]
    label_inches = 0.09 * (len(further[-1]) + 3)
    labels = ["50", *further[:: math.ceil(reach * label_inches / inches_along(axes.xaxis))]]
    axes.set_xticks([nines(float(label)) for label in labels], [f"p{label}" for label in labels])
    axes.set_xlim(0, reach * 1.02)
    axes.set_xlabel("percentile")
    # The quickest few would stretch the axis over decades that nobody asks about.
    points = [point for _, curve in scaled_to for point in zip(curve.x, curve.value, strict=True)]
    latency_axis(axes, [value for x, value in points if x >= nines(25)])
    if not values_of(tails):
        say_empty(axes, NOTHING_COMPLETED)


def tails_page(results: Results, title: str, tails: list[RunCurves], notes: list[str]) -> Page:
    key, absent = lined_runs(results.summary, tails, NOTHING_COMPLETED.lower())
    notes = [*absent, *notes, *latency_caveats(results.summary)]
    return start_page(results.summary, title, key, notes)


def latency(results: Results) -> Page:
    tails = tails_of(results, "total.latency_ms")
    page = tails_page(results, "Latency by percentile", [tails], [])
    draw_tails(page.panels()[0], tails, tails)
    return page


def latency_by_producer(results: Results) -> Page | None:
    producers = results.summary.ranked_ids("producers", "latency_ms.p99")
    if len(producers) < 2:
        return None
    every = {
        one: tails_of(results, f"producers.{one}.latency_ms") for one in producers[:MOST_PRODUCERS]
    }
    tails = {one: own for one, own in every.items() if values_of(own)} or every
    notes = []
    if idle := [plain(one) for one in every if one not in tails]:
        notes.append(f"No panel for {'; '.join(idle)}: nothing was completed.")
    if len(every) < len(producers):
        notes.append(f"The {len(every)} of {len(producers):,} producers with the highest p99.")
    page = tails_page(results, "Latency by producer", list(tails.values()), notes)
    panels = page.panels(len(tails), min(2, len(tails)), height=3.2 if len(tails) <= 2 else 2.1)
    for axes, (producer, own) in zip(panels, tails.items(), strict=True):
        axes.set_title(plain(producer))
        draw_tails(axes, own, [tail for others in tails.values() for tail in others])
    return page
