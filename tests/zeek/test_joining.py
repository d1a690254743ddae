import io

import pytest

from forensic.zeek.joining import join_captures
from tests.capture.files import pcap, timed, web_visit


@pytest.mark.parametrize("form", [{}, {"order": ">"}, {"modified": True}])
def test_files_joined_with_cat_reach_zeek_whole(tmp_path, form):
    packets = timed(web_visit())
    (tmp_path / "whole").write_bytes(pcap(packets, **form))
    (tmp_path / "joined").write_bytes(pcap(packets[:4], **form) + pcap(packets[4:], **form))
    join_captures([tmp_path / "whole"], whole := io.BytesIO())
    files, notes = join_captures([tmp_path / "joined"], joined := io.BytesIO())
    assert (joined.getvalue(), files[0].frames, notes) == (whole.getvalue(), len(packets), [])
