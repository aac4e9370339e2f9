"""Observes RabbitMQ 3.13 under failure, and prints what happened. The tests do not run this.

observe.py PREFIX PORT EXPERIMENT

PREFIX is the installation. The nodes use the ten loopback ports from PORT.
"""

import itertools
import signal
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from nodes import Node, cluster
from pika_clients import (
    Consumer,
    Publisher,
    attempt,
    census,
    channel_on,
    declare,
    fill,
    longest_gap,
    publish,
    take_all,
)

AUTOMATIC = '{"ha-mode": "all", "ha-sync-mode": "automatic"}'
QUORUM = {"x-queue-type": "quorum"}
RUNS = 3


class Traffic:
    """A publisher and a consumer on each of the given nodes."""

    def __init__(self, queue: str, senders: list[Node], takers: list[Node], rate: float) -> None:
        self.queue = queue
        self.consumers = [Consumer(node, queue) for node in takers]
        self.publishers = [Publisher(node, queue, rate) for node in senders]

    def report(self, fault_at: float, survivor: Node) -> None:
        for publisher in self.publishers:
            publisher.is_paused = True
        time.sleep(1)
        for client in [*self.publishers, *self.consumers]:
            endings = [(round(at - fault_at, 2), why) for at, why in client.endings]
            client.close()
            print(f"  {self.queue} {type(client).__name__} {client.node.port} {endings}")
        deliveries = sorted(each for one in self.consumers for each in one.deliveries)
        seen = Counter(body for _, body, _ in deliveries)
        with channel_on(survivor) as channel:
            left = {body for body, _ in take_all(channel, self.queue)}
        for one in self.publishers:
            missing = [n for n in one.confirmed if one.body(n) not in seen.keys() | left]
            print(
                f"  {one.node.port}: sent {len(one.sent)}, confirmed {len(one.confirmed)},"
                f" nacked {len(one.nacked)}, confirmed but missing {len(missing)},"
                f" gap {longest_gap(sorted(one.confirmed.values()), fault_at)}"
            )
        print(
            f"  gap in deliveries {longest_gap([at for at, _, _ in deliveries], fault_at)},"
            f" duplicates {len(deliveries) - len(seen)}, left {len(left)},"
            f" flagged {sum(flag for _, _, flag in deliveries)}"
        )


def failover(start: Any) -> None:
    """A mirrored queue's master or mirror goes down under traffic."""
    with start() as (nodes, _):
        for run in range(RUNS):
            for fall in (Node.crash, Node.stop):
                homes = {f"master-{fall.__name__}{run}": 0, f"mirror-{fall.__name__}{run}": 1}
                for queue, home in homes.items():
                    nodes[0].set_policy(queue, AUTOMATIC)
                    declare(nodes[home], queue)
                quorum = f"quorum-{fall.__name__}{run}"
                declare(nodes[0], quorum, arguments=QUORUM)
                traffic = [Traffic(queue, nodes[1:], nodes, 30) for queue in [*homes, quorum]]
                time.sleep(2)
                print("before", nodes[1].describe(next(iter(homes))))
                fault_at = time.monotonic()
                fall(nodes[0])
                time.sleep(3)
                for each in traffic:
                    each.report(fault_at, nodes[1])
                print("after", nodes[1].describe(next(iter(homes))))
                nodes[0].start()


def unsynchronised(start: Any) -> None:
    """100 messages come before the mirrors and 50 after. Then the master goes down."""
    policies = {
        "manual": '{"ha-mode": "all"}',
        "automatic": AUTOMATIC,
        "always": '{"ha-mode": "all", "ha-promote-on-shutdown": "always"}',
        "when-synced": '{"ha-mode": "all", "ha-promote-on-failure": "when-synced"}',
        "drained": '{"ha-mode": "all"}',
        "two": '{"ha-mode": "exactly", "ha-params": 2, "ha-sync-mode": "automatic"}',
    }
    with start() as (nodes, _), ThreadPoolExecutor(len(policies)) as pool:
        for fall in (Node.crash, Node.stop):
            queues = [f"{name}-{fall.__name__}" for name in policies]
            for queue, policy in zip(queues, policies.values(), strict=True):
                declare(nodes[0], queue)
                fill(nodes[0], queue, 100)
                nodes[0].set_policy(queue, policy)
                time.sleep(1)
                fill(nodes[0], queue, 50)
            with channel_on(nodes[0]) as channel:
                for _ in range(100):
                    channel.basic_get(f"drained-{fall.__name__}", auto_ack=True)
            time.sleep(1)
            print({queue: nodes[1].describe(queue) for queue in queues})
            fall(nodes[0])
            time.sleep(2)
            print({queue: nodes[1].describe(queue) for queue in queues})
            print(dict(zip(queues, pool.map(partial(census, nodes[1]), queues), strict=True)))
            fill(nodes[1], queues[4], 10)
            nodes[0].start()
            time.sleep(2)
            print("back", {queue: nodes[1].describe(queue) for queue in queues})
            print({queue: census(nodes[1], queue) for queue in queues})


