"""Plays one script on a real broker and gives its transcript."""

from __future__ import annotations

import time
import urllib.error
import urllib.parse
import urllib.request
from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from amqp_client import (
    ERROR_NAMES,
    TIMEOUT,
    Channel,
    Connection,
    Frame,
    RecordingError,
    RefusedError,
    Table,
)
from methods import DEFAULTS, METHODS
from pika import spec
from real_broker import Broker
from script import Script, seconds
from transcript import Names, describe, map_strings

QUIET_ROUNDS = 3


class Player:
    """One run of one script."""

    def __init__(self, broker: Broker, script: Script, pause: float, restart: Callable[[], Any]):
        self.broker = broker
        self.script = script
        self.pause = pause
        self.restart = restart
        self.names = Names()
        self.vhosts: dict[str, str] = {}
        self.homes: dict[str, str] = {}  # the vhost of each connection name
        self.connections: dict[str, Connection] = {}
        self.probe: Connection | None = None
        self.uses_quorum = "quorum" in repr(script.steps)

    def play(self) -> list[Table]:
        entries: list[Table] = []
        with ExitStack() as stack:
            for name in self.script.vhosts:
                self.vhosts[name] = stack.enter_context(self.broker.fresh_vhost())
            stack.callback(self.disconnect)
            entries.extend(self.step(name, value) for name, value in self.script.steps)
        return entries

    def disconnect(self) -> None:
        for connection in filter(None, (*self.connections.values(), self.probe)):
            connection.close()
        self.connections, self.probe = {}, None

    def step(self, name: str, value: Any) -> Table:
        entry: Table = {"step": name}
        if name == "wait":
            self.wait(value)
        elif name == "broker.restart":
            self.restart()
            self.disconnect()
        try:
            reply = None
            if name in ("policy.set", "policy.clear"):
                self.policy(name, dict(value))
            elif name not in ("wait", "broker.restart"):
                reply = self.amqp(name, map_strings(value, self.names.resolve))
            if reply:
                entry["reply"] = reply
        except RefusedError as refusal:
            entry["error"] = {"code": refusal.code, "name": refusal.name, "closed": refusal.closed}
        self.settle()
        entry |= self.events()
        return {key: map_strings(item, self.names.show) for key, item in entry.items()}

    def wait(self, duration: str) -> None:
        time.sleep(seconds(duration))

    def policy(self, name: str, fields: Table) -> None:
        kind = "operator-policies" if fields.pop("operator", False) else "policies"
        path = (kind, self.vhosts[fields.pop("vhost", "/")], fields.pop("name"))
        try:
            self.broker.http("PUT" if name == "policy.set" else "DELETE", *path, body=fields)
        except urllib.error.HTTPError as error:
            names = {400: "BAD_REQUEST", 404: "NOT_FOUND"}
            raise RefusedError(error.code, names[error.code], "nothing") from error

    def amqp(self, name: str, fields: Table) -> Table | None:
        key, number = fields.pop("connection", "main"), fields.pop("channel", 1)
        home = self.homes.setdefault(key, fields.get("vhost", "/"))
        if fields.pop("vhost", home) != home:
            raise RecordingError(f"connection {key} cannot change its vhost")
        if key not in self.connections:
            self.connections[key] = Connection(self.broker.port, self.vhosts[home])
        connection = self.connections[key]
        if name == "connection.close":
            connection.call(0, spec.Connection.Close(200, "", 0, 0))
            self.connections.pop(key).close()
            return None
        connection.channel(number)
        if name == "channel.close":
            connection.call(number, spec.Channel.Close(200, "", 0, 0))
            del connection.channels[number]
            return None
        try:
            return self.method(connection, number, name, fields)
        except RefusedError as refusal:
            if refusal.closed == "connection":
                self.connections.pop(key).close()
            raise

    def method(self, connection: Connection, number: int, name: str, given: Table) -> Table | None:
        channel = connection.channels[number]
        kind, allowed = METHODS[name]
        fields = {key: given.pop(key, DEFAULTS.get(key, False)) for key in allowed.split()}
        if name == "basic.publish":
            properties = spec.BasicProperties(**given.pop("properties", {}))
            body = given.pop("body", "").encode()
        if given:
            raise RecordingError(f"{name} has no field {min(given)}")
        if name == "basic.publish":
            if channel.next_publish:
                channel.unconfirmed.add(channel.next_publish)
                channel.next_publish += 1
            connection.send(number, kind(**fields), properties, body)
            connection.ping(number)
            return None
        if "delivery_tag" in fields:
            return self.acknowledge(connection, number, kind, fields)
        if name == "basic.qos":
            fields["global_qos"] = fields.pop("global")
        return self.digest(channel, fields, connection.call(number, kind(**fields)))

    @staticmethod
    def acknowledge(connection: Connection, number: int, kind: Any, fields: Table) -> Table | None:
        """Send an ack, nack or reject, translating its tag to the one on the wire."""
        channel = connection.channels[number]
        tag, reply = fields["delivery_tag"], None
        if tag in ("oldest", "newest"):
            if not channel.outstanding:
                return {"empty": True}
            tag = (min if tag == "oldest" else max)(channel.outstanding)
            reply = {"delivery_tag": tag}
        wire, covered = channel.wire_tags.get(tag, tag), {tag} & channel.outstanding
        if fields.get("multiple") and tag == 0:
            covered = set(channel.outstanding)
        elif fields.get("multiple") and covered:
            covered = {t for t in channel.outstanding if t <= tag}
            wire = max(channel.wire_tags[t] for t in covered)
            if any(channel.wire_tags[t] < wire for t in channel.outstanding - covered):
                raise RecordingError("multiple splits deliveries whose order is a race")
        channel.outstanding -= covered
        if channel.transactional:
            channel.uncommitted |= covered
        connection.send(number, kind(**fields | {"delivery_tag": wire}))
        connection.ping(number)
        return reply

    @staticmethod
    def digest(channel: Channel, fields: Table, frame: Frame) -> Table | None:
        """Note what a reply changes on its channel and give its transcript form."""
        method = frame.method
        match method.NAME:
            case "Queue.DeclareOk":
                return {k: getattr(method, k) for k in ("queue", "message_count", "consumer_count")}
            case "Queue.PurgeOk" | "Queue.DeleteOk":
                return {"message_count": method.message_count}
            case "Basic.ConsumeOk":
                channel.no_ack[method.consumer_tag] = fields["no_ack"]
                return {"consumer_tag": method.consumer_tag}
            case "Basic.GetEmpty":
                return {"empty": True}
            case "Basic.GetOk":
                channel.wire_tags[method.delivery_tag] = method.delivery_tag
                if not fields["no_ack"]:
                    channel.outstanding.add(method.delivery_tag)
                return describe(frame, "message_count", "delivery_tag", "redelivered")
        channel.note(method.NAME)
        return None

    def channels(self) -> list[Channel]:
        return [channel for c in self.connections.values() for channel in c.channels.values()]

    def settle(self) -> None:
        """Return once every publish is confirmed and several rounds brought nothing new."""
        connections = self.connections.values()
        deadline, quiet = time.monotonic() + TIMEOUT, 0
        while quiet < QUIET_ROUNDS:
            if time.monotonic() > deadline:
                raise RecordingError("the broker does not come to rest")
            before = sum(connection.events for connection in connections)
            time.sleep(self.pause)
            if self.uses_quorum:
                # Quorum queues share one write-ahead log: this waits for their earlier writes.
                self.probe = self.probe or Connection(self.broker.port, self.broker.probe_vhost)
                self.probe.channel(1)
                self.probe.call(1, spec.Queue.Purge(queue="probe"))
            for connection in connections:
                connection.poll()
            busy = any(channel.unconfirmed for channel in self.channels())
            busy = busy or before != sum(connection.events for connection in connections)
            quiet = 0 if busy else quiet + 1

    def events(self) -> Table:
        """Take this step's events from all channels and put them in their normal order."""
        deliveries: dict[str, list[Table]] = defaultdict(list)
        returns: list[Table] = []
        confirms: list[Table] = []
        cancelled: list[str] = []
        closed: list[Table] = []
        for name, connection in sorted(self.connections.items()):
            for number, code in sorted(connection.closed.items()):
                error = {"code": code, "name": ERROR_NAMES[code]}
                closed.append({"connection": name, "channel": number} | error)
            connection.closed.clear()
        for channel in self.channels():
            delivered = []
            for frame in channel.inbox:
                if isinstance(frame.method, spec.Basic.Deliver):
                    delivered.append(frame)
                elif isinstance(frame.method, spec.Basic.Return):
                    returns.append(describe(frame, "reply_code", "reply_text"))
                else:
                    cancelled.append(self.names.show(frame.method.consumer_tag))
            tags = [frame.method.delivery_tag for frame in delivered]
            delivered.sort(key=lambda frame: self.names.show(frame.method.consumer_tag))
            for tag, frame in zip(tags, delivered, strict=True):
                channel.wire_tags[tag] = frame.method.delivery_tag
                if not channel.no_ack[frame.method.consumer_tag]:
                    channel.outstanding.add(tag)
                message = describe(frame, "delivery_tag", "redelivered") | {"delivery_tag": tag}
                deliveries[self.names.show(frame.method.consumer_tag)].append(message)
            confirms += [{"delivery_tag": t, "ack": a} for t, a in sorted(channel.confirms.items())]
            channel.inbox.clear()
            channel.confirms.clear()
        events = {
            "deliveries": dict(sorted(deliveries.items())),
            "returns": returns,
            "confirms": confirms,
            "cancelled": sorted(cancelled),
            "closed": closed,
        }
        return {name: value for name, value in events.items() if value}
