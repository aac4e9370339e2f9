"""Starts a page that says where its figures come from, so that it can stand alone."""

from collections.abc import Iterable, Sequence
from typing import Any

from brokersim.drawing.marks import RunCurves
from brokersim.drawing.page import Page
from brokersim.drawing.style import line_key, run_labels
from brokersim.drawing.text import plain
from brokersim.drawing.units import known
from brokersim.results.summary import Summary

NOTHING_COMPLETED = "Nothing was completed"


def start_page(
    summary: Summary,
    title: str,
    key: Sequence[tuple[Any, str]] = (),
    notes: Sequence[str] = (),
    intervals: str = "bands",
) -> Page:
    source = (
        "1 replication" if summary.replications == 1 else f"{summary.replications} replications"
    )
    if summary.replications > 1 and intervals:
        source += f"; {intervals} are 95% intervals"
    if summary.has_ranges:
        source += "; at the scenario's best guess"
    what_ifs = sorted({run.rabbitmq_lacks for run in summary.runs if run.what_if})
    notes = [*notes, *(f"What-if: RabbitMQ does not have {plain(part, 60)}." for part in what_ifs)]
    return Page(title, f"{plain(summary.scenario, 60)}  ·  {source}", key, notes)


def lined_runs(
    summary: Summary, panels: Iterable[RunCurves], cause: str
) -> tuple[list[tuple[Any, str]], list[str]]:
    """The key to the runs that have a line on the page, and a note that names the others."""
    drawn = {run.position for panel in panels for run, curve in panel if known(curve.value)}
    entries = list(zip(summary.runs, line_key(summary.runs), strict=True))
    absent = [label for run, (_, label) in entries if run.position not in drawn]
    notes = [f"No line for {listed(absent)}: {cause}."] if absent and drawn else []
    return [entry for run, entry in entries if run.position in drawn], notes


def listed(labels: list[str]) -> str:
    names = "; ".join(labels)
    return names if len(names) <= 60 else f"{len(labels):,} of the runs"


def latency_caveats(summary: Summary) -> list[str]:
    """Latency counts only what finished, so it flatters a run that falls behind or sheds load."""
    notes = []
    labelled = list(zip(summary.runs, run_labels(summary.runs), strict=True))
    for code, fault in (
        ("unstable", "The backlog grows"),
        ("discarding", "Messages are discarded"),
    ):
        if labels := [label for run, label in labelled if code in run.warning_codes]:
            notes.append(f"{fault} in {listed(labels)}. Latency counts only what was completed.")
    return notes
