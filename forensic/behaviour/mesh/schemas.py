"""The derived mesh tables. A `node` is a link address, or an IP address where the link's is not known."""

from forensic.behaviour.tabulation import END
from forensic.tables.columns import Column, Kind, Table
from forensic.tables.schemas.common import TS

_NODE = Column("node", Kind.ADDRESS, "The node")
_FRAME = Column("frame", Kind.COUNT, "A frame that shows it")
_PROTOCOL = Column("protocol", Kind.LABEL, "The routing protocol")
_SOURCE = Column("source", Kind.ADDRESS, "Where the packets began")
_DESTINATION = Column("destination", Kind.ADDRESS, "Where they were bound")
_DODAG = Column("dodag", Kind.ADDRESS, "The RPL network's id")
_FATES = (
    Column("handed", Kind.COUNT, "Packets handed to it for another node"),
    Column("accepted", Kind.COUNT, "Those acknowledged or sent on"),
    Column("forwarded", Kind.COUNT, "Those sent on"),
    Column("explained", Kind.COUNT, "Those not heard again, for a reason that the capture shows"),
    Column("unexplained", Kind.COUNT, "Those dropped for no such reason"),
)

MESH_ADDRESS = Table(
    "mesh_address",
    "An IP address that hop-by-hop traffic proves to be a link address's own",
    (_NODE, Column("address", Kind.ADDRESS, "Its IP address")),
)
MESH_LINK = Table(
    "mesh_link",
    "The topology: one node's unicast frames to another in ten seconds",
    (
        TS,
        _NODE,
        Column("neighbour", Kind.ADDRESS, "The node that it sent to"),
        Column("handed", Kind.COUNT, "Frames, without repeats"),
        Column("accepted", Kind.COUNT, "Those acknowledged"),
    ),
)
RELAYING = Table(
    "relaying",
    "One second of one flow at one relay, with the reasons for what was not sent on",
    (
        TS,
        _NODE,
        _SOURCE,
        _DESTINATION,
        Column("frame", Kind.COUNT, "The frame that handed over the first missing packet"),
        *_FATES,
        Column("runs", Kind.COUNT, "Unbroken runs of missing packets that began"),
        Column("excuse", Kind.LABEL, "Why the second is not judged: not-observable, congestion or route-break"),
    ),
)
RELAY_LOSS = Table(
    "relay_loss",
    "A relay's worst stretch of unexplained loss, over all its flows or the one that suffered; a row for each source",
    (
        TS,
        END,
        _NODE,
        _SOURCE,
        Column("frames", Kind.COUNTS, "Frames that handed over dropped packets"),
        Column("scope", Kind.TEXT, "'packets', or 'packets from A to B' where one flow is singled out"),
        Column("accepted", Kind.COUNT, "Packets that it accepted to relay in the stretch"),
        Column("judged", Kind.COUNT, "Those of them that were either forwarded or dropped with no excuse at hand"),
        Column("dropped", Kind.COUNT, "Those dropped"),
        Column("episodes", Kind.REAL, "Separate occasions of loss; a long run counts for more than one"),
        Column("loss_percent", Kind.REAL, "Dropped, of those judged"),
        Column("least_percent", Kind.REAL, "A lower confidence bound on that"),
        Column("peer_percent", Kind.REAL, "The other relays' usual loss"),
        Column("excess_percent", Kind.REAL, "The lower bound, less twice the other relays' loss"),
    ),
)
MESH_CONTROL = Table(
    "mesh_control",
    "The control messages of one kind that a node began in ten seconds, or in a minute for RPL",
    (
        TS,
        END,
        _NODE,
        _PROTOCOL,
        Column("kind", Kind.LABEL, "hello, request, dis or dio"),
        _FRAME,
        Column("messages", Kind.COUNT, "How many"),
        Column("usual", Kind.REAL, "As many as its peers send, or as the protocol's timer allows if that is more"),
        Column("peers", Kind.COUNT, "Other nodes that speak the protocol"),
        Column("against_usual", Kind.REAL, "Messages, over `usual`"),
        Column("against_self", Kind.REAL, "Messages, over the node's own count in its quieter periods"),
        Column("absent_targets", Kind.COUNT, "Addresses first sought now, of which the capture shows no other sign"),
        Column("provoked", Kind.FLAG, "Another node's solicitations or new versions call for these advertisements"),
    ),
)
MESH_REACH = Table(
    "mesh_reach",
    "Who takes a node for a neighbour in ten seconds, and whether it hears them",
    (
        TS,
        END,
        _NODE,
        _FRAME,
        Column("admirers", Kind.COUNT, "Nodes that list it as a neighbour, send to it or ask for its link address"),
        Column("one_way", Kind.COUNT, "Those that it never lists, acknowledges or answers at about that time"),
        Column("peer_one_way", Kind.REAL, "The same for the upper quartile of its peers"),
        Column("against_peers", Kind.REAL, "`one_way`, over one more than `peer_one_way`"),
    ),
)
SIGNAL_STEP = Table(
    "signal_step",
    "A sudden and lasting rise in a routing node's signal level",
    (
        TS,
        END,
        _NODE,
        _FRAME,
        Column("before", Kind.SMALL, "The median level before, in dBm"),
        Column("after", Kind.SMALL, "The median level after"),
        Column("rise", Kind.REAL, "The abrupt part of the rise, in dB, less any that its peers shared"),
        Column("abruptness", Kind.REAL, "That, as a share of the whole rise"),
        Column("clarity", Kind.REAL, "The rise, over the level's scatter on either side"),
        Column("peer_drift", Kind.REAL, "How much the typical station's level wanders, in dB: little, if none moves"),
        Column("above_past", Kind.REAL, "The level after, less the node's median up to then"),
    ),
)
MESH_SOURCE = Table(
    "mesh_source",
    "The packets that a node of an 802.15.4 network began in one minute",
    (
        TS,
        END,
        _NODE,
        _DESTINATION,
        _FRAME,
        Column("packets", Kind.COUNT, "How many"),
        Column("usual", Kind.REAL, "The median of its peers' busy minutes"),
        Column("peers", Kind.COUNT, "Other nodes that send data"),
        Column("against_usual", Kind.REAL, "Packets, over `usual`"),
        Column("is_sink", Kind.FLAG, "It is the root, or most other nodes send to it"),
    ),
)
MESH_PERIOD = Table(
    "mesh_period",
    "Everything about one node in ten seconds",
    (
        TS,
        _NODE,
        Column("sent", Kind.COUNT, "Distinct frames heard from it"),
        Column("repeats", Kind.COUNT, "Retries, and other monitors' copies"),
        Column("missed", Kind.COUNT, "Its frames that the capture missed"),
        Column("signal", Kind.REAL, "Median level, in dBm"),
        Column("signal_change", Kind.REAL, "That, less its median over the capture"),
        *_FATES,
        Column("runs", Kind.COUNT, "Unbroken runs of unexplained loss that began"),
        Column("hellos", Kind.COUNT, "Hellos, DIS and DIO that it began"),
        Column("requests", Kind.COUNT, "Route requests that it began"),
        Column("absent_targets", Kind.COUNT, "Addresses first sought now, of which the capture shows no other sign"),
        Column("hellos_against_usual", Kind.REAL, "The highest `against_usual` of `mesh_control` for those hellos"),
        Column("requests_against_usual", Kind.REAL, "The same for requests"),
        Column("neighbours", Kind.COUNT, "Nodes that acknowledged its frames"),
        Column("admirers", Kind.COUNT, "As in `mesh_reach`"),
        Column("one_way", Kind.COUNT, "As in `mesh_reach`"),
    ),
)
RPL_ROOT = Table(
    "rpl_root",
    "The root of an RPL network, if it is heard",
    (_NODE, _DODAG, Column("rank", Kind.COUNT, "Its rank")),
)
RANK_CLAIM = Table(
    "rank_claim",
    "The rank in an advertisement by an RPL node that is not the root",
    (
        TS,
        _NODE,
        _FRAME,
        Column("rank", Kind.COUNT, "The rank that it claims"),
        Column("best_other", Kind.COUNT, "The lowest rank that any other node claims"),
        Column("hops_below_best", Kind.REAL, "The difference, in hops; an honest node is at least about one below"),
        Column("parent_rank", Kind.COUNT, "The lowest rank that its parent claimed just before or after"),
        Column("hops_below_parent", Kind.REAL, "The difference from that, in hops"),
        Column("inverted_share", Kind.REAL, "Of its last five claims, the share that were no worse than its parent's"),
    ),
)
VERSION_CLAIM = Table(
    "version_claim",
    "A new version of an RPL network that was first heard from a node that is not the root",
    (
        TS,
        _NODE,
        _FRAME,
        Column("root", Kind.ADDRESS, "The root"),
        Column("version", Kind.COUNT, "The version that it announced"),
        Column("root_version", Kind.COUNT, "The root's at the time"),
        Column("contradicted", Kind.FLAG, "The root's next advertisement gave another"),
    ),
)
ROUTE_CLAIM = Table(
    "route_claim",
    "An AODV reply, for another node, with a fresher sequence number than any heard before",
    (
        TS,
        _NODE,
        _FRAME,
        Column("asker", Kind.ADDRESS, "The node that sought the route"),
        _DESTINATION,
        Column("sequence", Kind.COUNT, "The sequence number that it claimed"),
        Column("lead", Kind.COUNT, "How far that is ahead of the highest before"),
        Column("hops", Kind.SMALL, "The distance that it claimed"),
        Column("belied_by", Kind.TEXT, "What shows that it had no such route, if anything does"),
    ),
)
BORROWED_NAME = Table(
    "borrowed_name",
    "A routing message sent under an address or router id that is another node's, by a node that has its own",
    (
        TS,
        _NODE,
        _FRAME,
        _PROTOCOL,
        Column("name", Kind.ADDRESS, "The address or id that it used"),
        Column("owner", Kind.ADDRESS, "Whose that is"),
    ),
)
DISOWNED_STATE = Table(
    "disowned_state",
    "A new OSPF advertisement that its supposed author never sent, and at once replaced",
    (
        TS,
        Column("node", Kind.ADDRESS, "The node that it was first heard from"),
        _FRAME,
        Column("router", Kind.ADDRESS, "The supposed author's router id"),
        Column("owner", Kind.ADDRESS, "The supposed author"),
    ),
)
