"""Random rules on random rows, against plain Python that shares no code with the engine."""

import operator
import re
from ipaddress import ip_address, ip_network
from itertools import combinations
from random import Random

import numpy as np
import pytest

from forensic.behaviour.facts import Facts
from forensic.misuse.engine import Run
from forensic.misuse.examples import case_of

DNS = {"product": "zeek", "service": "dns"}
COMPARE = {"gt": operator.gt, "gte": operator.ge, "lt": operator.lt, "lte": operator.le}
BOUNDS = {**COMPARE, "eq": operator.eq, "neq": operator.ne}


def word(random, letters="abAB.é"):
    return "".join(random.choices(letters, k=random.randint(0, 3)))


def random_item(random):
    text = random.choice(["query", "qtype_name", "answers"])
    how = random.choice(["", "|contains", "|startswith", "|endswith"]) + random.choice(
        ["", "", "|all", "|cased", "|neq"]
    )
    return random.choice(
        [
            *[(text + how, [word(random, "abAB.É*?") for _ in range(random.choice([1, 2, 10]))])] * 5,
            (text + random.choice(["|re", "|re|i"]), [random.choice(["^a", r"\w\.", "[Ab]{2}$", r"[^\w]"])]),
            (text, [None]),
            (f"{text}|exists", [random.random() < 0.5]),
            (f"rcode{random.choice(['', '|neq', '|gt', '|gte', '|lt', '|lte'])}", [random.choice([0, 1, 1.5, 3])]),
            ("AA", [random.random() < 0.5]),
            ("id.resp_h|cidr", [random.choice(["10.0.0.0/31", "fd00::/8"])]),
            ("query|fieldref", ["qtype_name"]),
        ]
    )


def value_holds(row, field, modifiers, wanted):
    items = [item for item in (row[field] if isinstance(row[field], list) else [row[field]]) if item is not None]
    if wanted is None or "exists" in modifiers:
        return bool(items) == bool(wanted)
    if "cidr" in modifiers:
        return ip_address(items[0]) in ip_network(wanted)
    if "fieldref" in modifiers:
        return row[wanted] is not None and any(item.lower() == row[wanted].lower() for item in items)
    if "re" in modifiers:
        return any(re.search(wanted, item, re.A | (re.I if "i" in modifiers else 0)) for item in items)
    if not isinstance(wanted, str):
        return any(COMPARE.get("".join(modifiers), operator.eq)(item, wanted) for item in items)
    pattern = "".join({"*": ".*", "?": "."}.get(letter, re.escape(letter)) for letter in wanted)
    before, after = (".*" * bool({"contains", end} & {*modifiers}) for end in ("endswith", "startswith"))
    return any(re.fullmatch(before + pattern + after, item, 0 if "cased" in modifiers else re.I) for item in items)


def item_holds(row, key, values):
    field, *modifiers = key.split("|")
    holds = (all if "all" in modifiers else any)(value_holds(row, field, modifiers, value) for value in values)
    return holds != ("neq" in modifiers)


CONDITIONS = {
    "a": lambda a, b, c: a,
    "not a": lambda a, b, c: not a,
    "a or b and not c": lambda a, b, c: a or (b and not c),
    "not (a or b) or c": lambda a, b, c: not (a or b) or c,
    "1 of them": lambda *each: any(each),
    "not all of them": lambda *each: not all(each),
}


