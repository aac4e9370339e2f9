"""The plots whose horizontal axis is time."""

import math
from collections.abc import Sequence
from typing import Any

from matplotlib.lines import Line2D

from brokersim.drawing.marks import RunCurves, TimeAxis, draw_curves, in_seconds, top_of, values_of
from brokersim.drawing.noise import calmed
from brokersim.drawing.page import Page, say_empty
from brokersim.drawing.style import line_key
from brokersim.drawing.text import plain
from brokersim.drawing.units import count_axis, latency_axis
from brokersim.figures.heading import NOTHING_COMPLETED, latency_caveats, start_page
from brokersim.results.summary import Summary
from brokersim.results.tables import Curve, Results

MOST_ROWS = 4
OFFERED = {"color": "#BBBBBB", "linewidth": 3, "zorder": 2}
LATENCIES = {"total.latency_ms.p50": "Median", "total.latency_ms.p99": "99th percentile"}
DEPTHS = {"ready": "ready", "unacked": "delivered, not yet acked"}
MOST_NODES = 5
# Each level's title, its unit, and how many of the series' units make one of those.
NODE_LEVELS = {
    "leaders": ("leaders", "quorum queues", 1),
    "connections": ("connections", "connections", 1),
    "memory_bytes": ("memory", "MB", 1e6),
}


def queues_by_depth(summary: Summary) -> list[str]:
    return summary.ranked_ids("queues", "ready.mean", "unacked.mean")


def consumers_by_size(summary: Summary) -> list[str]:
    return summary.ranked_ids("consumers", "instances.max")


def consumers_by_throughput(summary: Summary) -> list[str]:
    return summary.ranked_ids("consumers", "throughput")


def nodes_in_order(summary: Summary) -> list[str]:
    return sorted(summary.ranked_ids("nodes", "memory_bytes.max"))


def relays_by_throughput(summary: Summary) -> list[str]:
    """Their paths, the shovels first."""
    return [
        f"{section}.{one}"
        for section in ("shovels", "federation")
        for one in summary.ranked_ids(section, "throughput")
    ]


def is_handled_more_than_once(summary: Summary) -> bool:
    return any(
        run.metric("total.completed").value > 1.2 * run.metric("total.generated").value > 0
        for run in summary.runs
    )


def wanted_series(summary: Summary) -> set[str]:
    return {
        "total.offered",
        "total.throughput",
        *LATENCIES,
        *(
            f"queues.{queue}.{depth}"
            for queue in queues_by_depth(summary)[:MOST_ROWS]
            for depth in DEPTHS
        ),
        *(f"consumers.{consumer}.instances" for consumer in consumers_by_size(summary)),
        *(f"consumers.{one}.throughput" for one in consumers_by_throughput(summary)[:MOST_ROWS]),
        *(f"{relay}.throughput" for relay in relays_by_throughput(summary)[:MOST_ROWS]),
        *(f"nodes.{node}.{level}" for node in nodes_in_order(summary) for level in NODE_LEVELS),
    }


def curves_of(results: Results, metric: str) -> RunCurves:
    return [(run, results.over_time(run, metric)) for run in results.runs]


def curves_of_level(results: Results, metric: str) -> RunCurves:
    """A run that lacks the queue or the reader gets no line, since one at zero would flatter it."""
    return [
        (run, curve if f"{metric}.mean" in run.metrics else Curve())
        for run, curve in curves_of(results, metric)
    ]


def timed_page(
    results: Results,
    title: str,
    count: int,
    columns: int = 1,
    key: Sequence[tuple[Any, str]] = (),
    notes: Sequence[str] = (),
) -> tuple[Page, list[Any]]:
    time = TimeAxis(results)
    page = start_page(
        results.summary,
        title,
        [*line_key(results.runs), *key, *time.key()],
        [*time.notes(), *notes],
    )
    height = {1: 3.6, 2: 2.2}.get(math.ceil(count / columns), 1.5)
    panels = page.panels(count, columns, height)
    for axes in panels:
        time.draw(axes)
    return page, panels


def throughput(results: Results) -> Page:
    (completed, offered), notes = calmed(
        [curves_of(results, "total.throughput"), curves_of(results, "total.offered")]
    )
    if is_handled_more_than_once(results.summary):
        notes.append("A message is completed once in each queue and stage that it reaches.")
    first = offered[0][1]
    if all((curve.x, curve.value) == (first.x, first.value) for _, curve in offered):
        key = [(Line2D([], [], **OFFERED), "offered")]
        page, panels = timed_page(results, "Throughput", 1, key=key, notes=notes)
        panels[0].plot(first.x, first.value, **OFFERED)
    else:
        page, panels = timed_page(results, "Throughput", 2, notes=notes)
        panels[0].set_title("Completed")
        panels[1].set_title("Offered")
        draw_curves(panels[1], offered)
    draw_curves(panels[0], completed)

    top = max(top_of(completed), top_of(offered))
    # A batch that is due all at once would flatten everything else.
    if top > 5 * top_of(completed) > 0 and 20 * sum(
        rate > top_of(completed) for rate in values_of(offered)
    ) < len(values_of(offered)):
        peak, top = max(values_of(offered)), 1.25 * top_of(completed)
        panels[-1].set_title(
            f"The offered rate peaks off the scale, at {peak:,.0f}/s", loc="right", size=8.5
        )
    for axes in panels:
        count_axis(axes.yaxis, "messages per second", top)
    return page


