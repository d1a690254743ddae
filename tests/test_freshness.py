import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_an_edited_module_is_rebuilt_before_it_runs(tmp_path):
    (tmp_path / "forensic").mkdir()
    for name in ("setup.py", "forensic/__init__.py", "forensic/errors.py", "forensic/freshness.py"):
        shutil.copy(ROOT / name, tmp_path / name)
    for folder in ("rules", "zeek_scripts"):
        (tmp_path / folder).mkdir()

    def answer_after_writing(source):
        (tmp_path / "forensic" / "hot.py").write_text(source)
        script = "from forensic import hot; print(hot.ANSWER, hot.__file__.endswith('.py'))"
        return subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True).stdout

    assert answer_after_writing("\nimport cython\nANSWER = 1") == "1 False\n"
    assert answer_after_writing("\nimport cython\nANSWER = 2") == "2 False\n"
    assert answer_after_writing("ANSWER = 3") == "3 True\n"
