"""Plays a seeded load on real Celery and Symfony workers, and holds the simulator to the result.

The prediction is saved before the first worker starts. docs/accuracy.md has the method.
"""

import argparse
import contextlib
import copy
import csv
import json
import random
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import yaml
from figures import COUNTS, WAITS, Figures, figures_of, misses, simulate
from processes import CELERY_SENDER, CELERY_WORKER, Processes, kill, tell

HERE = Path(__file__).parent.resolve()
LOAD_S = 50
BURST_AT_S = 20


def write_traces(seed: int, folder: Path) -> None:
    """Steady arrivals keep four workers half busy, and a burst adds 16 s of work at once."""
    dice = random.Random(seed)

    def tasks(rate: float, burst: int, least_ms: int, most_ms: int) -> list[list[int]]:
        times = [dice.uniform(1, LOAD_S) for _ in range(round(rate * LOAD_S))]
        times += [BURST_AT_S + dice.random() for _ in range(burst)]
        return [[round(1000 * at), dice.randint(least_ms, most_ms), 0] for at in sorted(times)]

    short, long = tasks(5, 40, 100, 300), tasks(0.5, 4, 1000, 3000)
    # Five failures are more than the retries allow.
    failing = [[at, work, *dice.choices([0, 1, 2, 5], [85, 10, 4, 1])] for at, work, _ in short]
    for name, rows in {"short": short, "long": long, "failing": failing}.items():
        with (folder / f"{name}.csv").open("w") as file:
            csv.writer(file, lineterminator="\n").writerows(
                [["time_ms", "work_ms", "failures"], *rows]
            )


def with_overrides(scenario: dict[str, Any], overrides: dict[str, Any]) -> dict[str, Any]:
    changed = copy.deepcopy(scenario)
    for path, value in overrides.items():
        *parents, key = path.split(".")
        node = changed
        for parent in parents:
            node = node[parent]
        node[key] = value
    return changed


def tasks_of(scenario: dict[str, Any], traces: Path, start: float) -> list[dict[str, Any]]:
    tasks = [
        {
            "event": "due",
            "message": f"{name}:{number}",
            "queue": producer["routing_key"],
            "time_s": start + int(row["time_ms"]) / 1000,
            "work_s": int(row["work_ms"]) / 1000,
            "failures": int(row["failures"]),
        }
        for name, producer in scenario["producers"].items()
        for number, row in enumerate(
            csv.DictReader((traces / producer["trace"]).read_text().splitlines())
        )
    ]
    return sorted(tasks, key=lambda task: task["time_s"])


class RealRun:
    """One sender and some workers, in a virtual host of their own."""

    def __init__(self, scenario: dict[str, Any], port: int, cleanup: contextlib.ExitStack) -> None:
        self.scenario = scenario
        consumer = scenario["consumers"]["workers"]
        [(framework, settings)] = consumer["framework"].items()
        queues = consumer["queue"]
        self.processes = Processes({"queues": queues, "settings": settings}, port, cleanup)
        if framework == "celery":
            sender, worker = CELERY_SENDER, [*CELERY_WORKER, "-Q", ",".join(queues)]
            workers = [[*worker, "-n", f"w{n}"] for n in range(consumer["count"])]
        else:
            sender = ["php", "symfony_app.php"]
            options = [f"--sleep={settings['sleep']}"] if "sleep" in settings else []
            workers = [[*sender, "messenger:consume", *queues, *options]] * consumer["count"]
        self.sender = self.processes.start(sender)
        self.workers = [self.processes.start(command) for command in workers]

    def play(self, traces: Path, start: float) -> list[dict[str, Any]]:
        def sleep_until(seconds: str) -> None:
            time.sleep(max(0, start + float(seconds.removesuffix("s")) - time.time()))

        tasks = tasks_of(self.scenario, traces, start)
        tell(self.sender, tasks)
        for worker in self.workers:
            tell(worker, start)
        for entry in self.scenario.get("timeline", []):
            sleep_until(entry["at"])
            if "crash" in entry:
                kill(self.workers[0])
            else:
                self.workers[0].terminate()
        sleep_until(self.scenario["duration"])
        return [*tasks, *self.processes.events()]


def measure(framework: str, traces: Path, port: int) -> dict[str, Figures]:
    """The variants run side by side, since their workers mostly sleep."""
    scenario = yaml.safe_load((HERE / f"{framework}.yaml").read_text())
    with contextlib.ExitStack() as cleanup:
        runs = {
            name: RealRun(with_overrides(scenario, overrides), port, cleanup)
            for name, overrides in scenario["variants"].items()
        }
        with ThreadPoolExecutor(len(runs)) as pool:
            # They start apart, so that their bursts do not compete for the processor.
            playing = {
                name: pool.submit(run.play, traces, time.time() + 2 + 1.3 * number)
                for number, (name, run) in enumerate(runs.items())
            }
    events = {name: future.result() for name, future in playing.items()}
    (traces / f"{framework}-events.json").write_text(json.dumps(events))
    return {name: figures_of(run) for name, run in events.items()}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, required=True)
    parser.add_argument("--port", type=int, required=True, help="of a throwaway node on loopback")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--framework", choices=["celery", "symfony"], action="append")
    parser.add_argument("--output", type=Path, default=Path("results/frameworks"))
    options = parser.parse_args()
    folder = options.output / f"seed-{options.seed}"
    folder.mkdir(parents=True, exist_ok=True)
    write_traces(options.seed, folder)

    has_missed = False
    for framework in options.framework or ["celery", "symfony"]:
        with tempfile.TemporaryDirectory() as scratch:
            predicted = simulate(options.binary.resolve(), framework, folder, Path(scratch))
        (folder / f"{framework}-predicted.json").write_text(json.dumps(predicted, indent=1) + "\n")
        real = measure(framework, folder, options.port)
        (folder / f"{framework}-real.json").write_text(json.dumps(real, indent=1) + "\n")
        print(f"{framework}, real / predicted: {', '.join(COUNTS + WAITS)}")
        for name, figures in real.items():
            cells = [f"{figures[key]:>7g} /{predicted[name][key]:>7g}" for key in COUNTS + WAITS]
            missed = misses(predicted[name], figures)
            print(
                f"  {name:12}", *cells, f"MISSED {', '.join(missed)}" if missed else "", flush=True
            )
            has_missed |= bool(missed)
    return int(has_missed)


if __name__ == "__main__":
    sys.exit(main())
