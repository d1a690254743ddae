from hashlib import md5
from random import Random

import pytest

from samples.traffic import Capture, ssh
from tests.capture.files import CLIENT, SERVER, read, rows
from tests.protocols.scripts import SSH, play

# The cipher and MAC; their block, their tag, and whether the length is left out of the padded part.
SUITES = [
    (b"chacha20-poly1305@openssh.com", b"hmac-sha1", 8, 16, True),
    (b"aes256-gcm@openssh.com", b"hmac-sha1", 16, 16, True),
    (b"aes128-ctr", b"hmac-sha2-256", 16, 32, False),
    (b"aes128-ctr", b"umac-64-etm@openssh.com", 16, 8, True),
    (b"aes256-cbc", b"hmac-sha2-512-etm@openssh.com", 16, 64, True),
    (b"3des-cbc", b"hmac-sha1-96", 8, 12, False),
]
# Payload sizes: the client's are positive.
SERVICE, PROBE, GUESS, SESSION = [17, -17], [35, -24], [52, -24], [52, -1, 24, -17, 60, -5, -300]
STORIES = {
    "probe and guesses": ([*SERVICE, *PROBE, *GUESS * 3], False, 3),
    "guesses with no probe": ([*SERVICE, *GUESS * 2], False, 2),
    "guesses, then in": ([*SERVICE, *PROBE, *GUESS * 2, *SESSION], True, 3),
    "in at once": ([*SERVICE, *SESSION], True, 1),
    "passwords alone on offer": ([*SERVICE, 35, -14, 52, -14], False, 1),
    "the service asked for each time": ([*SERVICE, *GUESS] * 3, False, 3),
    "extensions and a banner": ([-200, *SERVICE, 35, -700, -24, *GUESS], False, 1),
    "a short banner": ([*SERVICE, 35, -70, -24, *GUESS * 2], False, 2),
    "a key": ([*SERVICE, *PROBE, 340, -300, 620, -1], True, 1),
    "prompts": ([*SERVICE, 35, -45, *[60, -32, 64, -45] * 2], False, 2),
    "chaff from the server": ([*SERVICE, 35, -5, -24, 52, -5, -24, 52, -5, -24], False, 2),
    "chaff, then in": ([*SERVICE, 35, -5, -24, 52, -5, -24, 52, -5, -1, 24], True, 2),
    "chaff from the client": ([*SERVICE, 5, 35, -24, 5, 52, -24], False, 1),
    "in, and told the host's keys": ([*SERVICE, 52, -1, -84, 24], True, 1),
    "only a probe": ([*SERVICE, *PROBE], None, 0),
}


def session(suite, sizes, compression=b"none"):
    cipher, mac, block, tag, length_apart = suite
    offer = ssh.kexinit(algorithms=(b"kex", b"key", cipher, cipher, mac, mac, compression, compression))
    script = [side + b"SSH-2.0-other\r\n" + offer + ssh.packet(ssh.NEWKEYS) for side in (b">", b"<")]
    rng = Random(0)
    for size in sizes:
        length = 1 + abs(size) + 4
        length += -(length + (0 if length_apart else 4)) % block
        head = length.to_bytes(4) if length_apart and b"chacha" not in cipher else rng.randbytes(4)
        script.append((b">" if size > 0 else b"<") + head + rng.randbytes(length + tag))
    return script


@pytest.mark.parametrize("suite", SUITES, ids=lambda suite: (suite[0] + b" " + suite[1]).decode())
@pytest.mark.parametrize("story", STORIES)
def test_logins_are_inferred(tmp_path, suite, story):
    sizes, *verdict = STORIES[story]
    assert rows(play(tmp_path, session(suite, sizes)), "ssh", "auth_success", "auth_attempts") == [tuple(verdict)]


def in_pieces(script, side, size):
    return [
        piece
        for turn in script
        for piece in ([side + turn[at : at + size] for at in range(1, len(turn), size)] if turn[:1] == side else [turn])
    ]


@pytest.mark.parametrize("suite", SUITES, ids=lambda suite: (suite[0] + b" " + suite[1]).decode())
@pytest.mark.parametrize("size", [1, 7])
def test_small_segments_hide_no_guess_and_invent_no_login(tmp_path, suite, size):
    script = session(suite, [*SERVICE, *PROBE, *GUESS * 3])
    assert rows(play(tmp_path, in_pieces(script, b">", size)), "ssh", "auth_success", "auth_attempts") == [(False, 3)]
    verdict = rows(play(tmp_path, in_pieces(script, b"<", size)), "ssh", "auth_success", "auth_attempts")
    assert verdict in ([(False, 3)], [(None, None)])


def test_compression_leaves_the_verdict_open(tmp_path):
    case = play(tmp_path, session(SUITES[2], [*SERVICE, *PROBE, *GUESS], b"zlib"))
    assert rows(case, "ssh", "auth_success", "auth_attempts") == [(None, None)]


def test_banners_algorithms_and_fingerprint(tmp_path):
    hassh = md5(b";".join([ssh.ALGORITHMS[0], ssh.CIPHERS, ssh.MACS, b"none"])).hexdigest()
    assert rows(play(tmp_path, SSH), "ssh", "version", "client", "server", "kex_alg", "hassh", "hasshServer") == [
        (2, "SSH-2.0-Go", "SSH-1.99-Cisco-1.25", "curve25519-sha256", hassh, hassh)
    ]


def test_a_long_pause_does_not_split_the_connection(tmp_path):
    capture = Capture()
    with capture.connect(CLIENT, SERVER, 2222) as connection:
        ssh.login(connection, failures=2, pause=1000)
    case = read(tmp_path, capture)
    assert case.tables["conn"].height == 1
    assert rows(case, "ssh", "auth_success", "auth_attempts") == [(True, 3)]
