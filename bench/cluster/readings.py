"""The figures that only a node can give."""

import json
import re
from datetime import datetime

from nodes import Node

ALARM = re.compile(
    r"^(\S+ \S+) .* (memory|disk) resource limit alarm (set|cleared) on node (\S+?)\.?$",
    re.MULTILINE,
)


def leaders(node: Node) -> int:
    count = node.require(
        "length([Q || Q <- rabbit_amqqueue:list_by_type(rabbit_quorum_queue),"
        "{_, leader, _} <- ets:lookup(ra_state, element(1, amqqueue:get_pid(Q)))])"
    )
    return int(count)


def connections(node: Node) -> int:
    return int(node.require("length(rabbit_networking:local_connections())"))


def held_dead_letters(node: Node) -> dict[str, int]:
    """For each quorum queue of the cluster, those that wait for their target."""
    found = node.require(
        "Held = fun(Q) -> {ok, {_, {Count, _}}, _} = "
        "ra:leader_query(amqqueue:get_pid(Q), fun rabbit_fifo:query_stat_dlx/1, 30000), Count end,"
        "Pairs = [{element(4, amqqueue:get_name(Q)), Held(Q)} || "
        "Q <- rabbit_amqqueue:list_by_type(rabbit_quorum_queue)],"
        "binary_to_list(binary:encode_hex(rabbit_json:encode(maps:from_list(Pairs))))"
    )
    return dict(json.loads(bytes.fromhex(found.strip('"'))))


def log_of(node: Node) -> str:
    return (node.folder / "log" / f"{node.name}.log").read_text()


def alarm_seconds(log: str, name: str, deaths: list[float], start: float, end: float) -> float:
    """The time with an alarm of the node's own, between two Unix times. A death ends any alarm."""
    changes = [
        (datetime.fromisoformat(when).timestamp(), resource, change == "set")
        for when, resource, change, node in ALARM.findall(log)
        if node == name
    ]
    changes += [(at, resource, False) for at in [*deaths, end] for resource in ("memory", "disk")]
    total, last = 0.0, start
    is_set: dict[str, bool] = {}
    for when, resource, value in sorted(changes):
        now = min(max(when, start), end)
        total += now - last if any(is_set.values()) else 0
        last, is_set[resource] = now, value
    return total
