"""Columns that many tables share."""

from forensic.tables.columns import Column, Kind

TS = Column("ts", Kind.TIME, "When it began")
FRAME = Column("frame", Kind.COUNT, "The frame that carried it, or completed it")
VLAN = Column("vlan", Kind.SMALL, "Outermost VLAN id, if tagged")
PROTO = Column("proto", Kind.LABEL, "tcp, udp, icmp or unknown_transport")
ORIG_MAC = Column("orig_l2_addr", Kind.ADDRESS, "Link address on the originator's side")
RESP_MAC = Column("resp_l2_addr", Kind.ADDRESS, "Link address on the responder's side")
ENDPOINTS = (
    Column("uid", Kind.TEXT, "The connection's id, which joins the tables"),
    Column("id.orig_h", Kind.ADDRESS, "Originator"),
    Column("id.orig_p", Kind.SMALL, "Originator's port, or ICMP type"),
    Column("id.resp_h", Kind.ADDRESS, "Responder"),
    Column("id.resp_p", Kind.SMALL, "Responder's port, or ICMP code or reply type"),
)
MESSAGE = (TS, *ENDPOINTS, FRAME)

# In a table with a `uid`, these are copied from the connection; a parser does not fill them.
FROM_CONNECTION = frozenset(column.name for column in (*ENDPOINTS, VLAN, PROTO, ORIG_MAC, RESP_MAC))
