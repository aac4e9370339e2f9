"""Requests to the management API, whose answers are recorded from a real RabbitMQ.

To record them again, on a node that may lose a virtual host and users called `cases...`:

    python3 tests/serve/management_cases.py AMQP_PORT HTTP_PORT
"""

import base64
import http.client
import json
import re
import sys
import time
from pathlib import Path
from urllib.parse import quote

import pika

RECORDING = Path(__file__).parent / "recorded" / "management.json"
ADMIN, USER = "guest:guest", "cases-user:p"
NOTHING = {"configure": "", "write": "", "read": ""}
MESSAGE = {"properties": {}, "routing_key": "q", "payload": "hi", "payload_encoding": "string"}
PROPERTIES = {
    "delivery_mode": 2,
    "priority": 3,
    "headers": {"a": 1, "b": [1.5, "x"], "c": {"d": True}},
    "expiration": "600000",
    "timestamp": 5,
    "content_type": "t",
    "reply_to": "r",
    "user_id": "guest",
    "no_property": 1,
}
GET = {"count": 5, "ackmode": "ack_requeue_true", "encoding": "auto"}
POLICY = {"pattern": "^q|at", "definition": {"max-length": 100}}
PUBLISH = "exchanges/cases/amq.default/publish"


class Conversation:
    """`settle` waits until the broker's statistics show all that has happened."""

    def __init__(self, amqp_port, http_port, settle):
        self.amqp_port, self.settle = amqp_port, settle
        self.http = http.client.HTTPConnection("127.0.0.1", http_port)
        self.answers = []

    def ask(self, method, path, body=None, login=ADMIN):
        text = body if body is None or isinstance(body, str) else json.dumps(body)
        secret = base64.b64encode(login.encode()).decode()
        headers = {"Content-Type": "application/json", "Authorization": f"Basic {secret}"}
        self.http.request(method, f"/api/{path}", text, headers)
        response = self.http.getresponse()
        answer = json.loads(response.read() or "null")
        request = " ".join(filter(None, [login.split(":")[0], method, path, text]))
        self.note(request, response.status, answer)
        return answer

    def note(self, request, status, body):
        """Without the names of this run's nodes and sockets."""
        text = json.dumps({"request": request, "status": status, "body": body})
        text = re.sub(r"127\.0\.0\.1(:|%3A)\d+", "SOCKET", text)
        self.answers.append(json.loads(re.sub(r"rabbit\d*@(?!no\b)\w+", "NODE", text)))

    def connect(self, user="guest", password="guest", vhost="cases"):
        login = pika.PlainCredentials(user, password)
        name = {"connection_name": "n", "platform": "Python", "version": "1"}
        return pika.BlockingConnection(
            pika.ConnectionParameters(
                "127.0.0.1", self.amqp_port, vhost, login, client_properties=name
            )
        )

    def attempt(self, what, act, user="cases-user", vhost="cases"):
        try:
            with self.connect(user, "p", vhost) as connection:
                channel = connection.channel()
                channel.confirm_delivery()
                act(channel)
            outcome = "ok"
        except pika.exceptions.AMQPError as error:
            outcome = re.search(r"[A-Z_]+ - .*\w'?", str(error).replace("\\", ""))[0].rstrip("'")
        self.note(f"AMQP {what}", 0, outcome)

    def play(self):
        try:
            for part in (users, topology, messages, policies, lists, permissions, clients):
                part(self, self.ask)
        finally:
            for path in ("vhosts/cases", "users/cases-user", "users/cases-other"):
                self.ask("DELETE", path)
        return self.answers


