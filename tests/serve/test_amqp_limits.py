"""Clients that send too much, or read too little."""

import resource
import select

import pytest
from amqp_cases import declare_with
from pika.spec import Basic, Channel, Confirm, Queue
from raw_amqp import HEADER, content_header, long, method, publish, summary

# It is several times what the kernel's buffers and the broker's hold together.
BACKLOG = 1200
BODY = bytes(32_000)


def nested(depth):
    table = long(b"")
    for _ in range(depth - 1):
        table = long(b"\1kF" + table)
    return table


def voids(count):
    return long(b"\1kA" + long(b"V" * (count - 1)))


@pytest.mark.parametrize(
    ("table", "limit", "complaint"),
    [(nested, 100, "nested more than 100 deep"), (voids, 20_000, "more than 20000 values")],
)
def test_tables_have_limits(connect, table, limit, complaint):
    for send in declare_with, lambda headers: publish("", b"", b"\x20\0" + headers, mandatory=True):
        assert connect().open().call(send(table(limit))).NAME in ("Queue.DeclareOk", "Basic.Return")
        close = connect().open().call(send(table(limit + 1)))
        assert (close.NAME, close.reply_code) == ("Connection.Close", 501)
        assert complaint in close.reply_text


def test_a_huge_message_is_refused_before_its_body_comes(connect):
    close = connect().open().call(Basic.Publish(), content_header(2**63))
    assert summary(close).startswith("Channel.Close 406 60/40 PRECONDITION_FAILED - message size")


def test_unfinished_messages_have_a_limit(connect):
    client = connect().open()
    for channel in range(2, 35):
        client.call(Channel.Open(), channel=channel)
        client.send(Basic.Publish(), content_header(2**24, channel=channel), channel=channel)
    assert client.method().reply_code == 506


@pytest.mark.parametrize(
    ("layout", "kind", "no_ack"),
    [
        ("alone", "classic", True),
        ("alone", "classic", False),
        ("alone", "quorum", True),
        ("alone", "quorum", False),
        ("cluster", "classic", True),
        ("cluster", "quorum", True),
    ],
)
def test_what_a_stalled_consumer_cannot_take_stays_for_others(serve, connect, layout, kind, no_ack):
    port = serve(scenario="cluster: {nodes: [a, b, c]}" if layout == "cluster" else None).port
    other, stalled = connect(port).open(), connect(port, receive_buffer=4096).open()
    queue = "backlog"
    other.call(Queue.Declare(queue=queue, durable=True, arguments={"x-queue-type": kind}))
    other.call(Confirm.Select())
    other.send(publish(queue, BODY) * BACKLOG)
    while other.method().delivery_tag < BACKLOG:
        pass
    # A quorum queue in a cluster sends all of a consumer's credit at once.
    stalled.call(Basic.Qos(prefetch_count=100 if (layout, kind) == ("cluster", "quorum") else 0))
    stalled.call(Basic.Consume(queue=queue, no_ack=no_ack))
    stalled.input.peek()
    left = other.call(Queue.Purge(queue=queue)).message_count
    assert left > BACKLOG / 2
    other.send(publish(queue, b"last"))
    for _ in range(BACKLOG - left):
        stalled.method()
        assert stalled.content()[1] == [BODY]
    stalled.method()
    assert stalled.content()[1] == [b"last"]


def test_a_stream_reader_is_paced_by_its_socket(connect):
    client = connect().open()
    client.call(Queue.Declare(queue="log", durable=True, arguments={"x-queue-type": "stream"}))
    client.call(publish("log", BODY) * BACKLOG, Basic.Qos(prefetch_count=BACKLOG))
    client.call(
        Basic.Consume(queue="log", arguments={"x-stream-offset": "first"}), Channel.Flow(True)
    )
    seen = []
    while len(seen) <= BACKLOG:
        seen.append(client.method().NAME)
        assert seen[-1] == "Channel.FlowOk" or client.content()[1] == [BODY]
    assert seen.index("Channel.FlowOk") < BACKLOG / 2
    client.call(Queue.Delete(queue="log"))


def test_a_client_that_reads_no_replies_is_not_read_and_loses_none(connect):
    client, other = connect(receive_buffer=4096).open(), connect().open()
    message = publish("nowhere", BODY, mandatory=True)
    client.socket.setblocking(False)
    sent = 0
    # The broker has had its chance to read once it has answered the other client.
    while any(
        other.call(Basic.Qos()) and select.select([], [client.socket], [], 0)[1] for _ in range(50)
    ):
        sent += client.socket.send(message[sent % len(message) :])
        assert sent < 100e6
    client.socket.settimeout(60)
    for _ in range(sent // len(message)):
        assert client.method().NAME == "Basic.Return"
        client.content()


def test_a_client_that_reads_nothing_can_go_on_publishing(connect):
    client = connect(receive_buffer=4096).open()
    queue = client.call(Queue.Declare(exclusive=True)).queue
    client.call(Basic.Consume(queue=queue, no_ack=True))
    client.send(publish(queue, BODY) * BACKLOG)
    for tag in range(1, BACKLOG + 1):
        assert client.method().delivery_tag == tag
        client.content()


def test_connections_beyond_the_limit_of_open_files_wait_for_their_turn(serve, connect):
    server = serve(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (32, 100)))
    clients = [connect(server.port) for _ in range(120)]
    for client in clients[:50]:
        client.open()
    for client in clients[50:]:
        client.send(HEADER)
    assert clients[0].call(method(1, Basic.Qos())).NAME == "Basic.QosOk"
    for number, client in enumerate(clients):
        assert number < 50 or client.method().NAME == "Connection.Start"
        client.close()
