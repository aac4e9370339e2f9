"""A sweep's main metrics over two of its parameters."""

import math
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import LogNorm, Normalize

from brokersim.drawing.page import Page
from brokersim.drawing.style import INK
from brokersim.drawing.text import plain
from brokersim.drawing.units import format_metric, known
from brokersim.figures.heading import latency_caveats, start_page
from brokersim.figures.sweeps import spread_sample, tick_values, title_of
from brokersim.results.grid import Grid, Parameter
from brokersim.results.key_figures import key_figures
from brokersim.results.summary import Run
from brokersim.results.tables import Results

MOST_MAPS = 4
MOST_WRITTEN_COLUMNS, MOST_WRITTEN_ROWS = 12, 16


def heat_maps(results: Results) -> Page | None:
    summary, grid = results.summary, Grid(results.summary)
    if sum(len(one.places) > 1 for one in grid.parameters) < 2:
        return None
    across, up = grid.parameters[:2]
    held, runs = next(iter(grid.slices(2).items()))
    leading = [figure.metric for figure in key_figures(runs) if not figure.metric.endswith("p50")]
    metrics = list(dict.fromkeys([*summary.expected_metrics()[:2], *leading]))[:MOST_MAPS]

    notes = [f"With {plain(held, 100)}."] if held else []
    if not all(run.passes for run in runs):
        notes.append("A cross marks a point at which an expectation fails or a limit was hit.")
    title = f"{plain(across.name, 30)} and {plain(up.name, 30)}"
    page = start_page(
        summary, f"Heat maps over {title}", notes=notes + latency_caveats(summary), intervals=""
    )
    rows = spread_sample(list(up.places), MOST_WRITTEN_ROWS)
    labels = [plain(value, 18) for value in rows]
    height = 0.5 + 0.27 * len(rows)
    panels = page.panels(len(metrics), height=height, margins=(page.width_of(labels), 0.9))
    for axes, metric in zip(panels, metrics, strict=True):
        draw_map(axes, metric, runs, across, up)
        axes.set_yticks([list(up.places).index(value) for value in rows], labels)
    return page


def colour_scale(values: list[float]) -> Any:
    low, high = min(values, default=0), max(values, default=0)
    if high > 30 * low > 0:
        return LogNorm(low, high)
    # From zero, so that noise in a figure that hardly changes does not look like a pattern.
    return Normalize(0, high or 1)


def draw_map(axes: Any, metric: str, runs: list[Run], across: Parameter, up: Parameter) -> None:
    columns = {value: index for index, value in enumerate(across.places)}
    rows = {value: index for index, value in enumerate(up.places)}
    cells = [(rows[run.parameters[up.path]], columns[run.parameters[across.path]]) for run in runs]
    values = [run.metric(metric).value for run in runs]
    table = np.full((len(rows), len(columns)), math.nan)
    table[tuple(zip(*cells, strict=True))] = values
    scale = colour_scale(known(values))
    image = axes.imshow(
        table, colormaps["cividis"], scale, aspect="auto", origin="lower", interpolation="none"
    )

    is_written = len(columns) <= MOST_WRITTEN_COLUMNS and len(rows) <= MOST_WRITTEN_ROWS
    crosses = []
    for run, (row, column), value in zip(runs, cells, values, strict=True):
        ink = INK if math.isnan(value) or scale(value) > 0.55 else "white"
        if is_written:
            text = format_metric(metric, value)
            axes.text(column, row, text, ha="center", va="center", size=8, color=ink)
        if not run.passes:
            crosses.append((column + 0.42 * is_written, row + 0.28 * is_written, ink))
    if crosses:
        x, y, inks = zip(*crosses, strict=True)
        size = min(14, 4000 / max(len(rows), len(columns)) ** 2)
        axes.scatter(x, y, s=size, c=inks, marker="x", linewidths=0.7)

    shown = tick_values({value: float(index) for value, index in columns.items()}, 80)
    axes.set_xticks([columns[value] for value in shown], [plain(value, 18) for value in shown])
    axes.set(xlabel=plain(across.path, 50), ylabel=plain(up.name, 16), title=title_of(metric))
    axes.grid(visible=False)
    bar = axes.figure.colorbar(image, cax=axes.inset_axes((1.015, 0, 0.018, 1)))
    marks = [float(scale.inverse(share)) for share in (0, 0.5, 1)]
    bar.set_ticks(marks, labels=[format_metric(metric, mark) for mark in marks])
    bar.minorticks_off()
    bar.outline.set_visible(False)
