"""Conversations written as scripts: each turn starts with > for the client or < for the server."""

import struct
from base64 import b64encode

from samples.traffic import Capture, modbus, ssh
from tests.capture.files import CLIENT, SERVER, read


def record(script, port=4444, **connect):
    capture = Capture()
    with capture.connect(CLIENT, SERVER, port, **connect) as connection:
        for turn in script:
            (connection.send if turn[:1] == b">" else connection.reply)(turn[1:])
    return capture


def play(folder, script, port=4444, **connect):
    return read(folder, record(script, port, **connect))


def lines(*turns):
    return [turn.encode() + b"\r\n" for turn in turns]


def service(case):
    return case.tables["conn"]["service"].item()


def b64(text):
    return b64encode(text.encode()).decode()


def words(*values):
    return struct.pack(f"!{len(values)}H", *values)


def typed(text):
    """A key at a time, each echoed."""
    return [side + bytes([key]) for key in text for side in (b">", b"<")]


FTP = lines(
    *("<220-Welcome", "<230 is not the end", "<220 ready"),
    *(
        ">USER bob",
        "<331 Password?",
        ">PASS wrong",
        "<530 No.",
        ">user eve\r\npass s3cret",
        "<331 Password?\r\n230 In.",
    ),
    *(">RETR a b.txt", "<150 Opening", ">NOOP", "<200 Fine", "<226 Done", ">hunter2", "<500 What?"),
)
SMTP = lines(
    *("<220 a-long-name-that-hides-the-protocol.example.com ESMTP", ">EHLO pc", "<250-hello\r\n250 AUTH LOGIN PLAIN"),
    *(">AUTH LOGIN", "<334 VXNlcm5hbWU6", ">" + b64("bob"), "<334 UGFzc3dvcmQ6", ">" + b64("wrong"), "<535 No"),
    *(">AUTH PLAIN " + b64("\0eve\0s3cret"), "<235 Yes"),
    *(">MAIL FROM:<a@x> SIZE=9\r\nRCPT TO:<b@y>\r\nRCPT TO: c@y\r\nDATA", "<250 1\r\n250 2\r\n250 3\r\n354 Go"),
    *(
        '>From: A <a@x>\r\nTo: "B, Mr" <b@y>,\r\n c@y\r\nSubject: one\r\n two',
        ">\r\nSubject: body\r\nMAIL FROM:<z>\r\n.",
    ),
    *(
        "<250 Queued",
        ">MAIL FROM:<d@x>",
        "<250 Ok",
        ">BDAT 20 LAST\r\nSubject: chunk\r\n\r\nhiQUIT",
        "<250 Taken\r\n221 Bye",
    ),
)
IRC = lines(
    *(">PASS s3cret", ">NICK bot1", ">USER u h s :Real Name", "<:irc 001 bot1 :Welcome", ">JOIN #c s3cret"),
    *("<:irc 332 bot1 #c :!scan", "<PING :1", ">PONG :1", "<:boss!b@h PRIVMSG #c :!udp 10.0.0.9"),
    ">PRIVMSG NickServ :IDENTIFY s3cret",
)
TELNET = [
    *(
        b"<\xff\xfd\x18\xff\xfb\x01",
        b">\xff\xfb\x18\xff\xfa\x18\x00xterm\xff\xf0",
        b"<Default login: none\r\nbox login: ",
    ),
    *typed(b"roox\x7ft"),
    *(b">\r\0", b"<\r\nPassword: ", b">1234\r\n", b"<\r\nLogin incorrect\r\nbox login: "),
    *(
        b">admin\r\n",
        b"<admin\r\nPassword: ",
        b">s3cret$\r\n",
        b"<\r\n\x1b[1;32m~ # \x1b[0m",
        b">su\r\n",
        b"<Password: ",
    ),
    b">other\r\n",
]
MODBUS = [
    b">" + modbus.message(3, words(10, 2), transaction=1) + modbus.message(1, words(0, 3), transaction=2),
    b"<" + modbus.message(1, b"\x01\x05", transaction=2) + modbus.message(3, b"\x04" + words(7, 65535), transaction=1),
    b">" + modbus.message(16, words(5, 2) + b"\x04" + words(1, 2), transaction=3),
    b"<" + modbus.message(0x90, b"\x02", transaction=3),
]
SSH = [b">SSH-2.0-Go\r\n", b"<Notice\r\nSSH-1.99-Cisco-1.25\n", b">" + ssh.kexinit(), b"<" + ssh.kexinit()]
SHELL = [
    b">sh-5.1$ ",
    b"<cat notes\n",
    b">" + b"some words\n" * 90,
    *[b"<id\n", b">uid=0(root) gid=0(root) groups=0(root)\n"] * 20,
]

BY_TABLE = {"ftp": FTP, "smtp": SMTP, "irc": IRC, "telnet": TELNET, "modbus": MODBUS, "ssh": SSH, "dialogue": SHELL}
