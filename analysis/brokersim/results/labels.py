"""Plain words for metrics. The page reads the same table, labels.json."""

import json
from pathlib import Path

TABLE = json.loads((Path(__file__).parents[1] / "labels.json").read_bytes())


def label_of(metric: str) -> str:
    """`queues.work.ready.max` is "Ready, highest (work)". The name's own end may stand alone."""
    parts = metric.split(".")
    statistic = TABLE["statistics"].get(parts[-1])
    if statistic:
        parts.pop()
    for length in (2, 1):
        if entry := TABLE["metrics"].get(".".join(parts[-length:])):
            owner = ".".join(parts[1:-length])
            return str(entry[0]) + f", {statistic}" * bool(statistic) + f" ({owner})" * bool(owner)
    return metric
