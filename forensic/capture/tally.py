"""What the packet loop could not read, and how a report says so."""

from dataclasses import dataclass

_SENTENCES = {
    "damaged_bytes": "Damaged bytes skipped: {:,}. Frame numbers after the damage may not be Wireshark's.",
    "malformed": "Packets left out for malformed or cut-off headers: {:,}.",
    "snapped": "Packets cut short by the snap length, so that only the start of their content was judged: {:,}.",
    "encrypted": "Encrypted Wi-Fi or 802.15.4 frames, not judged: {:,}.",
    "too_deep": "Packets whose innermost tunnel was not opened: {:,}.",
    "steps_back": "Times that the clock stepped back by more than a second: {:,}.",
    "wild_times": "Lone packets with a time far from their neighbours', given a neighbour's time: {:,}.",
    "copies": "Second copies of packets, as a mirror port makes, left out: {:,}.",
    "repeats": "Radio frames heard again, as retries or by another monitor, counted once: {:,}.",
    "unread_lowpan": "6LoWPAN frames in a form that sshids does not read, not judged: {:,}.",
    "incomplete": "Fragmented datagrams with parts missing: {:,}.",
    "conflicts": "Exchanges or datagrams with conflicting copies of the same bytes, judged in each version: {:,}.",
    "misframed": "Stretches of junk or impossible lengths within connections, passed over: {:,}.",
    "overlong": "Messages too long to put together, read only in part: {:,}.",
    "one_sided": "TCP connections with data seen in one direction only: {:,}.",
    "ended_early": "One-packet flows ended early to save memory: {:,}.",
}


@dataclass(frozen=True)
class Tally:
    packets: int
    span: tuple[int, int] | None  # microseconds
    unknown_links: dict[int, int]  # frames, by link type
    damaged_bytes: int
    malformed: int
    snapped: int
    encrypted: int
    too_deep: int
    steps_back: int
    wild_times: int
    copies: int
    repeats: int
    unread_lowpan: int
    incomplete: int
    conflicts: int
    misframed: int
    overlong: int
    one_sided: int
    ended_early: int

    def notes(self) -> list[str]:
        unknown = [
            f"Frames of link type {link}, which sshids does not read, not judged: {frames:,}."
            for link, frames in self.unknown_links.items()
        ]
        counted = [sentence.format(getattr(self, name)) for name, sentence in _SENTENCES.items() if getattr(self, name)]
        return unknown + counted
