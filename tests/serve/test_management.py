"""The management API: against a real node's answers, and where it has rules of its own."""

import json
import os
import subprocess
from urllib.parse import quote

import pytest
from management_cases import GET, MESSAGE, RECORDING, Conversation
from served import wait_for

# What RabbitMQ reports of its own processes, disks and sockets, and who last changed a thing.
NOT_SIMULATED = """
    cached_segments consumer_capacity consumer_utilisation deliveries garbage_collection
    head_message_timestamp idle_since incoming internal_owner memory message_bytes_dlx
    message_bytes_paged_out message_bytes_persistent message_bytes_ram messages_dlx
    messages_paged_out messages_persistent messages_ram messages_ready_high messages_ready_normal
    messages_ready_ram messages_ready_returned messages_unacknowledged_ram open_files outgoing
    peer_cert_issuer peer_cert_subject peer_cert_validity pending_raft_commands publishers publishes
    readers recv_cnt recv_oct recv_oct_details reductions reductions_details segments send_cnt
    send_oct send_oct_details send_pend ssl_cipher ssl_hash ssl_key_exchange ssl_protocol
    storage_version user_who_performed_action
"""
# These differ from run to run.
OF_THIS_RUN = {"connected_at", "peer_port", "port", "recv_oct", "send_oct"}
OWN_WORDING = ('"read": "("', '"zz": 1')


def differences(real, ours, path):
    if isinstance(real, dict) and isinstance(ours, dict):
        for key in real.keys() - OF_THIS_RUN - (set(NOT_SIMULATED.split()) - ours.keys()):
            yield from differences(real[key], ours.get(key, "(missing)"), f"{path}: {key}")
    elif isinstance(real, list) and isinstance(ours, list) and len(real) == len(ours):
        for real_item, our_item in zip(real, ours, strict=True):
            yield from differences(real_item, our_item, path)
    elif real != ours:
        yield f"{path}: {ours!r} should be {real!r}"


def in_order(body):
    """RabbitMQ exports in the order of its tables."""
    if not isinstance(body, dict) or "rabbit_version" not in body:
        return body
    lists = {key: items for key, items in body.items() if isinstance(items, list)}
    return body | {
        key: sorted(items, key=lambda it: it.get("name") or it["destination"])
        for key, items in lists.items()
    }


def test_the_answers_are_those_of_rabbitmq(server):
    talk = Conversation(server.port, server.http_port, settle=lambda: settle(server))
    found = []
    for real, ours in zip(json.loads(RECORDING.read_text()), talk.play(), strict=True):
        if any(mark in real["request"] for mark in OWN_WORDING):
            del real["body"]["reason"]
        real["body"], ours["body"] = in_order(real["body"]), in_order(ours["body"])
        found += differences(real, ours, real["request"])
    assert not found, "\n".join(found)


def settle(server):
    wait_for(lambda: get(server, "queues/cases/q")["message_stats"]["deliver"] == 3)
    server.advance("16s")


def get(server, path):
    status, body = server.request("GET", f"/api/{path}")
    assert status == 200, body
    return body


def put(server, path, body=None):
    assert server.request("PUT", f"/api/{path}", body or {})[0] in {201, 204}


def publish(server, key, **fields):
    body = MESSAGE | {"routing_key": key} | fields
    return server.request("POST", "/api/exchanges/%2F/amq.default/publish", body)


def test_everything_needs_a_login_and_the_rest_is_a_clear_404(server):
    for path in ("/api/overview", "/api/health/checks/alarms", "/api/shovels", "/sim/time"):
        assert server.request("GET", path, login=None)[0] == 401
    status, body = server.request("GET", "/api/shovels")
    assert (status, body["error"]) == (404, "Object Not Found")
    assert "docs/management-api.md" in body["reason"]
    assert server.request("POST", "/api/overview", {})[0] == 405


def test_any_name_stays_itself_unless_it_is_too_long_for_amqp(server):
    name = 'é/ +%?#"<b>\\'
    put(server, f"queues/%2F/{quote(name, safe='')}")
    assert publish(server, name) == (200, {"routed": True})
    assert server.channel().basic_get(name)[2] == b"hi"
    assert [queue["name"] for queue in get(server, "queues")] == [name]
    assert server.request("PUT", "/api/queues/%2F/" + "x" * 256, {})[0] == 400
    assert publish(server, "x" * 256)[0] == 400
    assert publish(server, name, properties={"headers": {"x" * 256: 1}})[0] == 400