def synchronisation(start: Any) -> None:
    """How long confirms stop while a backlog of 50,000 messages goes to two new mirrors."""
    with start() as (nodes, _):
        for run in range(RUNS):
            queue = f"backlog{run}"
            declare(nodes[0], queue)
            fill(nodes[0], queue, 50_000)
            publisher = Publisher(nodes[0], queue, 50)
            time.sleep(2)
            began = time.monotonic()
            nodes[0].set_policy(queue, AUTOMATIC)
            time.sleep(12)
            publisher.close()
            print(
                longest_gap(sorted(publisher.confirmed.values()), began), nodes[0].describe(queue)
            )


def home_down(start: Any) -> None:
    """Queues without mirrors, seen from another node."""

    def send(channel: Any, queue: str) -> None:
        channel.confirm_delivery()
        publish(channel, queue, "", mandatory=True)

    def send_by_binding(channel: Any, queue: str) -> None:
        channel.confirm_delivery()
        channel.basic_publish("amq.direct", queue, "", mandatory=True)

    with start() as (nodes, _):
        for fall in (Node.crash, Node.stop):
            queues = {f"durable-{fall.__name__}": True, f"transient-{fall.__name__}": False}
            for queue, durable in queues.items():
                declare(nodes[0], queue, durable=durable)
                with channel_on(nodes[0]) as channel:
                    channel.queue_bind(queue, "amq.direct")
            traffic = [Traffic(queue, nodes[1:2], nodes[2:], 50) for queue in queues]
            time.sleep(2)
            fault_at = time.monotonic()
            fall(nodes[0])
            time.sleep(2)
            for queue, durable in queues.items():
                print(queue, "publish", attempt(nodes[1], partial(send, queue=queue)))
                print(queue, "bound", attempt(nodes[1], partial(send_by_binding, queue=queue)))
                print(queue, "get", census(nodes[1], queue))
                redeclare = partial(declare_on, queue=queue, durable=durable)
                print(queue, "declare", attempt(nodes[1], redeclare))
            nodes[0].start()
            for each in traffic:
                each.report(fault_at, nodes[1])


def declare_on(channel: Any, queue: str, durable: bool = True) -> None:
    channel.queue_declare(queue, durable=durable)


def ram_nodes(start: Any) -> None:
    """The only disc node is down."""
    changes: dict[str, Callable[[Any], Any]] = {
        "durable queue": partial(declare_on, queue="new"),
        "transient queue": partial(declare_on, queue="brief", durable=False),
        "exchange": lambda channel: channel.exchange_declare("x", durable=True),
        "binding": lambda channel: channel.queue_bind("old", "amq.direct"),
        "publish": lambda channel: publish(channel, "new", ""),
    }
    with start(ram=(1, 2)) as (nodes, _):
        for fall in (Node.crash, Node.stop):
            print(fall.__name__, nodes[1].evaluate("rabbit_mnesia:cluster_nodes(disc)"))
            declare(nodes[1], "old")
            fill(nodes[1], "old", 10)
            fall(nodes[0])
            time.sleep(2)
            for name, change in changes.items():
                print(name, attempt(nodes[1], change))
            nodes[2].stop()
            nodes[2].launch()
            print("a RAM node boots beside a RAM node:", nodes[2].boots_within(40))
            print(nodes[2].output()[-400:])
            nodes[2].crash()
            nodes[1].stop()
            nodes[1].launch()
            print("a RAM node boots alone:", nodes[1].boots_within(40), nodes[1].output()[-400:])
            nodes[1].crash()
            for node in nodes:
                node.start()
            print({queue: census(nodes[1], queue) for queue in ("old", "new")})


def boot_order(start: Any) -> None:
    """All nodes go down in turn, and the first to have gone comes back first."""
    with start() as (nodes, _):
        for fall in (Node.stop, Node.crash):
            for node in nodes:
                fall(node)
                time.sleep(1)
            nodes[0].launch()
            print(fall.__name__, "the first boots alone:", nodes[0].boots_within(45))
            nodes[2].launch()
            print("the last boots:", nodes[2].boots_within(60))
            print("and then the first:", nodes[0].boots_within(60))
            nodes[1].start()


