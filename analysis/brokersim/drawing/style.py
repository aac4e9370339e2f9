"""Colours and type. A run's look follows from its position, so it is the same in every plot."""

import sys
import warnings
from collections.abc import Iterable
from typing import Any

import matplotlib
from matplotlib.lines import Line2D

from brokersim.drawing.text import fonts_for, plain
from brokersim.results.summary import Run

# Okabe and Ito's palette for colour-blind readers, without its faint yellow, and with grey for
# black so that whiskers show on it.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#555555"]
DASHES = ["solid", (0, (4, 1.5)), (0, (1, 1))]
HATCHES = ["", "////", "...."]
MOST_RUNS = len(COLOURS) * len(DASHES)
INK, MUTED, FAINT = "#222222", "#666666", "#E4E4E4"


def apply_style(font_families: list[str]) -> None:
    matplotlib.rcdefaults()  # a user's matplotlibrc would upset the layout
    matplotlib.rcParams.update(
        {
            "font.family": [*font_families, "sans-serif"],
            "font.size": 9.5,
            "text.color": INK,
            "axes.axisbelow": True,
            "axes.edgecolor": "#999999",
            "axes.grid": True,
            "axes.labelcolor": INK,
            "axes.spines.right": False,
            "axes.spines.top": False,
            "axes.titlelocation": "left",
            "axes.titlesize": 10.5,
            "axes.titley": 1.0,
            "grid.color": FAINT,
            "hatch.color": "white",
            "legend.frameon": False,
            "xtick.color": MUTED,
            "ytick.color": MUTED,
            "svg.fonttype": "none",
            "svg.hashsalt": "brokersim",  # else ids in the SVG are random
        }
    )


def apply_style_for(names: Iterable[str], command: str) -> None:
    """With fonts for the user's names. `command` is the one that draws the plots again."""
    families, unwritable = fonts_for(names)
    if unwritable:
        print(
            f"No font has {''.join(sorted(unwritable)[:8])}, so the PNG files show boxes. "
            f"Install one, such as fonts-noto-cjk, and run `brokersim {command}`.",
            file=sys.stderr,
        )
    warnings.filterwarnings(
        "ignore", r"Glyph \d+ .*missing from|Matplotlib currently does not support"
    )
    apply_style(families)


def colour_of(run: Run) -> str:
    return COLOURS[run.position % len(COLOURS)]


def line_style(run: Run) -> dict[str, Any]:
    return {"color": colour_of(run), "linestyle": DASHES[run.position // len(COLOURS)]}


def bar_style(run: Run) -> dict[str, Any]:
    return {
        "facecolor": colour_of(run),
        "hatch": HATCHES[run.position // len(COLOURS)],
        "linewidth": 0,
    }


def run_labels(runs: list[Run]) -> list[str]:
    labels = [plain(run.name) for run in runs]
    if len(set(labels)) < len(labels):
        labels = [f"{number}. {label}" for number, label in enumerate(labels, 1)]
    return [label + " (what-if)" * run.what_if for label, run in zip(labels, runs, strict=True)]


def line_key(runs: list[Run]) -> list[tuple[Any, str]]:
    handles = [Line2D([], [], linewidth=2, **line_style(run)) for run in runs]
    return list(zip(handles, run_labels(runs), strict=True))
