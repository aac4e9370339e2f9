#!/usr/bin/python3
"""Play scripts on a throwaway RabbitMQ and write NAME.json beside each NAME.yaml.

A transcript is written only if runs at different speeds agree on it.
"""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from comparison import first_difference
from real_broker import throwaway_broker
from recorder import Recorder
from script import Script
from transcript import render

RUNS = 3


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("paths", nargs="+", type=Path, metavar="SCRIPT")
    add("--rabbitmq", type=Path, required=True, metavar="PREFIX", help="RabbitMQ's installation")
    add("--port", type=int, default=5701, help="the node's loopback port (default: 5701)")
    args = parser.parse_args()

    scripts = [Script.load(path) for path in args.paths]
    if len({script.version for script in scripts}) > 1:
        parser.error("the scripts are for several versions of RabbitMQ; record each version apart")
    with throwaway_broker(args.rabbitmq, args.port, scripts[0].version) as broker:
        passes = [Recorder(lambda: broker, None).record(scripts, run) for run in range(RUNS)]
    failed = 0
    for path, (first, *others) in zip(args.paths, zip(*passes, strict=True), strict=True):
        if isinstance(first, str) or any(first_difference(first, o) is not None for o in others):
            failed += 1
            reasons = [run for run in (first, *others) if isinstance(run, str)]
            print(f"{path}: {reasons[0] if reasons else 'the runs differ, so it has a race'}")
        else:
            path.with_suffix(".json").write_text(render(first), encoding="utf-8")
    print(f"{len(scripts) - failed} recorded, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