def partition(handling: str, start: Any, size: int = 3) -> None:
    """The master's node is cut off for 100 s. All nodes have a publisher, the others a consumer."""
    with start(f"cluster_partition_handling = {handling}", size=size, proxied=True) as (
        nodes,
        proxy,
    ):
        for run in range(2):
            queue = f"parted{run}"
            nodes[0].set_policy(queue, AUTOMATIC)
            declare(nodes[0], queue)
            traffic = Traffic(queue, nodes, nodes[1:], 5)
            time.sleep(3)
            fault_at = time.monotonic()
            proxy.sides = [{0}]
            status = "{rabbit:is_running(), rabbit_node_monitor:partitions()}"
            states: list[str] = []
            while (elapsed := time.monotonic() - fault_at) < 140:
                if elapsed > 100:
                    proxy.sides = []
                now = [node.evaluate(status) + node.describe(queue)[:70] for node in nodes]
                if now != states:
                    states = now
                    print(f"{elapsed:.0f} s", states)
                time.sleep(1)
            traffic.report(fault_at, nodes[1])
            print("waiting on a:", attempt(nodes[0], partial(depth, queue=queue)))
            if handling == "ignore":
                nodes[0].stop()
                nodes[0].start()
                print("after its restart:", census(nodes[0], queue))


def depth(channel: Any, queue: str) -> int:
    return int(channel.queue_declare(queue, passive=True).method.message_count)


def one_node(start: Any) -> None:
    """The delivery limit, syncs for each confirm, and what a crash takes from a classic queue."""
    with start(size=1) as ([node], _):
        declare(node, "poison", arguments=QUORUM)
        fill(node, "poison", 1)
        with channel_on(node) as channel:
            for _ in range(200):
                channel.basic_reject(channel.basic_get("poison")[0].delivery_tag)
                time.sleep(0.01)
        print("after 200 requeues:", census(node, "poison"))

        for version, size in itertools.product((1, 2), (100, 8192)):
            queue = f"synced-{version}-{size}"
            declare(node, queue, arguments={"x-queue-version": 2} if version == 2 else {})
            trace = node.folder / "trace"
            pid = (node.folder / "pid").read_text().strip()
            strace = ["strace", "-fqy", "-e", "fsync,fdatasync", "-o", str(trace), "-p", pid]
            with subprocess.Popen(strace) as tracer, channel_on(node) as channel:
                time.sleep(1)
                channel.confirm_delivery()
                for _ in range(200):
                    publish(channel, queue, "", size)
                tracer.terminate()
            files = (line.split(">")[0].split("/")[-1] for line in trace.read_text().splitlines())
            print(f"{queue}: syncs for 200 confirms:", Counter(files).most_common(3))

        for run in range(RUNS):
            queues = [f"{name}{run}" for name in ("fast", "slow", "confirmed", "drained")]
            for queue in queues:
                declare(node, queue)
            fill(node, queues[3], 5000)
            publishers = [
                Publisher(node, queues[0], 100, confirms=False),
                Publisher(node, queues[1], 2, confirms=False),
                Publisher(node, queues[2], 100),
            ]
            consumer = Consumer(node, queues[3])
            time.sleep(6)
            node.crash()
            for client in [*publishers, consumer]:
                client.close()
            node.start()
            for one in publishers:
                print(one.queue, "sent", len(one.sent), "kept", census(node, one.queue))
            waits = [at - publishers[2].sent[n - 1] for n, at in publishers[2].confirmed.items()]
            print(f"{len(waits)} confirms, median {statistics.median(waits) * 1000:.2f} ms")
            print("never delivered", 5000 - len(consumer.deliveries), census(node, queues[3]))


def buffers(start: Any) -> None:
    """When a classic queue writes of its own accord: each version, by count and by idle time."""
    rates = {"long": (1, 2000), "four": (1, 4), "six": (1, 6), "v2-long": (2, 250), "v2": (2, 4)}
    with start(size=1) as ([node], _):
        for run in range(2):
            publishers = []
            for name, (version, rate) in rates.items():
                arguments = {"x-queue-version": 2} if version == 2 else {}
                declare(node, f"{name}{run}", arguments=arguments)
                publishers.append(Publisher(node, f"{name}{run}", rate, confirms=False))
            time.sleep(20)
            node.crash()
            for one in publishers:
                one.close()
            node.start()
            for one in publishers:
                kept = attempt(node, partial(depth, queue=one.queue))
                print(one.queue, "sent", len(one.sent), "kept", kept)


EXPERIMENTS: dict[str, Callable[[Any], None]] = {
    **{
        each.__name__: each
        for each in (
            failover,
            unsynchronised,
            synchronisation,
            home_down,
            ram_nodes,
            boot_order,
            one_node,
            buffers,
        )
    },
    **{mode: partial(partition, mode) for mode in ("ignore", "pause_minority", "autoheal")},
    "autoheal_pair": partial(partition, "autoheal", size=2),
}

if __name__ == "__main__":
    if len(sys.argv) != 4 or sys.argv[3] not in EXPERIMENTS:
        sys.exit(f"{__doc__}EXPERIMENT is one of: {', '.join(EXPERIMENTS)}")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    EXPERIMENTS[sys.argv[3]](partial(cluster, Path(sys.argv[1]), int(sys.argv[2])))
