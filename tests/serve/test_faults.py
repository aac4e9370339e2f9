"""What real clients see of faults and alarms."""

import socket

import pika
import pytest
from served import PATIENCE_S, wait_for

PERSISTENT = pika.BasicProperties(delivery_mode=2)
LAYOUTS = {
    "bare": "",
    "with simulated clients": "queues: {idle: {}}\nconsumers: {c: {queue: idle}}",
    "cluster": "cluster: {nodes: [rabbit, b, c]}",
}


@pytest.fixture(params=LAYOUTS)
def any_server(serve, request):
    return serve(scenario="name: faults\n" + LAYOUTS[request.param])


def depth(channel, queue):
    return channel.queue_declare(queue, passive=True).method.message_count


def watch_blocking(connection):
    told = []
    connection.add_on_connection_blocked_callback(lambda *_: told.append("blocked"))
    connection.add_on_connection_unblocked_callback(lambda *_: told.append("unblocked"))
    return lambda: connection.process_data_events() or told


@pytest.mark.parametrize(
    ("fault", "error", "survivors"),
    [
        ("crash", pika.exceptions.StreamLostError, 1),
        ("stop", pika.exceptions.ConnectionClosedByBroker, 1),
        ("drain", pika.exceptions.ConnectionClosedByBroker, None),
    ],
)
def test_an_outage_ends_connections_and_refuses_new_ones(any_server, fault, error, survivors):
    channel = any_server.channel()
    channel.confirm_delivery()
    channel.queue_declare("q", durable=True)
    channel.basic_publish("", "q", b"kept", PERSISTENT)
    channel.basic_publish("", "q", b"transient")
    state = any_server.sim("timeline", {fault: "nodes.rabbit", "for": "1h"})
    assert state["nodes"][0]["state"] == "down"
    with pytest.raises(error):
        channel.connection.sleep(PATIENCE_S)
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", any_server.port))
    any_server.advance("61min")
    channel = any_server.channel()
    assert survivors in (None, depth(channel, "q"))
    assert channel.basic_get("q")[2] == b"kept"


def test_a_frozen_node_reads_nothing_until_it_thaws(any_server):
    channel = any_server.channel()
    channel.queue_declare("q", durable=True)
    any_server.sim("pause")
    any_server.sim("timeline", {"freeze": "nodes.rabbit", "for": "2s"})
    channel.basic_publish("", "q", b"x")
    state = any_server.advance("1s")
    assert (state["nodes"][0]["state"], state["memory_bytes"]) == ("silent", 0)
    any_server.advance("1s")
    assert channel.basic_get("q")[2] == b"x"


def test_a_power_cut_is_silent_until_the_power_returns(any_server):
    connection = any_server.connect()
    any_server.sim("timeline", {"power_off": "nodes.rabbit", "for": "1h"})
    assert any_server.advance("30min")["nodes"][0]["state"] == "silent"
    connection.process_data_events()
    any_server.advance("31min")
    with pytest.raises(pika.exceptions.StreamLostError):
        connection.sleep(PATIENCE_S)


def test_an_alarm_blocks_publishers_and_not_consumers(any_server):
    publisher, consumer = any_server.channel(), any_server.channel()
    told = watch_blocking(publisher.connection)
    publisher.queue_declare("q", durable=True)
    assert any_server.sim("timeline", {"alarm": "memory", "for": "1h"})["nodes"][0]["alarm"]
    publisher.basic_publish("", "q", b"x")
    wait_for(lambda: told() == ["blocked"])
    assert depth(consumer, "q") == 0
    any_server.advance("1h")
    wait_for(lambda: told() == ["blocked", "unblocked"])
    assert publisher.basic_get("q")[2] == b"x"


