from tests.capture.files import rows
from tests.protocols.scripts import SMTP, play, service


def test_logins_and_messages(tmp_path):
    case = play(tmp_path, SMTP)
    assert service(case) == "smtp"
    assert rows(case, "smtp", "trans_depth", "helo", "username", "password", "auth_success", "last_reply") == [
        (1, "pc", "bob", "wrong", False, "535 No"),
        (2, "pc", "eve", "s3cret", True, "235 Yes"),
        (3, "pc", None, None, None, "250 Queued"),
        (4, "pc", None, None, None, "250 Taken"),
    ]
    assert rows(case, "smtp", "mailfrom", "rcptto", "from", "to", "subject")[2:] == [
        ("a@x", ["b@y", "c@y"], "A <a@x>", ['"B, Mr" <b@y>', "c@y"], "one two"),
        ("d@x", None, None, None, "chunk"),
    ]
