"""Radio meshes and routing protocols."""

from forensic.tables.columns import Column, Kind, Table
from forensic.tables.schemas.common import FRAME, TS, VLAN

_SECOND = Column("ts", Kind.TIME, "The start of the second")
_FIRST_FRAME = Column("frame", Kind.COUNT, "The first frame")

RADIO = Table(
    "radio",
    "One second of one station in an ad hoc, 802.11s or 802.15.4 network",
    (
        _SECOND,
        _FIRST_FRAME,
        Column("station", Kind.ADDRESS, "The transmitter's link address"),
        Column("medium", Kind.LABEL, "802.11 or 802.15.4"),
        Column("sent", Kind.COUNT, "Distinct frames heard"),
        Column("repeats", Kind.COUNT, "Retries, and other monitors' copies"),
        Column("missed", Kind.COUNT, "Sequence numbers skipped, less those that came late"),
        Column("signal", Kind.SMALL, "The strongest frame's level, in dBm"),
    ),
)

FORWARDING = Table(
    "forwarding",
    "What became of the packets of one flow that one station handed to another in one second",
    (
        _SECOND,
        _FIRST_FRAME,
        Column("sender", Kind.ADDRESS, "Link address of the station that handed them over"),
        Column("relay", Kind.ADDRESS, "Link address of the station that they were handed to"),
        Column("source", Kind.ADDRESS, "Where they began; null for frames that go no further than a neighbour"),
        Column("destination", Kind.ADDRESS, "Where they were bound"),
        Column("handed", Kind.COUNT, "Packets, without repeats"),
        Column("first_seen", Kind.COUNT, "Those not heard on an earlier hop"),
        Column("accepted", Kind.COUNT, "Those acknowledged or sent on: the sum of the next five"),
        Column("forwarded", Kind.COUNT, "Heard again further on"),
        Column("ended", Kind.COUNT, "Out of hops, or addressed to the relay's own link address"),
        Column("unheard", Kind.COUNT, "Perhaps sent on: the capture missed a frame of the relay's just then"),
        Column("silent", Kind.COUNT, "The relay was not heard afterwards"),
        Column("missing", Kind.COUNT, "Not sent on, although every frame of the relay's was heard"),
        Column("runs", Kind.COUNT, "Unbroken runs of missing packets that began"),
        Column("missing_frame", Kind.COUNT, "The frame that handed over the first missing packet"),
        Column("delay_us", Kind.COUNT, "The longest that the relay held a packet, in microseconds"),
    ),
)

ROUTING = Table(
    "routing",
    "A message of AODV, OLSR, RPL, Babel, batman-adv, OSPF or Zigbee; for OSPF updates, one advertisement",
    (
        TS,
        FRAME,
        VLAN,
        Column("src_mac", Kind.ADDRESS, "The transmitter's link address, unless the packet is routed over many hops"),
        Column("dst_mac", Kind.ADDRESS, "The receiver's link address"),
        Column("sender", Kind.ADDRESS, "The packet's IP source"),
        Column("receiver", Kind.ADDRESS, "The packet's IP destination"),
        Column("protocol", Kind.LABEL, "aodv, olsr, rpl, babel, batman, ospf or zigbee"),
        Column("kind", Kind.LABEL, "hello, request, reply, error, update, interfaces, dis, dio, dao and so on"),
        Column("router", Kind.ADDRESS, "The id that the sender gives itself (OSPF)"),
        Column("origin", Kind.ADDRESS, "The node that the message began at, or that an AODV reply is for"),
        Column("target", Kind.ADDRESS, "What the route leads to: a node, an RPL DODAG or an OSPF link state id"),
        Column("serial", Kind.COUNT, "The message's number at its origin; an RPL instance; an OSPF link state type"),
        Column("sequence", Kind.COUNT, "How fresh the route is said to be: a sequence number or RPL version"),
        Column("origin_sequence", Kind.COUNT, "The origin's own sequence number, in an AODV request"),
        Column("hops", Kind.SMALL, "Hop count"),
        Column("metric", Kind.COUNT, "RPL rank, Babel metric, or batman-adv quality"),
        Column("rank_step", Kind.SMALL, "RPL's MinHopRankIncrease"),
        Column("lifetime", Kind.REAL, "Seconds for which it holds; in an RPL DAO, lifetime units"),
        Column("listed", Kind.TEXTS, "Neighbours, unreachable nodes or other interfaces that it names"),
        Column("is_cut", Kind.FLAG, "The snap length cut that list short"),
    ),
)
