"""IP addresses from text to 16 bytes."""

from socket import AF_INET6, inet_pton


def pack_addresses(addresses: list[str | None]) -> list[bytes | None]:
    packed: list[bytes | None] = []
    for address in addresses:
        try:
            packed.append(inet_pton(AF_INET6, address if address and ":" in address else f"::ffff:{address}"))
        except (OSError, ValueError):
            packed.append(None)
    return packed
