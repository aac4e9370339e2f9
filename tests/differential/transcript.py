"""The normal form of names and messages in a transcript."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any

from amqp_client import Frame, Table

GENERATED_PREFIXES = ("amq.gen-", "amq.ctag-", "amq.rabbitmq.reply-to.")


class Names:
    """Two-way map between server-generated names and their numbered stand-ins."""

    def __init__(self) -> None:
        self.shown: dict[str, str] = {}
        self.real: dict[str, str] = {}

    def show(self, text: str) -> str:
        prefix = next((p for p in GENERATED_PREFIXES if text.startswith(p)), None)
        if prefix is None or text[len(prefix) :].isdigit():
            return text
        if text not in self.shown:
            number = 1 + sum(name.startswith(prefix) for name in self.shown)
            self.shown[text] = f"{prefix}{number}"
            self.real[self.shown[text]] = text
        return self.shown[text]

    def resolve(self, text: str) -> str:
        return self.real.get(text, text)


def map_strings(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: map_strings(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [map_strings(item, change) for item in value]
    return change(value) if isinstance(value, str) else value


def signed(value: Any) -> Any:
    """Older versions of pika read a negative 64-bit integer as if it had no sign."""
    if isinstance(value, dict):
        return {key: signed(item) for key, item in value.items()}
    if isinstance(value, list):
        return [signed(item) for item in value]
    return value - 2**64 if isinstance(value, int) and value >= 2**63 else value


def describe(frame: Frame, *fields: str) -> Table:
    """The transcript's form of a message, with the given fields of its method."""
    message: Table = {"body": frame.body.decode()}
    message |= {name: getattr(frame.method, name) for name in (*fields, "exchange", "routing_key")}
    properties = {k: v for k, v in sorted(vars(frame.properties).items()) if v not in (None, {})}
    if "headers" in properties:
        headers = properties["headers"] = signed(dict(sorted(properties["headers"].items())))
        deaths = headers.get("x-death")
        for death in deaths if isinstance(deaths, list) else ():
            death.pop("time", None)
    if properties:
        message["properties"] = properties
    return message


def render(entries: list[Table]) -> str:
    lines = ",\n".join(json.dumps(entry, ensure_ascii=False) for entry in entries)
    return f'{{"steps": [\n{lines}\n]}}\n'
