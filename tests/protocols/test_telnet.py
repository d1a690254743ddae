import pytest

from tests.capture.files import rows
from tests.protocols.scripts import TELNET, play, service

LOGIN = [b"<login: ", b">root\r\n", b"<Password: ", b">pw\r\n"]
CASES = {
    "keys, echo and several attempts": (TELNET, [("root", "1234", False), ("admin", "s3cret$", True)]),
    "busybox": ([*LOGIN, b"<\r\nBusyBox v1.19 built-in shell (ash)\r\n"], [("root", "pw", True)]),
    "a greeting that speaks of failure": ([*LOGIN, b"<\r\n3 failed logins\r\n$ "], [("root", "pw", True)]),
    "refused in another language": ([*LOGIN, b"<\r\nFalsch\r\n# box #\r\nlogin: "], [("root", "pw", False)]),
    "cut short": (LOGIN, [("root", "pw", None)]),
    "no password": ([*LOGIN[:2], b"<root\r\n# ", b">ls\r\n"], [("root", None, True)]),
    "typed ahead": ([LOGIN[0], b">root\npw\n", b"<Password: ", b"<\r\nLogin failed\r\n"], [("root", "pw", False)]),
    "cisco": (
        [b"<Username: ", b">a\r", b"<\r\nPassword: ", b">b\r", b"<\r\n% Login invalid\r\n"],
        [("a", "b", False)],
    ),
    "cisco with a line password": (
        [b"<User Access Verification\r\n\r\nPassword: ", b">a\r", b"<\r\nPassword: ", b">b\r", b"<\r\nRouter>"],
        [(None, "a", False), (None, "b", True)],
    ),
}


@pytest.mark.parametrize("port", [23, 4444])
@pytest.mark.parametrize("name", CASES)
def test_logins(tmp_path, name, port):
    script, attempts = CASES[name]
    case = play(tmp_path, script, port)
    assert service(case) == "telnet"
    assert rows(case, "telnet", "user", "password", "success") == attempts
