"""The report's tables, as plain text in human units."""

import math
import re
from collections.abc import Iterable
from typing import NamedTuple

from brokersim.drawing.units import format_count, format_instant, format_metric
from brokersim.results.key_figures import key_figures
from brokersim.results.labels import label_of
from brokersim.results.summary import SECTIONS, Expectation, Run, Summary

MOST_ROWS = 500
MOST_EXPECTED_COLUMNS = 4
MOST_SIDE_BY_SIDE = 6
COMPARISON = re.compile(r"\s*([<>=!]=?)\s*(.+)", re.DOTALL)
OPERATORS = {"<=": "≤", ">=": "≥", "==": "=", "!=": "≠"}
FATES = ["completed", "discarded", "lost", "unroutable", "unfinished"]
RELAY_COLUMNS = ["forwarded", "redelivered", "nacked", "disconnects", "down_s", "age_ms.p99"]
PARTS = {
    "producers": ["generated", "published", "confirmed", "nacked", "abandoned", "latency_ms.p99"],
    "queues": [
        *("enqueued", "acked", "redelivered", "expired", "dropped", "rejected", "dead_lettered"),
        *("lost", "ready.final", "unacked.final"),
    ],
    "consumers": [
        *("completed", "failed", "busy_share", "buffer_ms.mean", "latency_ms.p99"),
        *("lag.max", "lag_s.max", "read_twice", "missed", "skipped"),
    ],
    "shovels": RELAY_COLUMNS,
    "federation": RELAY_COLUMNS,
}


class Cell(NamedTuple):
    text: str
    aside: str = ""
    tone: str = ""
    below: str = ""


class Table(NamedTuple):
    heading: list[str]
    rows: list[list[Cell]]
    # How many columns, from the left, hold words and not figures.
    word_columns: int = 1


def name_cell(run: Run) -> Cell:
    return Cell(run.name, f"what-if: RabbitMQ lacks {run.rabbitmq_lacks}" if run.what_if else "")


def estimate_cell(run: Run, metric: str) -> Cell:
    value, ci95 = run.metric(metric)
    has_interval = ci95 > 0 and not metric.endswith(".max")
    asides = [f"± {format_metric(metric, ci95, digits=2, beside=value)}"] if has_interval else []
    if metric in run.differences:
        difference, noise = run.differences[metric]
        if abs(difference) > max(noise, 0.01 * abs(value - difference)):
            sign = "+" if difference > 0 else "\N{MINUS SIGN}"
            asides.append(f"({sign}{format_metric(metric, abs(difference))})")
    ends = dict.fromkeys(format_metric(metric, end) for end in run.ranges.get(metric, ()))
    span = f"range {' to '.join(ends)}" if len(ends) > 1 else ""
    return Cell(format_metric(metric, value), " ".join(asides), below=span)


def verdict_cell(run: Run) -> Cell:
    if run.error:
        return Cell("hit a limit", tone="bad")
    if not run.expectations:
        return Cell("")
    is_open = any(one.holds_in_part for one in run.expectations)
    text, tone = ("hold", "good") if run.passes else ("fail", "bad")
    return Cell(text, tone=tone, below="differs within the range" * is_open)


def comparison(summary: Summary) -> Table:
    columns = {figure.metric: figure.title for figure in key_figures(summary.runs)}
    expected = [metric for metric in summary.expected_metrics() if metric not in columns]
    columns |= {metric: label_of(metric) for metric in expected[:MOST_EXPECTED_COLUMNS]}
    has_verdicts = any(run.expectations or run.error for run in summary.runs)
    rows = [
        [name_cell(run), *(estimate_cell(run, metric) for metric in columns)]
        + [verdict_cell(run)] * has_verdicts
        for run in summary.runs[:MOST_ROWS]
    ]
    titles = [*columns.values(), *["Expectations"] * has_verdicts]
    if summary.axes or len(rows) > MOST_SIDE_BY_SIDE:
        return Table(["Run", *titles], rows)
    names = [run.name + " (what-if)" * run.what_if for run in summary.runs]
    lines = [[Cell(title), *(row[i] for row in rows)] for i, title in enumerate(titles, 1)]
    return Table(["", *names], lines)


def beside_theory(summary: Summary) -> Table:
    run = summary.runs[0]
    rows = [
        [
            Cell(label_of(name)),
            Cell(format_metric(name, summary.exact[name], 5)),
            estimate_cell(run, name),
        ]
        for name in run.metrics
        if name in summary.exact
    ]
    return Table(["Metric", "Exact", "Simulated"], rows)


