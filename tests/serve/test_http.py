"""The HTTP server that `serve` and `ui` share, through raw sockets."""

import contextlib
import http.client
import os
import select
import socket

import pytest
from served import PATIENCE_S, wait_for

LOGIN = b"Authorization: Basic Z3Vlc3Q6Z3Vlc3Q=\r\n"
USUAL = b"Host: localhost\r\n" + LOGIN
WHO = b"GET /api/whoami HTTP/1.1\r\n"
PUT = b"PUT /api/vhosts/v HTTP/1.1\r\n" + USUAL


def connect(server):
    return socket.create_connection(("127.0.0.1", server.http_port), PATIENCE_S)


def response_from(connection):
    with contextlib.closing(http.client.HTTPResponse(connection)) as response:
        response.begin()
        response.body = response.read()
        return response


def status_of(server, request):
    with connect(server) as connection:
        connection.sendall(request)
        return response_from(connection).status


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ("Host: localhost:1", 200),
        ("Host: LOCALHOST", 200),
        ("Host: 127.0.0.1:15672", 200),
        ("Host: [::1]:15672", 200),
        ("Host: localhost:1\r\nOrigin: http://localhost:1", 200),
        ("Host: localhost\r\nSec-Fetch-Site: cross-site\r\nSec-Fetch-Dest: document", 200),
        ("Host: foreign.example", 403),
        ("Host: localhost.foreign.example", 403),
        ("Host: 127.0.0.1.foreign.example:80", 403),
        ("Host: 192.0.2.1", 403),
        ("Host: ", 403),
        ("Host: localhost:1\r\nOrigin: http://localhost:2", 403),
        ("Host: localhost\r\nOrigin: http://foreign.example", 403),
        ("Host: localhost\r\nOrigin: null", 403),
        ("Host: localhost\r\nSec-Fetch-Site: cross-site\r\nSec-Fetch-Dest: image", 403),
        ("Host: localhost\r\nHost: foreign.example", 400),
        ("Accept: */*", 400),
    ],
)
def test_only_its_own_host_and_origin_are_served(shared_server, headers, status):
    assert status_of(shared_server, WHO + LOGIN + headers.encode() + b"\r\n\r\n") == status


@pytest.mark.parametrize(
    ("request_bytes", "status"),
    [
        (b"AMQP\0\0\x09\x01\r\n\r\n", 400),
        (b"GET /api/%zz HTTP/1.1\r\n" + USUAL + b"\r\n", 400),
        (b"GET /api/whoami?a=%4 HTTP/1.1\r\n" + USUAL + b"\r\n", 400),
        (b"GET * HTTP/1.1\r\n" + USUAL + b"\r\n", 400),
        (WHO + USUAL + b"Long: " + b"x" * 32_000 + b"\r\n\r\n", 200),
        (WHO + USUAL + b"Long: " + b"x" * 33_000, 431),
        (WHO + USUAL + b"Many: x\r\n" * 4_000 + b"\r\n", 431),
        (PUT + b"Content-Length: 33554433\r\n\r\n{}", 413),
        (PUT + b"Content-Length: -1\r\n\r\n", 400),
        (PUT + b"Transfer-Encoding: chunked\r\n\r\n2000001\r\n", 413),
        (PUT + b"Transfer-Encoding: chunked\r\n\r\n1;" + b"x" * 40_000, 431),
        (PUT + b"Transfer-Encoding: chunked\r\n\r\n1\r\n{\r\n1\r\n}\r\n0\r\n\r\n", 201),
        (PUT + b"Content-Length: 99999\r\n\r\n" + b"[" * 99_999, 400),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_limits_and_malformed_requests(server, request_bytes, status):
    assert status_of(server, request_bytes) == status
    assert server.request("GET", "/api/whoami")[0] == 200


def test_requests_follow_each_other_on_one_connection_and_head_has_no_body(shared_server):
    with connect(shared_server) as connection, connection.makefile("rb") as answers:
        head = WHO.replace(b"GET", b"HEAD") + USUAL + b"\r\n"
        connection.sendall(head + WHO + USUAL + b"Connection: close\r\n\r\n")
        first, second, body = answers.read().split(b"\r\n\r\n")
    assert first.replace(b"keep-alive", b"close") == second
    assert f"Content-Length: {len(body)}".encode() in first
    assert b"X-Content-Type-Options: nosniff" in first


def test_a_client_that_expects_it_is_told_to_continue(server):
    with connect(server) as connection:
        connection.sendall(PUT + b"Expect: 100-continue\r\nContent-Length: 2\r\n\r\n")
        assert connection.recv(25, socket.MSG_WAITALL) == b"HTTP/1.1 100 Continue\r\n\r\n"
        connection.sendall(b"{}")
        assert response_from(connection).status == 201


def test_one_connection_too_many_is_refused(serve):
    server = serve()
    with contextlib.ExitStack() as held:
        for _ in range(512):
            held.enter_context(connect(server))
        assert status_of(server, WHO + USUAL + b"\r\n") == 503
    wait_for(lambda: status_of(server, WHO + USUAL + b"\r\n") == 200)


def test_unfinished_bodies_have_a_limit_together(serve):
    server = serve()
    with contextlib.ExitStack() as held:
        senders = [held.enter_context(connect(server)) for _ in range(5)]
        for sender in senders:
            with contextlib.suppress(ConnectionError):
                sender.sendall(PUT + b"Content-Length: 33554432\r\n\r\n" + b" " * 27_000_000)
        refused, _, _ = select.select(senders, [], [], PATIENCE_S)
        assert [response_from(sender).status for sender in refused] == [503]
        assert status_of(server, PUT + b"Content-Length: 2\r\n\r\n{}") == 201


def test_only_the_files_of_the_page_are_served(serve, tmp_path):
    page = tmp_path / "page"
    page.mkdir()
    for file in (page / "app.js", page / ".hidden", tmp_path / "outside"):
        file.write_text("text")
    (page / "link").symlink_to(tmp_path / "outside")
    server = serve(env=os.environ | {"BROKERSIM_PAGE": str(page)})
    with connect(server) as connection:
        connection.sendall(b"GET /app.js HTTP/1.1\r\nHost: localhost\r\n\r\n")
        response = response_from(connection)
    assert (response.body, response.headers.get_content_type()) == (b"text", "text/javascript")
    assert "default-src 'self'" in response.headers["Content-Security-Policy"]
    for path in ("../outside", "..%2Foutside", "%2E%2E/outside", "link", ".hidden", "app.js%00"):
        assert status_of(server, f"GET /{path} HTTP/1.1\r\n".encode() + USUAL + b"\r\n") == 404
