"""Rules that would cut off the flagged actors, for `ovs-ofctl add-flows`. Only parsed addresses go into a rule.

https://www.openvswitch.org/support/dist-docs/ovs-fields.7.html
"""

import re
from collections.abc import Iterator
from ipaddress import ip_address

from forensic.render.phrases import authors_of, credit, left_out, verdict
from forensic.triage.report import Node, Report
from forensic.triage.scoring import suspicion

_COOKIE = "0x737368696473"  # "sshids"
_PRIORITY = 60000
_UNICAST_ETHERNET = re.compile(r"(?!(00:){5}00)[0-9a-f][02468ace](:[0-9a-f]{2}){5}")
_LONGEST_COMMENT = 300


def render_openflow(report: Report, top: int | None = None) -> str:
    listed = report.listed(top)
    heading = (
        f"sshids: {verdict(report)}",
        left_out(report, listed),
        *(f"Note: {note}" for note in report.capture.notes),
        "Read these before you use them: an address can be forged, shared behind NAT, or leased to another by now.",
        "Apply:  ovs-ofctl add-flows BRIDGE FILE",
        f"Undo:   ovs-ofctl del-flows BRIDGE cookie={_COOKIE}/-1",
    )
    lines = [_comment(line) for line in heading if line]
    for node in listed:
        if node.flagged or node in report.asked:
            lines += ["", *_cut_off(node, report)]
    return "".join(f"{line}\n" for line in lines)


def _cut_off(node: Node, report: Report) -> Iterator[str]:
    deeds = [each for each in node.evidence if each.role == "actor"]
    behaviours = ", ".join(dict.fromkeys(each.finding.behaviour for each in deeds))
    yield _comment(f"{node.rank}. {node.id}" + (f": {behaviours}" if deeds else ""))
    yield from (_comment(credit([author])) for author in dict.fromkeys(authors_of([node])) if credit([author]))
    if not node.flagged:
        yield _comment("Not cut off: it is not flagged.")
        return
    if not deeds or round(suspicion(deeds), 4) < report.analysis.threshold:
        yield _comment("Not cut off: it is flagged as the victim of sources that are spoofed or too many to name.")
        return
    for address in node.addresses:
        if matches := _ip_matches(address):
            yield from map(_drop, matches)
        elif not _UNICAST_ETHERNET.fullmatch(address):
            yield _comment(f"Not cut off: {address} is no single machine's IP or Ethernet address.")
        elif address in report.own_links:
            yield from (_drop(f"dl_{end}={address}") for end in ("src", "dst"))
        else:
            yield _comment(
                f"Not cut off: {address} may be a router's, for all that the capture shows. If it is not, use:"
            )
            yield from (_comment(_drop(f"dl_{end}={address}")) for end in ("src", "dst"))


def _ip_matches(address: str) -> list[str]:
    try:
        parsed = ip_address(address)
    except ValueError:
        return []
    # Eight pairs of digits are an 802.15.4 address, though they parse as IPv6; that is among the reserved.
    if "%" in address or parsed.is_multicast or parsed.is_unspecified or parsed.is_loopback or parsed.is_reserved:
        return []
    field = "ip,nw" if parsed.version == 4 else "ipv6,ipv6"
    return [f"{field}_src={parsed}", f"{field}_dst={parsed}"]


def _drop(match: str) -> str:
    return f"cookie={_COOKIE},priority={_PRIORITY},{match},actions=drop"


def _comment(text: str) -> str:
    """One line of ASCII, whatever the text."""
    return f"# {text[:_LONGEST_COMMENT].encode('unicode_escape').decode()}"
