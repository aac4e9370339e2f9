"""The sentences that open a report.

The program writes them into the summary. A folder from before it did gets plainer ones here.
"""

from brokersim.drawing.units import format_metric
from brokersim.results.key_figures import key_figures
from brokersim.results.labels import label_of
from brokersim.results.summary import Summary


def range_of_answer(summary: Summary) -> list[str]:
    if not summary.best_in_some:
        return []
    if summary.best_in_some == summary.best_in_all:
        return ["The answer is the same in every alternative."]
    [some] = summary.best_in_some.values()
    [every] = summary.best_in_all.values() or ["no value tried"]
    return [f"{some} holds in the most favourable alternative, and {every} in all of them."]


def of_search(summary: Summary) -> str:
    guess = " at the best guess" * summary.has_ranges
    if not summary.best:
        return f"No value that was tried meets every expectation twice{guess}."
    [(path, value)] = summary.best.items()
    end = "least" if "--minimize" in summary.options else "greatest"
    claim = "every expectation holds, and holds again on fresh seeds"
    return f"{path}={value} is the {end} value at which {claim}{guess}."


def of_figures(summary: Summary) -> str:
    """It gives the ends of each figure's span, and so claims no difference that may be chance."""
    parts = []
    for metric in (key_figures(summary.runs)[0].metric, "total.latency_ms.p99"):
        runs = [run for run in summary.runs if run.metric(metric).value >= 0]
        if not runs:
            continue
        runs.sort(key=lambda run: run.metric(metric).value)
        (low, low_noise), (high, high_noise) = runs[0].metric(metric), runs[-1].metric(metric)
        ends = [format_metric(metric, value) for value in (low, high)]
        name = "p99 latency" if metric.endswith("p99") else label_of(metric).lower()
        if ends[0] == ends[1]:
            parts.append(f"{name} is {ends[0]}")
        elif high - low <= low_noise + high_noise:
            parts.append(f"{name} is {ends[0]} to {ends[1]}, with overlapping intervals")
        else:
            parts.append(
                f"{name} goes from {ends[0]} ({runs[0].name}) to {ends[1]} ({runs[-1].name})"
            )
    sentence = ", and ".join(parts) or "no run has figures"
    return f"{sentence[0].upper()}{sentence[1:]}."


def of_points(summary: Summary) -> list[str]:
    if not summary.axes or not any(run.expectations for run in summary.runs):
        return []
    passing = [run.name for run in summary.runs if run.passes]
    first = f", first at {passing[0]}" if 0 < len(passing) < len(summary.runs) else ""
    return [f"Expectations hold at {len(passing):,} of {len(summary.runs):,} points{first}."]


def answer_of(summary: Summary) -> list[str]:
    if summary.answer:
        return summary.answer
    if summary.command == "tune":
        return [of_search(summary), *range_of_answer(summary)]
    return [of_figures(summary), *of_points(summary)]