def test_bindings_that_differ_in_their_arguments_are_told_apart(server):
    put(server, "queues/%2F/q")
    path = "/api/bindings/%2F/e/amq.headers/q/q"
    for colour in ("red", "blue"):
        server.request("POST", path, {"routing_key": "a b~/", "arguments": {"colour": colour}})
    red = server.request("GET", path)[1][0]["properties_key"]
    assert server.request("DELETE", f"{path}/{quote(red, safe='')}")[0] == 204
    assert [it["arguments"] for it in server.request("GET", path)[1]] == [{"colour": "blue"}]


DEFINITIONS = {
    "users": [{"name": "u", "password": "p", "tags": ["management"]}],
    "vhosts": [{"name": "v", "metadata": {"default_queue_type": "quorum"}}],
    "permissions": [{"user": "u", "vhost": "v", "configure": "", "write": "", "read": ".*"}],
    "policies": [{"name": "p", "vhost": "v", "pattern": "q", "definition": {"max-length": 3}}],
    "exchanges": [{"name": "x", "vhost": "v", "type": "topic"}],
    "queues": [{"name": "q", "vhost": "v"}],
    "bindings": [{"source": "x", "vhost": "v", "destination": "q", "destination_type": "queue"}],
}


@pytest.mark.parametrize(
    ("section", "change", "reason"),
    [
        ("permissions", {"user": "nobody"}, "vhost_or_user_not_found"),
        ("exchanges", {"name": "later", "type": "x-delayed-message"}, "--delay-plugin"),
        ("policies", {"pattern": "("}, "regular expression"),
        ("queues", {"name": "r", "arguments": {"x-max-priority": 1}}, "x-max-priority"),
        ("bindings", {"destination": "absent"}, "absent"),
    ],
)
def test_a_bad_import_changes_nothing(server, section, change, reason):
    before = get(server, "definitions")
    bad = DEFINITIONS | {section: [*DEFINITIONS[section], DEFINITIONS[section][0] | change]}
    status, body = server.request("POST", "/api/definitions", bad)
    assert status == 400
    assert reason in body["reason"]
    assert get(server, "definitions") == before


def test_an_import_says_what_of_it_has_no_effect(serve, tmp_path):
    with (tmp_path / "notes").open("w") as notes:
        server = serve(stderr=notes)
    cap = {"pattern": "q", "definition": {"max-length": 1}, "priority": 0, "apply-to": "queues"}
    kept = {"vhost": "v", "name": "cap", "component": "operator_policy", "value": cap}
    others = [kept | {"component": kind, "value": {}} for kind in ("shovel", "vhost-limits")]
    for _ in range(2):
        body = DEFINITIONS | {"parameters": [*others, kept]}
        assert server.request("POST", "/api/definitions", body)[0] == 204
    assert get(server, "queues/v/q")["operator_policy"] == "cap"
    assert get(server, "parameters") == get(server, "parameters/operator_policy/v") == [kept]
    assert get(server, "parameters/shovel") == get(server, "vhost-limits") == []
    said = (tmp_path / "notes").read_text()
    assert (said.count("shovels"), said.count("limits")) == (1, 1)


def test_an_export_comes_back_the_same_by_the_api_and_by_a_file(server, serve, tmp_path):
    assert server.request("POST", "/api/definitions", DEFINITIONS)[0] == 204
    queue = get(server, "queues/v/q")
    assert (queue["type"], queue["policy"]) == ("quorum", "p")
    export = get(server, "definitions")
    server.sim("reset")
    assert server.request("POST", "/api/definitions", export)[0] == 204
    assert get(server, "definitions") == export
    (tmp_path / "export.json").write_text(json.dumps(export))
    assert get(serve(tmp_path / "export.json"), "definitions") == export


BUSY = """
queues: {work: {}}
producers: {shop: {routing_key: work, rate: 20/s, arrivals: constant}}
consumers: {worker: {queue: work, count: 2, prefetch: 5, service: 10ms}}
"""


def test_simulated_clients_show_with_their_rates_and_history(serve, tmp_path):
    server = serve(scenario=BUSY)
    server.sim("pause")
    server.advance("1min")
    connections = get(server, "connections")
    names = sorted(it["user_provided_name"] for it in connections)
    assert names == ["consumers.worker", "consumers.worker", "producers.shop"]
    assert [it["prefetch_count"] for it in get(server, "consumers")] == [5, 5]
    assert server.request("DELETE", "/api/connections/" + quote(connections[0]["name"]))[0] == 400

    acks = get(server, "overview?msg_rates_age=30&msg_rates_incr=10")["message_stats"][
        "ack_details"
    ]
    assert acks["rate"] == pytest.approx(20, abs=0.3)
    counts = [it["sample"] for it in acks["samples"]]
    assert [counts[0] - count for count in counts] == [0, 200, 400, 600]

    url = server.urls["http_url"].replace("//", "//guest:guest@")
    capture = [os.environ["BROKERSIM"], "capture", "--url", url, "-o", tmp_path / "seen"]
    subprocess.run(capture, check=True, capture_output=True)
    assert "prefetch: 5" in (tmp_path / "seen" / "scenario.yaml").read_text()


