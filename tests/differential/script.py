"""A conversation, as read from and written to YAML."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
from amqp_client import RecordingError

DEFAULT_VERSION = "4.2"
VERSIONS = (DEFAULT_VERSION, "3.13")


def seconds(duration: str) -> float:
    match = re.fullmatch(r"(\d+)(ms|s)", str(duration))
    if not match:
        raise RecordingError(f"bad duration {duration!r}")
    return int(match[1]) / (1000 if match[2] == "ms" else 1)


@dataclass
class Script:
    name: str
    steps: list[tuple[str, Any]]

    description: str = "A random conversation."
    version: str = DEFAULT_VERSION

    @classmethod
    def load(cls, path: Path) -> Script:
        document = yaml.load(path.read_text(encoding="utf-8"), yaml.CSafeLoader)
        steps = [(name, value or {}) for step in document["steps"] for name, value in step.items()]
        version = str(document.get("broker", {}).get("version", DEFAULT_VERSION))
        return cls(str(path), steps, document.get("description", ""), version)

    def text(self) -> str:
        """The script as YAML, with one step on each line."""
        lines = [f"description: {json.dumps(self.description)}", "steps:"]
        if self.version != DEFAULT_VERSION:
            lines.insert(1, f'broker: {{version: "{self.version}"}}')
        for name, value in self.steps:
            step = yaml.safe_dump(
                {name: value}, default_flow_style=True, sort_keys=False, width=10**6
            )
            lines.append(f"  - {step.strip()[1:-1]}")
        return "\n".join(lines) + "\n"

    @property
    def restarts(self) -> int:
        return sum(name == "broker.restart" for name, _ in self.steps)

    @property
    def vhosts(self) -> set[str]:
        return {"/"} | {fields.get("vhost", "/") for name, fields in self.steps if name != "wait"}
