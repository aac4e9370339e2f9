"""The clock's controls under /sim/."""

import threading
import time
from datetime import datetime, timedelta, timezone

import pika
import pytest
from served import PATIENCE_S, wait_for

CLUSTER = ("--set", "cluster.nodes=[a, b, c]")
BUSY = """
queues: {q: {}}
producers: {p: {routing_key: q, rate: 1000/s}}
consumers: {c: {queue: q, service: 0.1ms}}
"""


def declare_delay(channel, name, ttl_ms):
    arguments = {"x-dead-letter-exchange": "", "x-dead-letter-routing-key": "due"}
    channel.queue_declare("due", durable=True)
    channel.queue_declare(name, durable=True, arguments={**arguments, "x-message-ttl": ttl_ms})


def drain(channel, queue):
    return list(iter(lambda: channel.basic_get(queue, auto_ack=True)[2], None))


def test_a_ttl_runs_out_by_the_wall_clock(server):
    channel = server.channel()
    declare_delay(channel, "wait", 30)
    channel.basic_publish("", "wait", b"soon")
    assert next(channel.consume("due", inactivity_timeout=PATIENCE_S))[2] == b"soon"


def test_a_paused_clock_moves_only_by_advances(server):
    channel = server.channel()
    declare_delay(channel, "wait", 1000)
    start = server.sim("pause")["time_s"]
    channel.basic_publish("", "wait", b"x")
    assert server.advance("999ms")["time_s"] == pytest.approx(start + 0.999, abs=2e-6)
    assert drain(channel, "due") == []
    state = server.advance(0.001)
    assert drain(channel, "due") == [b"x"]
    assert state["paused"]
    assert server.sim() == state | {"memory_bytes": 0}
    server.sim("resume")
    wait_for(lambda: server.sim()["time_s"] > state["time_s"])


def test_an_advance_takes_what_was_sent_and_fires_it_in_order(server):
    channel = server.channel()
    for minutes in (3, 1, 2):
        declare_delay(channel, f"wait {minutes}", minutes * 60_000)
    for minutes in (3, 1, 2):
        for _ in range(100):
            channel.basic_publish("", f"wait {minutes}", str(minutes))
    server.advance("3min")
    assert drain(channel, "due") == [b"1"] * 100 + [b"2"] * 100 + [b"3"] * 100


def test_an_advance_times_out_a_consumer_and_spares_its_connection(server):
    connection = server.connect(heartbeat=60)
    channel = connection.channel()
    channel.queue_declare("q", durable=True)
    channel.basic_publish("", "q", b"x")
    next(channel.consume("q"))
    server.advance("3650d")
    with pytest.raises(pika.exceptions.ChannelClosedByBroker, match=r"406.*timed out"):
        channel.queue_declare("q", passive=True)
    assert connection.channel().basic_get("q")[0].redelivered


def test_an_advance_ends_a_delay(serve):
    server = serve("--delay-plugin")
    channel = server.channel()
    channel.exchange_declare("later", "x-delayed-message", arguments={"x-delayed-type": "fanout"})
    channel.queue_declare("q", durable=True)
    channel.queue_bind("q", "later")
    channel.basic_publish("later", "", b"x", pika.BasicProperties(headers={"x-delay": 86_400_000}))
    server.advance("23h")
    assert drain(channel, "q") == []
    server.advance("1h")
    # This pika would read a negative number of 64 bits as unsigned.
    assert channel.basic_get("q")[1].headers == {"x-delay": -86_400_000}


def test_dates_begin_as_real_ones_and_move_with_the_clock(server):
    before = datetime.now(timezone.utc).replace(tzinfo=None) - timedelta(seconds=1)
    server.sim("reset")
    channel = server.channel()
    declare_delay(channel, "wait", 86_400_000)
    channel.basic_publish("", "wait", b"x")
    shown = datetime.fromisoformat(server.advance("2d")["date"].rstrip("Z"))
    death = channel.basic_get("due")[1].headers["x-death"][0]["time"].replace(tzinfo=None)
    after = datetime.now(timezone.utc).replace(tzinfo=None)
    assert before <= death - timedelta(days=1) <= after
    assert before <= shown - timedelta(days=2) <= after


def test_speed(server):
    began = time.monotonic()
    start = server.sim("speed", {"speed": 100_000})["time_s"]
    passed = wait_for(lambda: (now := server.sim()["time_s"] - start) > 3600 and now)
    assert passed <= 100_000 * (time.monotonic() - began)