def users(_, ask):
    ask("GET", "whoami")
    ask("GET", "whoami", login="guest:wrong")
    for body in (None, {"description": "d", "tags": "a,b"}, "{x", "[1]"):
        ask("PUT", "vhosts/cases", body)
    ask("GET", "vhosts/cases/permissions")
    ask("GET", "vhosts/cases-no")
    ask("DELETE", "vhosts/cases-no")
    ask("PUT", "users/cases-user", {"password": "p"})
    ask("PUT", "users/cases-user", {"password": "p", "tags": "management"})
    ask("GET", "whoami", login=USER)
    ask("PUT", "users/cases-other", {"tags": "a, b", "password": "p"})
    ask("GET", "whoami", login="cases-other:p")
    ask("PUT", "users/cases-other", {"tags": "", "password_hash": "!!"})
    ask("PUT", "users/cases-other", {"tags": "", "password": "a", "password_hash": "abcd"})
    ask("PUT", "users/cases-other", {"tags": ["monitoring"]})
    ask("GET", "users/cases-other")
    ask("GET", "whoami", login="cases-other:p")
    ask("PUT", "users/cases-other", {"tags": ["monitoring"], "password": "p"})
    for path in ("users", "vhosts/cases", "nodes", "definitions", "queues/cases-no"):
        ask("GET", path, login=USER)
    for path in ("vhosts", "queues", "policies", "connections"):
        ask("GET", path, login=USER)
    for login in (USER, "cases-other:p"):
        for path in ("queues/cases", "policies/cases", "aliveness-test/cases"):
            ask("GET", path, login=login)
    for path in ("consumers/cases", "vhosts/cases/connections", "vhosts/cases/channels"):
        ask("GET", path, login="cases-other:p")
    granted = "permissions/cases/cases-user"
    ask("PUT", granted, {"configure": "^a"})
    ask("PUT", granted, NOTHING | {"read": "("})
    ask("PUT", "permissions/cases/cases-no", NOTHING)
    ask("PUT", "permissions/cases-no/cases-user", NOTHING)
    ask("GET", granted)
    ask("PUT", granted, NOTHING)
    ask("DELETE", granted)
    ask("DELETE", granted)
    ask("PUT", granted, NOTHING)
    ask("PUT", granted, {"configure": "^a", "write": "^a", "read": "^a"})
    ask("GET", granted)
    ask("GET", "users/cases-user/permissions")
    ask("PUT", f"topic-{granted}", {"exchange": "at", "write": "^{username}", "read": "^r"})
    ask("PUT", f"topic-{granted}", {"exchange": "other", "write": "", "read": ""})
    ask("DELETE", f"topic-{granted}/other")
    ask("GET", f"topic-{granted}")
    for check in ("alarms", "local-alarms", "virtual-hosts", "node-is-quorum-critical"):
        ask("GET", f"health/checks/{check}")
    ask("GET", "aliveness-test/cases")


def topology(_, ask):
    ask("PUT", "exchanges/cases/x")
    for kind in ("topic", "topic", "direct"):
        ask("PUT", "exchanges/cases/at", {"type": kind})
    ask("PUT", "exchanges/cases/amq.y", {"type": "direct"})
    ask("PUT", "exchanges/cases-no/y", {"type": "direct"})
    ask("PUT", "exchanges/cases/y", {"type": "direct", "durable": "maybe"})
    ask("PUT", "exchanges/cases/y", {"type": "fanout", "durable": "true", "arguments": []})
    for name in ("y", "amq.default", "no"):
        ask("GET", f"exchanges/cases/{name}")
    for name in ("no", "amq.direct", "x"):
        ask("DELETE", f"exchanges/cases/{name}")

    for body in ({}, None, {"durable": True}):
        ask("PUT", "queues/cases/q", body)
    for arguments in ({"x-message-ttl": "a"}, {"a": None}, {"x-queue-type": "quorum"}):
        ask("PUT", "queues/cases/r", {"arguments": arguments})
    ask("PUT", "queues/cases/r", {"node": "rabbit@no"})
    for kind in ("quorum", "stream"):
        ask("PUT", f"queues/cases/{kind}", {"durable": True, "arguments": {"x-queue-type": kind}})
    full = {"x-max-length": 0, "x-overflow": "reject-publish"}
    ask("PUT", "queues/cases/full", {"arguments": full})
    for path in ("no", "no/contents", "stream/contents", "full/contents"):
        ask("DELETE", f"queues/cases/{path}")

    bound = "bindings/cases/e/at/q/q"
    ask("POST", bound, {"routing_key": "a.#"})
    ask("POST", bound, {})
    ask("POST", "bindings/cases/e/at/e/y", {"routing_key": "k"})
    for ends in ("at/q/no", "no/q/q", "amq.default/q/q"):
        ask("POST", f"bindings/cases/e/{ends}", {})
    for key in ("a.%2523", "a.%23", "no"):
        ask("GET", f"{bound}/{key}")
    ask("DELETE", f"{bound}/~")
    ask("DELETE", f"{bound}/~")
    ask("GET", "queues/cases/q/bindings")
    ask("GET", "exchanges/cases/y/bindings/destination")
    ask("GET", "exchanges/cases/at/bindings/source?sort=destination")
    ask("DELETE", "exchanges/cases/at?if-unused=true")


