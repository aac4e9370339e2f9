"""Clients that send well-formed methods at random and wait for no answer, while nodes fail."""

import os
import random
import select

import pytest
from amqp_cases import CLOSE
from pika.spec import Basic, Channel, Confirm, Connection, Exchange, Queue, Tx
from raw_amqp import Raw, long, publish

SEEDS = range(int(os.environ.get("SEEDS", "1")))
QUEUES = {"c": "classic", "q": "quorum", "s": "stream"}


def methods(dice, channel):
    name, tag = dice.choice([*QUEUES]), dice.choice("ab")
    flag, rarely = dice.random() < 0.5, dice.random() < 0.1
    arguments = {"x-queue-type": QUEUES[name]}
    if name != "s":
        arguments |= {"x-dead-letter-exchange": "amq.fanout", "x-max-length": 20}
    headers = b"\x20\0" + long(b"\3BCCA" + long(b"S" + long(b"c")))
    properties = dice.choice([b"\0\0", b"\x10\0\2", b"\1\0\0010", headers])
    message = publish(name, bytes(dice.choice([0, 9, 9000])), properties, channel, mandatory=flag)
    declare = Queue.Declare(queue=name, durable=True, nowait=rarely, arguments=arguments)
    consume = Basic.Consume(queue=name, no_ack=flag and name != "s", nowait=rarely)
    choices = [
        (10, [message]),
        (2, [message * 450] if len(message) < 100 else []),
        (6, [declare]),
        (4, [declare, Basic.Qos(prefetch_count=3), consume]),
        (3, [Basic.Get(queue=name, no_ack=flag)] if name != "s" else []),
        (4, [Basic.Ack(0, multiple=True)]),
        (2, [Basic.Nack(0, multiple=True, requeue=flag)]),
        (1, [Basic.Reject(dice.randrange(4))]),
        (1, [Basic.Cancel(tag, nowait=flag), Basic.Consume(queue="c", consumer_tag=tag)]),
        (1, [Basic.Recover(True) if flag else Basic.RecoverAsync(True)]),
        (1, [Queue.Declare(exclusive=True), Queue.Bind(exchange="amq.fanout"), Basic.Consume()]),
        (1, [Queue.Delete(queue=name, nowait=flag) if rarely else Queue.Purge(queue="c")]),
        (
            1,
            [
                Exchange.Declare(exchange="x", type="topic", auto_delete=True),
                Queue.Bind(queue=name, exchange="x"),
            ],
        ),
        (2, [Confirm.Select(nowait=flag)]),
        (1, [Tx.Select(), message, Tx.Rollback() if rarely else Tx.Commit()]),
        (1, [Channel.Flow(True)]),
        (1, [publish(name, properties=b"\1\0\1x", channel=channel)] if rarely else []),
    ]
    return dice.choices([items for _, items in choices], [weight for weight, _ in choices])[0]


class Client(Raw):
    """Channel numbers are never used twice, so that it need not wait for a close."""

    def __init__(self, port):
        super().__init__(port)
        self.open()
        self.channels, self.last = [1], 1

    def act(self, dice):
        if len(self.channels) < 2:
            self.last += 1
            self.channels.append(self.last)
            self.send(Channel.Open(), channel=self.last)
        channel = dice.choice(self.channels)
        self.send(*methods(dice, channel), channel=channel)
        if dice.random() < 0.05:
            self.send(CLOSE, channel=channel)
            self.channels.remove(channel)
        while select.select([self.socket], [], [], 0)[0]:
            if not self.socket.recv(1 << 20):
                raise ConnectionResetError


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("nodes", ["", "cluster: {nodes: [a, b, c]}"])
def test_the_broker_survives_and_its_ledger_balances(serve, tmp_path, nodes, seed):
    dice = random.Random(seed)
    server = serve("-o", tmp_path / "out", "--no-plots", scenario=nodes or None)
    clients = {}
    for _ in range(600):
        place = dice.randrange(4)
        node = [*server.ports][place % len(server.ports)]
        if place not in clients:
            server.advance("40s")
            clients[place] = Client(server.ports[node])
        try:
            clients[place].act(dice)
            if dice.random() < 0.02:
                clients[place].send(
                    *[Connection.Close(200, "", 0, 0)] * dice.randrange(2), channel=0
                )
                clients.pop(place).close()
        except ConnectionError:
            clients.pop(place).close()
        if dice.random() < 0.01:
            faults = [
                {fault: f"nodes.{node}"} for fault in ["crash", "stop", "freeze", "power_off"]
            ]
            server.sim("timeline", dice.choice([*faults, {"alarm": "memory"}]) | {"for": "20s"})
    server.advance("5min")
    last = Client(server.port)
    assert last.call(Basic.Qos()).NAME == "Basic.QosOk"
    for client in [last, *clients.values()]:
        client.close()
    server.stop()
    assert (tmp_path / "out" / "summary.json").exists()
