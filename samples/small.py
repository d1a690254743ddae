"""Three tiny captures, of one attack each."""

from itertools import product

from samples.traffic import Capture, Host, dns, ftp, http, modbus


def ftp_guessing() -> Capture:
    capture = Capture(seed=2)
    gateway, server, colleague = Host("192.168.1.1"), Host("192.168.1.20"), Host("192.168.1.31", ttl=128)
    guesser = gateway.remote("203.0.113.45")
    with capture.connect(colleague, server, 21) as connection:
        ftp.login(connection, "reports", "quarter-end-7")
        ftp.command(connection, "QUIT", "221 Goodbye.")
    capture.at(12)
    passwords = ("123456", "password", "admin", "letmein", "qwerty", "welcome", "changeme", "backup1")
    for user, password in product(("root", "admin", "backup"), passwords):
        with capture.wait(capture.rng.uniform(0.4, 1.2)).connect(guesser, server, 21) as connection:
            ftp.login(connection, user, password, succeeds=(user, password) == ("backup", "backup1"))
    return capture


def arp_spoofing() -> Capture:
    capture = Capture(seed=3)
    gateway, victim, spoofer = Host("192.168.1.1"), Host("192.168.1.31", ttl=128), Host("192.168.1.66")
    site = gateway.remote("198.51.100.80")
    capture.arp(victim, gateway)
    dns.lookup(capture, victim, gateway, "www.example.com", site.ip)
    _read_page(capture, victim, site)
    capture.at(15).arp(spoofer, gateway)
    capture.arp(spoofer, victim)
    for second in range(16, 60, 2):
        capture.at(second).arp_reply(Host(gateway.ip, spoofer.mac), victim)
        capture.arp_reply(Host(victim.ip, spoofer.mac), gateway)

    # The victim now sends through the spoofer. The onward leg, to the gateway, is left out.
    _read_page(capture.at(33.4), victim, spoofer.remote(site.ip, hops=13))
    return capture


def _read_page(capture: Capture, client: Host, site: Host) -> None:
    with capture.connect(client, site, 80) as connection:
        connection.exchange(http.request(), http.response(body=b"<html><body>Welcome</body></html>"))


def modbus_rogue_writer() -> Capture:
    capture = Capture(seed=4)
    master, rogue = Host("172.16.5.10", ttl=128), Host("172.16.5.99")
    controllers = [Host(f"172.16.5.{number}", round_trip=0.004) for number in (21, 22)]
    pump, setpoint_register, attack_time = controllers[0], 2, 61.3
    links = [capture.connect(master, controller, modbus.PORT) for controller in controllers]
    for transaction, second in enumerate(range(2, 92, 2), start=1):
        capture.at(second)
        for link in links:
            setpoint = 950 if link.server.host == pump and second > attack_time else 500
            readings = [setpoint + capture.rng.randint(-4, 4), capture.rng.randint(208, 212), setpoint]
            modbus.read_registers(link, 0, readings, transaction=transaction)
        if second == 20:
            modbus.write(links[1], modbus.WRITE_COIL, 0, 0xFF00, transaction=1000)

    capture.at(attack_time - 0.5).arp(rogue, pump)
    with capture.connect(rogue, pump, modbus.PORT) as connection:
        modbus.read_registers(connection, 0, [501, 210, 500])
        modbus.write(connection.wait(0.5), modbus.WRITE_REGISTER, setpoint_register, 950, transaction=2)
        for coil in range(4):
            modbus.write(connection.wait(0.3), modbus.WRITE_COIL, coil, 0, transaction=3 + coil)
    return capture