def messages(_, ask):
    for change in (
        {},
        {"routing_key": "no"},
        {"routing_key": "full"},
        {"routing_key": "quorum"},
        {"payload_encoding": "z"},
        {"payload": 3},
        {"payload": "!", "payload_encoding": "base64"},
        {"payload": "/w==", "payload_encoding": "base64", "properties": PROPERTIES},
        {"payload": "é\0"},
        {"properties": {"user_id": "z"}},
        {"properties": {"expiration": "z"}},
        {"properties": {"priority": "z"}},
    ):
        ask("POST", PUBLISH, MESSAGE | change)
    ask("POST", "exchanges/cases/no/publish", MESSAGE)
    ask("POST", "queues/cases/q/get", {})
    for change in (
        {},
        {"count": "1", "encoding": "base64", "truncate": 1, "ackmode": "reject_requeue_true"},
        {"count": 1, "ackmode": "reject_requeue_false"},
        {"count": 1, "ackmode": "ack_requeue_false"},
        {"ackmode": "z"},
        {"encoding": "z"},
        {"count": "z"},
    ):
        ask("POST", "queues/cases/q/get", GET | change)
    for queue in ("no", "quorum", "quorum"):
        ask("POST", f"queues/cases/{queue}/get", GET)
    ask("DELETE", "queues/cases/q?if-empty=true")


def policies(_, ask):
    for body in ({}, POLICY | {"definition": {"zz": 1}}, POLICY, POLICY | {"priority": 1}):
        ask("PUT", "policies/cases/p", body)
    ask("PUT", "operator-policies/cases/o", {"pattern": "^q", "definition": {"max-length": 50}})
    for path in ("policies/cases/p", "policies/cases", "operator-policies/cases/o"):
        ask("GET", path)
        ask("GET", path, login=USER)
    ask("PUT", "policies/cases/p", POLICY, login=USER)
    ask("DELETE", "policies/cases/no")
    ask("PUT", "policies/cases-no/p", POLICY)


def lists(_, ask):
    for query in (
        "page=2&page_size=3&columns=name",
        "page=9&page_size=2",
        "page=0",
        "page=1&page_size=501",
        "page=a",
        "name=q&columns=name",
        "page=1&name=Q&columns=name",
        "page=1&name=^q$&use_regex=true&columns=name",
        "page=1&name=zzz",
        "sort=name&sort_reverse=true&columns=name,arguments.x-queue-type,no.such",
    ):
        ask("GET", f"queues/cases?{query}")
    ask("GET", "exchanges/cases?columns=name,type,internal")
    ask("POST", "definitions", "{x")
    ask("POST", "definitions", {"queues": [{"name": "d", "vhost": "cases-no"}]})
    ask("POST", "definitions/cases-no", {})
    ask("POST", "definitions/cases", {"queues": [{"name": "d"}, {"name": "q", "durable": True}]})
    ask("GET", "queues/cases?columns=name,durable")
    ask("GET", "definitions/cases")


