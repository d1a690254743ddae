import struct

import pytest

from samples.traffic import Host, modbus

MASTER, STANDBY, PUMP, VALVE, ROGUE = (Host(f"172.16.5.{number}") for number in (10, 11, 21, 22, 99))
ONE_REGISTER = struct.pack("!HH", 0, 1)


def poll(capture, master=MASTER, *, port=modbus.PORT, writes=False, start=0, every=2):
    links = [capture.at(start).connect(master, device, port) for device in (PUMP, VALVE)]
    for n, second in enumerate(range(start, 120, every), 100):
        capture.at(second + 0.1)
        for link in links:
            if writes:
                modbus.write(link, modbus.WRITE_REGISTER, 7, n, transaction=n)
            else:
                modbus.read_registers(link, 0, [n], transaction=n)


def refuse(link, function, data=ONE_REGISTER, *, unit=1):
    link.exchange(modbus.message(function, data, unit=unit), modbus.message(function | 0x80, b"\x02", unit=unit))


@pytest.mark.parametrize("port", [502, 5020])
@pytest.mark.parametrize(("start", "count"), [(1, 1), (60, 1), (40, 60)])
def test_rogue_write(capture, verdict, port, start, count):
    poll(capture, port=port)
    link = capture.at(start).connect(ROGUE, PUMP, port)
    for _ in range(count):
        modbus.write(link.wait(1), modbus.WRITE_COIL, 3, 0xFF00)
    verdict(capture).blames(ROGUE.ip, "modbus-rogue-write")


@pytest.mark.parametrize(("start", "every"), [(1, 2), (25, 30), (35, 40)])
def test_several_masters_that_write_all_the_time_are_ordinary(capture, verdict, start, every):
    poll(capture)
    poll(capture, writes=True)
    poll(capture, STANDBY, writes=True, start=start, every=every)
    verdict(capture).is_quiet()


SWEEPS = {
    "functions": lambda link, n: refuse(link, n + 1),
    "units": lambda link, n: refuse(link, 3, unit=n),
    "silent units": lambda link, n: link.send(modbus.message(3, ONE_REGISTER, unit=n, transaction=n)),
    "registers": lambda link, n: refuse(link, 3, struct.pack("!HH", 100 * n, 1)),
}


@pytest.mark.parametrize("sweep", SWEEPS)
@pytest.mark.parametrize("amid_polling", [False, True])
def test_sweeps(capture, verdict, sweep, amid_polling):
    if amid_polling:
        poll(capture)
    for n in range(32):
        with capture.at(n).connect(ROGUE, PUMP, modbus.PORT) as link:
            SWEEPS[sweep](link, n)
    verdict(capture).blames(ROGUE.ip, "modbus-recon")


def test_a_gateway_with_dead_units_is_ordinary(capture, verdict):
    link = capture.connect(MASTER, PUMP, modbus.PORT)
    for n in range(120):
        refuse(link.wait(0.5), 3, unit=n % 20)
    verdict(capture).is_quiet()


def test_listen_only_mode(capture, verdict):
    capture.connect(ROGUE, PUMP, modbus.PORT).send(modbus.message(8, struct.pack("!HH", 4, 0)))
    verdict(capture).blames(ROGUE.ip, "modbus-diagnostics-abuse")


def test_a_server_turns_client(capture, verdict):
    poll(capture)
    modbus.read_registers(capture.at(70).connect(VALVE, PUMP, modbus.PORT), 0, [1])
    verdict(capture).blames(VALVE.ip, "modbus-server-as-client")


def test_a_concentrator_is_ordinary(capture, verdict):
    poll(capture)
    link = capture.at(0).connect(VALVE, PUMP, modbus.PORT)
    for n in range(60):
        modbus.read_registers(link.wait(2), 0, [1], transaction=n)
    verdict(capture).is_quiet()


@pytest.mark.parametrize("sender", [ROGUE, MASTER])
def test_flood(capture, verdict, sender):
    poll(capture)
    link = capture.at(61).connect(sender, PUMP, modbus.PORT)
    for _ in range(600):
        modbus.read_registers(link, 0, [1])
    verdict(capture).blames(sender.ip, "modbus-flood")


def test_malformed_requests(capture, verdict):
    link = capture.connect(ROGUE, PUMP, modbus.PORT)
    for n in range(6):
        refuse(link, 3, struct.pack("!HH", n, 60000) + bytes(n))
    verdict(capture).blames(ROGUE.ip, "modbus-malformed")


def test_replay(capture, verdict):
    poll(capture)
    link = capture.at(90).connect(ROGUE, PUMP, modbus.PORT)
    for n in range(100, 104):
        modbus.read_registers(link, 0, [n], transaction=n)
    verdict(capture).blames(ROGUE.ip, "modbus-replay")
