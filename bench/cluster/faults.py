"""Does to throwaway nodes what a scenario's timeline says."""

import contextlib
import itertools
import re
import signal
import threading
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import Any

from nodes import Node, Proxy

RESTARTS = ("stop", "crash")
OUTAGES = (*RESTARTS, "freeze")
ACTIONS = (*OUTAGES, "partition", "alarm", "drain", "rebalance")
# Erlang starts this many seconds into an outage, so that it takes no processor from the failover.
PREPARE_DELAY = 2.0
# RabbitMQ starts this many seconds before the outage is to end.
BOOT_LEAD = 3.5
SHORTEST_RESTART = 10.0


@dataclass(frozen=True)
class Fault:
    """Times are in seconds. Nodes are numbered in the scenario's order."""

    label: str
    at: float
    until: float
    node: int | None = None
    sides: list[list[int]] = field(default_factory=list)
    queues: list[str] = field(default_factory=list)

    @property
    def action(self) -> str:
        return self.label.split()[0]


def faults_of(entries: list[dict[str, Any]]) -> list[Fault]:
    """One for each node that is hit. Like faults of a node that overlap become one."""
    singles = [
        Fault(node=node, **{key: value for key, value in entry.items() if key != "nodes"})
        for entry in entries
        for node in entry.get("nodes", [None])
    ]
    faults: list[Fault] = []
    for fault in sorted(singles, key=lambda one: one.at):
        for index, earlier in enumerate(faults):
            is_alike = (earlier.node, earlier.action) == (fault.node, fault.action)
            if is_alike and fault.action in (*OUTAGES, "drain") and fault.at <= earlier.until:
                faults[index] = replace(earlier, until=max(earlier.until, fault.until))
                break
        else:
            faults.append(fault)
    return faults


def refusals(faults: list[Fault]) -> list[str]:
    """What cannot be done to real nodes, and why."""
    found = []
    for fault in faults:
        if fault.action not in ACTIONS:
            found.append(f'"{fault.label}": no signal to a process does that; try `crash`')
        elif fault.action in RESTARTS and fault.until - fault.at < SHORTEST_RESTART:
            found.append(
                f'"{fault.label}": `for` includes the boot; give at least {SHORTEST_RESTART:g}s'
            )
    outages = [fault for fault in faults if fault.action in OUTAGES]
    for first, second in itertools.combinations(outages, 2):
        if first.node == second.node and second.at <= first.until:
            found.append(f'"{second.label}" during "{first.label}": leave time between them')
    return list(dict.fromkeys(found))


