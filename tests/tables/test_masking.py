import polars as pl
import pytest

from forensic.tables.masking import masked
from forensic.tables.schemas import TABLES

HTTP = TABLES["http"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("/login?user=bob&Password=s3cr&t&next=/", "/login?user=bob&Password=#&next=/"),
        ("user%5Bpassword%5D=s3&api_key=k", "user%5Bpassword%5D=#&api_key=#"),
        ("/r?to=%2Fa%3Ftoken%3Ds3%26x%3D1", "/r?to=%2Fa%3Ftoken%3D#%26x%3D1"),
        ("/a;jsessionid=s3", "/a;jsessionid=#"),
        ("http://bob:s3@site.test/", "http://#@site.test/"),
        ('{"user": "bob", "password": "s\\"3", "pin": 1234}', '{"user": "bob", "password": "#", "pin": #}'),
        ('<a><w:Password Type="t">s3</w:Password></a>', '<a><w:Password Type="t">#</w:Password></a>'),
        ('name="pwd"\r\n\r\ns3\r\n--b', 'name="pwd"\r\n\r\n#\r\n--b'),
        (
            "Accept: */* | X-Api-Key: s3 | X-Auth-Token: t | DNT: 1",
            "Accept: */* | X-Api-Key: # | X-Auth-Token: # | DNT: 1",
        ),
        ("/search?q=passwords&keyword=a&zipcode=1", "/search?q=passwords&keyword=a&zipcode=1"),
    ],
)
def test_embedded_secrets(text, expected):
    once = masked(pl.DataFrame({"request_body": [text, None]}), HTTP)
    assert once["request_body"].to_list() == [expected.replace("#", "<hidden 1>"), None]
    assert masked(once, HTTP).equals(once)


def test_distinct_values_stay_distinct():
    frame = pl.DataFrame({"password": ["z", "a", None, "z"], "uri": ["/?pw=z", "/", "/?pw=a", "/?pw=z"]})
    once = masked(frame, HTTP)
    assert once["password"].to_list() == ["<hidden 1>", "<hidden 2>", None, "<hidden 1>"]
    assert once["uri"].to_list() == ["/?pw=<hidden 1>", "/", "/?pw=<hidden 2>", "/?pw=<hidden 1>"]
    assert masked(once, HTTP).equals(once)
    assert masked(frame.clear(), HTTP).equals(frame.clear())


def test_irc_logins():
    rows = [
        ("PASS", "s3", None),
        ("OPER", "bob", "s3"),
        ("PRIVMSG", "NickServ", "IDENTIFY s3"),
        ("PRIVMSG", "#a", "hi"),
    ]
    once = masked(pl.DataFrame(rows, ["command", "value", "addl"], orient="row"), TABLES["irc"])
    assert "s3" not in str(once.rows())
    assert once.row(3) == rows[3]
    assert masked(once, TABLES["irc"]).equals(once)
