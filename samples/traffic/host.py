"""A machine as the sensor sees it."""

from dataclasses import dataclass
from functools import cached_property
from ipaddress import ip_address


@dataclass(frozen=True)
class Host:
    """An IPv4 or IPv6 address behind a MAC. Left out, the MAC is made from the address, multicast included."""

    ip: str
    mac: str = ""
    ttl: int = 64
    round_trip: float = 0.0004  # seconds that its answers take

    def __post_init__(self) -> None:
        if not self.mac:
            object.__setattr__(self, "mac", self._usual_mac().hex(":"))

    def _usual_mac(self) -> bytes:
        tail = self.packed_ip[-4:]
        if not ip_address(self.ip).is_multicast:
            return (b"\x02\x06" if self.is_ipv6 else b"\x02\x00") + tail
        return b"\x33\x33" + tail if self.is_ipv6 else b"\x01\x00\x5e" + bytes([tail[1] & 0x7F]) + tail[2:]

    @cached_property
    def packed_ip(self) -> bytes:
        return ip_address(self.ip).packed

    @cached_property
    def packed_mac(self) -> bytes:
        return bytes.fromhex(self.mac.replace(":", ""))

    @property
    def is_ipv6(self) -> bool:
        return ":" in self.ip

    def remote(self, ip: str, hops: int = 12) -> "Host":
        """A machine that is reached through this gateway: the gateway's MAC, a lowered TTL, slower answers."""
        return Host(ip, self.mac, ttl=64 - hops, round_trip=0.002 * hops)


BROADCAST = Host("255.255.255.255", "ff:ff:ff:ff:ff:ff")
