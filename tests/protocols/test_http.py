import pytest

from samples.traffic import Capture, http, tls
from tests.capture.files import CLIENT, SERVER, read, rows


def talk(tmp_path, request, response=b"", size=1440):
    capture = Capture()
    with capture.connect(CLIENT, SERVER, 4444, segment_size=size) as connection:
        connection.send(request).reply(response)
    return read(tmp_path, capture)


@pytest.mark.parametrize("size", [1, 7, 1440])
def test_headers_credentials_and_bodies(tmp_path, size):
    headers = {"Authorization": "Basic YWRtaW46czNjcmV0", "Cookie": "id=1", "X-Api-Version": "${jndi:x}"}
    request = http.request("/a%20b?q=%2527", method="POST", headers=headers, body=b"p" * 3000)
    case = talk(tmp_path, request, http.response(body=b"MZ" + bytes(98), chunk_size=30), size)
    (row,) = case.tables["http"].rows(named=True)
    assert (row["uri"], row["raw_uri"], row["host"]) == ("/a b?q=%27", "/a%20b?q=%2527", "www.example.com")
    assert (row["username"], row["password"], row["cookie"]) == ("admin", "s3cret", "id=1")
    assert (row["request_body"], row["request_body_len"], row["response_body_len"]) == ("p" * 2048, 3000, 100)
    assert row["resp_mime_types"] == ["application/x-dosexec"]
    assert "X-Api-Version: ${jndi:x}" in row["other_headers"]
    assert "X-API-VERSION" in row["client_header_names"]


@pytest.mark.parametrize("size", [1, 1440])
@pytest.mark.parametrize(
    ("request_bytes", "method", "uri"),
    [
        (b"GET /a\xc0\xafb HTTP/1.1\r\n\r\n", "GET", r"/a\xc0\xafb"),
        (b"GET /?id=1 or 1=1 HTTP/1.0\n\n", "GET", "/?id=1 or 1=1"),
        (b"\r\nBREW /pot HTTP/1.1\r\n\r\n", "BREW", "/pot"),
        (b"get /lower HTTP/1.1\r\n\r\n", "get", "/lower"),
        (b"GET /old\r\n", "GET", "/old"),
        (b"POST /cut HTTP/1.1\r\nContent-Length: 99\r\n\r\nhalf", "POST", "/cut"),
    ],
)
def test_odd_requests_are_kept(tmp_path, request_bytes, method, uri, size):
    assert rows(talk(tmp_path, request_bytes, size=size), "http", "method", "uri") == [(method, uri)]


def test_pipelined_requests_pair_with_their_replies(tmp_path):
    requests = http.request("/1", method="HEAD") + http.request("/2") + http.request("/3")
    replies = b"HTTP/1.1 200 OK\r\nContent-Length: 500\r\n\r\nHTTP/1.1 100 Continue\r\n\r\n" + http.response(404)
    case = talk(tmp_path, requests, replies + b"HTTP/1.0 200 OK\r\n\r\nuntil the end")
    assert rows(case, "http", "uri", "status_code", "response_body_len") == [
        ("/1", 200, 0),
        ("/2", 404, 0),
        ("/3", 200, 13),
    ]


def test_a_repeated_header_hides_neither_copy(tmp_path):
    case = talk(tmp_path, b"GET / HTTP/1.1\r\nUser-Agent: one\r\nUser-Agent: two\r\n\r\n")
    assert rows(case, "http", "user_agent", "other_headers") == [("one", "User-Agent: two")]


def test_a_folded_line_goes_on_with_its_header(tmp_path):
    case = talk(tmp_path, b"GET / HTTP/1.1\r\nCookie: a=1;\r\n\tb=2\r\nX-Note: one\r\n two\r\n\r\n")
    assert rows(case, "http", "cookie", "other_headers") == [("a=1; b=2", "X-Note: one two")]


@pytest.mark.parametrize("line", [b"OPTIONS rtsp://camera/1 RTSP/1.0", b"INVITE sip:a@example.com SIP/2.0"])
def test_lookalikes_are_not_http(tmp_path, line):
    assert talk(tmp_path, line + b"\r\n\r\n").tables["http"].is_empty()


def test_tls_is_read_inside_a_proxy_tunnel(tmp_path):
    capture = Capture()
    with capture.connect(CLIENT, SERVER, 3128) as connection:
        connection.exchange(b"CONNECT www.example.com:443 HTTP/1.1\r\n\r\n", b"HTTP/1.1 200 OK\r\n\r\n")
        tls.handshake(connection)
    case = read(tmp_path, capture)
    assert (rows(case, "conn", "service"), rows(case, "ssl", "server_name")) == (["http,ssl"], ["www.example.com"])
