"""AMQP on the wire."""

import json
import struct
import uuid
from pathlib import Path

import pika
import pytest
from amqp_cases import CLOSE, MISSING, answer, bare, expiring
from pika.spec import Basic, Channel, Confirm, Connection, Queue, Tx
from raw_amqp import HEADER, content_header, framed, long, method, publish, short, summary

RECORDED = json.loads(Path(__file__).with_name("amqp_answers.json").read_text())

# Here RabbitMQ crashes, or waits for a body that cannot end, and brokersim names the cause.
PROPERTIES = "Connection.Close 541 0/0 INTERNAL_ERROR - cannot decode the properties: "
OWN_ANSWERS = {
    "properties cut short": PROPERTIES + "a field is cut short",
    "bytes after the properties": PROPERTIES + "there are bytes after the last field",
    "header of an unknown type": PROPERTIES + "a value has the unknown type 63",
    "body longer than announced": "Connection.Close 505 60/40 UNEXPECTED_FRAME - "
    "the body is longer than the 1 bytes of its header",
    "unknown class": "Connection.Close 503 99/10 COMMAND_INVALID - unknown method",
    "unknown method": "Connection.Close 503 60/99 COMMAND_INVALID - unknown method",
    "unknown method on channel 0": "Connection.Close 504 10/99 CHANNEL_ERROR - "
    "unexpected method in connection state running",
    "fields cut short on channel 0": "Connection.Close 501 10/50 FRAME_ERROR - cannot decode <<0>>",
    "argument of an unknown type": "Connection.Close 501 50/10 FRAME_ERROR - "
    "cannot decode <<0,0,0,4,0,0,0,3,1,107,63>>",
}

VALUES = [
    b"t\1",
    b"b\x80",
    b"B\xff",
    b"s\x80\1",
    b"u\xff\xfe",
    b"I\x80\0\0\1",
    b"i\xff\xff\xff\xfe",
    b"l" + struct.pack(">q", -(2**63)),
    b"f" + struct.pack(">f", 0.1),
    b"d" + struct.pack(">d", 0.1),
    b"D\3\xff\xff\xff\xfe",
    b"T" + struct.pack(">Q", 1_700_000_000),
    b"S" + long(b"\xff\0text"),
    b"x" + long(b"\0\1\2"),
    b"V",
]
SCALARS = [short(b"h" + value[:1]) + value for value in VALUES]
ENTRIES = [*SCALARS, b"\1aA" + long(b"".join(VALUES)), b"\1fF" + long(b"".join(SCALARS))]
BEFORE_HEADERS = b"\xff\xfc" + short(b"text/plain") + short(b"gzip")
AFTER_HEADERS = b"".join(
    [
        b"\2\7",
        *map(short, [b"correlation", b"replies", b"60000", b"id"]),
        struct.pack(">Q", 1_700_000_001),
        *map(short, [b"type", b"guest", b"app", b"cluster"]),
    ]
)
EVERY_PROPERTY = BEFORE_HEADERS + long(b"".join(ENTRIES)) + AFTER_HEADERS


def declare(client, **arguments):
    return client.call(Queue.Declare(exclusive=True, arguments=arguments)).queue


def names(client, count):
    """Those of the next methods. Their content is skipped."""
    found = []
    for _ in range(count):
        found.append(client.method().NAME)
        if found[-1] in ("Basic.Deliver", "Basic.Return", "Basic.GetOk"):
            client.content()
    return found


@pytest.mark.parametrize("name", RECORDED)
def test_each_conversation_ends_as_it_does_on_rabbitmq(shared_server, name):
    assert answer(shared_server.port, name) == OWN_ANSWERS.get(name, RECORDED[name])


def test_pika_publishes_with_confirms_and_consumes(shared_server):
    with shared_server.connect() as connection:
        channel = connection.channel()
        queue = channel.queue_declare("", exclusive=True).method.queue
        channel.confirm_delivery()
        channel.basic_publish("", queue, b"hello", pika.BasicProperties(headers={"n": 1}))
        delivery, properties, body = next(channel.consume(queue))
        assert (delivery.routing_key, properties.headers, body) == (queue, {"n": 1}, b"hello")
        assert connection.publisher_confirms_supported


