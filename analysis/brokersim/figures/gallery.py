"""Draws every plot that a result folder has data for, on all cores."""

import multiprocessing
import os
import signal
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from multiprocessing.connection import Connection
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from brokersim.drawing.page import Page
from brokersim.drawing.style import MOST_RUNS, apply_style_for
from brokersim.entry import ScriptError, end_with_parent
from brokersim.errors import BadInputError, choices
from brokersim.figures import bars, busy_share, heat_maps, over_time, percentiles, readers, sweeps
from brokersim.results.files import Source
from brokersim.results.summary import Summary
from brokersim.results.tables import Results, read_results

Figures = dict[str, Callable[[Results], Page | None]]

# The names are those of the files, and the order is the report's. sim/results/file_list.cpp has the
# same names.
FIGURES: Figures = {
    "comparison": bars.comparison,
    "latency": percentiles.latency,
    "latency_breakdown": bars.latency_breakdown,
    "latency_by_producer": percentiles.latency_by_producer,
    "throughput": over_time.throughput,
    "throughput_by_consumer": over_time.throughput_by_consumer,
    "latency_over_time": over_time.latency_over_time,
    "queue_depth": over_time.queue_depth,
    "lag": readers.lag,
    "unread_and_reread": readers.unread_and_reread,
    "busy_share": busy_share.busy_share,
    "instances": over_time.instances,
    "nodes": over_time.nodes,
    "shovels_and_links": over_time.shovels_and_links,
}
SWEEP_FIGURES: Figures = {
    "heat_maps": heat_maps.heat_maps,
    "latency": sweeps.latency,
    "throughput": sweeps.throughput,
    "latency_vs_throughput": sweeps.latency_vs_throughput,
    "metrics": sweeps.other_metrics,
}


def figures_for(results: Results) -> Figures:
    return SWEEP_FIGURES if results.summary.axes else FIGURES


def read_drawn(folder: Source, summary: Summary) -> Results:
    """As much of the results as the plots show."""
    if len(summary.runs) > MOST_RUNS and not summary.axes:
        print(f"The plots show the first {MOST_RUNS} of {len(summary.runs)} runs.", file=sys.stderr)
        summary = replace(summary, runs=summary.runs[:MOST_RUNS])
    wanted = over_time.wanted_series(summary) | readers.wanted_series(summary)
    return read_results(folder, summary, wanted)


def load(folder: Path, summary: Summary) -> Results:
    """Reads the results, and sets matplotlib up for the names in them."""
    results = read_drawn(folder, summary)
    apply_style_for(names_in(results), "plot")
    return results


def figure_named(results: Results, name: str) -> Figure:
    """For a program whose own settings of matplotlib must stay as they are."""
    figures = figures_for(results)
    if name not in figures:
        raise BadInputError(f"these results have no plot {name!r}; {choices(name, figures)}")
    with matplotlib.rc_context(), warnings.catch_warnings():
        apply_style_for(names_in(results), "plot")
        page = figures[name](results)
        if page is None:
            raise BadInputError(f"the plot {name!r} has nothing to show in these results")
        # Ticks are made on the first drawing, in the style of that moment.
        page.figure.draw_without_rendering()
    return page.figure


def names_in(results: Results) -> Iterator[str]:
    yield results.summary.scenario
    yield from (event.label for event in results.timeline)
    yield from (consumer for _, consumer in results.instances)
    for run in results.runs:
        yield run.name
        yield from (metric for metric in run.metrics if not metric.isascii())


def draw(results: Results, stems: list[Path], report: Connection) -> None:
    """Runs in a process of its own, and reports what went wrong, or None."""
    end_with_parent()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    try:
        for stem in stems:
            if page := figures_for(results)[stem.name](results):
                page.save(stem)
        report.send(None)
    except OSError as error:
        report.send(error)


def draw_gallery(results: Results, folder: Path) -> list[Path]:
    """Draws into the new folder `plots` of that one, and gives the PNG files."""
    # A fork inherits the results and matplotlib. Unlike a pool, it needs no shared memory, which
    # some containers lack.
    fork = multiprocessing.get_context("fork")
    plots = folder / "plots"
    plots.mkdir(exist_ok=True)
    stems = [plots / name for name in figures_for(results)]
    # Each process loads the fonts and lays out common texts anew, so more than one a core is waste.
    count = min(len(os.sched_getaffinity(0)), len(stems))
    with ExitStack() as workers:
        reports = []
        for number in range(count):
            receiver, sender = fork.Pipe(duplex=False)
            worker = fork.Process(target=draw, args=(results, stems[number::count], sender))
            worker.start()
            workers.callback(worker.join)
            workers.callback(worker.terminate)
            sender.close()
            reports.append(receiver)
        for receiver in reports:
            try:
                error = receiver.recv()
            except EOFError:
                raise ScriptError("a process that was drawing a plot ended early") from None
            if error:
                raise error
    files = [stem.with_suffix(".png") for stem in stems]
    return [file for file in files if file.exists()]
