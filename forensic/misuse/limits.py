"""Bounds on a rule file, far above what real rules need, so that a short file cannot take long or fill memory."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import accumulate
from typing import Any

import yaml

LARGEST_FILE = 8 << 20  # bytes; also characters, with each alias written out
MOST_VALUES = 200_000  # in a file, with each alias written out; and in a condition, with each selection
LONGEST_VALUE = 1 << 16  # characters, which bounds a regular expression too
DEEPEST_YAML = 32
LONGEST_CONDITION = 4096  # characters
DEEPEST_CONDITION = 10  # brackets
DEEPEST_CORRELATION = 8
MOST_RULES_BENEATH = 256  # of a correlation, with repeats


def check_yaml(text: str) -> None:
    """Goes through the parser's events, which takes no recursion and copies no alias."""
    values = characters = 0
    opened: list[tuple[str | None, int, int]] = []  # each anchor, with the counts before it
    anchored: dict[str | None, tuple[int, int]] = {}
    for event in yaml.parse(text, yaml.CSafeLoader):
        if isinstance(event, yaml.AliasEvent):
            _require(all(event.anchor != anchor for anchor, *_ in opened), "an alias stands within itself", event)
            more_values, more_characters = anchored.get(event.anchor, (0, 0))
            values, characters = values + more_values, characters + more_characters
        elif isinstance(event, yaml.ScalarEvent | yaml.CollectionStartEvent):
            _require(event.tag in (None, "tag:yaml.org,2002:str"), "put a value that starts with ! in quotes", event)
            opened.append((event.anchor, values, characters))
            size = len(event.value) if isinstance(event, yaml.ScalarEvent) else 0
            values, characters = values + 1, characters + size
            _require(size <= LONGEST_VALUE, f"a value is longer than {LONGEST_VALUE:,} characters", event)
            _require(len(opened) <= DEEPEST_YAML, f"it is nested more than {DEEPEST_YAML} deep", event)
        if isinstance(event, yaml.ScalarEvent | yaml.CollectionEndEvent):
            anchor, values_before, characters_before = opened.pop()
            anchored[anchor] = values - values_before, characters - characters_before
        _require(values <= MOST_VALUES, f"with its aliases, the file has over {MOST_VALUES:,} values", event)
        _require(
            characters <= LARGEST_FILE, f"with its aliases, the file has over {LARGEST_FILE >> 20} MiB of text", event
        )


class RefusedYamlError(yaml.MarkedYAMLError):
    """Valid YAML that no rule needs."""


def _require(holds: bool, problem: str, event: Any) -> None:  # noqa: ANN401
    if not holds:
        raise RefusedYamlError(problem=problem, problem_mark=event.start_mark)


def check_condition(condition: object, selections: dict[Any, Any]) -> None:
    """Raises ValueError. pySigma copies a selection each time that the condition names it."""
    text = str(condition)
    if len(text) > LONGEST_CONDITION:
        raise ValueError(f"the condition is longer than {LONGEST_CONDITION:,} characters")
    if max(accumulate((letter == "(") - (letter == ")") for letter in text), default=0) > DEEPEST_CONDITION:
        raise ValueError(f"the condition's brackets are more than {DEEPEST_CONDITION} deep")
    sizes = {str(name): sum(_values_in(selection)) for name, selection in selections.items()}
    named = 0
    for word in re.findall(r"[\w*-]+", text):
        pattern = "*" if word == "them" else word
        named += sum(size for name, size in sizes.items() if fnmatchcase(name, pattern))
        if named > MOST_VALUES:
            raise ValueError(f"with its selections written out, the condition has over {MOST_VALUES:,} values")


def _values_in(selection: object) -> Iterator[int]:
    """Some modifiers make several values of one."""
    if isinstance(selection, dict):
        for field, value in selection.items():
            modifiers = str(field).split("|")[1:]
            if len(set(modifiers)) < len(modifiers):
                raise ValueError(f"`{field}` repeats a modifier")
            yield sum(_values_in(value)) * 3 ** ("base64offset" in modifiers) * 125 ** ("windash" in modifiers)
    elif isinstance(selection, list):
        for item in selection:
            yield from _values_in(item)
    else:
        yield 1
