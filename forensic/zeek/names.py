"""Which table a log fills, and which column a field. Plain data, so that sniffing need not load Polars."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from forensic.tables.columns import Kind
from forensic.tables.schemas import TABLES

ARGUS = "argus"

# The first log that has all the fields of one of its groups. Some are listed only so as not to be taken for another.
_MARKS = {
    ARGUS: "starttime+srcaddr+dstaddr+proto",
    "files": "seen_bytes fuid+depth fuid+md5 fuid+sha1 fuid+sha256",
    "sip": "call_id request_from request_path",
    "conn": "conn_state orig_pkts orig_bytes",
    "dhcp": "msg_types assigned_ip assigned_addr",
    "dns": "trans_id query qtype_name",
    "smtp": "helo mailfrom rcptto last_reply trans_depth+tls",
    "http": "request_body_len method status_code",
    "quic": "client_initial_dcid",
    "ssl": "established resumed server_name ja3",
    "x509": "certificate_serial certificate_subject",
    "ssh": "auth_attempts kex_alg direction+client",
    "irc": "nick command+value",
    "ftp": "command+reply_code command+arg",
    "rdp": "security_protocol cert_count cookie",
    "kerberos": "request_type",
    "ntlm": "domainname server_nb_computer_name hostname+username",
    "smb_mapping": "share_type",
    "smb_files": "action+name",
    "dce_rpc": "named_pipe endpoint+operation",
    "ldap_search": "base_object deref_aliases",
    "ldap": "message_id+opcode",
    "modbus": "func+pdu_type func+tid func+exception",
    "arp": "operation+src_mac",
    "icmp": "type_name+sender",
    "burst": "interval+is_orig",
    "routing": "protocol+kind+sender",
}
_GROUPS = [(name, set(group.split("+"))) for name, groups in _MARKS.items() for group in groups.split()]

# Stock fields that JSON leaves out where they are unset, so that never seeing one means null rather than unknown.
_OPTIONAL = {
    "conn": "service duration orig_bytes resp_bytes history",
    "dns": "rtt query qclass qclass_name qtype qtype_name rcode rcode_name answers TTLs",
    "dhcp": "client_addr server_addr mac host_name client_fqdn domain requested_addr assigned_addr lease_time "
    "client_message server_message",
    "http": "method host uri referrer version user_agent origin status_code status_msg username password "
    "orig_mime_types resp_mime_types",
    "ssl": "version cipher server_name next_protocol cert_chain_fps client_cert_chain_fps",
    "x509": "san.dns basic_constraints.ca",
    "quic": "server_name client_protocol",
    "ssh": "version auth_success client server cipher_alg mac_alg compression_alg kex_alg host_key_alg",
    "ftp": "password arg reply_code reply_msg",
    "smtp": "helo mailfrom rcptto from to subject user_agent last_reply",
    "irc": "nick user value addl",
    "rdp": "cookie result security_protocol client_name",
    "ntlm": "username hostname domainname server_nb_computer_name server_dns_computer_name success",
    "kerberos": "request_type client service success error_msg cipher",
    "smb_mapping": "path",
    "smb_files": "path name prev_name",
    "dce_rpc": "rtt named_pipe endpoint operation",
    "ldap_search": "scope base_object result_count result filter attributes",
    "ldap": "version result diagnostic_message object argument",
    "modbus": "exception",
}

# Older releases' and well-known packages' names for our columns.
_ALIASES = {
    "dhcp": {"assigned_ip": "assigned_addr", "id.resp_h": "server_addr"},
    "http": {"post_body": "request_body"},
    "arp": {"orig_h": "sender_ip", "resp_h": "target_ip", "orig_hw": "sender_mac", "resp_hw": "target_mac"},
}

# Fields that are read only to work out columns.
_WORKING = {
    "modbus": {"pdu_type": Kind.LABEL},
    "ssh": {"status": Kind.LABEL},
    "ssl": {"cert_chain_fuids": Kind.TEXTS},
    "x509": {"id": Kind.TEXT},
    ARGUS: {"starttime": Kind.TIME, "dur": Kind.REAL}
    | dict.fromkeys(("srcaddr", "dstaddr"), Kind.ADDRESS)
    | dict.fromkeys(("proto", "state"), Kind.LABEL)
    | dict.fromkeys(("sport", "dport"), Kind.COUNT)
    | dict.fromkeys(("totpkts", "totbytes", "srcbytes", "srcpkts", "sappbytes", "dappbytes"), Kind.COUNT),
}


@dataclass(frozen=True)
class Log:
    name: str
    interim: bool = False  # it reports connections that are still open, again and again

    @property
    def is_used(self) -> bool:
        return self.name in TABLES or self.name == ARGUS


UNNAMED = Log("unnamed")
NO_LOG = Log("")  # what a line that cannot be read belongs to


class Field(NamedTuple):
    column: str
    kind: Kind


def plain(field: str) -> str:
    """One spelling for `id.orig_h`, `id_orig_h` and `ID.ORIG_H`."""
    return field.strip().lower().replace(".", "_")


def identify(tag: str | None, fields: Collection[str]) -> Log:
    """By the name that the log gives itself, or else by its fields."""
    if tag and tag in TABLES:
        return Log(tag)
    spelt = set(map(plain, fields))
    name = next((name for name, marks in _GROUPS if marks <= spelt), None)
    if not tag:
        return Log(name) if name else UNNAMED
    # Sites split the busy logs under names such as conn_inbound.
    words = set(re.split(r"[-_]", tag))
    if name and name in words & {"conn", "dns", "http", "ssl"}:
        return Log(name, interim=bool(words & {"open", "long"}))
    return Log(re.sub(r"[^ -~]", "?", tag))  # it will be shown


@cache
def fields_of(name: str) -> dict[str, Field]:
    """The fields that we read from a log, by their plain names."""
    columns = TABLES[name].columns if name in TABLES else ()
    fields = {column.name: Field(column.name, column.kind) for column in columns}
    fields |= {alias: fields[column] for alias, column in _ALIASES.get(name, {}).items()}
    fields |= {field: Field(field, kind) for field, kind in _WORKING.get(name, {}).items()}
    return {plain(field): meaning for field, meaning in fields.items()}


def match_fields(name: str, fields: Collection[str]) -> dict[str, Field]:
    """Those of these fields that we read, one for each column."""
    known = fields_of(name)
    first = {known[plain(field)]: field for field in reversed(list(fields)) if plain(field) in known}
    return {field: meaning for meaning, field in first.items()}


@cache
def optional_fields(name: str) -> frozenset[Field]:
    """With `ts`, so that a row without it is counted."""
    columns = ("ts", *_OPTIONAL.get(name, "").split())
    return frozenset(field for field in fields_of(name).values() if field.column in columns)
