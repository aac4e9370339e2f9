"""Times a what-if on each variant of each worked scenario, through `brokersim ui`.

The variant is run first, as on the page. The what-if is one more instance of its first consumer,
and is timed from the request to the first figures, and to those of all replications.
"""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from typing import Any, NamedTuple

TARGET_MS = 300


class Timing(NamedTuple):
    first_ms: float
    whole_ms: float
    name: str


def answers(url: str, route: str, **call: Any) -> Iterator[Any]:
    """The early figures, if there are any, and then the result."""
    body = json.dumps({"job": "bench", "early": True, **call}).encode()
    while True:
        with urllib.request.urlopen(f"{url}ui/{route}", body) as response:
            reply = json.load(response)
        if "failure" in reply:
            raise SystemExit(reply["failure"]["message"])
        if "early" in reply:
            yield reply["early"]
        if "result" in reply:
            yield reply["result"]
            return


def ask(url: str, route: str, **call: Any) -> Any:
    return list(answers(url, route, **call))[-1]


def time_what_if(url: str, run: dict[str, Any]) -> Timing:
    topology = ask(url, "check", run=run)["topology"]
    consumers = [part for part in topology["parts"] if part["kind"] == "consumer"]
    counts = [knob for part in consumers for knob in part["knobs"] if knob["kind"] == "count"]
    knob = (counts or topology["knobs"])[0]
    changed = {**run, "name": "changed", "set": {knob["path"]: f"{knob['value'] + 1:g}"}}
    ask(url, "run", runs=[run])
    began = time.perf_counter()
    times = [1000 * (time.perf_counter() - began) for _ in answers(url, "run", runs=[run, changed])]
    return Timing(times[0], times[-1], f"{run['file'].removeprefix('example:')} {run['variant']}")


def time_all(url: str, word: str) -> Iterator[Timing]:
    for example in ask(url, "gallery")["examples"]:
        if word not in example["file"]:
            continue
        source = {"file": example["file"], "text": ask(url, "open", file=example["file"])["text"]}
        for variant in ask(url, "check", run=source)["variants"] or [{"name": ""}]:
            yield time_what_if(url, {**source, "variant": variant["name"]})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", default="build/release/brokersim")
    parser.add_argument("--only", default="", help="scenarios whose names hold this")
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(
            [options.binary, "ui", folder, "--no-open"], stdout=subprocess.PIPE, text=True
        ) as server,
    ):
        try:
            assert server.stdout
            timings = sorted(time_all(server.stdout.readline().strip(), options.only))
        finally:
            server.terminate()
    print("first figures, all replications (ms)")
    for timing in timings:
        print(f"{timing.first_ms:8.0f}{timing.whole_ms:8.0f}  {timing.name}")
    quick = sum(timing.first_ms < TARGET_MS for timing in timings)
    median = statistics.median(timing.whole_ms for timing in timings)
    print(f"{quick} of {len(timings)} have figures within {TARGET_MS} ms. Median: {median:.0f} ms.")


if __name__ == "__main__":
    main()
