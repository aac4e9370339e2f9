"""Plays scripts on the engine and on a real broker, and shrinks those on which they differ."""

from __future__ import annotations

import dataclasses
import enum
import json
import subprocess
import tempfile
from pathlib import Path

from recorder import PAUSES, Outcome, Recorder
from script import Script


class Verdict(enum.Enum):
    AGREES = "agree"
    RACY = "set aside, because the real broker's runs differ from each other or failed"
    DISAGREES = "disagree"


def first_difference(left: Outcome, right: Outcome) -> int | None:
    """The index of the first step that differs. As text, so that true is not 1."""
    if isinstance(left, str) or isinstance(right, str):
        return 0
    for index, pair in enumerate(zip(left, right, strict=True)):
        if len({json.dumps(entry, sort_keys=True) for entry in pair}) > 1:
            return index
    return None


class Comparison:
    def __init__(self, binary: Path, recorder: Recorder) -> None:
        self.binary = binary
        self.recorder = recorder

    def simulate(self, script: Script) -> Outcome:
        with tempfile.NamedTemporaryFile("w", suffix=".yaml", encoding="utf-8") as file:
            file.write(script.text())
            file.flush()
            command = [str(self.binary), "script", file.name]
            run = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
        if run.returncode != 0:
            return f"exit status {run.returncode}: {run.stderr.strip()}"
        outcome: Outcome = json.loads(run.stdout)["steps"]
        return outcome

    def judge(self, scripts: list[Script]) -> dict[str, Verdict]:
        """A script agrees if the engine's whole transcript is one that the real broker gave.

        It disagrees if every run, at any speed, says the same where the engine first departs.
        """
        simulated = {script.name: self.simulate(script) for script in scripts}
        runs: dict[str, list[Outcome]] = {script.name: [] for script in scripts}
        verdicts = {}
        for run in range(len(PAUSES)):
            scripts = [script for script in scripts if script.name not in verdicts]
            for script, real in zip(scripts, self.recorder.record(scripts, run), strict=True):
                runs[script.name].append(real)
                if first_difference(real, simulated[script.name]) is None:
                    verdicts[script.name] = Verdict.AGREES
        for name, outcomes in runs.items():
            verdicts.setdefault(name, self.after_all_runs(simulated[name], outcomes))
        return verdicts

    @staticmethod
    def after_all_runs(simulated: Outcome, outcomes: list[Outcome]) -> Verdict:
        real = [outcome for outcome in outcomes if not isinstance(outcome, str)]
        if len(real) < 2:
            return Verdict.RACY
        end = 1 + max(first_difference(outcome, simulated) or 0 for outcome in real)
        steady = all(first_difference(other[:end], real[0][:end]) is None for other in real)
        return Verdict.DISAGREES if steady else Verdict.RACY

    def shrink(self, script: Script) -> Script:
        """Cut the tail, then drop ever smaller runs of steps while the two still disagree."""
        real = self.recorder.record([script], 0)[0]
        last = first_difference(real, self.simulate(script)) or len(script.steps)
        script = dataclasses.replace(script, steps=script.steps[: last + 1])
        width = max(1, len(script.steps) // 4)
        while width > 0:
            candidates = [
                dataclasses.replace(script, name=f"{script.name}-{start}", steps=steps)
                for start in range(0, len(script.steps), width)
                if (steps := without(script, start, width))
            ]
            verdicts = self.judge(candidates)
            smaller = [c for c in candidates if verdicts[c.name] is Verdict.DISAGREES]
            if smaller:
                script = dataclasses.replace(script, steps=smaller[-1].steps)
            else:
                width //= 2
        return script


def without(script: Script, start: int, width: int) -> list[tuple[str, object]]:
    """The steps less a run of them; none if that would part a wait from the step before it."""
    steps = script.steps
    end = start + width
    while end < len(steps) and steps[end][0] == "wait":
        end += 1
    return [] if steps[start][0] == "wait" else steps[:start] + steps[end:]