@pytest.mark.parametrize("header", [b"AMQP\0\0\x09\2", b"AMQP\3\1\0\0", b"GET / HTTP/1.1\r\n\r\n"])
def test_another_protocol_is_told_which_one_is_spoken(connect, header):
    client = connect()
    client.send(header)
    assert client.input.read() == HEADER


@pytest.mark.parametrize("properties", [EVERY_PROPERTY, b"\0\0", b"\x20\0\0\0\0\0", b"\x12\0\1\0"])
def test_properties_come_back_byte_for_byte(connect, properties):
    client = connect().open()
    queue = declare(client)
    returned = client.call(publish("nowhere", b"a", properties, mandatory=True))
    assert (returned.reply_code, returned.reply_text) == (312, "NO_ROUTE")
    assert client.content() == (properties, [b"a"])
    client.send(publish(queue, b"b", properties), publish(queue, b"", properties))
    assert client.call(Basic.Get(queue=queue)).message_count == 1
    assert client.content() == (properties, [b"b"])
    client.call(Basic.Consume(queue=queue))
    assert client.method().delivery_tag == 2
    assert client.content() == (properties, [])


def test_field_types_survive_dead_lettering(connect):
    client = connect().open()
    dead = declare(client)
    queue = declare(client, **{"x-dead-letter-exchange": "", "x-dead-letter-routing-key": dead})
    client.call(Basic.Consume(queue=dead))
    client.call(publish(queue, b"", EVERY_PROPERTY), Basic.Get(queue=queue))
    client.content()
    client.call(Basic.Reject(1, requeue=False))
    properties, _ = client.content()
    assert [entry for entry in ENTRIES if entry not in properties] == []
    assert b"\4timeT" in properties
    assert b"\5countl" + struct.pack(">q", 1) in properties
    assert properties.endswith(AFTER_HEADERS.replace(short(b"60000"), b""))


def test_field_types_survive_a_stream(connect):
    client = connect().open()
    queue = uuid.uuid4().hex
    client.call(Queue.Declare(queue=queue, durable=True, arguments={"x-queue-type": "stream"}))
    client.call(Basic.Qos(prefetch_count=1))
    client.call(Basic.Consume(queue=queue, arguments={"x-stream-offset": "first"}))
    kept = [entry for entry in SCALARS if entry[2:3] not in b"Dx"]
    client.call(publish(queue, b"", b"\x20\0" + long(b"".join(kept))))
    properties, _ = client.content()
    client.call(Queue.Delete(queue=queue))
    assert [entry for entry in kept if entry not in properties] == []
    assert short(b"x-stream-offset") + b"l" + bytes(8) in properties


def test_cc_and_bcc_route_and_bcc_is_hidden(connect):
    client = connect().open()
    copied, hidden = declare(client), declare(client)
    cc = b"\2CCA" + long(b"S" + long(copied.encode()))
    bcc = b"\3BCCA" + long(b"S" + long(hidden.encode()))
    client.send(publish("nowhere", b"", b"\x20\0" + long(bcc + cc)))
    client.send(publish("nowhere", b"", b"\x20\0" + long(bcc)))
    for queue, headers in [(copied, cc), (hidden, cc), (hidden, b"")]:
        client.call(Basic.Get(queue=queue))
        assert client.content()[0] == b"\x20\0" + long(headers)


def test_a_body_is_cut_to_each_connections_frame_size(connect):
    body = bytes(range(251)) * 4000
    sender, receiver = connect().open(), connect().open(frame_max=8192)
    queue = declare(receiver)
    receiver.call(Basic.Consume(queue=queue))
    sender.send(publish(queue, body))
    receiver.method()
    _, parts = receiver.content()
    assert b"".join(parts) == body
    assert {len(part) for part in parts[:-1]} == {8184}


def test_frames_of_channels_may_alternate_and_come_a_byte_at_a_time(connect):
    client = connect().open()
    queue = declare(client)
    client.call(Channel.Open(), channel=40000)
    client.call(Basic.Consume(queue=queue))
    start = Basic.Publish(routing_key=queue)
    frames = [method(1, start), method(40000, start), content_header(2)]
    frames += [content_header(1, channel=40000), framed(3, 1, b"a"), framed(3, 40000, b"c")]
    for byte in b"".join([*frames, framed(3, 1, b"b")]):
        client.send(bytes([byte]))
    bodies = {client.method() and b"".join(client.content()[1]) for _ in range(2)}
    assert bodies == {b"ab", b"c"}


