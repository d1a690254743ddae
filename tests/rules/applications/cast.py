from samples.traffic import Host, http

GATEWAY, DESK, SERVER, INTRUDER = (Host(f"10.0.0.{number}") for number in (1, 20, 30, 66))
OUTSIDE = GATEWAY.remote("203.0.113.9")
DESK6, OUTSIDE6 = Host("fd00::20"), Host("fd00::1").remote("2001:db8::9")
BOTH_VERSIONS = [(DESK, OUTSIDE), (DESK6, OUTSIDE6)]
OLD_BROWSER = "Mozilla/5.0 (compatible; MSIE 9.0; Windows NT 6.1; Trident/5.0)"
LANGUAGE = {"Accept-Language": "en"}


def fetch(capture, client, server, uri="/", *, port=80, status=200, reply=b"ok", handshake=True, **request):
    with capture.connect(client, server, port, handshake=handshake) as connection:
        connection.exchange(http.request(uri, **request), http.response(status, reply))


def sleeps(capture, count, interval, jitter=0.0):
    """Counts, sleeping between the turns as an implant does."""
    for turn in range(count):
        yield turn
        capture.wait(interval * (1 - jitter * capture.rng.random()))
