"""Records many scripts at once, and remembers the recordings."""

from __future__ import annotations

import hashlib
import itertools
import json
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from amqp_client import Table
from player import Player
from real_broker import Broker
from script import Script

Outcome = list[Table] | str  # a transcript's entries, or why there are none

PAUSES = (0.003, 0.012, 0.006, 0.025)  # seconds between settling rounds, run by run
JOBS = 10


class Recorder:
    def __init__(self, broker: Callable[[], Broker], cache: Path | None) -> None:
        """`broker` is called only when a recording is not in the cache."""
        self.broker = broker
        self.cache = cache

    def record(self, scripts: list[Script], run: int) -> list[Outcome]:
        """Give each script's transcript of that run. Runs differ in speed."""
        outcomes = {script.name: self.cached(script, run) for script in scripts}
        missing = [script for script in scripts if not outcomes[script.name]]
        for restarts in sorted({script.restarts for script in missing}):
            group = [script for script in missing if script.restarts == restarts]
            # Scripts that restart the broker share their restarts.
            gate = threading.Barrier(len(group), self.broker().restart)
            with ThreadPoolExecutor(len(group) if restarts else JOBS) as pool:
                played = pool.map(self.play, group, itertools.repeat(run), itertools.repeat(gate))
                outcomes.update(zip((script.name for script in group), played, strict=True))
        return [outcomes[script.name] for script in scripts]

    def play(self, script: Script, run: int, gate: threading.Barrier) -> Outcome:
        player = Player(self.broker(), script, PAUSES[run % len(PAUSES)], gate.wait)
        try:
            entries = player.play()
        except Exception as error:  # one bad script must not lose the others
            gate.abort()
            return f"{type(error).__name__}: {error}"
        if path := self.path(script, run):
            path.parent.mkdir(parents=True, exist_ok=True)
            partial = path.with_suffix(".partial")
            partial.write_text(json.dumps(entries), encoding="utf-8")
            partial.replace(path)
        return entries

    def cached(self, script: Script, run: int) -> Outcome:
        path = self.path(script, run)
        outcome: Outcome = json.loads(path.read_bytes()) if path and path.exists() else ""
        return outcome

    def path(self, script: Script, run: int) -> Path | None:
        digest = hashlib.sha256(repr((script.version, script.steps)).encode()).hexdigest()[:24]
        return self.cache / f"{digest}-{run}.json" if self.cache else None