class Timeline:
    """Plays each fault on a thread of its own. Each action is a context that lasts as it does."""

    def __init__(self, nodes: list[Node], proxy: Proxy, memory_limit: int | None) -> None:
        self.nodes = nodes
        self.proxy = proxy
        self.watermarks = dict.fromkeys(nodes, "0.6")
        self.alarms: Counter[tuple[Node, str]] = Counter()
        self.down: set[Node] = set()
        self.frozen: set[Node] = set()
        self.deaths: list[tuple[Node, float]] = []
        # What happened, and how many seconds after its time.
        self.delays: list[tuple[str, float]] = []
        self.zero = 0.0
        self.is_over = threading.Event()
        self.is_abandoned = False
        self.playing: list[Future[None]] = []
        if memory_limit is not None:
            self.limit_memory(memory_limit)

    def limit_memory(self, limit: int) -> None:
        for node in self.nodes:
            node.require("[erlang:garbage_collect(P) || P <- processes()], ok")
        # Erlang takes this long to give back what the boot has freed.
        time.sleep(10)
        for node in self.nodes:
            idle = int(node.require("vm_memory_monitor:get_process_memory()"))
            self.watermarks[node] = f"{{absolute, {idle + limit}}}"
            self.set_limits(node)

    def start(self, faults: list[Fault]) -> None:
        self.zero = time.time()
        pool = ThreadPoolExecutor(len(faults) + 1)
        self.playing = [pool.submit(self.play, fault) for fault in faults]
        pool.shutdown(wait=False)

    def heal(self) -> None:
        """Ends every fault now, and raises what any of them has."""
        self.is_over.set()
        for fault in self.playing:
            fault.result()
        for node in self.nodes:
            self.watermarks[node] = "0.6"
            self.set_limits(node)

    def abandon(self) -> None:
        """After an error, no node is to be started again."""
        self.is_abandoned = True
        self.is_over.set()

    def reaches(self, moment: float) -> bool:
        """Waits for it, unless the run ends first."""
        return not self.is_over.wait(min(self.zero + moment - time.time(), threading.TIMEOUT_MAX))

    def note(self, what: str, due: float) -> None:
        if not self.is_over.is_set():
            self.delays.append((what, time.time() - self.zero - due))

    def play(self, fault: Fault) -> None:
        if not self.reaches(fault.at):
            return
        with getattr(self, fault.action)(fault, self.nodes[fault.node or 0]):
            self.note(f"{fault.label} at {fault.at:g} s began", fault.at)
            self.reaches(fault.at + PREPARE_DELAY if fault.action in RESTARTS else fault.until)
        self.note(f"{fault.label} at {fault.at:g} s ended", fault.until)

    @contextlib.contextmanager
    def crash(self, fault: Fault, node: Node) -> Iterator[None]:
        self.down.add(node)
        node.crash()
        self.deaths.append((node, time.time()))
        yield
        self.boot(node, fault.until)

    @contextlib.contextmanager
    def stop(self, fault: Fault, node: Node) -> Iterator[None]:
        self.down.add(node)
        node.begin_stopping()
        self.deaths.append((node, time.time()))
        yield
        node.wait()
        self.boot(node, fault.until)

    def boot(self, node: Node, until: float) -> None:
        if not self.is_abandoned:
            node.prepare()
            self.reaches(until - BOOT_LEAD)
        if not self.is_abandoned:
            node.start()
            self.down.remove(node)
            self.set_limits(node)

    @contextlib.contextmanager
    def freeze(self, _: Fault, node: Node) -> Iterator[None]:
        self.frozen.add(node)
        node.signal(signal.SIGSTOP)
        yield
        node.signal(signal.SIGCONT)
        self.frozen.remove(node)

    @contextlib.contextmanager
    def partition(self, fault: Fault, _: Node) -> Iterator[None]:
        self.proxy.sides += map(set, fault.sides)
        yield
        for side in fault.sides:
            self.proxy.sides.remove(set(side))

    @contextlib.contextmanager
    def alarm(self, fault: Fault, node: Node) -> Iterator[None]:
        resource = fault.label.split()[1]
        self.alarms[node, resource] += 1
        self.set_limits(node)
        yield
        self.alarms[node, resource] -= 1
        self.set_limits(node)

    def set_limits(self, node: Node) -> None:
        watermark = "0" if self.alarms[node, "memory"] else self.watermarks[node]
        least_free = 10**18 if self.alarms[node, "disk"] else 50_000_000
        self.tell(
            node,
            f"vm_memory_monitor:set_vm_memory_high_watermark({watermark}),"
            f"rabbit_disk_monitor:set_disk_free_limit({least_free})",
        )

    @contextlib.contextmanager
    def drain(self, _: Fault, node: Node) -> Iterator[None]:
        self.tell(node, "ok = rabbit_maintenance:drain()")
        yield
        is_drained = "rabbit_maintenance:is_being_drained_local_read(node())"
        self.tell(node, f"{is_drained} andalso rabbit_maintenance:revive()")

    @contextlib.contextmanager
    def rebalance(self, fault: Fault, _: Node) -> Iterator[None]:
        # A real name is the run's prefix, a dot, and the scenario's name.
        names = "|".join(map(re.escape, fault.queues)) or ".*"
        pattern = list(f"^[^.]*[.]({names})$".encode())
        for node in self.running()[:1]:
            node.require(f'{{ok, _}} = rabbit_amqqueue:rebalance(all, ".*", {pattern}), ok')
        yield

    def running(self) -> list[Node]:
        return [node for node in self.nodes if node not in self.down | self.frozen]

    def tell(self, node: Node, erlang: str) -> None:
        """A node that is down misses it. A frozen one gets it when it thaws."""
        if node not in self.down and not self.is_abandoned:
            node.require(erlang)
