"""Conversations that go wrong, or nearly. amqp_answers.json has what RabbitMQ 4.2.5 said to each.

To record them again: amqp_cases.py PORT >amqp_answers.json
"""

import json
import struct
import sys
from concurrent.futures import ThreadPoolExecutor

from pika.spec import Basic, Channel, Confirm, Connection, Exchange, Queue, Tx
from raw_amqp import (
    HEADER,
    HEARTBEAT,
    Raw,
    content_header,
    framed,
    long,
    method,
    publish,
    short,
    summary,
)

PUBLISH = Basic.Publish(routing_key="nowhere")
CLOSE = Channel.Close(200, "", 0, 0)
MISSING = Queue.Declare(queue="missing", passive=True)


def bare(class_id, method_id, fields=b"", channel=1):
    return framed(1, channel, struct.pack(">HH", class_id, method_id) + fields)


def declare_with(table):
    return bare(50, 10, b"\0\0\0\x04" + table)


def expiring(text):
    return publish("nowhere", properties=b"\x01\0" + short(text))


# What is sent on an open channel. A basic.qos follows, whose answer shows that all was taken.
ON_A_CHANNEL = {
    "wrong end of frame": [framed(1, 1, b"\0\x5a\0\x0a", end=0)],
    "frame too large": [struct.pack(">BHI", 3, 1, 131073)],
    "frame of 4 GB": [struct.pack(">BHI", 1, 0, 2**32 - 1)],
    "frame a little too large": [publish("nowhere", bytes(131072), part=131072)],
    "unknown type of frame": [framed(9, 1, bytes(range(20)))],
    "unknown type of frame on channel 0": [framed(9, 0, b"abc")],
    "empty method": [framed(1, 1, b"")],
    "heartbeat": [HEARTBEAT],
    "heartbeat with a payload": [framed(8, 0, b"\1")],
    "heartbeat on a channel": [framed(8, 1, b"")],
    "body on channel 0": [framed(3, 0, b"\1\2")],
    "header on channel 0": [content_header(0, channel=0)],
    "body without a publish": [framed(3, 1, b"a")],
    "header without a publish": [content_header(1)],
    "method in place of a header": [PUBLISH],
    "body in place of a header": [PUBLISH, framed(3, 1, b"a")],
    "method in place of a body": [PUBLISH, content_header(1)],
    "header of another class": [PUBLISH, content_header(1, class_id=50)],
    "header cut short": [PUBLISH, framed(2, 1, b"\0\x3c\0\0")],
    "body longer than announced": [PUBLISH, content_header(1), framed(3, 1, b"ab")],
    "empty body frame": [PUBLISH, content_header(1), framed(3, 1, b""), framed(3, 1, b"a")],
    "properties cut short": [PUBLISH, content_header(0, b"\x80\0\x05ab")],
    "bytes after the properties": [PUBLISH, content_header(0, b"\0\0a")],
    "header of an unknown type": [PUBLISH, content_header(0, b"\x20\0" + long(b"\1k?"))],
    "unknown class": [bare(99, 10)],
    "unknown method": [bare(60, 99)],
    "unknown method on channel 0": [bare(10, 99, channel=0)],
    "fields cut short": [bare(50, 10, b"\0\0\x09ab")],
    "fields cut short on channel 0": [bare(10, 50, b"\0", channel=0)],
    "bytes after the fields": [bare(90, 10, b"a")],
    "table longer than its frame": [declare_with(b"\xff\xff\xff\xff")],
    "argument of an unknown type": [declare_with(long(b"\1k?"))],
    "name that is not UTF-8": [bare(50, 10, b"\0\0\2\xff\xfe\x04\0\0\0\0")],
    "routing key that is not UTF-8": [bare(60, 40, b"\0\0\0\1\xff\0"), content_header(0)],
    "a server's method": [Basic.QosOk()],
    "a connection's method on a channel": [Connection.Open("/")],
    "a channel's method on channel 0": [method(0, Tx.Select())],
    "second connection.open": [method(0, Connection.Open("/"))],
    "connection.close-ok out of turn": [method(0, Connection.CloseOk())],
    "second channel.open": [Channel.Open()],
    "channel.close-ok on a channel that is not open": [method(2, Channel.CloseOk())],
    "channel.close-ok out of turn": [Channel.CloseOk()],
    "access.request": [bare(30, 10, short(b"/data") + b"\0")],
    "flow on": [Channel.Flow(True)],
    "flow off": [Channel.Flow(False)],
    "immediate": [publish("nowhere", immediate=True)],
    "prefetch in bytes": [Basic.Qos(prefetch_size=1)],
    "recover": [Basic.Recover(True)],
    "recover without requeue": [Basic.Recover(False)],
    "recover-async": [Basic.RecoverAsync(True)],
    "recover-async without requeue": [Basic.RecoverAsync(False)],
    "expiration that is no number": [expiring(b"soon")],
    "expiration with a unit": [expiring(b"10s")],
    "empty expiration": [expiring(b"")],
    "negative expiration": [expiring(b"-1")],
    "expiration of ages": [expiring(b"315360000001")],
    "another's user_id": [publish("nowhere", properties=b"\0\x10" + short(b"other"))],
    "own user_id": [publish("nowhere", properties=b"\0\x10" + short(b"guest"))],
    "CC that is no list": [publish("nowhere", properties=b"\x20\0" + long(b"\2CCS" + long(b"a")))],
    "message too large": [publish("nowhere", bytes(2**24 + 1))],
    "missing exchange": [publish("", exchange="missing")],
    "missing queue": [MISSING],
    "missing queue with no-wait": [Queue.Purge(queue="missing", nowait=True)],
    "missing queue with a long name": [Queue.Purge(queue="q" * 255)],
    "no last queue": [Basic.Get()],
    "unknown tag in ack": [Basic.Ack(7)],
    "unknown tag in nack": [Basic.Nack(7)],
    "unknown tag in reject": [Basic.Reject(7)],
    "unknown type of exchange": [Exchange.Declare(exchange="x", type="odd")],
    "commit without a transaction": [Tx.Commit()],
    "no-wait": [
        Confirm.Select(nowait=True),
        Queue.Declare(exclusive=True, nowait=True),
        Queue.Bind(exchange="amq.direct", nowait=True),
        Basic.Consume(consumer_tag="c", nowait=True),
        Basic.Cancel("c", nowait=True),
        Queue.Purge(nowait=True),
        Queue.Delete(nowait=True),
    ],
}

