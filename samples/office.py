"""Twenty ordinary minutes in a small office, with some things in them that only look bad."""

from dataclasses import replace
from random import Random

from samples import lan as machines
from samples.lan import FILES, GATEWAY, INTRANET, PRINTER, Lan, full_name, internet_host
from samples.traffic import Host, dhcp, dns, ftp, http, ntp, ssh, tls

DURATION = 1200
SITES = (
    *("www.example.com", "mail.example.com", "www.example.org", "docs.example.org", "www.search.example"),
    *("www.news.example", "shop.supplies.example", "online.bank.example", "track.parcels.example", "maps.example"),
)
PAGES = ("/", "/news", "/calendar?week=18", "/orders?status=open", "/search?q=select+a+supplier", "/products?id=42")
DOCUMENTS = ("price-list.csv", "rota.csv", "stock-count.csv", "deliveries.csv")
WORDS = ("order", "stock", "invoice", "delivery", "pallet", "supplier", "week", "price", "open", "closed", "due")
MULTICAST_DNS = Host("224.0.0.251")


def ordinary_day() -> Lan:
    lan = Lan(seed=1)
    rng = lan.rng
    for host, name in machines.NAMES.items():
        lan.plan(rng.uniform(0, 8), take_lease, host, name)
    for host in machines.WORKSTATIONS:
        time = rng.uniform(10, 70)
        while time < DURATION - 20:
            lan.plan(time, rng.choices((browse, read_intranet, share_file, print_page), (6, 4, 2, 1))[0], host)
            time += 3 + rng.expovariate(1 / 75)
    for host in (INTRANET, FILES, machines.ADMIN):
        for second in range(rng.randrange(10, 64), DURATION, 64):
            lan.plan(second + rng.random() / 10, set_clock, host)
    for time in (9.2, 10.2, 612.4):
        lan.plan(time, announce_printer)
    lan.plan(148.3, administer_file_server)
    lan.plan(391.7, trace_route, machines.ADMIN, "www.example.org")
    lan.plan(533.1, mistype_address, machines.RECEPTION)
    lan.plan(702.9, scan_to_folder)
    lan.plan(900.2, back_up)
    return lan


def prose(rng: Random, shortest: int, longest: int) -> bytes:
    return " ".join(rng.choices(WORDS, k=rng.randint(shortest, longest))).encode()


def page(rng: Random) -> bytes:
    return b"<!doctype html><html><body><p>%b</p></body></html>" % prose(rng, 30, 140)


def take_lease(lan: Lan, host: Host, name: str) -> None:
    dhcp.lease(lan.capture, host, GATEWAY, name)


def browse(lan: Lan, host: Host) -> None:
    """A site, and at times its pictures from a CDN whose names look machine-made."""
    site = lan.rng.choice(SITES)
    _fetch_securely(lan, host, site)
    if lan.rng.random() < 0.35:
        label = Random(site).randbytes(7).hex()
        name = f"d{label}.cdn.example.net"
        lan.resolve(host, name, internet_host(name), alias=f"e{label[:5]}.edge.example.net")
        _fetch_securely(lan, host, name)


def _fetch_securely(lan: Lan, host: Host, name: str) -> None:
    with lan.connect(host, internet_host(name), 443, name) as connection:
        tls.handshake(connection, name)
        for _ in range(lan.rng.choice((1, 1, 2))):
            tls.exchange(connection, lan.rng.randint(120, 420), 300 + int(lan.rng.expovariate(1 / 1100)))
            connection.wait(lan.rng.expovariate(1))


def read_intranet(lan: Lan, host: Host) -> None:
    site = full_name(INTRANET)
    with lan.connect(host, INTRANET, 80) as connection:
        connection.exchange(http.request(lan.rng.choice(PAGES), host=site), http.response(body=page(lan.rng)))
        if lan.rng.random() < 0.25:
            connection.exchange(http.request("/favicon.ico", host=site), http.response(404, b"Not found"))
        connection.wait(lan.rng.uniform(1, 5))