def permissions(talk, ask):
    ask("PUT", "queues/cases/b", {}, login=USER)
    ask("DELETE", "queues/cases/q", login=USER)
    ask("DELETE", "queues/cases/q/contents", login=USER)
    ask("POST", "bindings/cases/e/at/q/q", {}, login=USER)
    ask("POST", "exchanges/cases/at/publish", MESSAGE, login=USER)
    ask("POST", "queues/cases/q/get", GET, login=USER)
    dead_letters = {"x-dead-letter-exchange": "y"}
    for what, act in {
        "passive queue": lambda c: c.queue_declare("q", passive=True),
        "passive exchange": lambda c: c.exchange_declare("y", passive=True),
        "declare queue": lambda c: c.queue_declare("b"),
        "declare exchange": lambda c: c.exchange_declare("b"),
        "allowed queue": lambda c: c.queue_declare("a"),
        "unnamed queue": lambda c: c.queue_declare("", exclusive=True),
        "dead letters": lambda c: c.queue_declare("a1", arguments=dead_letters),
        "alternate": lambda c: c.exchange_declare("a1", arguments={"alternate-exchange": "y"}),
        "publish": lambda c: c.basic_publish("y", "k", b""),
        "publish a topic": lambda c: c.basic_publish("at", "k", b""),
        "publish own topic": lambda c: c.basic_publish("at", "cases-user.k", b""),
        "bind a topic": lambda c: c.queue_bind("a", "at", "k"),
        "bind a source": lambda c: c.queue_bind("a", "y", "k"),
        "unbind a destination": lambda c: c.queue_unbind("q", "at", "r"),
        "bind an exchange": lambda c: c.exchange_bind("y", "at", "r"),
        "consume": lambda c: c.basic_consume("q", print),
        "consume replies": lambda c: c.basic_consume("amq.rabbitmq.reply-to", print, True),
        "get": lambda c: c.basic_get("q"),
        "purge": lambda c: c.queue_purge("q"),
        "purge the last declared": lambda c: (c.queue_declare("q", True), c.queue_purge("")),
        "get from the last declared": lambda c: (c.queue_declare("q", True), c.basic_get("")),
        "delete queue": lambda c: c.queue_delete("no"),
        "delete exchange": lambda c: c.exchange_delete("y"),
    }.items():
        talk.attempt(what, act)
    talk.attempt("no permission", print, user="cases-other")
    talk.attempt("no virtual host", print, vhost="cases-no")
    talk.attempt("no user", print, user="cases-no")


def clients(talk, ask):
    connection = talk.connect()
    channel = connection.channel(7)
    channel.confirm_delivery()
    channel.basic_qos(prefetch_count=1)
    channel.queue_declare("own", exclusive=True)
    for _ in range(5):
        channel.basic_publish("at", "a.b", b"hello")
    tags = []
    priority = {"x-priority": 2}
    channel.basic_consume(
        "q", lambda _, it, *__: tags.append(it.delivery_tag), consumer_tag="t", arguments=priority
    )
    for tag in (1, 2, 3):
        while tag not in tags:
            connection.process_data_events(0.01)
        if tag < 3:
            channel.basic_ack(tag)
    talk.http.close()  # RabbitMQ would close it during the wait.
    talk.settle()

    for queue in ("q", "own", "quorum", "stream"):
        ask("GET", f"queues/cases/{queue}")
    for path in ("exchanges/cases/at", "vhosts/cases", "vhosts/cases/channels", "consumers/cases"):
        ask("GET", path)
    name = quote(ask("GET", "vhosts/cases/connections")[0]["name"])
    ask("GET", f"channels/{name}%20(7)")
    ask("DELETE", "queues/cases/own")
    ask("POST", "queues/cases/own/get", GET)
    ask("DELETE", "connections/no")
    ask("DELETE", f"connections/{name}")
    try:
        channel.start_consuming()
    except pika.exceptions.ConnectionClosedByBroker as closed:
        talk.note("AMQP closed", closed.reply_code, closed.reply_text)


if __name__ == "__main__":
    answers = Conversation(*map(int, sys.argv[1:]), settle=lambda: time.sleep(16)).play()
    RECORDING.write_text("[\n" + ",\n".join(map(json.dumps, answers)) + "\n]\n")
