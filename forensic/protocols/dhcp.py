"""DHCP's messages, joined into transactions.

https://www.rfc-editor.org/rfc/rfc2131 and, for the options, rfc2132 and rfc4702
"""

from collections import OrderedDict
from dataclasses import dataclass, field
from socket import inet_ntoa

from dpkt import dhcp

from forensic.capture.relay import Message, Relay

# In microseconds. A transaction ends after this silence, or at this age.
_LONGEST_SILENCE = 10_000_000
_LONGEST_TRANSACTION = 30_000_000
_MOST_MESSAGES = 50
_MOST_OPEN = 1 << 16
_TYPES = dict(enumerate(("DISCOVER", "OFFER", "REQUEST", "DECLINE", "ACK", "NAK", "RELEASE", "INFORM"), start=1))
_CLIENT_FQDN = 81
_NO_ADDRESS = bytes(4)


@dataclass(slots=True)
class Transaction:
    row: int
    start: int
    latest: int
    messages: int = 0
    servers: list[bytes] = field(default_factory=list)

    def is_over(self, now: int) -> bool:
        is_old = abs(now - self.latest) > _LONGEST_SILENCE or now - self.start > _LONGEST_TRANSACTION
        return is_old or self.messages >= _MOST_MESSAGES


class Transactions:
    """Of every flow, since a broadcast and its answer are not in the same one."""

    def __init__(self, relay: Relay) -> None:
        self._rows = relay.tables["dhcp"]
        self._open: OrderedDict[tuple[int, int, bytes], Transaction] = OrderedDict()

    def read(self, message: Message) -> None:
        packet = dhcp.DHCP(message.data)
        options = dict(packet.opts)
        transaction = self._transaction(message, packet)
        sender, sender_mac = message.extra[:4], message.extra[4:] or None
        if packet.op == dhcp.DHCP_OP_REQUEST:
            values = _from_client(packet, options, sender_mac)
        else:
            values = _from_server(transaction, packet, options, sender, sender_mac)
        kind = int.from_bytes(options.get(dhcp.DHCP_OPT_MSGTYPE, b"")[:1])
        values["msg_types"] = [_TYPES.get(kind) or f"unknown-message-type-{kind}"]
        values["duration"] = max(0, message.time - transaction.start) / 1e6
        self._rows.put(transaction.row, values)

    def _transaction(self, message: Message, packet: dhcp.DHCP) -> Transaction:
        # With the client's address, since a flood of made-up clients may keep to one transaction id.
        key, now = (message.tag, packet.xid, packet.chaddr), message.time
        transaction = self._open.pop(key, None)
        if transaction is None or transaction.is_over(now):
            while self._open and (len(self._open) >= _MOST_OPEN or next(iter(self._open.values())).is_over(now)):
                self._open.popitem(last=False)
            values = {
                "ts": now,
                "frame": message.frame,
                "vlan": message.tag if message.tag >= 0 else None,
                "mac": packet.chaddr[:8] if len(packet.chaddr) >= 6 else None,
            }
            transaction = Transaction(self._rows.append(values), now, now)
        transaction.latest = now
        transaction.messages += 1
        self._open[key] = transaction
        return transaction


def _from_client(packet: dhcp.DHCP, options: dict[int, bytes], sender_mac: bytes | None) -> dict[str, object]:
    requested = options.get(dhcp.DHCP_OPT_REQ_IP, b"")
    return {
        "client_addr": packet.ciaddr.to_bytes(4) if packet.ciaddr else None,
        "src_mac": sender_mac,
        "host_name": _text(options, dhcp.DHCP_OPT_HOSTNAME),
        "client_fqdn": _full_name(options[_CLIENT_FQDN]) if _CLIENT_FQDN in options else None,
        "requested_addr": requested if len(requested) == 4 else None,
        "client_message": _text(options, dhcp.DHCP_OPT_MESSAGE),
    }


def _from_server(
    transaction: Transaction, packet: dhcp.DHCP, options: dict[int, bytes], sender: bytes, sender_mac: bytes | None
) -> dict[str, object]:
    lease = options.get(dhcp.DHCP_OPT_LEASE_SEC, b"")
    assigned = packet.yiaddr.to_bytes(4) if packet.yiaddr else None
    values: dict[str, object] = {
        "server_addr": sender if sender != _NO_ADDRESS else None,
        "server_mac": sender_mac,
        "client_addr": None if packet.ciaddr else assigned,
        "assigned_addr": assigned,
        "domain": _text(options, dhcp.DHCP_OPT_DOMAIN),
        "lease_time": int.from_bytes(lease) if len(lease) == 4 else None,
        "server_message": _text(options, dhcp.DHCP_OPT_MESSAGE),
    }
    # By the identifier, so that one server heard directly and through a relay agent counts once.
    identifier = options.get(dhcp.DHCP_OPT_SERVER_ID, b"")
    server = identifier if len(identifier) == 4 else sender
    if server not in transaction.servers:
        transaction.servers.append(server)
        values["servers"] = [inet_ntoa(server)]
        values["server_macs"] = [sender_mac.hex(":") if sender_mac else "-"]
        values["routers"] = [_addresses(options.get(dhcp.DHCP_OPT_ROUTER, b""))]
        values["name_servers"] = [_addresses(options.get(dhcp.DHCP_OPT_DNS_SVRS, b""))]
    return values


def _text(options: dict[int, bytes], code: int) -> bytes | None:
    return options[code].rstrip(b"\0") or None if code in options else None


def _addresses(option: bytes) -> str:
    return " ".join([inet_ntoa(option[at : at + 4]) for at in range(0, len(option) - 3, 4)]) or "-"


def _full_name(option: bytes) -> bytes | None:
    name = option[3:]
    if not name or not option[0] & 4:
        return name or None
    labels = []
    while name and name[0]:  # it is encoded as in DNS
        labels.append(name[1 : 1 + name[0]])
        name = name[1 + name[0] :]
    return b".".join(labels)