def throughput_by_consumer(results: Results) -> Page | None:
    """For pipelines and fan-outs, whose total says little."""
    consumers = consumers_by_throughput(results.summary)
    shown = consumers[:MOST_ROWS]
    if len(shown) < 2 or not is_handled_more_than_once(results.summary):
        return None
    all_curves, notes = calmed([curves_of(results, f"consumers.{one}.throughput") for one in shown])
    if shown != consumers:
        notes.append(f"The {len(shown)} busiest of {len(consumers):,} consumers.")
    page, panels = timed_page(results, "Throughput by consumer", len(shown), notes=notes)
    for axes, consumer, curves in zip(panels, shown, all_curves, strict=True):
        axes.set_title(plain(consumer, 80))
        draw_curves(axes, curves)
        count_axis(axes.yaxis, "messages per second", max(map(top_of, all_curves)))
    return page


def shovels_and_links(results: Results) -> Page | None:
    relays = relays_by_throughput(results.summary)
    shown = relays[:MOST_ROWS]
    if not shown:
        return None
    all_curves, notes = calmed([curves_of(results, f"{relay}.throughput") for relay in shown])
    if shown != relays:
        notes.append(f"The first {len(shown)} of {len(relays):,} shovels and links.")
    page, panels = timed_page(results, "Forwarded by shovels and links", len(shown), notes=notes)
    for axes, relay, curves in zip(panels, shown, all_curves, strict=True):
        axes.set_title(plain(relay, 80))
        draw_curves(axes, curves)
        count_axis(axes.yaxis, "messages per second", top_of(curves))
    return page


def latency_over_time(results: Results) -> Page:
    all_curves, notes = calmed([curves_of(results, metric) for metric in LATENCIES])
    notes += latency_caveats(results.summary)
    page, panels = timed_page(results, "Latency over time", len(LATENCIES), notes=notes)
    for axes, title, in_ms in zip(panels, LATENCIES.values(), all_curves, strict=True):
        curves = [(run, in_seconds(curve)) for run, curve in in_ms]
        axes.set_title(f"{title} of what was completed in each interval")
        draw_curves(axes, curves)
        latency_axis(axes, values_of(curves))
        if not values_of(curves):
            say_empty(axes, NOTHING_COMPLETED)
    return page


def queue_depth(results: Results) -> Page | None:
    queues = queues_by_depth(results.summary)
    shown = queues[:MOST_ROWS]
    if not shown:
        return None
    streams = results.summary.ranked_ids("queues", "retained.max")

    def title_of(queue: str, depth: str) -> str:
        is_retained = depth == "ready" and queue in streams
        return f"{plain(queue, 26)}: {'retained' if is_retained else DEPTHS[depth]}"

    cells = {
        title_of(queue, depth): curves_of_level(results, f"queues.{queue}.{depth}")
        for queue in shown
        for depth in DEPTHS
    }
    drawn = {title: curves for title, curves in cells.items() if any(values_of(curves))} or cells
    all_curves, notes = calmed(list(drawn.values()))
    if empty := [title for title in cells if title not in drawn]:
        notes.append(f"None at any time: {'; '.join(empty)}.")
    if shown != queues:
        notes.append(f"The {len(shown)} deepest of {len(queues):,} queues.")
    columns = 1 if len(drawn) <= 3 else 2
    page, panels = timed_page(results, "Queue depth", len(drawn), columns, notes=notes)
    for axes, title, curves in zip(panels, drawn, all_curves, strict=True):
        axes.set_title(title)
        draw_curves(axes, curves)
        count_axis(axes.yaxis, "messages", top_of(curves))
    return page


def instances(results: Results) -> Page | None:
    def changes(consumer: str) -> bool:
        levels = [
            values_of([curve]) for curve in curves_of(results, f"consumers.{consumer}.instances")
        ]
        return any(own and max(own) - min(own) > 1e-6 for own in levels)

    changing = [consumer for consumer in consumers_by_size(results.summary) if changes(consumer)]
    shown = changing[:MOST_ROWS]
    if not shown:
        return None
    notes = (
        [f"The {len(shown)} largest of {len(changing):,} consumers that change."]
        if shown != changing
        else []
    )
    page, panels = timed_page(results, "Consumer instances", len(shown), notes=notes)
    for axes, consumer in zip(panels, shown, strict=True):
        curves = curves_of(results, f"consumers.{consumer}.instances")
        axes.set_title(plain(consumer, 80))
        draw_curves(axes, curves, width=1.6)
        count_axis(axes.yaxis, "instances", top_of(curves))
    return page


def nodes(results: Results) -> Page | None:
    """A row for each node. The panels of a column share one scale, so that an imbalance shows."""
    every = nodes_in_order(results.summary)
    shown = every[:MOST_NODES]
    columns = {
        level: [
            [
                (run, Curve(c.x, [v / size for v in c.value], [v / size for v in c.ci95]))
                for run, c in curves_of(results, f"nodes.{node}.{level}")
            ]
            for node in shown
        ]
        for level, (_, _, size) in NODE_LEVELS.items()
    }
    columns = {level: rows for level, rows in columns.items() if max(map(top_of, rows), default=0)}
    if not columns:
        return None
    notes = [f"The first {len(shown)} of {len(every)} nodes."] if shown != every else []
    page, panels = timed_page(
        results, "Nodes", len(shown) * len(columns), len(columns), notes=notes
    )
    for column, (level, rows) in enumerate(columns.items()):
        title, unit, _ = NODE_LEVELS[level]
        for axes, node, curves in zip(panels[column :: len(columns)], shown, rows, strict=True):
            axes.set_title(f"{plain(node, 16)}: {title}")
            draw_curves(axes, curves, width=1.6)
            count_axis(axes.yaxis, unit, max(map(top_of, rows)))
    return page
