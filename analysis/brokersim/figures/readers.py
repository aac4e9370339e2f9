"""The plots of consumers that read streams."""

from brokersim.drawing.marks import top_of, values_of
from brokersim.drawing.noise import calmed
from brokersim.drawing.page import Page
from brokersim.drawing.text import plain
from brokersim.drawing.units import count_axis, duration_axis
from brokersim.figures.over_time import MOST_ROWS, curves_of, timed_page
from brokersim.results.summary import Summary
from brokersim.results.tables import Results

MISHAPS = {
    "read_twice": "read twice",
    "missed": "taken by retention before they were read",
    "skipped": "skipped when it subscribed again",
}
MOST_MISHAPS = 4
NO_READER = "these consumers read no stream there"


def readers_by_lag(summary: Summary) -> list[str]:
    return summary.ranked_ids("consumers", "lag_s.max")


def mishaps_by_size(summary: Summary) -> list[tuple[str, str]]:
    """Each reader and metric that is above zero in some run."""
    sizes = {
        (reader, name): max(
            (value for run in summary.runs if (value := run.metric(path).value) > 0), default=0
        )
        for reader in readers_by_lag(summary)
        for name in MISHAPS
        for path in [f"consumers.{reader}.{name}"]
    }
    return sorted((one for one, size in sizes.items() if size), key=lambda one: -sizes[one])


def wanted_series(summary: Summary) -> set[str]:
    lags = [(one, name) for one in readers_by_lag(summary)[:MOST_ROWS] for name in ("lag", "lag_s")]
    mishaps = mishaps_by_size(summary)[:MOST_MISHAPS]
    return {f"consumers.{reader}.{name}" for reader, name in lags + mishaps}


def lag(results: Results) -> Page | None:
    """A row for each reader: in messages on the left, and in time on the right."""
    readers = readers_by_lag(results.summary)
    shown = readers[:MOST_ROWS]
    if not shown:
        return None
    all_curves, notes = calmed(
        [
            curves_of(results, f"consumers.{one}.{name}")
            for one in shown
            for name in ("lag", "lag_s")
        ]
    )
    if shown != readers:
        notes.append(f"The {len(shown)} of {len(readers):,} readers that lag longest.")
    kinds = ("not yet finished", "age of the oldest")
    titles = [f"{plain(reader, 26)}: {kind}" for reader in shown for kind in kinds]
    contents = zip(titles, all_curves, strict=True)
    page, panels = timed_page(
        results, "Lag of readers", contents, 2, notes=notes, without_line=NO_READER
    )
    for axes, counts in zip(panels[::2], all_curves[::2], strict=True):
        count_axis(axes.yaxis, "messages", top_of(counts))
    for axes, ages in zip(panels[1::2], all_curves[1::2], strict=True):
        duration_axis(axes.yaxis, "age", top_of(ages) if any(values_of(ages)) else 0, 5)
    return page


def unread_and_reread(results: Results) -> Page | None:
    mishaps = mishaps_by_size(results.summary)
    shown = mishaps[:MOST_MISHAPS]
    if not shown:
        return None
    notes = [f"The {len(shown)} largest of {len(mishaps):,}."] if shown != mishaps else []
    contents = [
        (
            f"{plain(reader, 26)}: {MISHAPS[name]}",
            [(run, one.summed()) for run, one in curves_of(results, f"consumers.{reader}.{name}")],
        )
        for reader, name in shown
    ]
    title = "Messages unread or read twice"
    page, panels = timed_page(
        results, title, contents, notes=notes, without_line=NO_READER, intervals=""
    )
    for axes, (_, curves) in zip(panels, contents, strict=True):
        count_axis(axes.yaxis, "messages so far", top_of(curves))
    return page
