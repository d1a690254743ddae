"""The columns of the tables that a batch fills file by file."""

import pyarrow as pa

_TEXT, _COUNT, _REAL, _FLAG, _TIME = pa.string(), pa.int64(), pa.float64(), pa.bool_(), pa.timestamp("us", "UTC")
_TEXTS = pa.list_(_TEXT)
COLUMNS = {
    "captures": {
        **dict.fromkeys(("path", "status", "cause"), _TEXT),
        "score": _REAL,
        "flagged_nodes": _COUNT,
        **dict.fromkeys(("top_node", "reason"), _TEXT),
        **dict.fromkeys(("packets", "flows"), _COUNT),
        **dict.fromkeys(("start", "end"), _TIME),
        "notes": _TEXTS,
        **dict.fromkeys(("sha256", "report"), _TEXT),
    },
    "nodes": {
        "path": _TEXT,
        "rank": _COUNT,
        **dict.fromkeys(("node", "name"), _TEXT),
        "addresses": _TEXTS,
        "score": _REAL,
        **dict.fromkeys(("flagged", "suspect"), _FLAG),
        "behaviours": _TEXTS,
        **dict.fromkeys(("first_seen", "last_seen"), _TIME),
    },
    "findings": {
        **dict.fromkeys(("path", "node", "role", "behaviour", "engine", "rule", "rule_author", "summary"), _TEXT),
        "strength": _REAL,
        **dict.fromkeys(("start", "end"), _TIME),
        "actor": _TEXT,
        "targets": _TEXTS,
        **dict.fromkeys(("target_count", "events"), _COUNT),
        "frames": pa.list_(_COUNT),
        "filter": _TEXT,
        "attack": _TEXTS,
    },
    "skipped": dict.fromkeys(("path", "cause"), _TEXT),
}