@pytest.mark.parametrize("resource", ["memory", "disk"])
def test_an_alarm_names_its_resource_and_its_node(any_server, resource):
    publisher, reasons = any_server.channel(), []
    publisher.connection.add_on_connection_blocked_callback(
        lambda _, frame: reasons.append(frame.method.reason)
    )
    *others, last = [node["name"] for node in any_server.sim("time")["nodes"]]
    any_server.sim("timeline", {"alarm": resource, "node": last, "for": "1h"})
    publisher.basic_publish("", "q", b"x")
    wait_for(lambda: publisher.connection.process_data_events() or reasons)
    assert reasons == [f"low on {resource}"]

    nodes = any_server.request("GET", "/api/nodes")[1]
    assert [(node["mem_alarm"], node["disk_free_alarm"]) for node in nodes] == [
        *[(False, False)] * len(others),
        (resource == "memory", resource == "disk"),
    ]
    health = any_server.request("GET", "/api/health/checks/alarms")[1]
    assert health["alarms"] == [{"node": f"rabbit@{last}", "resource": resource}]
    any_server.advance("1h")


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_full_broker_blocks_publishers_until_consumers_have_drained_it(serve, layout):
    server = serve("--memory-limit", "10kB", scenario="name: full\n" + LAYOUTS[layout])
    server.sim("pause")
    publisher, consumer = server.channel(), server.channel()
    told = watch_blocking(publisher.connection)
    consumer.queue_declare("q", durable=True)
    bodies = [b"%1000d" % number for number in range(20)]
    for body in bodies:
        publisher.basic_publish("", "q", body)
    wait_for(told)
    assert 10_000 < server.sim()["memory_bytes"] < 12_000
    deliveries = consumer.consume("q", auto_ack=True)
    assert [next(deliveries)[2] for _ in bodies] == bodies
    wait_for(lambda: told()[-1] == "unblocked")
    assert server.advance("1min")["memory_bytes"] == 0


def test_the_scenario_s_memory_limit_is_one_of_real_memory(serve):
    server = serve("--set", "broker.memory_limit=1MB")
    channel = server.channel()
    channel.queue_declare("q", durable=True)
    for _ in range(5):
        channel.basic_publish("", "q", b"x" * 500_000)
        channel.basic_get("q", auto_ack=True)
    state = server.advance("5s")
    assert (state["memory_limit_bytes"], state["nodes"][0]["alarm"]) == (1_000_000, False)


def test_a_quorum_queue_fails_over(serve):
    server = serve(scenario="cluster: {nodes: [a, b, c]}\nqueues: {q: {type: quorum, node: a}}")
    holder, other = server.channel("a"), server.channel("b")
    other.confirm_delivery()
    other.basic_publish("", "q", b"first")
    assert holder.basic_get("q")[2] == b"first"
    server.sim("timeline", {"crash": "nodes.a"})
    server.advance("1min")
    other.basic_publish("", "q", b"second")
    assert [other.basic_get("q")[2] for _ in range(2)] == [b"first", b"second"]


def test_the_file_s_timeline_is_played(serve):
    server = serve(scenario="timeline: [{at: 1h, stop: nodes.rabbit, for: 1h}]")
    states = [server.advance("45min")["nodes"][0]["state"] for _ in range(3)]
    assert states == ["running", "down", "running"]


def test_the_timeline_can_name_what_a_real_client_has_declared(server):
    channel = server.channel()
    for queue in ("a.b", "c"):
        channel.queue_declare(queue, durable=True)
        channel.basic_publish("", queue, b"x")
    server.sim("timeline", {"purge": "queues.a.b"})
    assert (depth(channel, "a.b"), depth(channel, "c")) == (0, 1)
    server.sim("timeline", {"at": "1h", "purge": "queues.*"})
    assert depth(channel, "c") == 1
    server.advance("1h")
    assert depth(channel, "c") == 0
    server.sim(
        "timeline", {"set": {"policies.p": {"pattern": "c", "definition": {"max-length": 0}}}}
    )
    channel.basic_publish("", "c", b"x")
    assert depth(channel, "c") == 0


def test_a_cluster_s_nodes_have_a_limit_of_connections_each(serve):
    server = serve(scenario="cluster: {nodes: [a, b]}\nbroker: {connection_max: 1}")
    first = server.connect("a")
    with pytest.raises(pika.exceptions.AMQPConnectionError, match="530"):
        server.connect("a")
    assert server.connect("b").is_open
    first.close()
    assert server.connect("a").is_open


@pytest.mark.parametrize("kind", ["classic", "quorum", "stream"])
def test_what_deleted_queues_leave_is_freed_while_their_packets_are_held(serve, kind):
    """Sanitizers tell if it is freed too soon."""
    server = serve(scenario="cluster: {nodes: [a, b, c], latency: 1us, fsync_time: 2us}")
    channel = server.channel("a")
    for number in range(150):
        if number % 50 == 30:
            server.sim("timeline", {"partition": [["a", "b"], ["c"]], "for": "3s"})
        if number % 50 == 49:
            server.advance("1min")
        arguments = {"x-queue-type": kind}
        assert channel.queue_declare("q", durable=True, arguments=arguments).method.queue == "q"
        channel.basic_publish("", "q", b"x", PERSISTENT)
        channel.queue_delete("q")
    assert server.advance("1min")["memory_bytes"] == 0