def test_a_reply_comes_before_the_deliveries_that_it_causes(connect):
    client = connect().open()
    queue = declare(client)
    client.call(Basic.Qos(prefetch_count=1, global_qos=True))
    client.send(publish(queue), publish(queue), Basic.Consume(queue=queue))
    assert names(client, 2) == ["Basic.ConsumeOk", "Basic.Deliver"]
    client.send(Basic.Qos(prefetch_count=2, global_qos=True))
    assert names(client, 2) == ["Basic.QosOk", "Basic.Deliver"]
    client.send(Basic.Recover(requeue=True))
    assert names(client, 3) == ["Basic.RecoverOk", "Basic.Deliver", "Basic.Deliver"]


def test_a_reply_also_comes_before_what_it_causes_for_other_consumers(connect):
    client = connect().open()
    queue = declare(client, **{"x-single-active-consumer": True})
    client.call(Channel.Open(), channel=2)
    client.call(Basic.Qos(prefetch_count=1), channel=2)
    client.call(Basic.Consume(queue=queue, consumer_tag="first"), channel=2)
    client.call(Basic.Consume(queue=queue))
    body = bytes(range(250)) * 40
    client.send(publish(queue, body) * 2)
    assert names(client, 1) == ["Basic.Deliver"]
    for cause, reply in [(Basic.Cancel("first"), "Basic.CancelOk"), (CLOSE, "Channel.CloseOk")]:
        assert summary(client.call(cause, channel=2)) == reply
        assert client.method().NAME == "Basic.Deliver"
        assert client.content()[1] == [body]
    client.send(Queue.Delete(queue=queue))
    assert names(client, 2) == ["Queue.DeleteOk", "Basic.Cancel"]


def test_each_publish_is_confirmed_once_and_after_its_return(connect):
    client = connect().open()
    queue = declare(client, **{"x-max-length": 50, "x-overflow": "reject-publish"})
    client.call(Confirm.Select())
    client.send(publish("nowhere", mandatory=True), publish(queue) * 52, publish("nowhere") * 3)
    assert names(client, 1) == ["Basic.Return"]
    verdicts = {}
    while len(verdicts) < 56:
        confirm = client.method()
        assert confirm.delivery_tag not in verdicts
        for tag in range(1 if confirm.multiple else confirm.delivery_tag, confirm.delivery_tag + 1):
            verdicts.setdefault(tag, confirm.NAME)
    assert [tag for tag in sorted(verdicts) if verdicts[tag] == "Basic.Nack"] == [52, 53]


def test_the_empty_name_is_the_last_declared_queue(connect):
    client = connect().open()
    client.call(Queue.Declare(queue=(queue := uuid.uuid4().hex), exclusive=True))
    client.call(Queue.Bind(exchange="amq.direct"))
    assert client.call(publish(queue, exchange="amq.direct"), Queue.Purge()).message_count == 1


@pytest.mark.parametrize("asks", [True, False])
def test_only_a_client_that_asks_hears_that_its_consumer_is_cancelled(connect, asks):
    client = connect().open(capabilities={"consumer_cancel_notify": asks})
    queue = declare(client)
    client.call(Basic.Consume(queue=queue, consumer_tag="c"))
    client.send(Queue.Delete(queue=queue), Basic.Qos())
    expected = {"Queue.DeleteOk", "Basic.QosOk"} | ({"Basic.Cancel"} if asks else set())
    assert set(names(client, len(expected))) == expected


def test_direct_reply_to(connect):
    caller, worker = connect().open(), connect().open()
    queue = declare(worker)
    worker.call(Basic.Consume(queue=queue))
    caller.call(Basic.Consume(queue="amq.rabbitmq.reply-to", no_ack=True))
    caller.send(publish(queue, b"", b"\2\0" + short(b"amq.rabbitmq.reply-to")))
    worker.method()
    address = worker.content()[0][3:].decode()
    assert address.startswith("amq.rabbitmq.reply-to.")
    worker.send(publish(address, b"answer"))
    caller.method()
    assert caller.content()[1] == [b"answer"]


def test_update_secret_is_answered(connect):
    client = connect().open()
    client.send(bare(10, 70, long(b"guest") + short(b"why"), channel=0))
    assert client.frame() == (1, 0, struct.pack(">HH", 10, 71))


