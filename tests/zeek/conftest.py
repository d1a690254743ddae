import pytest

from forensic.zeek.logs import read_logs


@pytest.fixture
def read(tmp_path):
    def read(*contents):
        paths = [tmp_path / f"file{n}" for n in range(len(contents))]
        for path, content in zip(paths, contents, strict=True):
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_logs(paths)

    return read
