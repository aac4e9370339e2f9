"""Short conversations whose answers depend on reply texts or on the types of fields.

Run this file with the port of a throwaway RabbitMQ to record its answers.
"""

import json
import struct
import sys
from contextlib import ExitStack, closing
from pathlib import Path

import pika.data
from pika.spec import Basic, BasicProperties, Confirm, Exchange, Queue, Tx

sys.path.append(str(Path(__file__).parents[1] / "differential"))
from amqp_client import Connection, RefusedError
from real_broker import Broker

RECORDING = Path(__file__).parent / "recorded" / "wire-cases.json"
FORMATS = dict(zip("bBsuIilfdTD", [*"bBhHiIqfdQ", "BI"], strict=True))


class Typed(bytes):
    """A field as it is on the wire, since pika chooses types by itself."""


def typed(kind, *value):
    if kind == "x":
        return Typed(b"x" + struct.pack(">I", len(value[0])) + value[0])
    return Typed(kind.encode() + struct.pack(">" + FORMATS[kind], *value))


def encode_value(pieces, value, usual=pika.data.encode_value):
    if not isinstance(value, Typed):
        return usual(pieces, value)
    pieces.append(value)
    return len(value)


pika.data.encode_value = encode_value


def dashed(arguments):
    return {key.replace("_", "-"): value for key, value in arguments.items()}


def queue(name="q", durable=True, exclusive=False, auto_delete=False, **arguments):
    return Queue.Declare(0, name, False, durable, exclusive, auto_delete, False, dashed(arguments))


def quorum(**arguments):
    return queue(x_queue_type="quorum", **arguments)


def stream(**arguments):
    return queue(x_queue_type="stream", **arguments)


def exchange(kind="direct", name="x", durable=False, internal=False, **arguments):
    return Exchange.Declare(
        0, name, kind, False, durable, False, internal, False, dashed(arguments)
    )


def bind(key="", **arguments):
    return Queue.Bind(0, "q", "x", key, False, dashed(arguments))


def consume(name="q", tag="c", no_ack=False, exclusive=False, **arguments):
    return Basic.Consume(0, name, tag, False, no_ack, exclusive, False, dashed(arguments))


def publish(to="", key="q", size=0, **properties):
    return Basic.Publish(0, to, key), BasicProperties(**properties), bytes(size)


OTHER = "the other connection"
REPLIES = "amq.rabbitmq.reply-to"
COUNT = Queue.Declare(queue="q", passive=True)
TIDY_UP = [Queue.Delete(queue="q"), Exchange.Delete(exchange="x")]
QOS = Basic.Qos(prefetch_count=1)
GLOBAL_QOS = Basic.Qos(prefetch_count=1, global_qos=True)
HASH = "x-consistent-hash"
ONES = {kind: typed(kind, 1) for kind in "bBsuIilfdT"} | {
    "D": typed("D", 0, 1),
    "x": typed("x", b"1"),
    "S": "1",
    "t": True,
    "V": None,
    "A": [1, "a"],
    "F": {"a": 1},
}
BAD_ARGUMENTS = {
    queue: {
        "x-expires": [0, -1, 2**40],
        "x-message-ttl": [-1, 2**40, *ONES.values()],
        "x-dead-letter-exchange": [1, ONES["x"]],
        "x-dead-letter-routing-key": ["k", 1],
        "x-max-length": [-1, "1"],
        "x-max-length-bytes": [-1],
        "x-max-priority": [256, -1, "1"],
        "x-overflow": ["no", 1],
        "x-queue-mode": ["no", 1],
        "x-queue-version": [3, 0, -1, "1"],
        "x-single-active-consumer": [1],
        "x-queue-type": ["no", 1],
        "x-queue-leader-locator": ["no", 1],
        "x-delivery-limit": [1],
        "x-max-age": ["1D"],
    },
    quorum: {
        "x-dead-letter-strategy": ["no", 1],
        "x-quorum-initial-group-size": [0, -1],
        "x-max-priority": [1],
    },
    stream: {
        "x-max-age": ["1d", "0s", "soon", 1],
        "x-stream-max-segment-size-bytes": [-1, 2**32],
        "x-stream-filter-size-bytes": [1],
        "x-initial-cluster-size": [0],
        "x-message-ttl": [1],
    },
}

