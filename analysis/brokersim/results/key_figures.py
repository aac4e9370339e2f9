"""The few figures that lead a comparison, in its plot and in its table."""

from typing import NamedTuple

from brokersim.results.summary import Run


class KeyFigure(NamedTuple):
    metric: str
    title: str
    axis: str
    seconds_per_unit: float | None = None  # None unless it is a duration


LAST_COMPLETION = KeyFigure("total.last_completion_s", "Last completion", "time", 1)
ALWAYS = [
    KeyFigure("total.throughput", "Throughput", "messages per second"),
    KeyFigure("total.latency_ms.mean", "Mean latency", "latency", 1e-3),
    KeyFigure("total.latency_ms.p50", "Median latency", "latency", 1e-3),
    KeyFigure("total.latency_ms.p99", "99th percentile of latency", "latency", 1e-3),
]
IF_ANY = [
    KeyFigure("total.wait_ms.p95", "95th percentile of the wait", "wait", 1e-3),
    KeyFigure("total.discarded", "Discarded", "messages"),
    KeyFigure("total.lost", "Lost", "messages"),
    KeyFigure("total.duplicates", "Handled more than once", "messages"),
    KeyFigure("total.unroutable", "Unroutable", "messages"),
]
UNFINISHED = KeyFigure("total.unfinished", "Unfinished at the end", "messages")


def key_figures(runs: list[Run]) -> list[KeyFigure]:
    is_batch = any(
        run.metric(UNFINISHED.metric).value == 0
        and run.metric(LAST_COMPLETION.metric).value < 0.9 * run.duration_s
        for run in runs
    )
    figures = [LAST_COMPLETION, *ALWAYS[1:]] if is_batch else list(ALWAYS)
    figures += [
        figure for figure in IF_ANY if any(run.metric(figure.metric).value > 0 for run in runs)
    ]
    if any(
        "unstable" in run.warning_codes or (is_batch and run.metric(UNFINISHED.metric).value > 0)
        for run in runs
    ):
        figures.append(UNFINISHED)
    return figures
