"""Write the sample captures, the same to the byte each time: `python -m samples.make`."""

from pathlib import Path

from samples import intrusion, office, small


def make(folder: Path) -> list[Path]:
    captures = {
        "office-intrusion": intrusion.day_of_the_intrusion().play(),
        "office-clean": office.ordinary_day().play(),
        "ftp-guessing": small.ftp_guessing(),
        "arp-spoofing": small.arp_spoofing(),
        "modbus-rogue-writer": small.modbus_rogue_writer(),
    }
    return [capture.write(folder / f"{name}.pcap") for name, capture in captures.items()]


if __name__ == "__main__":
    for path in make(Path(__file__).parent):
        print(f"{path.name}: {path.stat().st_size:,} bytes")
