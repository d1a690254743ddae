import shutil
from dataclasses import replace
from datetime import timedelta, timezone
from zoneinfo import ZoneInfo

import pytest

from forensic.findings import RuleCredit
from forensic.render.formats import Format, render
from forensic.triage.printable import printable
from tests.cli.running import INTRUDER
from tests.render.browser import Browser
from tests.render.reports import DROPPER, GRAY_HOLE, HOSTILE, crowd, finding, hostile_report, report_of, scanned

TWO_STORIES = report_of(
    finding(
        minute=10, filter="ip.addr == 10.0.0.1 && tcp", rule=RuleCredit("1", "probe", "Probe", "Blue team", "high")
    ),
    finding("10.0.0.3", ("10.0.0.4",), 0.5, "beacon", minute=50, engine="anomaly"),
)


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    program = shutil.which("chromium") or pytest.skip("needs Chromium")
    browser = Browser(program, tmp_path_factory.mktemp("chromium"))
    yield browser
    browser.close()


@pytest.fixture
def page(chromium):
    """Whatever a test does, the page has no error and loads nothing but itself."""
    yield chromium
    chromium.value("0")
    assert (chromium.faults, len(chromium.requests)) == ([], 1)


def test_a_scan_shows_its_verdict_ranking_story_and_graph(page):
    page.open(scanned().render("html").encode())
    assert "2 nodes flagged" in page.texts("h1")[0]
    assert page.texts("summary .address") == scanned().nodes["id"].to_list()
    assert "port-scan" in page.texts(".finding .behaviour")
    assert {INTRUDER, "warehouse-pc"} <= set(page.texts("#graph .flagged text"))
    assert scanned().report.provenance.rules_sha256 in page.texts("footer dd")


def test_a_mesh_shows_its_topology_and_the_dropping_relay(page):
    page.open(scanned(GRAY_HOLE).render("html").encode())
    label, loss = page.texts("#graph .flagged text")
    assert (label, loss.split()[0]) == (DROPPER, "dropped")
    assert len(page.texts("#graph .edge")) > len(page.texts("#graph g")) > 10
    page.drag("#graph .flagged circle")
    assert page.texts("summary .address") == [DROPPER]


def test_hostile_text_stays_text(page):
    page.open(render(hostile_report(), Format.HTML))
    shown = printable(HOSTILE)
    assert shown.rpartition("/")[2] in page.value("document.title")
    for place in ("#notes li", ".name", ".address", ".behaviour", ".what p", "#behaviour option", "footer dd"):
        assert shown in page.texts(place), place
    assert page.value("[document.images.length, document.scripts.length]") == [0, 2]
    assert not {"\x1b", "\u202e"} & set(page.value("document.body.innerText"))


def test_the_policy_stops_markup_that_got_in(chromium):
    injected = b"<script>document.title = 'ran'</script><h1>"
    chromium.open(render(TWO_STORIES, Format.HTML).replace(b"<h1>", injected))
    assert chromium.value("document.title") == "sshids: in.pcap"
    assert "Content Security Policy" in str(chromium.faults)


@pytest.mark.parametrize(
    ("name", "value", "ends"),
    [
        ("standing", "flagged", "1"),
        ("standing", "actor", "13"),
        ("standing", "target", "24"),
        ("behaviour", "beacon", "34"),
        ("engine", "misuse", "12"),
        ("search", " BLUE team", "12"),
        ("search", "nowhere", ""),
    ],
)
def test_filters(page, name, value, ends):
    page.open(render(TWO_STORIES, Format.HTML))
    page.choose(name, value)
    assert page.texts("summary .address") == [f"10.0.0.{end}" for end in ends]


def test_dragging_zooms_to_that_time(page):
    page.open(render(TWO_STORIES, Format.HTML))
    page.drag("summary .lane", 0.75, 0.9)
    assert page.texts("summary .address") == ["10.0.0.3", "10.0.0.4"]
    assert all("09:44" < tick < "09:55" for tick in page.texts(".tick"))
    place = "((mark) => mark.offsetLeft / mark.parentNode.offsetWidth)(document.querySelector('.mark'))"
    assert page.value(place) == pytest.approx((50 - 45) / 9, abs=0.03)
    page.drag("#whole")
    assert len(page.texts("summary")) == 4


def test_a_filter_is_copied_and_a_rules_author_credited(page):
    page.open(render(TWO_STORIES, Format.HTML))
    page.value("navigator.clipboard.writeText = async (text) => { window.copied = text }")
    page.drag(".filter button")
    assert page.value("window.copied") == "ip.addr == 10.0.0.1 && tcp"
    assert "Rule probe (Probe) by Blue team" in page.texts(".what p")


@pytest.mark.parametrize("zone", [ZoneInfo("Asia/Kolkata"), timezone(timedelta(hours=5.5))])
def test_a_node_asked_for_is_open_with_times_in_the_zone(page, zone):
    page.open(render(replace(TWO_STORIES, asked=TWO_STORIES.nodes[1:2]), Format.HTML, zone=zone))
    assert page.texts("time") == ["2024-05-01 15:20:00.000"]
    assert "1 of them flagged" in page.texts("#left-out")[0]


def test_the_colours_follow_the_system_and_the_button(page):
    page.open(render(report_of(), Format.HTML))
    page.send("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": "dark"}])
    red = "Number(getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0])"
    assert page.value(red) < 50
    page.drag("#theme")
    assert page.value(red) > 200


def test_thousands_of_nodes_are_built_a_page_at_a_time_and_all_searched(page):
    page.open(render(crowd(2000), Format.HTML))
    assert page.texts("#count") == ["4,001 nodes"]
    assert page.value("document.querySelectorAll('*').length") < 2000
    page.drag("#nodes > .more")
    assert len(page.texts("summary")) == 150
    page.choose("search", "10.2.7.207")
    assert "10.2.7.207" in page.texts("summary .address")
