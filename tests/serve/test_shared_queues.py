"""Real and simulated clients together, and the results that they leave."""

import csv
import json
import os
import subprocess

import pika
import pytest
from served import PATIENCE_S, wait_for

NODES = ["", "cluster: {nodes: [a, b, c]}\n"]


def results_of(server, folder):
    """Stopping also audits the ledger."""
    server.stop()
    run = json.loads((folder / "summary.json").read_text())["runs"][0]
    return {name: metric["value"] for name, metric in run["metrics"].items()}


def rows(file):
    with file.open() as lines:
        return list(csv.DictReader(lines))


@pytest.fixture
def recorded(serve, tmp_path):
    return lambda scenario: serve("-o", tmp_path / "out", "--no-plots", scenario=scenario)


@pytest.mark.parametrize("nodes", NODES)
def test_simulated_clients_do_what_they_do_in_a_run(serve, tmp_path, nodes):
    scenario = f"""{nodes}
duration: 1000s
replications: 1
queues: {{q: {{}}}}
producers: {{p: {{routing_key: q, rate: 1/s}}}}
consumers: {{c: {{queue: q, service: {{exponential: 0.5s}}, failure: {{chance: 10%}}}}}}
timeline: [{{at: 100s, crash: consumers.c, for: 1min}}]
"""
    server = serve("--until", "1000s", "-o", tmp_path / "out", "--no-plots", scenario=scenario)
    server.advance("1h")
    server.process.wait(PATIENCE_S)
    served = results_of(server, tmp_path / "out")
    command = [os.environ["BROKERSIM"], "run", "-", "--json"]
    run = json.loads(subprocess.check_output(command, input=scenario, text=True))["runs"][0]
    for name in ("total.completed", "total.latency_ms.mean", "queues.q.ready.mean"):
        assert served[name] == pytest.approx(run["metrics"][name]["value"], rel=1e-6)


@pytest.mark.parametrize("nodes", NODES)
def test_a_real_consumer_faces_a_simulated_burst(recorded, tmp_path, nodes):
    server = recorded(f"""{nodes}
queues: {{q: {{}}}}
producers: {{shop: {{routing_key: q, messages: 50, size: 100B, headers: {{kind: order}}}}}}
""")
    channel = server.channel()
    deliveries = channel.consume("q")
    for sequence in range(50):
        delivery, properties, body = next(deliveries)
        assert json.loads(body) == {"producer": "shop", "instance": 0, "sequence": sequence}
        assert (len(body), properties.headers) == (100, {"kind": "order"})
    channel.basic_ack(delivery.delivery_tag - 10, multiple=True)
    channel.basic_reject(delivery.delivery_tag, requeue=False)
    server.advance("1s")
    metrics = results_of(server, tmp_path / "out")
    assert metrics["consumers.real.completed"] == metrics["producers.shop.completed"] == 40
    assert (metrics["total.discarded"], metrics["total.unfinished"]) == (1, 9)


@pytest.mark.parametrize("nodes", NODES)
def test_a_simulated_consumer_retries_and_parks_a_real_message(recorded, tmp_path, nodes):
    server = recorded(f"""{nodes}
queues: {{q: {{}}, parked: {{}}}}
consumers:
  worker:
    queue: q
    service: 1min
    failure: {{chance: 100%}}
    on_failure: requeue
    give_up: {{after: 3, routing_key: parked, exchange: "", count: deliveries}}
""")
    channel = server.channel()
    sent = pika.BasicProperties(headers={"n": 1}, message_id="m", delivery_mode=2)
    channel.basic_publish("", "q", b"\xff real", sent)
    server.advance("4min")
    assert channel.basic_get("parked", auto_ack=True)[1:] == (sent, b"\xff real")
    assert server.advance("1min")["memory_bytes"] == 0
    metrics = results_of(server, tmp_path / "out")
    assert (metrics["consumers.worker.failed"], metrics["producers.real.completed"]) == (3, 1)


