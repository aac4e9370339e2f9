"""Users from definitions and from the API. test_management.py has RabbitMQ's refusals."""

import base64
import fcntl
import hashlib
import http.client
import json
import socket
import struct
import subprocess

import pika
import pytest

ALL = dict.fromkeys(("configure", "write", "read"), ".*")


def hashed(algorithm, password):
    salt = b"salt"
    return base64.b64encode(salt + hashlib.new(algorithm, salt + password).digest()).decode()


def user(name, **fields):
    return {"name": name, "tags": "management", **fields}


USERS = [
    user("plain", password="plain-secret"),
    # Old exports do not name the algorithm.
    user("old", password_hash=hashed("md5", b"old-secret")),
    *(
        user(
            name,
            password_hash=hashed(name, f"{name}-secret".encode()),
            hashing_algorithm=f"rabbit_password_hashing_{name}",
        )
        for name in ("sha256", "sha512", "md5")
    ),
]


def definitions(folder, users, **sections):
    file = folder / "definitions.json"
    content = {
        "users": users,
        "vhosts": [{"name": "shop"}, {"name": "empty"}],
        "permissions": [{"user": it["name"], "vhost": "shop", **ALL} for it in users],
        "queues": [{"name": "work", "vhost": "shop"}],
    }
    file.write_text(json.dumps(content | sections))
    return file


def log_in(server, name, password, vhost="shop"):
    return server.connect(credentials=pika.PlainCredentials(name, password), virtual_host=vhost)


def test_each_kind_of_password_works_and_none_reaches_the_results(serve, tmp_path):
    file = definitions(tmp_path, USERS)
    server = serve("-o", tmp_path / "out", "--no-plots", scenario=f"definitions: {file.name}")
    for name in (it["name"] for it in USERS):
        with log_in(server, name, f"{name}-secret") as connection:
            connection.channel().basic_publish("", "work", b"")
        assert server.request("GET", "/api/whoami", login=f"{name}:{name}-secret")[0] == 200
        assert server.request("GET", "/api/whoami", login=f"{name}:wrong")[0] == 401
    server.stop()
    stored = b"".join(it.read_bytes() for it in (tmp_path / "out").rglob("*") if it.is_file())
    assert b"work" in stored
    for it in USERS:
        assert it.get("password", it.get("password_hash")).encode() not in stored


def test_guest_stays_unless_the_file_has_its_own(serve, tmp_path):
    server = serve(definitions(tmp_path, USERS))
    for vhost in ("/", "shop", "empty"):
        log_in(server, "guest", "guest", vhost).close()

    server = serve(definitions(tmp_path, [user("guest", password="other")]))
    log_in(server, "guest", "other").close()
    with pytest.raises(pika.exceptions.AMQPError, match="Login was refused"):
        log_in(server, "guest", "guest")
    with pytest.raises(pika.exceptions.AMQPError, match="refused for user"):
        log_in(server, "guest", "other", "/")
    assert server.request("GET", "/sim/time", login="guest:other")[0] == 200
    assert server.request("POST", "/sim/pause", login="guest:other")[0] == 401


def test_what_is_left_out_gets_a_warning_that_quotes_no_secret(serve, tmp_path):
    users = [
        user("a", password_hash="secret!"),
        user("b", password="p", limits={"max-channels": 1}),
    ]
    server = serve(definitions(tmp_path, users), stderr=subprocess.PIPE)
    log_in(server, "b", "p").close()
    server.stop()
    with server.process.stderr as stream:
        warnings = " ".join(stream.read().split())
    assert "of users: it is invalid, and left out (not_base64)" in warnings
    assert "its limits are not enforced" in warnings
    assert "secret" not in warnings


def test_a_reset_brings_back_the_users_of_the_file(serve, tmp_path):
    server = serve(definitions(tmp_path, USERS[:1]))
    server.request("PUT", "/api/users/new", {"password": "p", "tags": ""})
    server.request("DELETE", "/api/users/plain")
    server.request("DELETE", "/api/vhosts/empty")
    server.sim("reset")
    assert [it["name"] for it in server.request("GET", "/api/users")[1]] == ["guest", "plain"]
    assert [it["name"] for it in server.request("GET", "/api/vhosts")[1]] == ["/", "empty", "shop"]


def test_changes_reach_open_connections(server):
    server.request("PUT", "/api/users/u", {"password": "p", "tags": ""})
    server.request("PUT", "/api/permissions/%2F/u", ALL)
    connection = log_in(server, "u", "p", "/")
    channel = connection.channel()
    channel.confirm_delivery()
    channel.basic_publish("", "q", b"")
    server.request("PUT", "/api/permissions/%2F/u", ALL | {"write": ""})
    with pytest.raises(pika.exceptions.ChannelClosedByBroker, match=r"write access .*amq\.default"):
        channel.basic_publish("", "q", b"")
    server.request("DELETE", "/api/users/u")
    with pytest.raises(pika.exceptions.ConnectionClosedByBroker, match="user 'u' is deleted"):
        connection.sleep(60)

    connection = server.connect()
    server.request("DELETE", "/api/vhosts/%2F")
    with pytest.raises(pika.exceptions.ConnectionClosedByBroker, match="vhost '/' is deleted"):
        connection.sleep(60)


def own_address_off_loopback():
    get_address = 0x8915  # SIOCGIFADDR
    with socket.socket() as probe:
        for _, name in socket.if_nameindex():
            try:
                answer = fcntl.ioctl(probe, get_address, struct.pack("256s", name.encode()))
            except OSError:
                continue
            if answer[20] != 127:
                return socket.inet_ntoa(answer[20:24])
    return pytest.skip("this machine has only loopback")


def test_guest_works_only_from_loopback(server):
    """The server stays on loopback, and the client comes from the machine's other address."""
    source = (own_address_off_loopback(), 0)
    server.request("PUT", "/api/users/u", {"password": "p", "tags": "management"})
    for name, password, is_let_in in (("guest", "guest", False), ("u", "p", True)):
        web = http.client.HTTPConnection("127.0.0.1", server.http_port, source_address=source)
        secret = base64.b64encode(f"{name}:{password}".encode()).decode()
        web.request("GET", "/api/whoami", headers={"Authorization": f"Basic {secret}"})
        assert (b"only log in via localhost" not in web.getresponse().read()) == is_let_in
        web.close()

        login = pika.spec.Connection.StartOk(
            {"capabilities": {"authentication_failure_close": True}},
            response=f"\0{name}\0{password}",
        )
        with socket.create_connection(("127.0.0.1", server.port), 60, source) as amqp:
            amqp.sendall(b"AMQP\0\0\x09\x01" + pika.frame.Method(0, login).marshal())
            with amqp.makefile("rb") as frames:
                _start, answer = (
                    frames.read(struct.unpack(">3xI", frames.read(7))[0] + 1) for _ in range(2)
                )
        assert (b"ACCESS_REFUSED" not in answer) == is_let_in
