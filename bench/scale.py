"""Shows how the cost of `brokersim run` grows with features, size, length and backlog.

The runs of a row take turns, so that a busy machine slows them alike.
"""

import argparse
import statistics
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import workloads
from measure import Cost, Target, common_options, measure
from workloads import Scenario, w1


class Figure(NamedTuple):
    """What to make of a run and its baseline."""

    unit: str
    of: Callable[[Cost, Cost], float]
    target: Target | None = None

    def within(self, must: float, aim: float) -> "Figure":
        return self._replace(target=Target(must, aim))


def per_message(cost: Cost) -> float:
    return cost.cpu_seconds / cost.metric("total.generated")


COST = Figure("times the cost a message", lambda run, base: per_message(run) / per_message(base))
TIME = Figure("times the time", lambda run, base: run.cpu_seconds / base.cpu_seconds)
MEMORY = Figure("times the memory", lambda run, base: run.peak_bytes / base.peak_bytes)
BYTES = Figure("bytes a message", lambda run, _: run.peak_bytes / run.metric("total.unfinished"))
WAIT = Figure("seconds on the clock", lambda run, _: run.wall_seconds)
BEYOND = Figure("of them after simulating", lambda run, base: run.wall_seconds - base.wall_seconds)


class Row(NamedTuple):
    name: str
    figures: list[Figure]
    scenario: Callable[[], Scenario | Path]
    baseline: Callable[[], Scenario] = w1
    writes_report: bool = False


def rows(binary: Path, folder: Path) -> list[Row]:
    return [
        Row("6,000 consumers", [COST.within(3, 2)], lambda: workloads.with_consumers(6000)),
        Row(
            "1,000 queues behind 10,000 topic bindings",
            [COST.within(4, 2.5)],
            lambda: workloads.behind_topic_bindings(1000),
        ),
        Row("a quorum queue on three nodes", [COST.within(3.5, 2.5)], workloads.on_quorum_queue),
        Row("a backlog of ten million", [BYTES.within(100, 64)], lambda: workloads.backlog(10**7)),
        Row(
            "loading 10,000 queues, against 1,000",
            [TIME.within(11, 10)],
            lambda: workloads.behind_topic_bindings(10_000, duration="1s"),
            lambda: workloads.behind_topic_bindings(1000, duration="1s"),
        ),
        Row(
            "loading a trace of ten million, against one",
            [TIME.within(11, 10)],
            lambda: workloads.replaying(10**7, folder / "long.csv"),
            lambda: workloads.replaying(10**6, folder / "short.csv"),
        ),
        Row("5% rejected into a 1 s retry queue", [COST], workloads.with_retry_queue),
        Row("ten times as long", [COST, MEMORY], lambda: w1(duration="20h")),
        Row(
            "a cluster's ten quiet years, against a day",
            [COST],
            lambda: workloads.sparse_on_cluster(3650),
            lambda: workloads.sparse_on_cluster(1),
        ),
        Row(
            "two weeks of a captured Celery system",
            [COST],
            lambda: workloads.captured_celery(binary, folder / "celery"),
        ),
        Row("a day of 200 queues with retries", [COST], workloads.day_of_services),
        Row("from the command to W1's report", [WAIT, BEYOND], w1, writes_report=True),
        Row(
            "from the command to the day's report",
            [WAIT, BEYOND],
            workloads.day_of_services,
            workloads.day_of_services,
            writes_report=True,
        ),
    ]


class Round(NamedTuple):
    run: Cost
    baseline: Cost
    older: Cost | None


def play(row: Row, folder: Path, options: argparse.Namespace) -> Iterator[Round]:
    made = row.scenario()
    scenario = made if isinstance(made, Path) else workloads.write(folder / "scenario.yaml", made)
    baseline = workloads.write(folder / "baseline.yaml", row.baseline())

    def run(binary: Path) -> Cost:
        with tempfile.TemporaryDirectory(dir=folder) as results:
            output = ["--output", results] if row.writes_report else []
            return measure(binary, "run", scenario, "--json", *output)

    def run_older() -> Cost | None:
        """An older build may not know a scenario's keys, and then says so itself."""
        try:
            return run(options.older) if options.older else None
        except subprocess.CalledProcessError:
            return None

    for _ in range(options.rounds):
        own = run(options.binary)
        yield Round(own, measure(options.binary, "run", baseline, "--json"), run_older())


def line(name: str, cpu: str, older: str, figure: str, unit: str, *target: str) -> str:
    must, aim, verdict = target or ("", "", "")
    return (
        f"{name:<44}{cpu:>8}{older:>9}{figure:>9} {unit:<24}{must:>6}{aim:>5}  {verdict}".rstrip()
    )


def lines_for(row: Row, rounds: list[Round]) -> Iterator[str]:
    seconds = statistics.median(one.run.cpu_seconds for one in rounds)
    shares = [one.run.cpu_seconds / one.older.cpu_seconds for one in rounds if one.older]
    lead = row.name, f"{seconds:.2f} s", f"{statistics.median(shares):.0%}" if shares else ""
    for unit, of, target in row.figures:
        value = statistics.median(of(one.run, one.baseline) for one in rounds)
        judged = [f"{target.must:g}", f"{target.aim:g}", target.verdict(value)] if target else []
        yield line(*lead, f"{value:.2f}", unit, *judged)
        lead = "", "", ""


def main() -> None:
    parser = common_options(__doc__, default_rounds=5)
    parser.add_argument(
        "--only", action="append", metavar="TEXT", help="the rows with this text; may be repeated"
    )
    options = parser.parse_args()
    wanted = options.only or [""]

    with tempfile.TemporaryDirectory() as name:
        every = rows(options.binary, Path(name))
        for text in wanted:
            if not any(text in row.name for row in every):
                names = "".join(f"\n  {row.name}" for row in every)
                parser.error(f"no row has {text!r} in its name. The rows are:{names}")
        heading = "Against W1, unless the row says otherwise"
        older = "of older" if options.older else ""
        print("\n" + line(heading, "CPU time", older, "measured", "", "must", "aim", ""))
        for row in every:
            if any(text in row.name for text in wanted):
                print(*lines_for(row, list(play(row, Path(name), options))), sep="\n", flush=True)


if __name__ == "__main__":
    main()
