"""HTTP/1.1 messages (https://www.rfc-editor.org/rfc/rfc9112)."""

from collections.abc import Mapping
from http import HTTPStatus

BROWSER = "Mozilla/5.0 (Windows NT 10.0; Win64; x64; rv:125.0) Gecko/20100101 Firefox/125.0"


def request(
    uri: str = "/",
    *,
    host: str | None = "www.example.com",
    method: str = "GET",
    user_agent: str | None = BROWSER,
    headers: Mapping[str, str] | None = None,
    body: bytes = b"",
) -> bytes:
    """A request, with the URI as given. A host or user agent of None is left out."""
    fields = {
        "Host": host,
        "User-Agent": user_agent,
        "Accept": "*/*",
        "Content-Length": str(len(body)) if body else None,
    }
    return _head(f"{method} {uri} HTTP/1.1", {**fields, **(headers or {})}) + body


def response(
    status: int = 200,
    body: bytes = b"",
    *,
    content_type: str = "text/html",
    headers: Mapping[str, str] | None = None,
    chunk_size: int | None = None,
) -> bytes:
    """A response, chunked if `chunk_size` is given."""
    fields = {"Server": "nginx", "Content-Type": content_type}
    if chunk_size:
        fields["Transfer-Encoding"] = "chunked"
        chunks = [body[at : at + chunk_size] for at in range(0, len(body), chunk_size)]
        body = b"".join(b"%x\r\n%b\r\n" % (len(chunk), chunk) for chunk in [*chunks, b""])
    else:
        fields["Content-Length"] = str(len(body))
    return _head(f"HTTP/1.1 {status} {HTTPStatus(status).phrase}", {**fields, **(headers or {})}) + body


def _head(first_line: str, fields: Mapping[str, str | None]) -> bytes:
    lines = [first_line, *(f"{name}: {value}" for name, value in fields.items() if value is not None)]
    return "\r\n".join([*lines, "", ""]).encode()
