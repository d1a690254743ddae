import pytest

from forensic.inputs import read_case
from samples.traffic import Capture, Host


class Scene:
    """One client and one server, and what is read from their traffic."""

    def __init__(self, folder):
        self.capture = Capture()
        self.client, self.server = Host("10.0.0.5"), Host("10.0.0.9")
        self.path = folder / "scene.pcap"

    def connect(self, port, **options):
        return self.capture.connect(self.client, self.server, port, **options)

    def exchange(self, port, request, response):
        self.capture.exchange(self.client, self.server, port, request, response)

    def keep_client_only(self):
        self.capture.packets = [packet for packet in self.capture.packets if packet[1][6:12] == self.client.packed_mac]

    def case(self):
        return read_case([self.capture.write(self.path)])

    def rows(self, table, *columns):
        frame = self.case().tables[table].select(columns)
        return frame.rows() if len(columns) > 1 else frame.to_series().to_list()

    def notes(self):
        return " ".join(self.case().health.notes)


@pytest.fixture
def scene(tmp_path):
    return Scene(tmp_path)