# Each of these gives the answer that matters.
FROM_THE_START = {
    "AMQPLAIN": lambda raw: raw.start(
        "AMQPLAIN", b"\5LOGINS" + long(b"guest") + b"\x08PASSWORDS" + long(b"guest")
    ),
    "AMQPLAIN with a wrong password": lambda raw: raw.start(
        "AMQPLAIN", b"\5LOGINS" + long(b"guest") + b"\x08PASSWORDS" + long(b"wrong")
    ),
    "AMQPLAIN without a password": lambda raw: raw.start("AMQPLAIN", b"\5LOGINS" + long(b"guest")),
    "PLAIN with an identity": lambda raw: raw.start(response=b"guest\0guest\0guest"),
    "PLAIN without its zeros": lambda raw: raw.start(response=b"guest"),
    "ANONYMOUS": lambda raw: raw.start("ANONYMOUS", b""),
    "unknown mechanism": lambda raw: raw.start("ODD"),
    "wrong password": lambda raw: raw.start(response=b"\0guest\0wrong"),
    "wrong password, not to be told": lambda raw: raw.start(response=b"\0a\0b", capabilities={}),
    "open before start-ok": lambda raw: raw.call(HEADER) and raw.call(Connection.Open(), channel=0),
    "open before tune-ok": lambda raw: raw.start() and raw.call(Connection.Open(), channel=0),
    "close before tune-ok": lambda raw: (
        raw.start() and raw.call(Connection.Close(200, "", 0, 0), channel=0)
    ),
    "channel before open": lambda raw: (
        raw.start() and raw.call(method(0, Connection.TuneOk(1, 8192, 0)), Channel.Open())
    ),
    "large start-ok": lambda raw: raw.start(capabilities={"a": "a" * 9000}),
    "missing vhost": lambda raw: raw.start() and raw.tune("missing"),
    "frame_max 0": lambda raw: raw.start() and raw.tune(frame_max=0),
    "frame_max 4096": lambda raw: raw.start() and raw.tune(frame_max=4096),
    "frame_max 8192": lambda raw: raw.start() and raw.tune(frame_max=8192),
    "frame_max 131073": lambda raw: raw.start() and raw.tune(frame_max=131073),
    "channel_max 0": lambda raw: raw.start() and raw.tune(channel_max=0),
    "channel_max 2048": lambda raw: raw.start() and raw.tune(channel_max=2048),
    "channel that is not open": lambda raw: raw.open().call(Tx.Select(), channel=2),
    "publish on a channel that is not open": lambda raw: raw.open().call(publish("a", channel=2)),
    "close of a channel that is not open": lambda raw: raw.open().call(CLOSE, channel=2),
    "the highest channel number": lambda raw: raw.open().call(Channel.Open(), channel=65535),
    "one channel too many": lambda raw: raw.open(channel_max=1).call(Channel.Open(), channel=2),
}


def answer(port, name):
    raw = Raw(port)
    try:
        if name in ON_A_CHANNEL:
            return summary(raw.open().call(*ON_A_CHANNEL[name], Basic.Qos()))
        return summary(FROM_THE_START[name](raw))
    finally:
        raw.close()


if __name__ == "__main__":
    names = [*ON_A_CHANNEL, *FROM_THE_START]
    with ThreadPoolExecutor(16) as pool:
        answers = pool.map(lambda name: answer(int(sys.argv[1]), name), names)
    print(json.dumps(dict(zip(names, answers, strict=True)), indent=2, ensure_ascii=False))
