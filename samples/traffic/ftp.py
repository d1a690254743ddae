"""The FTP control channel (https://www.rfc-editor.org/rfc/rfc959)."""

from samples.traffic.tcp import Connection


def command(connection: Connection, line: str, answer: str) -> None:
    connection.exchange(f"{line}\r\n".encode(), f"{answer}\r\n".encode())


def login(connection: Connection, user: str, password: str, *, succeeds: bool = True, greeting: bool = True) -> None:
    """One attempt. Leave out the greeting for further attempts on the same connection."""
    if greeting:
        connection.reply(b"220 FTP server ready.\r\n")
    command(connection, f"USER {user}", "331 Please specify the password.")
    command(connection, f"PASS {password}", "230 Login successful." if succeeds else "530 Login incorrect.")
