"""Features of what a host asked of name, web and Windows servers. They use only the columns of stock Zeek."""

import polars as pl

from forensic.behaviour.applications.name_shapes import last_labels
from forensic.behaviour.windows.features import Feature, How, Source, was_asked
from forensic.behaviour.windows.rows import Array, Mask, Rows, paired
from forensic.tables.codes import NULL
from forensic.tables.grouping import Indices
from forensic.tables.secret_patterns import MASK

_PEER = "id.resp_h"
_NO_SUCH_NAME = 3
_BULKY_RECORDS = (5, 10, 15, 16, 25, 255)  # CNAME, NULL, MX, TXT, KEY, ANY
_ADDRESS_FOR_NAME = r"^([0-9.]+|\[[0-9a-fA-F:]+\])(:[0-9]+)?$"
_SYNTAX = ["'", '"', "<", ">", "`", "${", "$(", "../", "..\\", "(", " ", "\\x", "\0"]
_PLAIN_METHODS = ("GET", "POST", "HEAD", "CONNECT", "OPTIONS")
_CONTROL_INTERFACES = ("svcctl", "atsvc", "ITaskSchedulerService", "IWbemServices", "IWbemLevel1Login", "winreg")
_DIRECTORY_INTERFACES = ("samr", "lsarpc", "drsuapi")


def _is_lookup(rows: Rows) -> Mask:
    return (rows["id.resp_p"] == 53) & was_asked(rows)


def _is_forward(rows: Rows) -> Mask:
    return rows.from_text("query", lambda names: ~names.str.ends_with(".arpa").fill_null(False))


def _domain(rows: Rows) -> Array:
    return rows.from_text("query", last_labels)


def _name_length(rows: Rows) -> Array:
    return rows.from_text("query", lambda names: names.str.len_bytes())


def _does_not_exist(rows: Rows) -> Mask:
    return rows["rcode"] == _NO_SUCH_NAME


def _wants_bulk(rows: Rows) -> Mask:
    return sum(rows["qtype"] == kind for kind in _BULKY_RECORDS) > 0  # type: ignore[return-value]


LOOKUPS = Source(
    "dns",
    (
        Feature("names", "{} names looked up", key="query", floor=10),
        Feature("subdomains", "{} names under one domain", _is_forward, "query", per=_domain, floor=5),
        Feature(
            "name_bytes", "{} bytes of names under one domain", _is_forward, "query", _name_length, _domain, floor=200
        ),
        Feature("longest_name", "a name of {} characters", _is_forward, value=_name_length, how=How.HIGHEST, floor=30),
        Feature("absent_domains", "names that do not exist under {} domains", _does_not_exist, _domain),
        Feature("bulky_lookups", "{} lookups of TXT, NULL, MX or the like in one domain", _wants_bulk, per=_domain),
        Feature("name_entropy", "{} bits of entropy in the names looked up", key="query", how=How.ENTROPY),
    ),
    counts=_is_lookup,
    needs=("id.resp_p",),
)


def _is_refused(rows: Rows) -> Mask:
    return rows["status_code"] >= 400


def _lacks(rows: Rows, column: str) -> Mask:
    return rows[column] == NULL


def _is_unprompted(rows: Rows) -> Mask:
    return _lacks(rows, "referrer")


def _is_unprompted_post(rows: Rows) -> Mask:
    return rows.is_one_of("method", ["POST", "PUT"]) & rows[_is_unprompted]


def _is_by_address(rows: Rows) -> Mask:
    return rows.matches("host", _ADDRESS_FOR_NAME)


def _has_odd_method(rows: Rows) -> Mask:
    return ~rows.is_one_of("method", _PLAIN_METHODS) & ~_lacks(rows, "method")


def _page(rows: Rows) -> Indices:
    return paired(rows[_PEER], rows["uri"])


def _count_syntax(texts: pl.Series) -> pl.Series:
    return texts.str.replace_all(MASK, "").str.find_many(_SYNTAX).list.len()


def _syntax_in_uri(rows: Rows) -> Array:
    return rows.from_text("uri", _count_syntax)


REQUESTS = Source(
    "http",
    (
        Feature("pages", "{} pages asked of one server with no referrer", _is_unprompted, _page, per=_PEER, floor=10),
        Feature("page_repeats", "{} requests for one page with no referrer", _is_unprompted, per=_page, floor=10),
        Feature("refused_requests", "{} requests refused by one server", _is_refused, per=_PEER, floor=10),
        Feature("posts", "{} posts to one page with no referrer", _is_unprompted_post, per=_page, floor=2),
        Feature("requests_by_address", "{} requests to a server named by address", _is_by_address, per=_PEER, floor=10),
        Feature("odd_methods", "{} requests with uncommon methods", _has_odd_method, floor=2),
        Feature("user_agents", "{} user agents", key="user_agent", floor=3),
        Feature(
            "uri_syntax", "{} quotes, brackets or escapes in one URI", value=_syntax_in_uri, how=How.HIGHEST, floor=3
        ),
    ),
)


def _is_nameless(rows: Rows) -> Mask:
    return _lacks(rows, "server_name")


HANDSHAKES = Source(
    "ssl", (Feature("nameless_tls", "{} TLS sessions with one server, unnamed", _is_nameless, per=_PEER, floor=2),)
)


def _controls(rows: Rows) -> Mask:
    return rows.is_one_of("endpoint", _CONTROL_INTERFACES)


def _asks_directory(rows: Rows) -> Mask:
    return rows.is_one_of("endpoint", _DIRECTORY_INTERFACES)


CALLS = Source(
    "dce_rpc",
    (
        Feature("calls", "{} RPC calls to one host", per=_PEER, floor=10),
        Feature("control_calls", "{} calls to another host's services, tasks, registry or WMI", _controls),
        Feature(
            "directory_calls", "{} kinds of call on accounts and the directory", _asks_directory, "operation", floor=2
        ),
    ),
)
TICKETS = Source(
    "kerberos",
    (
        Feature("accounts", "tickets asked for {} accounts", key="client", floor=2),
        Feature("ticket_services", "tickets asked for {} services", key="service", floor=3),
    ),
)