CASES = {
    "no queue": [COUNT],
    "no queue to consume": [consume()],
    "no queue to get": [Basic.Get(queue="q")],
    "no queue to purge": [Queue.Purge(queue="q")],
    "no queue to bind": [exchange(), bind()],
    "no queue declared": [Queue.Purge()],
    "no exchange": [Exchange.Declare(exchange="x", type="", passive=True)],
    "no exchange to bind": [queue(), bind()],
    "neither end of a binding": [bind()],
    "no destination": [exchange(), Exchange.Bind(destination="y", source="x")],
    "no exchange to publish to": [publish("x")],
    "a long name": [consume("q" * 255)],
    "a long name that is not ASCII": [Basic.Get(queue="é" * 20)],
    "reserved queue": [queue("amq.q")],
    "reserved exchange": [exchange(name="amq.x")],
    "delete a built-in exchange": [Exchange.Delete(exchange="amq.direct")],
    "declare the default exchange": [exchange(name="")],
    "bind the default exchange": [queue(), Queue.Bind(queue="q", exchange="")],
    "unknown type": [exchange("unheard-of")],
    "alternate": [exchange(alternate_exchange=1)],
    "exchange in use": [exchange(), queue(), bind(), Exchange.Delete(exchange="x", if_unused=True)],
    "another type": [exchange(), exchange("topic")],
    "another durability of an exchange": [exchange(), exchange(durable=True)],
    "another alternate": [exchange(), exchange(alternate_exchange="y")],
    "internal": [exchange(internal=True), publish("x")],
    "x-match": [exchange("headers"), queue(), bind(x_match="some")],
    "x-match type": [exchange("headers"), queue(), bind(x_match=1)],
    "hash weight": [exchange(HASH), queue(), bind("heavy")],
    "hash weight 0": [exchange(HASH), queue(), bind("0")],
    "hash property": [exchange(HASH, hash_property="type")],
    "hash both": [exchange(HASH, hash_property="message_id", hash_header="h")],
    "local random key": [exchange("x-local-random"), queue(), bind("k")],
    "local random quorum": [exchange("x-local-random"), quorum(), bind()],
    "locked": [queue(exclusive=True), OTHER, consume()],
    "not exclusive": [queue(), queue(exclusive=True)],
    "another durability": [queue(), queue(durable=False)],
    "another auto-delete": [queue(), queue(auto_delete=True)],
    "another queue type": [queue(), quorum()],
    "no queue type": [quorum(), queue()],
    "another TTL": [queue(x_message_ttl=1), queue(x_message_ttl=2)],
    "no TTL": [queue(x_message_ttl=typed("s", 1)), queue()],
    "a new exchange for dead letters": [queue(), queue(x_dead_letter_exchange="x")],
    **{
        f"a TTL again as {k}": [queue(x_message_ttl=1), queue(x_message_ttl=v)]
        for k, v in ONES.items()
    },
    **{f"a new TTL as {k}": [queue(), queue(x_message_ttl=v)] for k, v in ONES.items()},
    **{
        f"{declare.__name__} with {key} {value!r}": [declare(**{key: value})]
        for declare, arguments in BAD_ARGUMENTS.items()
        for key, values in arguments.items()
        for value in values
    },
    **{
        f"{declare.__name__} with {flag}": [declare(**{flag: value})]
        for declare in (quorum, stream)
        for flag, value in {"name": "", "durable": 0, "exclusive": 1, "auto_delete": 1}.items()
    },
    "not empty": [queue(), publish(), Queue.Delete(queue="q", if_empty=True)],
    "in use": [queue(), consume(), Queue.Delete(queue="q", if_unused=True)],
    "quorum if empty": [quorum(), Queue.Delete(queue="q", if_empty=True)],
    "quorum if unused": [quorum(), Queue.Delete(queue="q", if_unused=True)],
    "quorum global prefetch": [quorum(), GLOBAL_QOS, consume()],
    "quorum get with one active": [quorum(x_single_active_consumer=True), Basic.Get(queue="q")],
    "exclusive consumer": [queue(), consume(exclusive=True), consume(tag="d")],
    "exclusive too late": [queue(), consume(), consume(tag="d", exclusive=True)],
    "exclusive with one active": [queue(x_single_active_consumer=True), consume(exclusive=True)],
    "tag in use": [queue(), consume(), consume()],
    "consumer priority": [queue(), consume(x_priority="high")],
    "offset of a queue": [queue(), consume(x_stream_offset=1)],
    "stream priority": [stream(), QOS, consume(x_priority=1)],
    "stream without prefetch": [stream(), consume()],
    "stream no_ack": [stream(), QOS, consume(no_ack=True)],
    "stream global prefetch": [stream(), QOS, GLOBAL_QOS, consume()],
    "stream get": [stream(), Basic.Get(queue="q")],
    "stream purge": [stream(), Queue.Purge(queue="q")],
    "stream offset 1d": [stream(), QOS, consume(x_stream_offset="1d")],
    "stream offset soon": [stream(), QOS, consume(x_stream_offset="soon")],
    "stream offset true": [stream(), QOS, consume(x_stream_offset=True)],
    "stream offset as a time": [stream(), QOS, consume(x_stream_offset=ONES["T"])],
    "stream filter": [stream(), QOS, consume(x_stream_filter=[1])],
    "unknown tag": [Basic.Ack(7)],
    "prefetch size": [Basic.Qos(prefetch_size=9)],
    "recover": [Basic.Recover(requeue=False)],
    "commit": [Tx.Commit()],
    "rollback": [Tx.Rollback()],
    "confirms after tx": [Tx.Select(), Confirm.Select()],
    "tx after confirms": [Confirm.Select(), Tx.Select()],
    "partial commit": [
        queue(x_max_length=0, x_overflow="reject-publish"),
        Tx.Select(),
        publish(),
        Tx.Commit(),
    ],
    "commit to a deleted queue": [
        queue(),
        Tx.Select(),
        publish(),
        Queue.Delete(queue="q"),
        Tx.Commit(),
    ],
    "replies with acks": [consume(REPLIES)],
    "replies twice": [consume(REPLIES, no_ack=True), consume(REPLIES, "d", no_ack=True)],
    "nobody takes replies": [publish(reply_to=REPLIES)],
    "too large": [publish(size=2**24 + 1)],
    **{f"expiration {e!r}": [publish(expiration=e)] for e in ("-1", "soon", "1.5", "", "9" * 12)},
    "user": [publish(user_id="somebody")],
    "CC": [publish(headers={"CC": "q"})],
    "BCC": [publish(headers={"BCC": 1})],
    **{
        f"a header {one} and a binding {other}": [
            *(exchange("headers"), queue(exclusive=True), bind(h=ONES[other])),
            *(publish("x", headers={"h": ONES[one]}), COUNT),
        ]
        for one, other in ["bl", "uI", "fd", "dl", "DD", "Dd", "Dl", "TT", "Tl", "lT", "xS", "Sx"]
    },
}


