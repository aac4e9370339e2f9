"""An AMQP client that sends whatever bytes it is told to. pika encodes the well-formed ones."""

import socket
import struct

from pika import frame, spec

HEADER = b"AMQP\0\0\x09\x01"
HEARTBEAT = b"\x08\0\0\0\0\0\0\xce"
CAPABILITIES = dict.fromkeys(
    ["authentication_failure_close", "consumer_cancel_notify", "connection.blocked"], True
)


def framed(kind, channel, payload, end=0xCE):
    return struct.pack(">BHI", kind, channel, len(payload)) + payload + bytes([end])


def method(channel, fields):
    return frame.Method(channel, fields).marshal()


def short(text):
    return bytes([len(text)]) + text


def long(data):
    return struct.pack(">I", len(data)) + data


def content_header(size, properties=b"\0\0", channel=1, class_id=60):
    return framed(2, channel, struct.pack(">HHQ", class_id, 0, size) + properties)


def publish(key, body=b"", properties=b"\0\0", channel=1, part=131064, **fields):
    parts = [framed(3, channel, body[at : at + part]) for at in range(0, len(body), part)]
    head = method(channel, spec.Basic.Publish(routing_key=key, **fields))
    return b"".join([head, content_header(len(body), properties, channel), *parts])


class Raw:
    def __init__(self, port, receive_buffer=None):
        self.socket = socket.socket()
        if receive_buffer:
            self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, receive_buffer)
        self.socket.settimeout(60)
        self.socket.connect(("127.0.0.1", port))
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.input = self.socket.makefile("rb")

    def close(self):
        self.input.close()
        self.socket.close()

    def send(self, *items, channel=1):
        parts = [item if isinstance(item, bytes) else method(channel, item) for item in items]
        self.socket.sendall(b"".join(parts))

    def frame(self):
        """Its type, channel and payload, or None once the socket is closed."""
        try:
            head = self.input.read(7)
        except ConnectionResetError:
            return None
        if not head:
            return None
        kind, channel, size = struct.unpack(">BHI", head)
        rest = self.input.read(size + 1)
        assert rest[size:] == b"\xce"
        return kind, channel, rest[:size]

    def method(self):
        while (found := self.frame()) and found[0] == 8:
            pass
        return found and frame.decode_frame(framed(*found))[1].method

    def content(self):
        """The properties as they were encoded, and the payloads of the body's frames."""
        kind, _, header = self.frame()
        assert kind == 2
        left, parts = struct.unpack(">Q", header[4:12])[0], []
        while left:
            parts.append(self.frame()[2])
            left -= len(parts[-1])
        return header[12:], parts

    def call(self, *items, channel=1):
        self.send(*items, channel=channel)
        return self.method()

    def start(self, mechanism="PLAIN", response=b"\0guest\0guest", capabilities=CAPABILITIES):
        self.greeting = self.call(HEADER)
        start_ok = spec.Connection.StartOk({"capabilities": capabilities}, mechanism, response)
        return self.call(start_ok, channel=0)

    def tune(self, vhost="/", channel_max=2047, frame_max=131072, heartbeat=0):
        tune_ok = spec.Connection.TuneOk(channel_max, frame_max, heartbeat)
        return self.call(tune_ok, spec.Connection.Open(vhost), channel=0)

    def open(self, capabilities=CAPABILITIES, response=b"\0guest\0guest", **tuning):
        self.start(response=response, capabilities=capabilities)
        assert self.tune(**tuning).NAME == "Connection.OpenOk"
        assert self.call(spec.Channel.Open()).NAME == "Channel.OpenOk"
        return self


def summary(found):
    """A method's name and, if it closes something, all that it says."""
    if found is None:
        return "hangs up"
    if not found.NAME.endswith(".Close"):
        return found.NAME
    return f"{found.NAME} {found.reply_code} {found.class_id}/{found.method_id} {found.reply_text}"
