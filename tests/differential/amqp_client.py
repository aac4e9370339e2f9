"""A minimal AMQP 0-9-1 client that sends what it is told to, valid or not."""

from __future__ import annotations

import socket
import struct
from dataclasses import dataclass, field
from typing import Any

import pika.frame
from pika import spec

Table = dict[str, Any]

HOST = "127.0.0.1"
USER = PASSWORD = "guest"
TIMEOUT = 20.0
FRAME_MAX = 131072
CAPABILITIES = (
    "basic.nack",
    "consumer_cancel_notify",
    "exchange_exchange_bindings",
    "publisher_confirms",
)
ERROR_NAMES = {
    403: "ACCESS_REFUSED",
    404: "NOT_FOUND",
    405: "RESOURCE_LOCKED",
    406: "PRECONDITION_FAILED",
    506: "RESOURCE_ERROR",
    530: "NOT_ALLOWED",
    540: "NOT_IMPLEMENTED",
    541: "INTERNAL_ERROR",
}


class RecordingError(Exception):
    """The script is invalid, or this run of it cannot be trusted."""


class RefusedError(Exception):
    """The broker answered with an error."""

    def __init__(self, code: int, name: str, closed: str, method: Any = None) -> None:
        super().__init__(f"{code} {name}")
        self.code, self.name, self.closed = code, name, closed
        self.method = method  # the broker's channel.close or connection.close


@dataclass
class Frame:
    """A method from the broker, with its content if it has any."""

    method: Any
    properties: Any = None
    body: bytes = b""


@dataclass
class Channel:
    """What the client knows about one open channel. Tags are the transcript's."""

    inbox: list[Frame] = field(default_factory=list)
    no_ack: dict[str, bool] = field(default_factory=dict)  # by consumer tag
    wire_tags: dict[int, int] = field(default_factory=dict)
    outstanding: set[int] = field(default_factory=set)
    uncommitted: set[int] = field(default_factory=set)
    transactional: bool = False
    next_publish: int = 0  # 0 outside confirm mode
    unconfirmed: set[int] = field(default_factory=set)
    confirms: dict[int, bool] = field(default_factory=dict)

    def note(self, reply: str) -> None:
        """Follow a reply that has no fields."""
        match reply:
            case "Basic.RecoverOk":
                self.outstanding.clear()
            case "Confirm.SelectOk":
                self.next_publish = self.next_publish or 1
            case "Tx.SelectOk":
                self.transactional = True
            case "Tx.CommitOk":
                self.uncommitted.clear()
            case "Tx.RollbackOk":
                self.outstanding |= self.uncommitted
                self.uncommitted.clear()


class Connection:
    """A minimal AMQP client that sends what it is told to, valid or not."""

    def __init__(self, port: int, vhost: str) -> None:
        self.socket = socket.create_connection((HOST, port), TIMEOUT)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.stream = self.socket.makefile("rb")
        self.channels: dict[int, Channel] = {}
        self.closed: dict[int, int] = {}  # channels closed between steps, with their error codes
        self.events = 0
        self.socket.sendall(pika.frame.ProtocolHeader().marshal())
        self.reply(0)
        client = {"capabilities": dict.fromkeys(CAPABILITIES, True)}
        self.call(0, spec.Connection.StartOk(client, "PLAIN", f"\0{USER}\0{PASSWORD}", "en_US"))
        self.send(0, spec.Connection.TuneOk(2047, FRAME_MAX, 0))
        self.call(0, spec.Connection.Open(vhost))

    def close(self) -> None:
        self.stream.close()
        self.socket.close()

    def channel(self, number: int) -> Channel:
        if number not in self.channels:
            self.channels[number] = Channel()
            self.call(number, spec.Channel.Open())
        return self.channels[number]

    def send(self, number: int, method: Any, properties: Any = None, body: bytes = b"") -> None:
        frames = [pika.frame.Method(number, method)]
        if properties is not None:
            frames.append(pika.frame.Header(number, len(body), properties))
        for start in range(0, len(body), FRAME_MAX - 8):
            frames.append(pika.frame.Body(number, body[start : start + FRAME_MAX - 8]))
        self.socket.sendall(b"".join(frame.marshal() for frame in frames))

    def call(self, number: int, method: Any) -> Frame:
        self.send(number, method)
        return self.reply(number)

    def ping(self, number: int) -> None:
        """Make a round trip through the channel that changes nothing."""
        self.call(number, spec.Exchange.Declare(exchange="amq.direct", type="", passive=True))

    def poll(self) -> None:
        """File the events that are on their way to any channel."""
        for number in list(self.channels):
            try:
                if number in self.channels:
                    self.ping(number)
            except RefusedError as refusal:
                if number in self.channels:  # the whole connection was closed
                    raise
                self.closed[number] = refusal.code
                self.events += 1

    def read(self) -> Any:
        head = self.stream.read(7)
        if len(head) < 7:
            raise RecordingError("the broker dropped the connection")
        size = struct.unpack(">BHI", head)[2]
        return pika.frame.decode_frame(head + self.stream.read(size + 1))[1]

    def reply(self, number: int) -> Frame:
        """Read up to the next reply, filing the events that come before it."""
        while True:
            first = self.read()
            source, method = first.channel_number, first.method
            frame = Frame(method)
            if spec.has_content(method.INDEX):
                header = self.read()
                frame.properties = header.properties
                while len(frame.body) < header.body_size:
                    frame.body += self.read().fragment
            if isinstance(method, spec.Connection.Close):
                self.send(0, spec.Connection.CloseOk())
                raise self.refusal(method, "connection")
            if isinstance(method, (spec.Basic.Ack, spec.Basic.Nack)):
                self.confirm(self.channels[source], method)
            elif isinstance(method, (spec.Basic.Deliver, spec.Basic.Return, spec.Basic.Cancel)):
                self.channels[source].inbox.append(frame)
            elif isinstance(method, spec.Channel.Close):
                self.send(source, spec.Channel.CloseOk())
                del self.channels[source]
                if source == number:
                    raise self.refusal(method, "channel")
                self.closed[source] = method.reply_code
            elif source != number:
                raise RecordingError(f"unexpected {method} on channel {source}")
            else:
                return frame
            self.events += 1

    @staticmethod
    def refusal(close: Any, closed: str) -> RefusedError:
        return RefusedError(close.reply_code, ERROR_NAMES[close.reply_code], closed, close)

    @staticmethod
    def confirm(channel: Channel, method: Any) -> None:
        last = method.delivery_tag
        for tag in [t for t in channel.unconfirmed if t == last or (method.multiple and t < last)]:
            channel.unconfirmed.remove(tag)
            channel.confirms[tag] = isinstance(method, spec.Basic.Ack)