@pytest.mark.parametrize("nodes", NODES)
def test_a_simulated_consumer_answers_a_real_call(serve, nodes):
    server = serve(scenario=nodes + "queues: {q: {}}\nconsumers: {worker: {queue: q}}")
    channel = server.channel()
    replies = []
    channel.basic_consume("amq.rabbitmq.reply-to", lambda *got: replies.append(got[2]), True)
    call = pika.BasicProperties(reply_to="amq.rabbitmq.reply-to", correlation_id="call 7")
    channel.basic_publish("", "q", b"", call)
    wait_for(lambda: channel.connection.process_data_events() or replies)
    assert replies[0].correlation_id == "call 7"


@pytest.mark.parametrize("nodes", NODES)
def test_a_real_caller_may_have_its_reply_sent_to_any_queue(recorded, tmp_path, nodes):
    server = recorded(f"""{nodes}
queues: {{calls: {{}}, work: {{}}, log: {{type: stream}}, mine: {{}}}}
consumers: {{server: {{queue: calls}}, worker: {{queue: work}}}}
""")
    channel = server.channel()
    for queue in ("work", "log", "nowhere", "mine"):
        channel.basic_publish(
            "", "calls", b"", pika.BasicProperties(reply_to=queue, correlation_id=queue)
        )
    _, reply, body = next(channel.consume("mine", auto_ack=True, inactivity_timeout=PATIENCE_S))
    assert (reply.correlation_id, body) == ("mine", b"")
    server.advance("1min")
    results = results_of(server, tmp_path / "out")
    assert results["consumers.server.completed"] == 4
    assert results["consumers.worker.completed"] == results["queues.log.enqueued"] == 1


@pytest.mark.parametrize("reply_to", ["direct", "exclusive"])
def test_a_real_server_answers_simulated_calls(recorded, tmp_path, reply_to):
    server = recorded(f"""
queues: {{q: {{}}}}
producers:
  caller: {{routing_key: q, messages: 3, rpc: {{reply_to: {reply_to}, in_flight: 1, timeout: 1h}}}}
""")
    channel = server.channel()
    calls = channel.consume("q", auto_ack=True, inactivity_timeout=PATIENCE_S)
    for _ in range(3):
        call = next(calls)[1]
        answer = pika.BasicProperties(correlation_id=call.correlation_id)
        channel.basic_publish("", call.reply_to, b"done", answer)
    server.advance("2h")
    assert results_of(server, tmp_path / "out")["producers.caller.rpc_timeouts"] == 0


def test_a_direct_reply_crosses_a_cluster(recorded, tmp_path):
    server = recorded(NODES[1] + "queues: {q: {}}")
    caller, callee = server.channel("a"), server.channel("c")
    replies = []
    caller.basic_consume("amq.rabbitmq.reply-to", lambda *got: replies.append(got[3]), True)
    caller.basic_publish("", "q", b"", pika.BasicProperties(reply_to="amq.rabbitmq.reply-to"))
    callee.basic_publish("", next(callee.consume("q", auto_ack=True))[1].reply_to, b"answer")
    assert wait_for(lambda: caller.connection.process_data_events() or replies) == [b"answer"]
    assert server.advance("1min")["memory_bytes"] == 0
    metrics = results_of(server, tmp_path / "out")
    assert (metrics["total.completed"], metrics["total.lost"]) == (2, 0)


def test_a_shovel_carries_a_real_message_to_another_site(serve):
    server = serve(
        scenario="""
sites: [east, west]
queues: {orders: {}, orders@west: {}}
shovels:
  mover: {src-uri: "amqp://", src-queue: orders, dest-uri: "amqp://west", dest-queue: orders}
"""
    )
    east, west = server.channel("east"), server.channel("west")
    server.sim("timeline", {"cut": ["east", "west"], "for": "1h"})
    east.basic_publish("", "orders", b"x", pika.BasicProperties(message_id="m"))
    server.advance("30min")
    assert west.basic_get("orders")[0] is None
    server.advance("1h")
    _, properties, body = west.basic_get("orders")
    assert (properties.message_id, body) == ("m", b"x")


