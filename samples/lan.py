"""The sample office's machines, and the ARP and DNS caches that decide when they must ask."""

from collections.abc import Callable
from random import Random
from typing import Concatenate, ParamSpec
from zlib import crc32

from samples.traffic import Capture, Connection, Host, dns

Arguments = ParamSpec("Arguments")

SUBNET = "10.20.0"
GATEWAY = Host(f"{SUBNET}.1")
INTRANET = Host(f"{SUBNET}.10")
FILES = Host(f"{SUBNET}.11")
PRINTER = Host(f"{SUBNET}.12", ttl=255, round_trip=0.002)
RECEPTION = Host(f"{SUBNET}.21", ttl=128)
ACCOUNTS = Host(f"{SUBNET}.22", ttl=128)
WAREHOUSE = Host(f"{SUBNET}.23")
SALES = Host(f"{SUBNET}.24", ttl=128, round_trip=0.003)
DESIGN = Host(f"{SUBNET}.25", round_trip=0.002)
ADMIN = Host(f"{SUBNET}.26")

WORKSTATIONS = {
    RECEPTION: "reception-pc",
    ACCOUNTS: "accounts-pc",
    WAREHOUSE: "warehouse-pc",
    SALES: "sales-laptop",
    DESIGN: "design-mac",
    ADMIN: "admin-pc",
}
NAMES = {INTRANET: "intranet", FILES: "files", PRINTER: "printer", **WORKSTATIONS}
CACHE_SECONDS = 300


def full_name(host: Host) -> str:
    return f"{NAMES[host]}.office.example.com"


def internet_host(name: str) -> Host:
    """Where a name lives: always the same address, of those set aside for documentation."""
    number = crc32(name.encode())
    return GATEWAY.remote(f"198.51.100.{1 + number % 254}", hops=6 + number % 11)


class Lan:
    """Activities are planned in any order, then played in time order, so that the caches behave."""

    def __init__(self, seed: int) -> None:
        self.capture = Capture(seed)
        self.rng = Random(seed)
        self._planned: list[tuple[float, Callable[[], None]]] = []
        self._expiry: dict[tuple[Host, Host | str], float] = {}

    def plan(
        self,
        time: float,
        activity: Callable[Concatenate["Lan", Arguments], None],
        /,
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> None:
        self._planned.append((time, lambda: activity(self, *args, **kwargs)))

    def play(self) -> Capture:
        for time, activity in sorted(self._planned, key=lambda entry: entry[0]):
            # Seeded by its own time, an activity is the same whatever else is planned around it.
            self.rng.seed(round(time * 1e6))
            self.capture.rng.seed(self.rng.getrandbits(64))
            self.capture.at(time)
            activity()
        return self.capture

    def reach(self, client: Host, server: Host) -> None:
        """Find the next hop's MAC, unless it is still known."""
        next_hop = GATEWAY if server.mac == GATEWAY.mac else server
        if self._must_ask(client, next_hop):
            self.capture.arp(client, next_hop)

    def resolve(self, client: Host, name: str, server: Host, alias: str | None = None) -> None:
        if self._must_ask(client, name):
            self.reach(client, GATEWAY)
            aliases = [dns.cname(alias)] if alias else []
            dns.lookup(self.capture, client, GATEWAY, name, *aliases, dns.address(server.ip, CACHE_SECONDS, alias))

    def connect(self, client: Host, server: Host, port: int, name: str | None = None) -> Connection:
        self.resolve(client, name or full_name(server), server)
        self.reach(client, server)
        return self.capture.connect(client, server, port)

    def _must_ask(self, host: Host, about: Host | str) -> bool:
        if self.capture.clock < self._expiry.get((host, about), 0):
            return False
        self._expiry[host, about] = self.capture.clock + CACHE_SECONDS
        return True
