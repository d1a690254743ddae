from libc.stdint cimport int32_t, uint8_t

from forensic.capture.wire cimport Int, Octets

# How the agreed cipher and MAC wrap a payload.
ctypedef struct Wrapping:
    uint8_t block  # 0 if they are not known
    uint8_t tag
    uint8_t pads_length  # the length field counts towards the padding
    uint8_t shows_length  # it is sent in clear

ctypedef struct Logins:
    Wrapping wrapping
    Int volume[2]
    int32_t acceptance  # the size of the server's SERVICE_ACCEPT
    int32_t refusal  # the size of its USERAUTH_FAILURE
    int32_t request  # the size of the client's latest packet
    int32_t turn  # all that it has sent since the server's last packet
    int32_t requests
    int32_t replies  # packets since that one
    int32_t refused
    int32_t unexplained  # requests in a row that were neither refused nor granted
    uint8_t always_probes  # the client is known to start with the method "none"
    uint8_t chaffs[2]  # it sends an IGNORE before each message
    uint8_t sent_chaff[2]
    uint8_t learning  # the reply in progress is the one that gave `refusal`
    uint8_t is_cut  # that turn's segments are not whole packets
    uint8_t granted
    uint8_t obscure  # sizes tell nothing from here on

cdef Wrapping wrapping_of(Octets cipher, Octets mac) noexcept nogil
cdef void note_packet(Logins* logins, bint from_client, Int size) noexcept nogil