def converse(connect, steps):
    connection, reply = connect(), None
    for step in steps:
        if step is OTHER:
            connection = connect()
            continue
        method, *content = step if isinstance(step, tuple) else [step]
        connection.send(1, method, *content)
        if content or isinstance(method, Basic.Ack):
            connection.ping(1)
        else:
            reply = connection.reply(1).method
    return getattr(reply, "message_count", None)


def play(port, vhost, steps):
    """The refusal, or else the last count of messages."""
    with ExitStack() as stack:

        def connect():
            connection = stack.enter_context(closing(Connection(port, vhost)))
            connection.channel(1)
            return connection

        try:
            return converse(connect, steps)
        except RefusedError as refusal:
            close = refusal.method
            text = close.reply_text.replace(vhost, "V")
            return f"{refusal.closed} {close.reply_code} {close.class_id}.{close.method_id} {text}"


def play_all(broker):
    answers = {}
    with broker.fresh_vhost() as vhost:
        for name, steps in CASES.items():
            answers[name] = play(broker.port, vhost, steps)
            # An exclusive queue is locked until the broker has seen its connection go.
            while " 405 " in str(play(broker.port, vhost, TIDY_UP)):
                pass
    return answers


if __name__ == "__main__":
    recorded = play_all(Broker(int(sys.argv[1])))
    RECORDING.write_text(json.dumps(recorded, indent=1, ensure_ascii=False) + "\n")
