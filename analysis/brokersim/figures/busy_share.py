"""How busy each consumer instance was: bars for a few, and ranked curves for many."""

import math
from typing import Any

from matplotlib.patches import Patch

from brokersim.drawing.marks import draw_curves
from brokersim.drawing.page import Page
from brokersim.drawing.style import INK, bar_style, line_key, run_labels
from brokersim.drawing.text import plain
from brokersim.drawing.units import count_axis, known, share_axis
from brokersim.figures.heading import start_page
from brokersim.results.tables import Curve, Results

TITLE = "How busy each consumer instance was"
AXIS = "share of worker time spent handling"
MOST_BARS = 48
MOST_PANELS = 6

Instance = tuple[str, int]


def busy_share(results: Results) -> Page | None:
    consumers = list(dict.fromkeys(consumer for _, consumer in results.instances))
    present = {
        (consumer, int(x)) for (_, consumer), curve in results.instances.items() for x in curve.x
    }
    if not present:
        return None
    if len(present) <= 24 and len(present) * len(results.runs) <= MOST_BARS:
        return bars(results, sorted(present, key=lambda one: (consumers.index(one[0]), one[1])))
    return ranked(results, consumers)


def bars(results: Results, instances: list[Instance]) -> Page:
    runs = results.runs
    key = list(zip([Patch(**bar_style(run)) for run in runs], run_labels(runs), strict=True))
    labels = [
        plain(consumer) + (f" #{index}" if (consumer, 1) in instances else "")
        for consumer, index in instances
    ]
    page = start_page(results.summary, TITLE, key, intervals="whiskers")
    [axes] = page.panels(height=0.3 + len(instances) * (0.1 + 0.16 * len(runs)), row_labels=labels)
    thickness = 0.8 / len(runs)
    for position, run in enumerate(runs):
        for consumer in dict(instances):
            curve = results.instances.get((run.name, consumer), Curve())
            for index, share, ci95 in zip(curve.x, curve.value, curve.ci95, strict=True):
                y = instances.index((consumer, int(index))) - 0.4 + (position + 0.5) * thickness
                if not math.isnan(share):
                    axes.barh(y, share, thickness * 0.92, **bar_style(run))
                    annotate_bar(axes, y, share, ci95)
    share_axis(axes.xaxis, AXIS)
    axes.set_xlim(0, 1.07)
    return page


def annotate_bar(axes: Any, y: float, share: float, ci95: float) -> None:
    end = min(1, share + ci95) if ci95 > 0 else share
    if ci95 > 0:
        axes.plot(
            [max(0, share - ci95), end], [y, y], color=INK, linewidth=1, marker="|", markersize=4
        )
    axes.text(
        end + 0.008,
        y,
        f"{share:.1%}" if 0.0005 <= share < 0.0995 else f"{share:.0%}",
        va="center",
        size=8,
    )


def ranked(results: Results, consumers: list[str]) -> Page:
    groups = {consumer: [consumer] for consumer in consumers}
    if len(groups) > MOST_PANELS:
        groups = {f"All {len(consumers):,} consumers": consumers}
    page = start_page(results.summary, TITLE, line_key(results.runs), intervals="")
    panels = page.panels(len(groups), min(2, len(groups)), height=3.4 if len(groups) <= 2 else 2.1)
    for axes, (title, members) in zip(panels, groups.items(), strict=True):
        steps = []
        for run in results.runs:
            curves = [results.instances.get((run.name, member), Curve()) for member in members]
            shares = sorted(known(share for curve in curves for share in curve.value), reverse=True)
            # Each step ends just short of the next, so that no two points have the same place.
            places = [rank + end for rank in range(len(shares)) for end in (0, 0.999)]
            levels = [share for share in shares for _ in range(2)]
            steps.append((run, Curve(places, levels, [0.0] * len(levels))))
        draw_curves(axes, steps, width=1.8)
        most = max(len(curve.x) // 2 for _, curve in steps)
        axes.set_title(plain(title))
        count_axis(axes.xaxis, "instances, busiest first", most)
        share_axis(axes.yaxis, "time spent handling")
    return page
