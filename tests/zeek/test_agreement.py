"""What real Zeek logged for the samples, with our package, against what our parser reads from them."""

from functools import cache

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from forensic.inputs import read_case
from tests.zeek.make_fixtures import SAMPLES, fixture_of

# Where the two differ on purpose: see docs/zeek.md.
SAME = {
    "conn": "^(id\\..*|proto|conn_state|.*_pkts|.*_l2_addr|.*_ttl|first_.*|last_frame|size_.*|gap_.*)$",
    "burst": "^(id\\..*|frame|interval|is_orig|size)$",
    "arp": "*",
    "icmp": "^(frame|sender.*|receiver|type.*|code|payload.*|echo_.*|repl.*|quoted_.*)$",
    "dhcp": "^(frame|mac|assigned_addr|servers|routers|name_servers|.*_macs?)$",
    "http": "^(frame|method|host|.*uri|.*headers?|client_header_names|cookie|request_body|.*content_type|server)$",
    "ssl": "^(frame|server_name|ja3s?)$",
    "modbus": "^(frame|tid|unit|func.*|exception|subfunction|address|quantity|values|asked|replied|rtt)$",
    "ssh": "^(client|server|hassh.*)$",
}


@cache
def both(sample):
    return read_case([sample]).tables, read_case([fixture_of(sample)]).tables


@pytest.mark.parametrize("table", SAME)
@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.stem)
def test_both_ways_in_give_the_same_rows(sample, table):
    ours, zeeks = (tables[table] for tables in both(sample))
    columns = ours.select(pl.col(SAME[table])).columns
    order = {"conn": "first_frame", "ssh": columns}.get(table, "frame")
    assert_frame_equal(ours.select(columns).sort(order), zeeks.select(columns).sort(order), abs_tol=1e-5)
