"""The plots whose horizontal axis is time."""

import math
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from matplotlib.lines import Line2D

from brokersim.drawing.marks import RunCurves, TimeAxis, draw_curves, in_seconds, top_of, values_of
from brokersim.drawing.noise import calmed
from brokersim.drawing.page import Page, say_empty
from brokersim.drawing.text import plain
from brokersim.drawing.units import count_axis, known, latency_axis
from brokersim.figures.heading import NOTHING_COMPLETED, latency_caveats, lined_runs, start_page
from brokersim.results.summary import Run, Summary
from brokersim.results.tables import Curve, Results

MOST_ROWS = 4
OFFERED = {"color": "#BBBBBB", "linewidth": 3, "zorder": 2}
LATENCIES = {"total.latency_ms.p50": "Median", "total.latency_ms.p99": "99th percentile"}
DEPTHS = {"ready": "ready", "unacked": "delivered, not yet acked"}
MOST_NODES = 6
# Each level's title, its unit, and how many of the series' units make one of those.
NODE_LEVELS = {
    "leaders": ("leaders", "quorum queues", 1),
    "connections": ("connections", "connections", 1),
    "memory_bytes": ("memory", "MB", 1e6),
}


def queues_by_depth(summary: Summary) -> list[str]:
    """The deepest of each run come first, since variants may have queues of their own."""
    every = summary.ranked_ids("queues", "ready.mean", "unacked.mean")

    def backlog(run: Run, queue: str) -> float:
        # What a stream retains is no backlog.
        is_stream = f"queues.{queue}.retained.max" in run.metrics
        depths = ["unacked"] if is_stream else DEPTHS
        return max(known(run.metric(f"queues.{queue}.{one}.mean").value for one in depths) or [-1])

    leading = [max(every, key=partial(backlog, run)) for run in summary.runs if every]
    return sorted(every, key=lambda queue: queue not in leading)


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
    """A run that lacks the part gets no line, since one at zero would flatter it."""

    def has_part(run: Run) -> bool:
        is_summed_up = metric in run.metrics or f"{metric}.mean" in run.metrics
        return is_summed_up or (run.name, metric) in results.series

    return [
        (run, results.over_time(run, metric) if has_part(run) else Curve()) for run in results.runs
    ]


def timed_page(
    results: Results,
    title: str,
    contents: Iterable[tuple[str, RunCurves]],
    columns: int = 1,
    key: Sequence[tuple[Any, str]] = (),
    notes: Sequence[str] = (),
    without_line: str = "these parts do not exist there",
    intervals: str = "bands",
) -> tuple[Page, list[Any]]:
    """Draws a panel for each title and its curves. The caller sets the vertical axes."""
    time, titled = TimeAxis(results), list(contents)
    runs, absent = lined_runs(results.summary, (curves for _, curves in titled), without_line)
    all_notes = [*time.notes(), *absent, *notes]
    page = start_page(results.summary, title, [*runs, *key, *time.key()], all_notes, intervals)
    height = {1: 3.6 if columns < 3 else 2.2, 2: 2.2}.get(math.ceil(len(titled) / columns), 1.5)
    panels = page.panels(len(titled), columns, height, headroom=0.17 * time.has_events)
    for index, (axes, (heading, curves)) in enumerate(zip(panels, titled, strict=True)):
        has_flags = time.has_events and index < columns
        axes.set_title(heading, pad=18 if has_flags else None)
        time.draw(axes)
        if has_flags:
            time.flag(axes)
        draw_curves(axes, curves)
    return page, panels


def throughput(results: Results) -> Page:
    (completed, offered), notes = calmed(
        [curves_of(results, "total.throughput"), curves_of(results, "total.offered")]
    )
    if is_handled_more_than_once(results.summary):
        notes.append("A message is completed once in each queue and stage that it reaches.")
    top = max(top_of(completed), top_of(offered))
    # A batch that is due all at once would flatten everything else.
    peaks = [rate for rate in values_of(offered) if rate > top_of(completed)]
    if top > 5 * top_of(completed) > 0 and 20 * len(peaks) < len(values_of(offered)):
        top = 1.25 * top_of(completed)
        notes.append(f"The offered rate peaks off the scale, at {max(values_of(offered)):,.0f}/s.")

    first = offered[0][1]
    if all((curve.x, curve.value) == (first.x, first.value) for _, curve in offered):
        key = [(Line2D([], [], **OFFERED), "offered")]
        page, panels = timed_page(results, "Throughput", [("", completed)], key=key, notes=notes)
        panels[0].plot(first.x, first.value, **OFFERED)
    else:
        both = [("Completed", completed), ("Offered", offered)]
        page, panels = timed_page(results, "Throughput", both, notes=notes)
    for axes in panels:
        count_axis(axes.yaxis, "messages per second", top)
    return page