@pytest.mark.parametrize("kind", ["classic", "quorum", "stream"])
def test_a_paused_cluster_still_answers(serve, kind):
    server = serve(*CLUSTER)
    start = server.sim("pause")["time_s"]
    publisher, consumer = server.channel("a"), server.channel("c")
    publisher.queue_declare("q", durable=True, arguments={"x-queue-type": kind})
    publisher.confirm_delivery()
    consumer.basic_qos(prefetch_count=1)
    consumer.basic_consume("q", lambda *_: consumer.stop_consuming())
    publisher.basic_publish("", "q", b"x", pika.BasicProperties(delivery_mode=2))
    consumer.start_consuming()
    assert start < server.sim()["time_s"] < start + 0.2


@pytest.mark.parametrize("way_out", ["pause", "reset"])
def test_sockets_are_served_during_an_endless_advance(serve, way_out):
    server = serve(scenario=BUSY)
    channel = server.channel()
    advance = threading.Thread(target=server.advance, args=["3650d"])
    advance.start()
    wait_for(lambda: server.sim()["time_s"] > 2)
    assert channel.queue_declare("q", passive=True).method.consumer_count == 1
    assert server.sim(way_out)["time_s"] < 86_400
    advance.join()


def test_what_a_high_speed_has_left_undone_is_given_up(serve):
    server = serve(scenario=BUSY)
    server.sim("speed", {"speed": 1_000_000})
    wait_for(lambda: server.sim()["time_s"] > 2)
    server.sim("speed", {"speed": 1})
    state = server.sim("pause")
    assert server.sim()["time_s"] == state["time_s"]


def test_a_reset_gives_the_file_s_broker_again(serve):
    server = serve(scenario="queues: {written: {}}")
    channel = server.channel()
    channel.queue_declare("declared", durable=True)
    channel.basic_publish("", "written", b"x")
    server.sim("pause")
    server.advance("1d")
    state = server.sim("reset")
    assert (state["paused"], state["memory_bytes"]) == (False, 0)
    assert state["time_s"] < 86_400
    with pytest.raises(pika.exceptions.ConnectionClosedByBroker):
        channel.connection.sleep(PATIENCE_S)
    channel = server.channel()
    assert channel.queue_declare("written", passive=True).method.message_count == 0
    with pytest.raises(pika.exceptions.ChannelClosedByBroker, match="404"):
        channel.queue_declare("declared", passive=True)


@pytest.mark.parametrize(
    ("path", "body"),
    [("", b'{"by": "1h"}'), ("", b'{\n\t"by":3600\n}\n'), ("", b"by: 60min"), ("?by=1h", None)],
)
def test_ways_to_write_a_request(server, path, body):
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    status, state = server.request("POST", "/sim/advance" + path, body, headers=form)
    assert status == 200
    assert 3600 <= state["time_s"] < 7200


@pytest.mark.parametrize(
    ("method", "route", "body", "status", "reason"),
    [
        ("POST", "advance", {}, 400, "by"),
        ("POST", "advance", {"by": "-1s"}, 400, "by"),
        ("POST", "advance", {"by": "soon"}, 400, "soon"),
        ("POST", "advance", {"by": "18263d"}, 400, "50 years"),
        ("POST", "advance", {"by": "1s", "bye": 1}, 400, "bye"),
        ("POST", "advance", b"{", 400, "the request"),
        ("POST", "advance", b"\xff", 400, "the request"),
        ("POST", "speed", {"speed": 0}, 400, "/sim/pause"),
        ("POST", "pause", {"for": "1s"}, 400, "for"),
        ("POST", "timeline", {"crash": "nodes.a"}, 400, "nodes.rabbit"),
        ("POST", "timeline", [{"stop": "nodes.rabbit"}, {"for": "1s"}], 400, "does nothing"),
        ("POST", "timeline", {"purge": "queues.none"}, 400, "matches nothing"),
        ("GET", "advance", None, 405, "POST"),
        ("POST", "rewind", None, 404, "/sim/advance"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(server, method, route, body, status, reason):
    answer = server.request(method, f"/sim/{route}", body)
    assert answer[0] == status
    assert reason in answer[1]["reason"]
    state = server.sim()
    assert (state["paused"], state["speed"], state["nodes"][0]["state"]) == (False, 1, "running")


@pytest.mark.parametrize("login", [None, "guest:wrong"])
def test_the_controls_need_a_login(server, login):
    assert server.request("POST", "/sim/pause", login=login)[0] == 401
    assert server.request("GET", "/sim/time", login=login)[0] == 401
    assert not server.sim()["paused"]