def test_history_shows_what_expired_while_the_clock_was_moved(server):
    server.sim("pause")
    put(server, "queues/%2F/q", {"arguments": {"x-message-ttl": 60_000}})
    publish(server, "q")
    server.advance("2min")
    samples = get(server, "queues/%2F/q?lengths_age=100&lengths_incr=5")["messages_details"]
    assert [it["sample"] for it in samples["samples"]] == [0] * 12 + [1] * 9


def test_counters_begin_again_with_a_new_queue_of_the_same_name(server):
    put(server, "queues/%2F/q")
    publish(server, "q")
    assert get(server, "queues/%2F/q")["message_stats"]["publish"] == 1
    server.request("DELETE", "/api/queues/%2F/q")
    put(server, "queues/%2F/q")
    assert "message_stats" not in get(server, "queues/%2F/q")
    put(server, "queues/%2F/q")
    churn = get(server, "overview")["churn_rates"]
    assert [churn[f"queue_{what}"] for what in ("declared", "created", "deleted")] == [3, 2, 1]


@pytest.mark.parametrize("kind", ["classic", "quorum"])
def test_it_tells_the_single_active_consumer_from_those_that_wait(server, kind):
    channel = server.channel()
    arguments = {"x-single-active-consumer": True, "x-queue-type": kind}
    channel.queue_declare("q", durable=True, arguments=arguments)
    for tag in "ab":
        channel.basic_consume("q", print, consumer_tag=tag)
    assert [it["activity_status"] for it in get(server, "consumers")] == [
        "single_active",
        "waiting",
    ]
    channel.basic_cancel("a")
    assert get(server, "queues/%2F/q")["single_active_consumer_tag"] == "b"


def test_a_cluster_shows_its_faults_and_answers_while_it_can(serve):
    server = serve(scenario="cluster: {nodes: [a, b, c]}")
    put(server, "queues/%2F/q", {"durable": True, "arguments": {"x-queue-type": "quorum"}})
    put(server, "queues/%2F/far", {"durable": True, "node": "rabbit@c"})
    for key in ("q", "far"):
        assert publish(server, key) == (200, {"routed": True})
        for _ in range(2):
            assert len(server.request("POST", f"/api/queues/%2F/{key}/get", GET)[1]) == 1
    assert server.request("GET", "/api/health/checks/node-is-quorum-critical")[0] == 200

    server.sim("timeline", {"crash": "nodes.c"})
    server.advance("1min")
    assert [it["running"] for it in get(server, "nodes")] == [True, True, False]
    assert get(server, "queues/%2F/far")["state"] == "down"
    queue = get(server, "queues/%2F/q")
    assert (len(queue["members"]), sorted(queue["online"])) == (3, ["rabbit@a", "rabbit@b"])
    assert server.request("GET", "/api/health/checks/node-is-quorum-critical")[0] == 503
    assert publish(server, "q")[0] == 200

    server.sim("timeline", {"crash": "nodes.a"})
    assert publish(server, "q")[0] == 503
    assert server.request("PUT", "/api/queues/%2F/new", {})[0] == 503


def test_a_request_waits_for_an_election(serve):
    server = serve(scenario="cluster: {nodes: [a, b, c]}")
    put(server, "queues/%2F/q", {"durable": True, "arguments": {"x-queue-type": "quorum"}})
    assert get(server, "queues/%2F/q")["leader"] == "rabbit@a"
    server.sim("speed", {"speed": 1e-6})
    server.sim("timeline", {"crash": "nodes.a"})
    assert publish(server, "q") == (200, {"routed": True})
    put(server, "queues/%2F/new", {"durable": True})


def test_an_alarm_fails_the_health_check_and_refuses_a_publish(server):
    server.sim("timeline", {"alarm": "memory", "for": "1h"})
    status, body = server.request("GET", "/api/health/checks/alarms")
    assert (status, body["alarms"][0]["node"]) == (503, "rabbit@rabbit")
    assert publish(server, "q")[0] == 503
    server.advance("1h")
    assert get(server, "health/checks/alarms") == {"status": "ok"}