def throughput_of_parts(
    results: Results, title: str, paths: list[str], kind: str, share_scale: bool
) -> Page:
    shown = paths[:MOST_ROWS]
    all_curves, notes = calmed([curves_of(results, f"{path}.throughput") for path in shown])
    if shown != paths:
        notes.append(f"{len(shown)} of {len(paths):,} {kind}, the busiest first.")
    names = [plain(path.partition(".")[2], 80) for path in shown]
    page, panels = timed_page(results, title, zip(names, all_curves, strict=True), notes=notes)
    tops = [top_of(curves) for curves in all_curves]
    for axes, top in zip(panels, tops, strict=True):
        count_axis(axes.yaxis, "messages/s", max(tops) if share_scale else top)
    return page


def throughput_by_consumer(results: Results) -> Page | None:
    """For pipelines and fan-outs, whose total says little."""
    paths = [f"consumers.{one}" for one in consumers_by_throughput(results.summary)]
    if len(paths) < 2 or not is_handled_more_than_once(results.summary):
        return None
    title = "Throughput by consumer"
    return throughput_of_parts(results, title, paths, "consumers", share_scale=True)


def shovels_and_links(results: Results) -> Page | None:
    paths = relays_by_throughput(results.summary)
    if not paths:
        return None
    title = "Forwarded by shovels and links"
    return throughput_of_parts(results, title, paths, "shovels and links", share_scale=False)


def latency_over_time(results: Results) -> Page:
    in_ms, notes = calmed([curves_of(results, metric) for metric in LATENCIES])
    contents = {
        f"{title} of what was completed in each interval": [
            (run, in_seconds(curve)) for run, curve in curves
        ]
        for title, curves in zip(LATENCIES.values(), in_ms, strict=True)
    }
    notes += latency_caveats(results.summary)
    page, panels = timed_page(
        results,
        "Latency over time",
        contents.items(),
        notes=notes,
        without_line=NOTHING_COMPLETED.lower(),
    )
    for axes, curves in zip(panels, contents.values(), strict=True):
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
        title_of(queue, depth): curves_of(results, f"queues.{queue}.{depth}")
        for queue in shown
        for depth in DEPTHS
    }
    drawn = {title: curves for title, curves in cells.items() if any(values_of(curves))} or cells
    all_curves, notes = calmed(list(drawn.values()))
    if empty := [title for title in cells if title not in drawn]:
        notes.append(f"None at any time: {'; '.join(empty)}.")
    if shown != queues:
        among = ", taking each run's deepest first" * (len(results.runs) > 1)
        notes.append(f"The {len(shown)} deepest of {len(queues):,} queues{among}.")
    columns = 1 if len(drawn) <= 3 else 2
    contents = zip(drawn, all_curves, strict=True)
    page, panels = timed_page(results, "Queue depth", contents, columns, notes=notes)
    for axes, curves in zip(panels, all_curves, strict=True):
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
    contents = [(plain(one, 80), curves_of(results, f"consumers.{one}.instances")) for one in shown]
    page, panels = timed_page(results, "Consumer instances", contents, notes=notes)
    for axes, (_, curves) in zip(panels, contents, strict=True):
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
    contents = [
        (f"{plain(node, 16)}: {NODE_LEVELS[level][0]}", rows[row])
        for row, node in enumerate(shown)
        for level, rows in columns.items()
    ]
    page, panels = timed_page(results, "Nodes", contents, len(columns), notes=notes)
    for column, (level, rows) in enumerate(columns.items()):
        for axes in panels[column :: len(columns)]:
            count_axis(axes.yaxis, NODE_LEVELS[level][1], max(map(top_of, rows)))
    return page