def test_a_refused_channel_drops_all_until_its_close_ok_and_can_be_opened_again(connect):
    client = connect().open()
    assert client.call(MISSING, publish("a", b"b"), Tx.Select(), Basic.Ack(9)).reply_code == 404
    client.send(Channel.CloseOk(), Channel.Open(), Tx.Select())
    assert names(client, 2) == ["Channel.OpenOk", "Tx.SelectOk"]


def test_crossing_channel_closes_are_both_answered(connect):
    client = connect().open()
    client.send(MISSING, CLOSE)
    assert names(client, 2) == ["Channel.Close", "Channel.CloseOk"]
    assert client.call(Channel.CloseOk(), Channel.Open()).NAME == "Channel.OpenOk"


def test_crossing_connection_closes_are_both_answered(connect):
    client = connect().open()
    assert client.call(Channel.Flow(False)).reply_code == 540
    assert summary(client.call(Connection.Close(200, "", 0, 0), channel=0)) == "Connection.CloseOk"
    assert summary(client.call(Connection.CloseOk(), channel=0)) == "hangs up"


@pytest.mark.parametrize("how", ["close", "hang up", "malformed frame"])
def test_a_connection_that_ends_gives_back_what_it_holds(connect, how):
    leaver, other = connect().open(), connect().open()
    queue = other.call(Queue.Declare(auto_delete=True, durable=True)).queue
    leaver.call(publish(queue, b"a"), Basic.Get(queue=queue))
    leaver.content()
    other.call(Basic.Consume(queue=queue))
    if how == "close":
        assert leaver.call(Connection.Close(200, "", 0, 0), channel=0).NAME == "Connection.CloseOk"
    elif how == "hang up":
        leaver.close()
    else:
        assert leaver.call(framed(1, 1, b"", end=0)).reply_code == 501
    assert other.method().redelivered


def test_heartbeats_are_sent_and_a_silent_client_is_dropped(connect):
    client = connect().open(heartbeat=1)
    frames = list(iter(client.frame, None))
    assert set(frames) == {(8, 0, b"")}


@pytest.mark.parametrize("asks", [True, False])
def test_only_a_client_that_asks_hears_that_it_is_blocked(server, connect, asks):
    client = connect().open(capabilities={"connection.blocked": asks})
    server.sim("timeline", {"alarm": "memory", "for": "1h"})
    client.send(publish("nowhere"), Basic.Qos())
    server.advance("1h")
    notices = ["Connection.Blocked", "Connection.Unblocked"] if asks else []
    assert names(client, len(notices) + 1) == [*notices, "Basic.QosOk"]


def test_the_empty_name_does_not_get_round_permissions(server, connect):
    connect().open().call(Queue.Declare(queue="secret", durable=True))
    server.request("PUT", "/api/users/ann", {"password": "p", "tags": ""})
    rights = {"configure": ".*", "write": "", "read": r"^amq\.gen"}
    server.request("PUT", "/api/permissions/%2F/ann", rights)
    client = connect().open(response=b"\0ann\0p")
    assert client.call(Queue.Declare(queue="secret", passive=True)).queue == "secret"
    assert summary(client.call(Basic.Get())).startswith(
        "Channel.Close 403 60/70 ACCESS_REFUSED - read access to queue 'secret'"
    )


def test_in_a_cluster_a_refusal_waits_for_earlier_answers_and_names_its_method(serve, connect):
    port = serve(scenario="cluster: {nodes: [a, b, c]}").port
    slow = Queue.Declare(queue="q", durable=True, arguments={"x-queue-type": "quorum"})
    for fault, ids in [
        (Basic.Ack(1), "60/80"),
        (publish("", exchange="no"), "60/40"),
        (MISSING, "50/10"),
        (expiring(b"x"), "60/40"),
    ]:
        client = connect(port).open()
        client.send(slow, Channel.Flow(True), Queue.Purge(), fault, Basic.Qos(), CLOSE)
        assert names(client, 3) == ["Queue.DeclareOk", "Channel.FlowOk", "Queue.PurgeOk"]
        assert summary(client.method()).split()[2] == ids
        assert names(client, 1) == ["Channel.CloseOk"]


def test_as_3_13_it_says_so_and_takes_smaller_frames(serve, connect):
    client = connect(serve("--set", 'broker.version="3.13"').port).open(frame_max=4096)
    assert client.greeting.server_properties["version"] == "3.13.7"
    assert client.greeting.mechanisms == b"AMQPLAIN PLAIN"
