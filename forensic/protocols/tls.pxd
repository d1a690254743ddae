from forensic.capture.wire cimport Int

ctypedef struct Handshake:
    Int row
    bint has_row
    bint is_tls13
    bint server_greeted
    bint keys_exchanged
    bint encrypting[2]  # the server's, then the client's
    Int next_message[2]  # in DTLS
    Int data_records
    Int certificates
