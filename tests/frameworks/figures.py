"""The figures by which a simulated run and a real one are compared, and how near they must be."""

import json
import math
import statistics
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import Any

Figures = dict[str, float]
COUNTS = ("completed", "duplicates", "failed")
WAITS = ("wait_mean_ms", "wait_p95_ms")
SHARE_ALLOWED = 0.15
MS_ALLOWED = 20


def figures_of(events: Iterable[dict[str, Any]]) -> Figures:
    """A task's wait lasts from when it was due to the start of its first handling that succeeds."""
    due, began, waits = {}, {}, {}
    duplicates = failed = 0
    for event in events:
        kind, task, time = event["event"], event["message"], event["time_s"]
        if kind == "due":
            due[task] = time
        elif kind == "handling":
            began[task] = time
        elif kind == "failed":
            # Symfony fails a redelivered message without calling its handler.
            failed += began.pop(task, None) is not None
        elif kind == "interrupted":
            began.pop(task, None)
        elif kind in ("completed", "duplicate") and task in waits:
            duplicates += 1
        elif kind == "completed":
            waits[task] = 1000 * (began[task] - due[task])
    ordered = sorted(waits.values())
    return {
        "completed": len(waits),
        "duplicates": duplicates,
        "failed": failed,
        "wait_mean_ms": round(statistics.mean(ordered), 1),
        "wait_p95_ms": round(ordered[math.ceil(0.95 * len(ordered)) - 1], 1),
    }


def simulate(binary: Path, framework: str, traces: Path, scratch: Path) -> dict[str, Figures]:
    """The figures of each variant of the framework's scenario, on the traces in that folder."""
    for file in [Path(__file__).with_name(f"{framework}.yaml"), *traces.glob("*.csv")]:
        (scratch / file.name).write_bytes(file.read_bytes())
    command = [binary, "compare", f"{framework}.yaml", "--events", "--no-plots", "-o", framework]
    subprocess.run(command, cwd=scratch, check=True, stdout=subprocess.DEVNULL)
    runs: dict[str, list[dict[str, Any]]] = {}
    for line in (scratch / framework / "events.jsonl").read_text().splitlines():
        event = json.loads(line)
        runs.setdefault(event["run"], []).append(event)
    return {name: figures_of(events) for name, events in runs.items()}


def misses(simulated: Figures, real: Figures) -> list[str]:
    wrong = [name for name in COUNTS if simulated[name] != real[name]]
    return wrong + [
        name
        for name in WAITS
        if abs(simulated[name] - real[name]) > max(SHARE_ALLOWED * real[name], MS_ALLOWED)
    ]
