"""Counts how often the 95% intervals of latency hold the true values, and how often a run warns.

Each cell of the table is one queue with Poisson arrivals and 10 ms of work a message, run on many
seeds. The truth is exact for M/M/c, and for the mean under any other distribution of work.
"""

import argparse
import json
import math
import subprocess
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

WORK_MS = 10
SHARES = {"p95": 0.95, "p99": 0.99}


class Queue(NamedTuple):
    load: float
    servers: int = 1
    # Of lognormal work, for one server. Without it the work is exponential.
    stddev_ms: float | None = None

    def scenario(self) -> dict[str, Any]:
        work: dict[str, Any] = {"exponential": f"{WORK_MS}ms"}
        if self.stddev_ms:
            work = {"lognormal": {"mean": f"{WORK_MS}ms", "stddev": f"{self.stddev_ms}ms"}}
        rate = self.load * self.servers * 1000 / WORK_MS
        return {
            "dispatch": "fair",
            "queues": {"q": {}},
            "producers": {"p": {"routing_key": "q", "rate": f"{rate:g}/s", "work": work}},
            "consumers": {"c": {"queue": "q", "count": self.servers}},
        }

    def truth_ms(self) -> dict[str, float]:
        if self.stddev_ms:  # Pollaczek and Khinchine's formula.
            square = WORK_MS**2 + self.stddev_ms**2
            return {"mean": WORK_MS + self.load * square / (2 * WORK_MS * (1 - self.load))}
        blocking = 1.0
        for count in range(1, self.servers + 1):
            blocking /= blocking + count / (self.load * self.servers)
        waits = blocking / (1 - self.load * (1 - blocking))
        spare = self.servers * (1 - self.load)

        def share_above(time: float) -> float:
            """Of the work, plus an exponential wait for those who wait; in units of the work."""
            if math.isclose(spare, 1):
                return math.exp(-time) * (1 + waits * time)
            return math.exp(-time) + waits * (math.exp(-time) - math.exp(-spare * time)) / (
                spare - 1
            )

        truth = {"mean": WORK_MS * (1 + waits / spare)}
        for name, share in SHARES.items():
            low, high = 0.0, 1e6
            while high - low > 1e-9:
                middle = (low + high) / 2
                low, high = (middle, high) if share_above(middle) > 1 - share else (low, middle)
            truth[name] = WORK_MS * low
        return truth


class Cell(NamedTuple):
    """Shares of the runs; the last two for each figure whose truth is known."""

    warned: float
    covered: dict[str, float]
    covered_or_warned: dict[str, float]


def measure_cell(binary: str, queue: Queue, minutes: float, seeds: str, *options: str) -> Cell:
    length = f"{60 * minutes:g}s"
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "queue.yaml"
        file.write_text(
            json.dumps({"duration": length, "sample_interval": length, **queue.scenario()})
        )
        command = [binary, "sweep", str(file), f"--vary=seed={seeds}", "--json", *options]
        runs = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)[
            "runs"
        ]
    warned = [any(warning["code"] == "short-run" for warning in run["warnings"]) for run in runs]
    cell = Cell(sum(warned) / len(runs), {}, {})
    for name, truth in queue.truth_ms().items():
        figures = [run["metrics"][f"total.latency_ms.{name}"] for run in runs]
        covered = [abs(figure["value"] - truth) <= (figure["ci95"] or 0) for figure in figures]
        cell.covered[name] = sum(covered) / len(runs)
        cell.covered_or_warned[name] = sum(map(max, covered, warned)) / len(runs)
    return cell


def percents(shares: dict[str, float]) -> str:
    return " / ".join(f"{100 * share:.1f}".removesuffix(".0") for share in shares.values())


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, epilog="Other options go to `brokersim sweep`."
    )
    parser.add_argument("--binary", default="build/release/brokersim")
    parser.add_argument("--loads", type=float, nargs="+", default=[50, 80, 90, 95, 97, 98])
    parser.add_argument("--minutes", type=float, nargs="+", default=[1, 3, 10, 60])
    parser.add_argument("--seeds", default="1..200")
    kind = parser.add_mutually_exclusive_group()
    kind.add_argument("--servers", type=int, default=1)
    kind.add_argument("--stddev", type=float, help="makes the work lognormal; in milliseconds")
    asked, options = parser.parse_known_args()

    print("| Load | Minutes | Covered, % | Warned, % | Covered or warned, % |")
    print("|--:|--:|--:|--:|--:|")
    for load in asked.loads:
        for minutes in asked.minutes:
            queue = Queue(load / 100, asked.servers, asked.stddev)
            cell = measure_cell(asked.binary, queue, minutes, asked.seeds, *options)
            print(
                f"| {load:g}% | {minutes:g} | {percents(cell.covered)} "
                f"| {percents({'': cell.warned})} | {percents(cell.covered_or_warned)} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
