"""Numbers and axes in the units that people use. Durations come in seconds."""

import math
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import Any

UNITS = [("ns", 1e-9), ("µs", 1e-6), ("ms", 1e-3), ("s", 1), ("min", 60), ("h", 3600), ("d", 86400)]
SIZES = [("GB", 1e9), ("MB", 1e6), ("kB", 1e3), ("B", 1)]
SEXAGESIMAL = [1, 2, 5, 10, 15, 30]
ROUND_DURATIONS = [
    *(step * 10.0**power for power in range(-9, 0) for step in (1, 2, 5)),
    *SEXAGESIMAL,
    *(60 * step for step in SEXAGESIMAL),
    *(3600 * step for step in (1, 2, 3, 6, 12)),
    *(86400 * step * 10**power for power in range(6) for step in (1, 2, 5)),
]
# The room that a tick's label needs along each axis.
TICK_INCHES = {"x": 0.55, "y": 0.27}
COUNTED_WHOLE = {"instances", "connections", "quorum queues"}
DECADES = [
    *(10.0**power for power in range(-9, 2)),
    60,
    600,
    3600,
    6 * 3600,
    *(86400 * 10**power for power in range(6)),
]


def known(values: Iterable[float]) -> list[float]:
    return [value for value in values if not math.isnan(value)]


def block_means(values: list[float], size: int) -> list[float]:
    blocks = (known(values[start : start + size]) for start in range(0, len(values), size))
    return [fmean(block) if block else math.nan for block in blocks]


def unit_for(seconds: float, at_least: float = 1) -> tuple[str, float]:
    """The largest unit of which the duration is at least that many."""
    fitting = [unit for unit in UNITS if seconds >= at_least * unit[1] * (1 - 1e-9)]
    return fitting[-1] if fitting else ("ms", 1e-3)


def format_count(value: float, digits: int = 3) -> str:
    for suffix, size in (("G", 1e9), ("M", 1e6)):
        if value >= size:
            return f"{value / size:.{digits}g}{suffix}"
    return f"{value:,.0f}" if value >= 10 ** min(digits - 1, 3) else f"{value:.{digits}g}"


def format_duration(seconds: float, digits: int = 3, beside: float = 0) -> str:
    """In the unit of the duration that it stands `beside`, if any."""
    guide = beside or seconds
    # 100 s is easier to read than 1.67 min.
    name, size = ("s", 1) if 60 < guide < 120 else unit_for(guide)
    return f"{format_count(seconds / size, digits)} {name}"


def format_instant(seconds: float) -> str:
    """In two units where one would need a fraction: 3 min 40 s."""
    name, size = unit_for(seconds)
    whole, rest = divmod(seconds, size)
    if size < 60:
        return format_duration(seconds)
    return f"{whole:.0f} {name}" + f" {format_duration(rest)}" * (rest >= 1)


def seconds_per_unit(metric: str) -> float:
    """Zero unless the metric is a duration. Only the end of a name counts: ids are the user's."""
    *_, stem, last = f".{metric}".split(".")
    if stem.endswith("_ms") and (last in ("mean", "max") or last[1:].isdigit()):
        return 1e-3
    is_lag = stem == "lag_s" and last in ("mean", "max", "final")
    return 1 if last.endswith("_s") or is_lag else 0


def is_share(metric: str) -> bool:
    return metric.rpartition(".")[2].startswith("busy_share") or metric.startswith(
        "total.latency_share."
    )


def format_metric(metric: str, value: float, digits: int = 3, beside: float = 0) -> str:
    if math.isnan(value):
        return "-"
    if scale := seconds_per_unit(metric):
        return format_duration(value * scale, digits, beside * scale)
    if is_share(metric):
        return f"{format_count(100 * value, digits)}%"
    if "_bytes." in ".".join(metric.split(".")[-2:]):
        name, size = next(unit for unit in SIZES if value >= unit[1] or unit[1] == 1)
        return f"{format_count(value / size, digits)} {name}"
    return format_count(value, digits) + ("/s" if metric.endswith(".throughput") else "")


def inches_along(axis: Any) -> float:
    box = axis.axes.bbox
    return float((box.width if axis.axis_name == "x" else box.height) / axis.axes.figure.dpi)


def duration_axis(axis: Any, title: str, longest: float, most_ticks: int = 8) -> None:
    """Linear, from zero, in one unit."""
    if longest == 0:
        axis.set_ticks([0], ["0"])
        axis.set_label_text(title)
        axis.axes.set(**{f"{axis.axis_name}lim": (0, 1)})
        return
    most_ticks = min(most_ticks, max(3, int(inches_along(axis) / TICK_INCHES[axis.axis_name])))
    step = next((step for step in ROUND_DURATIONS if longest / step <= most_ticks), longest)
    # Below a second the units are decimal, and 1.5 s is easier to read than 1500 ms.
    name, size = unit_for(max(step, min(step * (longest // step), 1)))
    axis.set_ticks([step * i for i in range(int(longest / step + 1e-9) + 1)])
    axis.set_major_formatter(lambda seconds, _: f"{seconds / size:g}")
    axis.set_label_text(f"{title} ({name})")
    axis.axes.set(**{f"{axis.axis_name}lim": (0, longest)})


def latency_axis(axes: Any, latencies: Sequence[float], title: str = "latency") -> None:
    """Logarithmic if a linear axis would flatten the smaller values."""
    positive = [latency for latency in latencies if latency > 0]
    low, high = min(positive, default=0), max(positive, default=0)
    if high <= 30 * low:
        duration_axis(axes.yaxis, title, high * 1.12, most_ticks=6)
        return
    low, high = low / 1.4, high * 1.4
    ticks = [tick for tick in DECADES if low <= tick <= high]
    finer = [one for one in ROUND_DURATIONS if low <= one <= high and one not in (15, 900, 10800)]
    has_room = len(finer) * TICK_INCHES["y"] <= inches_along(axes.yaxis)
    if len(ticks) < (4 if has_room else 2):
        ticks = finer
    axes.set_yscale("log")
    axes.set_yticks(ticks, [format_duration(tick) for tick in ticks])
    axes.set_yticks([], minor=True)
    axes.set_ylim(low, high)
    axes.set_ylabel(f"{title} (log scale)")
    if 0 in latencies:
        corner = {"xycoords": "axes fraction", "textcoords": "offset points", "ha": "right"}
        axes.annotate("zero is off the scale", (1, 0), (0, -30), size=8, **corner)


def count_axis(axis: Any, title: str, highest: float, most_ticks: int = 6) -> None:
    is_whole = highest == 0 or highest >= 2 or (highest >= 1 and title in COUNTED_WHOLE)
    axis.get_major_locator().set_params(nbins=most_ticks, steps=[1, 2, 5, 10], integer=is_whole)
    axis.set_major_formatter(lambda value, _: format_count(value, digits=4))
    axis.set_label_text(title)
    highest = highest or 1
    if axis.axis_name == "x":
        axis.axes.set_xlim(0, highest)
    else:
        axis.axes.set_ylim(-0.015 * highest, highest)  # so that a line at zero shows


def share_axis(axis: Any, title: str) -> None:
    axis.set_ticks([0, 0.25, 0.5, 0.75, 1], ["0", "25%", "50%", "75%", "100%"])
    axis.set_label_text(title)
    axis.axes.set(**{f"{axis.axis_name}lim": (0, 1.02)})