@pytest.mark.parametrize("seed", range(8))
def test_detections(rules_of, seed):
    random = Random(seed)
    rows = [
        {
            "query": random.choice([None, word(random), word(random)]),
            "qtype_name": random.choice([None, word(random), word(random)]),
            "answers": random.choice([None, [], [word(random), word(random)]]),
            "rcode": random.choice([None, 0, 1, 3]),
            "AA": random.choice([None, True, False]),
            "id.resp_h": random.choice(["10.0.0.1", "10.0.0.2", "fd00::1"]),
        }
        for _ in range(random.choice([2, 40, 40]))
    ]
    detections = [
        {name: dict(random_item(random) for _ in range(random.randint(1, 2))) for name in "abc"}
        | {"condition": random.choice(list(CONDITIONS))}
        for _ in range(40)
    ]
    rules = rules_of(*({"logsource": DNS, "detection": detection} for detection in detections))
    run = Run(rules, Facts(case_of(rows, "dns")))
    for rule, detection in zip(rules.rules, detections, strict=True):
        expected = [
            number
            for number, row in enumerate(rows)
            if CONDITIONS[detection["condition"]](
                *(all(item_holds(row, *item) for item in detection[name].items()) for name in "abc")
            )
        ]
        hits = run.hits(rule)
        assert (hits.evidence.row.tolist() if hits else []) == expected, detection


def in_order(window):
    ordered = [row["qtype"] for row in sorted(window, key=lambda row: (row["at"], row["qtype"]))]
    return max(size for size in range(4) if tuple(range(size)) in combinations(ordered, size))


MEASURES = {
    "event_count": len,
    "value_count": lambda window: len({row["rcode"] for row in window}),
    "value_sum": lambda window: sum(row["rcode"] for row in window),
    "value_avg": lambda window: np.mean([row["rcode"] for row in window]),
    "value_median": lambda window: np.median([row["rcode"] for row in window]),
    "value_percentile": lambda window: np.percentile([row["rcode"] for row in window], 75),
    "temporal": lambda window: len({row["qtype"] for row in window}),
    "temporal_ordered": in_order,
    "formula": lambda window: {row["qtype"] for row in window} == {0, 1},
}


def expected_evidence(rows, kind, bounds, span):
    growing = kind not in ("value_avg", "value_median", "value_percentile", "formula") and {*bounds} <= {"gt", "gte"}
    events = [n for n, row in enumerate(rows) if row["rcode"] is not None or not kind.startswith("value")]
    windows = [
        {n for n in events if rows[n]["vlan"] == rows[end]["vlan"] and 0 <= rows[end]["at"] - rows[n]["at"] <= span}
        for end in events
    ]
    evidence = set()
    for window in windows:
        value = MEASURES[kind]([rows[n] for n in window])
        met = value if kind == "formula" else all(BOUNDS[how](value, number) for how, number in bounds.items())
        if met and (growing or not any(window < other for other in windows)):
            evidence |= window
    return sorted(evidence)


@pytest.mark.parametrize("kind", MEASURES)
def test_correlations(rules_of, kind):
    random = Random(kind)
    names = ["r0", "r1", "r2"]
    members = [
        {"name": name, "logsource": DNS, "detection": {"a": {"qtype": n}, "condition": "a"}}
        for n, name in enumerate(names)
    ]
    fired = 0
    for _ in range(30):
        rows = [
            {"at": at, "qtype": random.randrange(3), "rcode": random.choice([None, 0, 1, 2, 5]), "vlan": vlan}
            for at, vlan in zip(
                sorted(random.choices(range(60), k=40)), random.choices([None, 1, 2], k=40), strict=True
            )
        ]
        span = random.choice([1, 5, 12])
        bounds = random.choice([{"gte": 3}, {"gt": 1, "lte": 3}, {random.choice(list(BOUNDS)): random.randint(1, 3)}])
        condition = bounds | ({"field": "rcode", "percentile": 75} if kind.startswith("value") else {})
        correlation = {
            "type": kind,
            "rules": names,
            "group-by": ["vlan"],
            "timespan": f"{span}s",
            "condition": condition,
        }
        if kind == "formula":
            correlation |= {"type": "temporal", "condition": "r0 and r1 and not r2"}
        rules = rules_of(*members, {"correlation": correlation})
        case = case_of(rows, "dns")
        order = random.sample(range(40), 40)
        case.tables["dns"] = case.tables["dns"][order]
        hits = Run(rules, Facts(case)).hits(rules.rules[0])
        found = sorted(order[row] for row in hits.evidence.row) if hits else []
        assert found == expected_evidence(rows, kind, bounds, span), correlation
        fired += bool(found)
    assert fired >= 5
