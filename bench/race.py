"""Races brokersim against other simulators on W1, and prints messages per CPU second.

The programs take turns, so that a busy machine slows them alike; compare ratios from one race
only. A peer times its own event loop in user time. brokersim is charged its whole process, user
and system time, start-up included. Mean latency shows that all played the same workload: the peers
skip a busy consumer, which gives about 1.5% more than RabbitMQ's rule for taking turns.
"""

import os
import statistics
import subprocess
import sys
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from measure import Target, common_options, measure

HERE = Path(__file__).resolve().parent
PEERS = HERE / "peers"
REFERENCE = "ns-3"
TARGET = Target(must=3.2, aim=4, is_floor=True)


class Lap(NamedTuple):
    messages_per_cpu_second: float
    mean_latency_ms: float


def run_brokersim(binary: Path) -> Lap:
    cost = measure(binary, "run", HERE / "w1.yaml", "--json")
    speed = cost.metric("total.completed") / cost.cpu_seconds
    return Lap(speed, cost.metric("total.latency_ms.mean"))


def run_peer(*command: str | Path) -> Lap:
    report = measure(*command).output
    return Lap(report["messages"] / report["cpu_seconds"], report["mean_ms"])


def build_peer(name: str, folder: Path, *libraries: str) -> Path:
    """The peers get -march=native, which brokersim does without."""
    program = folder.resolve() / name
    folder.mkdir(parents=True, exist_ok=True)
    compiler = [os.environ.get("CXX", "c++"), "-std=c++20", "-O3", "-march=native"]
    subprocess.run([*compiler, PEERS / f"{name}.cpp", *libraries, "-o", program], check=True)
    return program


def print_table(laps: dict[str, list[Lap]]) -> None:
    print(f"\n{'W1':<14}{'million messages':>18}{'against ' + REFERENCE:>22}{'mean':>10}")
    print(f"{'':<14}{'per CPU second':>18}{'(least to most)':>22}{'latency':>10}  must  aim")
    for name, own in laps.items():
        speeds = [lap.messages_per_cpu_second for lap in own]
        ratios = [
            speed / reference.messages_per_cpu_second
            for speed, reference in zip(speeds, laps[REFERENCE], strict=True)
        ]
        median = statistics.median(ratios)
        ratio = f"{median:.2f} ({min(ratios):.2f} to {max(ratios):.2f})"
        speed = statistics.median(speeds) / 1e6
        judged = f"{TARGET.must:>6g}{TARGET.aim:>5g}  {TARGET.verdict(median)}"
        figures = f"{speed:>18.2f}{ratio:>22}{own[0].mean_latency_ms:>7.1f} ms"
        print(f"{name:<14}{figures}{judged if name == 'brokersim' else ''}")


def main() -> None:
    parser = common_options(__doc__, default_rounds=9)
    parser.add_argument("--build", type=Path, required=True, help="a folder for the peers")
    options = parser.parse_args()

    ns3 = build_peer("w1_ns3", options.build, "-lns3-core")
    bare = build_peer("w1_bare", options.build)
    simpy = PEERS / "w1_simpy.py"
    racers: dict[str, Callable[[], Lap]] = {
        f"SimPy {version('simpy')}": lambda: run_peer(sys.executable, simpy, "300000"),
        REFERENCE: lambda: run_peer(ns3, "5040000"),
        "brokersim": lambda: run_brokersim(options.binary),
        "a bare loop": lambda: run_peer(bare, "5040000"),
    }
    if options.older:
        racers["older build"] = lambda: run_brokersim(options.older)
    laps: dict[str, list[Lap]] = {name: [] for name in racers}
    for number in range(1, options.rounds + 1):
        print(f"round {number} of {options.rounds}", file=sys.stderr)
        for name, race in racers.items():
            laps[name].append(race())
    print_table(laps)


if __name__ == "__main__":
    main()