def wording(expectation: Expectation) -> str:
    """`total.latency_ms.p99 < 100` is "Latency, p99 < 100 ms"."""
    text, metric = expectation.that, expectation.metric
    if parts := COMPARISON.fullmatch(text.removeprefix(metric)):
        is_bare_number = parts[2].replace(".", "", 1).isdigit()
        bound = format_metric(metric, float(parts[2]), 6) if is_bare_number else label_of(parts[2])
        text = f"{label_of(metric)} {OPERATORS.get(parts[1], parts[1])} {bound}"
    for word, time_s in (("from", expectation.from_s), ("up to", expectation.to_s)):
        text += "" if math.isnan(time_s) else f" {word} {format_instant(time_s)}"
    return text + " in each replication" * expectation.in_each


def listed(names: list[str], all_runs: int) -> str:
    if len(names) == all_runs > 1:
        return "all runs"
    return "; ".join(names[:3]) + (f"; {len(names) - 3:,} more" if len(names) > 3 else "")


def expectations(summary: Summary) -> Table:
    checks: dict[tuple[str, str], list[tuple[Run, Expectation]]] = {}
    for run in summary.runs:
        for one in run.expectations:
            checks.setdefault((wording(one), one.that), []).append((run, one))

    def runs_cell(own: Iterable[tuple[Run, Expectation]], tone: str) -> Cell:
        names = [f"{run.name} ({format_metric(one.metric, one.value, 4)})" for run, one in own]
        is_few = len(names) <= 3
        return Cell(listed(names, 0 if is_few else len(summary.runs)), tone=tone)

    rows = [
        [
            Cell(*texts),
            runs_cell((check for check in own if check[1].holds), "good"),
            runs_cell((check for check in own if not check[1].holds), "bad"),
        ]
        for texts, own in checks.items()
    ]
    heading = ["Expectation", "Holds in", "Fails in"]
    if summary.has_ranges:
        heading.append("Holds for only a part of the range in")
        for row, own in zip(rows, checks.values(), strict=True):
            row.append(runs_cell((check for check in own if check[1].holds_in_part), ""))
    return Table(heading, rows, word_columns=len(heading))


def verdict(summary: Summary) -> Cell:
    """A sweep's or a search's answer already speaks of its expectations."""
    checks = [one.holds for run in summary.runs for one in run.expectations]
    if summary.axes or not checks:
        return Cell("")
    text = f"Expectations: {sum(checks)} of {len(checks)} hold"
    return Cell(
        text + " at the best guess" * summary.has_ranges, tone="good" if all(checks) else "bad"
    )


def subject_text(subject: str) -> str:
    """`queues.work` is "Queue work". A warning about the whole run needs no subject."""
    section, _, own_id = subject.partition(".")
    if own_id and section in (*SECTIONS, "nodes", "resources"):
        return f"{section.removesuffix('s').capitalize()} {own_id}"
    return "" if subject in ("total", "warmup") else subject


def warnings(summary: Summary) -> Table:
    """A sweep's messages differ in their figures, so there the first speaks for its kind."""
    kinds: dict[tuple[str, str], tuple[str, list[str]]] = {}
    for run in summary.runs:
        notices = [("limit", "limits", run.error)] if run.error else []
        for code, subject, message in [*notices, *run.warnings]:
            kind = (subject, code if summary.axes else message)
            kinds.setdefault(kind, (message, []))[1].append(run.name)
    rows = [
        [Cell(subject_text(subject)), Cell(message), Cell(listed(names, len(summary.runs)))]
        for (subject, _), (message, names) in kinds.items()
    ]
    return Table(["About", "Warning", "In"], rows, word_columns=3)


def fate_shares(run: Run) -> dict[str, float]:
    counts = {fate: run.metric(f"total.{fate}").value for fate in FATES}
    whole = sum(counts.values())
    return {fate: count / whole for fate, count in counts.items() if count > 0 and whole > 0}


def fates(runs: list[Run]) -> Table:
    names = ["generated", *FATES, "duplicates"]

    def cell(run: Run, name: str) -> Cell:
        count, share = run.metric(f"total.{name}").value, fate_shares(run).get(name)
        if math.isnan(count):
            return Cell("-")
        return Cell(
            f"{count:,.0f}" if count >= 100 else format_count(count),
            f"{100 * share:.4g}%" if share else "",
        )

    rows = [[name_cell(run), *(cell(run, name) for name in names)] for run in runs]
    return Table(["Run", *(label_of(name) for name in names)], rows)


def parts(run: Run) -> dict[str, Table]:
    """Every producer, queue and consumer, without the columns that are zero for all."""
    tables = {}
    for kind, names in PARTS.items():
        ids = run.ids(kind, SECTIONS[kind])
        values = {name: [run.metric(f"{kind}.{one}.{name}").value for one in ids] for name in names}
        shown = [name for name in names if name == names[0] or any(v > 0 for v in values[name])]
        rows = [
            [Cell(one), *(Cell(format_metric(name, values[name][row])) for name in shown)]
            for row, one in enumerate(ids)
        ]
        if rows:
            tables[kind] = Table([kind.capitalize(), *map(label_of, shown)], rows)
    return tables
