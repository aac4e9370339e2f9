"""Plays scenarios on throwaway RabbitMQ nodes, and prints real beside simulated, with a verdict.

Exit status: 0 all agree; 1 one differs; 2 one is refused; 3 a run is spoilt or fails.
"""

import argparse
import json
import signal
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

import readings
from faults import Timeline, faults_of, refusals
from nodes import cluster
from verdict import Prediction, Verdict, judge, predict, spoilers

MOST_NODES = 5


class RealRun(NamedTuple):
    figures: dict[str, float]
    notes: list[str]
    spoilers: list[str]


def describe(player: Path, scenario: Path) -> dict[str, Any] | None:
    """The nodes, faults and simulation of a scenario. If it is refused, this says why instead."""
    done = subprocess.run([player, scenario], stdout=subprocess.PIPE, check=False)
    if done.returncode != 0:
        return None
    plan: dict[str, Any] = json.loads(done.stdout)
    plan["faults"] = faults_of(plan["faults"])
    refused = refusals(plan["faults"])
    if len(plan["nodes"]) > MOST_NODES:
        refused.append(f"cluster.nodes: use at most {MOST_NODES}")
    for refusal in refused:
        print(f"{scenario}: real nodes cannot honour {refusal}", file=sys.stderr)
    return None if refused else plan


def play(options: argparse.Namespace, scenario: Path, plan: dict[str, Any]) -> RealRun:
    is_parted = any(fault.sides for fault in plan["faults"])
    with cluster(
        options.rabbitmq, options.port, plan["settings"], size=len(plan["nodes"]), proxied=is_parted
    ) as (nodes, proxy):
        timeline = Timeline(nodes, proxy, plan["memory_limit"])
        command = [options.player, scenario, *(str(node.port) for node in nodes)]
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        ) as clients:
            try:
                return direct(clients, timeline, plan)
            finally:
                timeline.abandon()
                clients.kill()


def direct(clients: "subprocess.Popen[str]", timeline: Timeline, plan: dict[str, Any]) -> RealRun:
    """Keeps the faults in step with the clients, and gathers the figures of both."""

    def hear() -> Any:
        assert clients.stdout is not None
        if line := clients.stdout.readline():
            return json.loads(line)
        raise RuntimeError("the clients ended early")

    hear()
    timeline.start(plan["faults"])
    hear()
    figures: dict[str, float] = {}
    nodes = dict(zip(plan["nodes"], timeline.nodes, strict=True))
    for name, node in nodes.items():
        for level in (readings.leaders, readings.connections):
            if node not in timeline.frozen:
                value = 0 if node in timeline.down else level(node)
                figures[f"nodes.{name}.{level.__name__}.final"] = value
    timeline.heal()
    print(json.dumps(readings.held_dead_letters(timeline.nodes[0])), file=clients.stdin, flush=True)
    result = hear()

    period = (timeline.zero + plan["warmup"], timeline.zero + plan["duration"])
    for name, node in nodes.items():
        deaths = [when for dead, when in timeline.deaths if dead is node]
        figures[f"nodes.{name}.alarm_s"] = readings.alarm_seconds(
            readings.log_of(node), node.name, deaths, *period
        )
    for name, metric in result["real"]["metrics"].items():
        if not name.startswith("nodes."):
            figures[name] = metric["value"] or 0
    notes = [f"{what} {delay:+.1f} s off its time." for what, delay in timeline.delays]
    notes.append(f"The clients were at most {result['behind_s']:.2f} s behind.")
    notes += [
        f"The real run fails `{one['that']}`, with {one['value']}."
        for one in result["real"]["expectations"]
        if not one["holds"]
    ]
    return RealRun(figures, notes, spoilers(timeline.delays, result["behind_s"]))


def report(real: RealRun, prediction: Prediction) -> str:
    """Prints the table, and returns the outcome."""

    def text(value: float) -> str:
        return f"{value:,.1f}".removesuffix(".0")

    width = max(map(len, prediction))
    print(f"  {'':{width}} {'real':>10}  simulated")
    worst = Verdict.AGREES
    for name, (low, high) in prediction.items():
        if name not in real.figures:
            continue
        verdict = judge(name, real.figures[name], low, high)
        worst = max(worst, verdict)
        simulated = " to ".join(dict.fromkeys([text(low), text(high)]))
        row = f"  {name:{width}} {text(real.figures[name]):>10}  {simulated:22}"
        print(f"{row} {verdict!s}" if verdict else row.rstrip())
    for note in real.notes:
        print(f"  {note}")
    print(f"  Spoilt: {'; '.join(real.spoilers)}.\n" if real.spoilers else f"  It {worst!s}.\n")
    return "spoilt" if real.spoilers else str(worst)


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("./dev validate-cluster", description=__doc__)
    shipped = sorted(Path(__file__).with_name("scenarios").glob("*.yaml"))
    add = parser.add_argument
    add(
        "scenarios",
        metavar="SCENARIO",
        type=Path,
        nargs="*",
        default=shipped,
        help="by default, bench/cluster/scenarios",
    )
    add(
        "--port", type=int, default=5780, help="the first loopback port; each node takes three more"
    )
    saved = parser.add_mutually_exclusive_group().add_argument
    saved("--predict", metavar="FILE", type=Path, help="save the predictions, and start no node")
    saved("--against", metavar="FILE", type=Path, help="judge by saved predictions")
    add("--player", type=Path, required=True, help=argparse.SUPPRESS)
    add("--rabbitmq", type=Path, required=True, help=argparse.SUPPRESS)
    return parser.parse_args()


def main() -> int:
    options = read_options()
    described = {scenario: describe(options.player, scenario) for scenario in options.scenarios}
    plans = {scenario: plan for scenario, plan in described.items() if plan}
    if plans != described:
        return 2
    predictions = {path: predict(plan["simulated"]["metrics"]) for path, plan in plans.items()}
    if options.predict:
        lines = (f"{json.dumps(path.stem)}: {json.dumps(one)}" for path, one in predictions.items())
        options.predict.write_text("{\n" + ",\n".join(lines) + "\n}\n")
        return 0
    if options.against:
        saved = json.loads(options.against.read_text())
        if missing := [path.stem for path in plans if path.stem not in saved]:
            print(f"{options.against} has no prediction for {', '.join(missing)}", file=sys.stderr)
            return 2
        predictions = {path: saved[path.stem] for path in plans}

    outcomes: Counter[str] = Counter()
    for scenario, plan in plans.items():
        print(f"{scenario}: {plan['duration']:g} s on {len(plan['nodes'])} nodes", flush=True)
        outcomes[report(play(options, scenario, plan), predictions[scenario])] += 1
    print("; ".join(f"{outcome}: {count}" for outcome, count in sorted(outcomes.items())))
    return 3 if "spoilt" in outcomes else int(set(outcomes) != {"agrees"})


if __name__ == "__main__":
    for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, lambda *_: sys.exit(3))
    try:
        sys.exit(main())
    except (OSError, RuntimeError, ValueError, subprocess.SubprocessError) as error:
        print(f"validate-cluster: {error}", file=sys.stderr)
        sys.exit(3)