def test_what_real_clients_declare_is_in_the_results(recorded, tmp_path):
    server = recorded("name: real")
    channel = server.channel()
    channel.confirm_delivery()
    channel.exchange_declare("shop", "fanout")
    channel.queue_declare("orders", durable=True)
    channel.queue_bind("orders", "shop", "")
    for _ in range(3):
        channel.basic_publish("shop", "", b"x")
    channel.basic_publish("", "nowhere", b"x")
    server.advance("10d")
    channel.basic_ack(channel.basic_get("orders")[0].delivery_tag)
    server.advance("10d")
    folder = tmp_path / "out"
    metrics = results_of(server, folder)
    expected = {
        "producers.real.published": 4,
        "producers.real.confirmed": 4,
        "exchanges.shop.routed": 3,
        "queues.orders.enqueued": 3,
        "consumers.real.completed": 1,
        "total.unroutable": 1,
        "total.unfinished": 2,
    }
    assert {name: metrics[name] for name in expected} == expected
    assert metrics["total.latency_ms.max"] == pytest.approx(864e6, rel=0.01)
    assert [(row["source"], row["target"]) for row in rows(folder / "topology.csv")] == [
        ("producers.real", "exchanges.shop"),
        ("exchanges.shop", "queues.orders"),
        ("queues.orders", "consumers.real"),
    ]
    series = rows(folder / "timeseries.csv")
    ready = [float(row["value"]) for row in series if row["metric"] == "queues.orders.ready"]
    assert 500 <= len(ready) <= 1000
    assert (ready[len(ready) // 4], ready[-2]) == (3, 2)


def test_only_so_many_queues_have_metrics_of_their_own(recorded, tmp_path):
    server = recorded("name: many")
    channel = server.channel()
    for name in ["", "", *(f"q{number}" for number in range(202))]:
        channel.basic_publish("", channel.queue_declare(name, exclusive=True).method.queue, b"x")
    server.advance("1s")
    metrics = results_of(server, tmp_path / "out")
    assert (metrics["queues.amq.gen.enqueued"], metrics["queues.(others).enqueued"]) == (2, 3)


@pytest.mark.parametrize("nodes", ["name: lone", "cluster: {nodes: [rabbit, b, c]}"])
@pytest.mark.parametrize("fault", ["freeze", "power_off"])
def test_it_can_be_reset_and_ended_in_the_middle_of_a_fault(recorded, tmp_path, nodes, fault):
    server = recorded(nodes)
    for _ in range(2):
        server.sim("reset")
        channel = server.channel()
        for kind in ("classic", "quorum"):
            channel.queue_declare(kind, durable=True, arguments={"x-queue-type": kind})
            channel.basic_publish("", kind, b"held")
            wait_for(lambda kind=kind, channel=channel: channel.basic_get(kind)[0])
        channel.queue_declare("", exclusive=True)
        channel.tx_select()
        channel.basic_publish("", "classic", b"uncommitted")
        server.sim("timeline", {fault: "nodes.rabbit"})
    assert results_of(server, tmp_path / "out")["producers.real.published"] == 3
    (mark,) = rows(tmp_path / "out/timeline.csv")
    assert float(mark["until_s"]) >= float(mark["at_s"])


def test_a_federated_exchange_follows_a_real_client_s_binding(serve):
    server = serve(
        scenario="""
sites: [east, west]
exchanges: {events: {type: topic}, events@west: {type: topic}}
upstreams: {origin: {uri: "amqp://west"}}
policies: {federate: {pattern: events, definition: {federation-upstream: origin}}}
"""
    )
    east, west = server.channel("east"), server.channel("west")
    queue = east.queue_declare("", exclusive=True).method.queue
    east.queue_bind(queue, "events", "order.*")
    server.advance("1min")
    for key in ("stock.low", "order.paid"):
        west.basic_publish("events", key, key)
    server.advance("1min")
    _, properties, body = east.basic_get(queue)
    assert body == b"order.paid"
    assert "x-received-from" in properties.headers
