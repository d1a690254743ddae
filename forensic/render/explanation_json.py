"""One node's story, as JSON. The node and its findings are as in a scan's report."""

import json
from dataclasses import asdict, replace

from forensic.render.explanation_text import reasons
from forensic.render.json_report import render_json, timestamp
from forensic.triage.explanation import Explanation

SCHEMA_VERSION = 1


def render_explanation(story: Explanation) -> str:
    hidden = replace(story.node, evidence=story.allowed)
    report = json.loads(render_json(replace(story.report, asked=(story.node, hidden))))
    node, allowed = report["nodes"]
    document = {
        "schema": SCHEMA_VERSION,
        "capture": report["capture"],
        "analysis": report["analysis"],
        "node": node,
        "score": {
            "reasons": reasons(story),
            "signs": list(map(asdict, story.signs)),
            "allowed_findings": allowed["findings"],
            "without_allow_list": story.score_unallowed,
            "model": story.best_window and asdict(story.best_window),
            "nearest_rules": list(map(asdict, story.near_misses)),
        },
        "rules": [
            asdict(rule.credit) | {"description": rule.description, "false_positives": rule.false_positives}
            for rule in story.rules
        ],
        **asdict(story.profile),
    }
    return f"{json.dumps(document, indent=2, default=timestamp)}\n"
