"""pika clients that note when each numbered message is confirmed or delivered."""

import contextlib
import itertools
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any

import pika
from nodes import LOOPBACK, Node


def address(node: Node) -> Any:
    return pika.ConnectionParameters(LOOPBACK, node.port, heartbeat=0)


@contextlib.contextmanager
def channel_on(node: Node) -> Iterator[Any]:
    connection = pika.BlockingConnection(address(node))
    try:
        yield connection.channel()
    finally:
        if connection.is_open:
            connection.close()


def attempt(node: Node, action: Callable[[Any], Any]) -> str:
    """What came of it, and after how long."""
    began = time.monotonic()
    try:
        with channel_on(node) as channel:
            result = action(channel)
        outcome = "ok" if isinstance(result, pika.frame.Method | None) else str(result)
    except pika.exceptions.AMQPError as error:
        outcome = repr(error)[:200]
    return f"{outcome} after {time.monotonic() - began:.2f} s"


def declare(node: Node, queue: str, **arguments: Any) -> None:
    with channel_on(node) as channel:
        channel.queue_declare(queue, **{"durable": True, **arguments})


def publish(channel: Any, queue: str, body: str, size: int = 100, mandatory: bool = False) -> None:
    persistent = pika.BasicProperties(delivery_mode=2)
    channel.basic_publish("", queue, body.ljust(size), persistent, mandatory)


def fill(node: Node, queue: str, count: int, size: int = 100) -> None:
    with channel_on(node) as channel:
        for number in range(count):
            if number == count - 1:
                channel.confirm_delivery()
            publish(channel, queue, str(number), size)


def take_all(channel: Any, queue: str) -> list[tuple[str, bool]]:
    """Each body, and whether it is flagged as redelivered."""
    taken = []
    while (got := channel.basic_get(queue, auto_ack=True))[0]:
        taken.append((got[2].decode().strip(), got[0].redelivered))
    return taken


def census(node: Node, queue: str) -> str:
    def count(channel: Any) -> str:
        taken = take_all(channel, queue)
        return f"{len(taken)} messages, {sum(flag for _, flag in taken)} flagged"

    return attempt(node, count)


def longest_gap(times: list[float], after: float) -> tuple[float, float]:
    """Its start, counted from `after`, and its length."""
    pairs = (pair for pair in itertools.pairwise(times) if pair[1] > after)
    start, end = max(pairs, key=lambda pair: pair[1] - pair[0], default=(after, after))
    return round(start - after, 3), round(end - start, 3)


class Client:
    """One connection on a thread of its own. It never reconnects."""

    def __init__(self, node: Node, queue: str) -> None:
        self.node = node
        self.queue = queue
        self.endings: list[tuple[float, str]] = []
        self.connection = pika.SelectConnection(
            address(node),
            on_open_callback=lambda opened: opened.channel(on_open_callback=self.begin),
            on_close_callback=lambda _, why: self.note(repr(why)[:70]),
        )
        self.loop = self.connection.ioloop
        self.thread = threading.Thread(target=self.loop.start, daemon=True)
        self.thread.start()

    def begin(self, channel: Any) -> None:
        raise NotImplementedError

    def note(self, ending: str) -> None:
        self.endings.append((time.monotonic(), ending))

    def close(self) -> None:
        def finish() -> None:
            if self.connection.is_open:
                self.connection.close()
            self.loop.call_later(0.2, self.loop.stop)

        self.loop.add_callback_threadsafe(finish)
        self.thread.join()


class Publisher(Client):
    def __init__(
        self, node: Node, queue: str, rate: float, confirms: bool = True, size: int = 100
    ) -> None:
        self.rate, self.confirms, self.size = rate, confirms, size
        self.is_paused = False
        self.sent: list[float] = []
        self.confirmed: dict[int, float] = {}
        self.nacked: dict[int, float] = {}
        super().__init__(node, queue)

    def body(self, number: int) -> str:
        return f"{self.node.port}:{number}"

    def begin(self, channel: Any) -> None:
        began = time.monotonic()

        def send() -> None:
            if channel.is_open and not self.is_paused:
                self.sent.append(time.monotonic())
                publish(channel, self.queue, self.body(len(self.sent)), self.size)
                due = began + len(self.sent) / self.rate
                self.loop.call_later(max(0, due - time.monotonic()), send)

        if self.confirms:
            channel.confirm_delivery(self.answered, lambda _: send())
        else:
            send()

    def answered(self, frame: Any) -> None:
        method = frame.method
        book = self.confirmed if isinstance(method, pika.spec.Basic.Ack) else self.nacked
        for number in range(1 if method.multiple else method.delivery_tag, method.delivery_tag + 1):
            if number not in self.confirmed and number not in self.nacked:
                book[number] = time.monotonic()


class Consumer(Client):
    """Prefetch 50, and an ack 100 ms after each delivery."""

    def __init__(self, node: Node, queue: str) -> None:
        self.deliveries: list[tuple[float, str, bool]] = []
        super().__init__(node, queue)

    def begin(self, channel: Any) -> None:
        def delivered(_: Any, method: Any, __: Any, body: bytes) -> None:
            self.deliveries.append((time.monotonic(), body.decode().strip(), method.redelivered))
            self.loop.call_later(
                0.1, lambda: channel.is_open and channel.basic_ack(method.delivery_tag)
            )

        channel.add_on_cancel_callback(lambda _: self.note("basic.cancel"))
        channel.basic_qos(prefetch_count=50)
        channel.basic_consume(self.queue, delivered)
