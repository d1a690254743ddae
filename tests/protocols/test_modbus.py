import pytest

from samples.traffic import Capture
from samples.traffic.modbus import message
from tests.capture.files import CLIENT, SERVER, read, rows
from tests.protocols.scripts import MODBUS, play, service, words


@pytest.mark.parametrize("port", [502, 5020])
def test_replies_in_any_order_find_their_requests(tmp_path, port):
    case = play(tmp_path, MODBUS, port)
    assert service(case) == "modbus"
    assert rows(case, "modbus", "func", "address", "quantity", "values", "exception", "replied", "malformed") == [
        ("READ_HOLDING_REGISTERS", 10, 2, [7, 65535], None, True, False),
        ("READ_COILS", 0, 3, [1, 0, 1], None, True, False),
        ("WRITE_MULTIPLE_REGISTERS", 5, 2, [1, 2], "ILLEGAL_DATA_ADDRESS", True, False),
    ]


@pytest.mark.parametrize("port", [502, 60000])
def test_a_capture_that_starts_at_a_reply(tmp_path, port):
    case = play(tmp_path, [b"<" + message(3, b"\x02" + words(9)), *MODBUS], port, handshake=False)
    assert rows(case, "modbus", "id.resp_h", "asked")[:2] == [(SERVER.ip, False), (SERVER.ip, True)]


def test_a_sweep_of_functions_is_read_whole(tmp_path):
    codes = range(1, 128)
    script = [turn for n in codes for turn in (b">" + message(n, words(0, 1)), b"<" + message(n | 0x80, b"\x01"))]
    case = play(tmp_path, script, 502)
    assert rows(case, "modbus", "func_code", "exception") == [(code, "ILLEGAL_FUNCTION") for code in codes]
    broken = case.tables["modbus"].filter("malformed")["func_code"].to_list()
    assert broken == [5, 7, 11, 12, 15, 16, 17, 20, 21, 22, 23, 24]


def test_reading_goes_on_after_a_broken_header(tmp_path):
    request = b">" + message(3, words(0, 1))
    case = play(tmp_path, [request, b">" + words(2, 0, 9999) + b"\x01\x03", request], 502)
    assert rows(case, "modbus", "malformed") == [False, True, False]


def test_an_unanswered_poll_with_a_constant_id_shifts_nothing(tmp_path):
    capture = Capture()
    with capture.connect(CLIENT, SERVER, 502) as connection:
        connection.send(message(3, words(1, 1))).wait(0.1)
        connection.exchange(message(3, words(2, 1)), message(3, b"\x02" + words(9)))
    assert rows(read(tmp_path, capture), "modbus", "address", "values") == [(1, None), (2, [9])]


def test_over_udp(tmp_path):
    capture = Capture()
    capture.exchange(CLIENT, SERVER, 502, message(5, words(4, 0xFF00)), message(5, words(4, 0xFF00)))
    assert rows(read(tmp_path, capture), "modbus", "address", "values", "replied") == [(4, [1], True)]


def test_another_protocol_with_a_type_and_a_length_is_left_alone(tmp_path):
    assert service(play(tmp_path, [b">" + words(1, 0, 12) + b"\x01\x03" + bytes(10)])) is None
