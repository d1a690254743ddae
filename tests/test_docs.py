"""The manual's commands run as written, on samples that stand in for the reader's files."""

import re
import shlex
import shutil
from itertools import groupby
from pathlib import Path

import pytest
from typer.main import get_command
from typer.testing import CliRunner

from forensic.cli.app import app
from tests.cli.running import CLEAN, INTRUDER, INTRUSION, ROOT, SAMPLES
from tests.learning.made_up import traffic

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# A place on the reader's machine or network, a data set of their own, or a placeholder.
NOT_HERE = re.compile(r"^/|://|^corpus/|^\[")
READERS_ATTACKER = "10.0.0.5"


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"))


def commands(page):
    for block in blocks(page, "sh"):
        for line in block.replace("\\\n", " ").replace(READERS_ATTACKER, INTRUDER).splitlines():
            for _, words in groupby(shlex.split(line, comments=True), key=lambda word: word in ("&&", "|", ">")):
                program, *arguments = words
                if (name := Path(program).name) in ("sshids", "sshids-scan"):
                    yield ["scan"] * (name == "sshids-scan") + arguments


@pytest.fixture
def desk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("samples").symlink_to(SAMPLES)
    for name in ("capture.pcap", "incident.pcap", "next.pcap", "today.pcap", "captures/a.pcap", "last-week/a.pcap"):
        Path(name).parent.mkdir(exist_ok=True)
        shutil.copy(CLEAN if name.startswith("last-week") else INTRUSION, name)
    Path("logs").mkdir()
    shutil.copy(ROOT / "tests" / "zeek" / "fixtures" / "arp-spoofing.log.gz", "logs")
    Path("my-rules").mkdir()
    rule = "title: Mine\nlogsource: {product: zeek, service: dns}\ndetection: {it: {query: a.test}, condition: it}\n"
    Path("my-rules/mine.yml").write_text(rule)
    for seed, name in enumerate(("flows.csv", "next-week.csv")):
        table, labels = traffic(seed=seed)
        table.with_columns(labels.alias("class")).with_row_index("id").write_csv(name)


def options_of(arguments):
    command = get_command(app)
    for word in arguments:
        command = getattr(command, "commands", {}).get(word, command)
    return {name for parameter in command.params for name in (*parameter.opts, *parameter.secondary_opts)}


@pytest.mark.usefixtures("desk")
@pytest.mark.parametrize("page", [page for page in PAGES if any(commands(page))], ids=lambda page: page.name)
def test_a_pages_commands_run_in_order(page):
    for arguments in commands(page):
        lacks_zeek = "--parser zeek" in " ".join(arguments) and not shutil.which("zeek")
        if any(map(NOT_HERE.search, arguments)) or "-" in arguments or lacks_zeek:
            assert {word for word in arguments if re.match(r"--?\w", word)} <= options_of(arguments)
        else:
            done = CliRunner().invoke(app, arguments, catch_exceptions=False)
            assert done.exit_code == 0, (arguments, done.output)


@pytest.mark.usefixtures("desk")
def test_the_python_example_runs():
    exec(blocks(ROOT / "docs" / "reports.md", "python")[0], {})
    assert "warehouse-pc" in Path("report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        headings = re.findall(r"(?m)^#+ (.*)", (page.parent / name if name else page).read_text(encoding="utf-8"))
        assert anchor in ["", *(re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings)]
