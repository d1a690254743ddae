"""What encrypted protocols show in clear."""

from forensic.tables.columns import Column, Kind, Table
from forensic.tables.schemas.common import MESSAGE

SSL = Table(
    "ssl",
    "One row for each TLS or DTLS handshake",
    (
        *MESSAGE,
        Column("version", Kind.LABEL, "The version that the server chose"),
        Column("cipher", Kind.LABEL, "The cipher suite that it chose"),
        Column("server_name", Kind.TEXT, "The name that the client asked for"),
        Column("resumed", Kind.FLAG, "An earlier session was resumed"),
        Column("next_protocol", Kind.LABEL, "The application protocol that the server chose"),
        Column("established", Kind.FLAG, "The handshake finished"),
        Column("cert_chain_fps", Kind.TEXTS, "SHA-256 of the server's certificates, which joins `x509`"),
        Column("client_cert_chain_fps", Kind.TEXTS, "The same for the client's"),
        Column("client_alpn", Kind.LABEL, "The first application protocol that the client offered"),
        Column("ja3", Kind.LABEL, "JA3 fingerprint of the client"),
        Column("ja3s", Kind.LABEL, "JA3S fingerprint of the server"),
        Column("ja4", Kind.LABEL, "JA4 fingerprint of the client"),
    ),
)

X509 = Table(
    "x509",
    "One row for each distinct certificate, with the first connection that carried it",
    (
        *MESSAGE,
        Column("fingerprint", Kind.TEXT, "SHA-256 of the certificate"),
        Column("certificate.version", Kind.SMALL, "X.509 version"),
        Column("certificate.serial", Kind.TEXT, "Serial number in hexadecimal capitals"),
        Column("certificate.subject", Kind.TEXT, "Subject"),
        Column("certificate.issuer", Kind.TEXT, "Issuer"),
        Column("certificate.not_valid_before", Kind.TIME, "Start of validity"),
        Column("certificate.not_valid_after", Kind.TIME, "End of validity"),
        Column("certificate.key_alg", Kind.LABEL, "Public key algorithm"),
        Column("certificate.sig_alg", Kind.LABEL, "Signature algorithm"),
        Column("san.dns", Kind.TEXTS, "Alternative DNS names"),
        Column("basic_constraints.ca", Kind.FLAG, "It may sign other certificates"),
        Column("host_cert", Kind.FLAG, "It was first in its chain"),
        Column("client_cert", Kind.FLAG, "The client sent it"),
    ),
)

QUIC = Table(
    "quic",
    "One row for each QUIC connection whose Initial packet was seen",
    (
        *MESSAGE,
        Column("version", Kind.LABEL, "QUIC version"),
        Column("client_initial_dcid", Kind.TEXT, "The first destination connection id"),
        Column("server_name", Kind.TEXT, "The name that the client asked for"),
        Column("client_protocol", Kind.LABEL, "The first application protocol that it offered"),
        Column("ja4", Kind.LABEL, "JA4 fingerprint of the client"),
    ),
)

SSH = Table(
    "ssh",
    "One row for each SSH connection",
    (
        *MESSAGE,
        Column("version", Kind.SMALL, "Protocol version"),
        Column(
            "auth_success",
            Kind.FLAG,
            "Whether a login succeeded, inferred from packet sizes; null if it cannot be told",
        ),
        Column("auth_attempts", Kind.SMALL, "Login attempts, inferred likewise"),
        Column("client", Kind.LABEL, "The client's banner"),
        Column("server", Kind.LABEL, "The server's banner"),
        Column("cipher_alg", Kind.LABEL, "The cipher agreed"),
        Column("mac_alg", Kind.LABEL, "The MAC agreed"),
        Column("compression_alg", Kind.LABEL, "The compression agreed"),
        Column("kex_alg", Kind.LABEL, "The key exchange agreed"),
        Column("host_key_alg", Kind.LABEL, "The host key type agreed"),
        Column("hassh", Kind.LABEL, "HASSH fingerprint of the client"),
        Column("hasshServer", Kind.LABEL, "HASSH fingerprint of the server"),
    ),
)