def share_file(lan: Lan, host: Host) -> None:
    """Open or save a document over WebDAV."""
    uri, content = f"/shared/{lan.rng.choice(DOCUMENTS)}", prose(lan.rng, 80, 300).replace(b" ", b",")
    with lan.connect(host, FILES, 80) as connection:
        if lan.rng.random() < 0.3:
            connection.exchange(
                http.request(uri, host=full_name(FILES), method="PUT", body=content), http.response(201)
            )
        else:
            document = http.response(body=content, content_type="text/csv")
            connection.exchange(http.request(uri, host=full_name(FILES)), document)


def print_page(lan: Lan, host: Host) -> None:
    with lan.connect(host, PRINTER, 9100) as connection:
        connection.send(b"%%!PS\n72 720 moveto (%b) show showpage\n" % prose(lan.rng, 100, 300))


def set_clock(lan: Lan, host: Host) -> None:
    lan.reach(host, GATEWAY)
    ntp.poll(lan.capture, host, GATEWAY.remote("192.0.2.123"))


def announce_printer(lan: Lan) -> None:
    announcement = dns.response("printer.local", dns.A, [dns.address(PRINTER.ip)], identifier=0)
    lan.capture.udp(PRINTER, MULTICAST_DNS, 5353, announcement, source_port=5353)


def administer_file_server(lan: Lan) -> None:
    """One mistyped password, then the right one."""
    with lan.connect(machines.ADMIN, FILES, 22) as connection:
        ssh.login(connection, failures=1, pause=3.4)
        for keystrokes, output in ((5, 620), (6, 110), (4, 40)):
            ssh.command(connection.wait(lan.rng.uniform(2, 12)), keystrokes, output)


def trace_route(lan: Lan, host: Host, name: str) -> None:
    """Three UDP probes a hop, each to a new port."""
    target = internet_host(name)
    lan.resolve(host, name, target)
    routers = [GATEWAY, *(GATEWAY.remote(f"192.0.2.{hop}", hop) for hop in range(1, GATEWAY.ttl - target.ttl))]
    for number in range(3 * len(routers) + 3):
        hop = number // 3
        probe = lan.capture.udp(replace(host, ttl=hop + 1), target, 33434 + number, bytes(32))
        if hop < len(routers):
            lan.capture.wait_for(routers[hop]).icmp(routers[hop], host, kind=11, body=bytes(4) + probe)
        else:
            lan.capture.port_unreachable(target, host, probe)


def mistype_address(lan: Lan, host: Host) -> None:
    lan.reach(host, GATEWAY)
    for name in ("ww.example.com", "ww.example.com.office.example.com"):
        dns.lookup(lan.capture, host, GATEWAY, name, rcode=dns.NXDOMAIN)


def scan_to_folder(lan: Lan) -> None:
    with lan.connect(PRINTER, FILES, 21) as control:
        ftp.login(control, "scanner", "paper-tray-2")
        ftp.command(control, "EPSV", "229 Entering Extended Passive Mode (|||40112|)")
        with lan.capture.connect(PRINTER, FILES, 40112) as data:
            ftp.command(control, "STOR scan-0001.txt", "150 Ok to send data.")
            data.send(prose(lan.rng, 400, 500))
        control.reply(b"226 Transfer complete.\r\n")
        ftp.command(control, "QUIT", "221 Goodbye.")


def back_up(lan: Lan) -> None:
    """The file server's off-site backup: the largest upload of the day."""
    name = "vault.backup.example"
    with lan.connect(FILES, internet_host(name), 443, name) as connection:
        tls.handshake(connection, name)
        for _ in range(3):
            tls.exchange(connection.wait(lan.rng.uniform(0.2, 1)), lan.rng.randint(20_000, 30_000), 180)
