"""The names of DNS's numbers, as Zeek spells them."""

from forensic.capture.rows import Speller, by_name

NETBIOS = 1 << 16  # added to a number that means something else on the NetBIOS name service

_TYPES = """
1 A 2 NS 3 MD 4 MF 5 CNAME 6 SOA 7 MB 8 MG 9 MR 10 NULL 11 WKS 12 PTR 13 HINFO 14 MINFO 15 MX 16 TXT 17 RP 18 AFSDB
19 X25 20 ISDN 21 RT 22 NSAP 23 NSAP-PTR 24 SIG 25 KEY 26 PX 27 GPOS 28 AAAA 29 LOC 30 NXT 31 EID 32 NIMLOC 33 SRV
34 ATMA 35 NAPTR 36 KX 37 CERT 38 A6 39 DNAME 40 SINK 41 OPT 42 APL 43 DS 44 SSHFP 45 IPSECKEY 46 RRSIG 47 NSEC
48 DNSKEY 49 DHCID 50 NSEC3 51 NSEC3PARAM 52 TLSA 53 SMIMEA 55 HIP 59 CDS 60 CDNSKEY 61 OPENPGPKEY 62 CSYNC 63 ZONEMD
64 SVCB 65 HTTPS 99 SPF 100 UINFO 101 UID 102 GID 103 UNSPEC 108 EUI48 109 EUI64 249 TKEY 250 TSIG 251 IXFR 252 AXFR
253 MAILB 254 MAILA 255 * 256 URI 257 CAA 32768 TA 32769 DLV 65281 WINS 65282 WINS-R
"""
_CODES = """
0 NOERROR 1 FORMERR 2 SERVFAIL 3 NXDOMAIN 4 NOTIMP 5 REFUSED 6 YXDOMAIN 7 YXRRSET 8 NXRRSet 9 NOTAUTH 10 NOTZONE
16 BADVERS 17 BADKEY 18 BADTIME 19 BADMODE 20 BADNAME 21 BADALG 22 BADTRUNC 23 BADCOOKIE
"""
_OPERATIONS = "0 query 1 iquery 2 server-status 4 notify 5 dynamic-update 6 dso"
_NETBIOS_OPERATIONS = "0 netbios-query 5 netbios-registration 6 netbios-release 7 netbios-wack 8 netbios-refresh"


def _numbered(text: str, offset: int = 0) -> dict[int, str]:
    words = text.split()
    return {int(number) + offset: name for number, name in zip(words[::2], words[1::2], strict=True)}


def _netbios_name(encoded: bytes) -> str:
    from dpkt.netbios import decode_name

    # The sixteenth byte names the service, not the machine.
    return decode_name(encoded.decode())[:15].rstrip(" \0")


SPELLERS: dict[str, Speller] = {
    "query": _netbios_name,
    "qtype_name": by_name(_numbered(_TYPES) | _numbered("32 NB 33 NBSTAT", NETBIOS), "query-{}"),
    "qclass_name": by_name(_numbered("1 C_INTERNET 2 C_CSNET 3 C_CHAOS 4 C_HESIOD 254 C_NONE 255 C_ANY"), "qclass-{}"),
    "rcode_name": by_name(_numbered(_CODES)),
    "opcode_name": by_name(_numbered(_OPERATIONS) | _numbered(_NETBIOS_OPERATIONS, NETBIOS)),
}
