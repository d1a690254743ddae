"""The YAML documents in rule files, and where in them a fault lies."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from forensic.errors import InputError, blaming
from forensic.paths import real_path

_SUFFIXES = (".yml", ".yaml")
_SECTIONS_OF_KEYWORDS = ("logsource", "correlation", "sshids")
_LONGEST_CAUSE = 300  # characters; a library's message may quote a whole value


@dataclass(frozen=True, eq=False)
class Document:
    path: Path
    text: str  # the whole file
    place: int  # among the file's documents
    content: dict[str, Any]

    @property
    def name(self) -> str:
        return str(self.content.get("name") or self.path.stem)

    def fault(self, cause: object, *keys: object) -> InputError:
        """An error that names the line of the value under these keys, or of as many of them as exist."""
        node = list(yaml.compose_all(self.text, yaml.CSafeLoader))[self.place]
        line = node.start_mark.line
        for key in keys:
            entries = node.value if isinstance(node, yaml.MappingNode) else []
            for name, value in entries:
                if str(key) in (name.value, str(name.value).lower()):
                    line, node = name.start_mark.line, value
        return _at_line(self.path, line + 1, cause)

    def section(self, key: str) -> dict[str, Any]:
        section = self.content.get(key)
        if not isinstance(section, dict):
            raise self.fault(f"`{key}` must be a map" if key in self.content else f"the rule has no `{key}`", key)
        return section


def _at_line(path: Path, line: int, cause: object) -> InputError:
    text = "it is nested too deeply" if isinstance(cause, RecursionError) else " ".join(str(cause).split())
    return InputError(f"{path}, line {line}: {text[:_LONGEST_CAUSE]}")


def rule_files(paths: Iterable[Path]) -> list[Path]:
    """Each file once. Within folders, links are followed, and what is hidden, such as `.github`, is passed over."""
    files: dict[Path, Path] = {}
    for path in paths:
        found = [path]
        if path.is_dir():
            found = sorted(_files_in(path))
            if not found:
                raise InputError(f"{path}: no .yml or .yaml rule files in this folder")
        real_folder = cache(real_path)
        for file in found:
            files.setdefault(real_folder(file.parent) / file.name if file != path else real_path(file), file)
    return list(files.values())


def _files_in(folder: Path) -> Iterator[Path]:
    def refuse(failure: OSError) -> None:
        raise failure

    walked = set()
    with blaming():
        for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
            if (real := real_path(Path(parent))) in walked:
                folders.clear()
                continue
            walked.add(real)
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            yield from (Path(parent, name) for name in names if name.lower().endswith(_SUFFIXES) and name[0] != ".")


def documents_in(path: Path) -> Iterator[Document]:
    from forensic.misuse.limits import LARGEST_FILE, RefusedYamlError, check_yaml

    with blaming(path), path.open("rb") as file:
        stored = file.read(LARGEST_FILE + 1)
    if len(stored) > LARGEST_FILE:
        raise InputError(f"{path}: a rule file may hold at most {LARGEST_FILE >> 20} MiB")
    try:
        check_yaml(text := stored.decode("utf-8-sig"))
        contents = list(yaml.load_all(text, _Loader))
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from error
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        cause = error.problem if isinstance(error, RefusedYamlError) else f"not valid YAML: {error.problem}"
        if mark and "any token" in str(cause):
            stray = text[mark.index : mark.index + 1]
            cause = (
                "indent with spaces, not tabs" if stray == "\t" else f"not valid YAML: {stray!r} cannot start a value"
            )
        raise _at_line(path, mark.line + 1 if mark else 1, cause) from error
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"{path}: not valid YAML: {str(error).splitlines()[0]}") from error
    if all(content is None for content in contents):
        raise InputError(f"{path}: the file holds no rule")
    for place, content in enumerate(contents):
        if isinstance(content, dict):
            yield _in_lower_case(Document(path, text, place, content))
        elif content is not None:
            raise Document(path, text, place, {}).fault("a rule must be a YAML map")


def _in_lower_case(document: Document) -> Document:
    """Sigma's own keys. Passing over a `Level` or a `Group-By` would change the rule without a word."""

    def lowered(section: dict[Any, Any]) -> dict[str, Any]:
        result = {str(key).lower(): value for key, value in section.items()}
        if len(result) < len(section):
            raise document.fault("a key is given twice, in different letter case")
        return result

    content = lowered(document.content)
    content |= {key: lowered(content[key]) for key in _SECTIONS_OF_KEYWORDS if isinstance(content.get(key), dict)}
    if isinstance(detection := content.get("detection"), dict) and "condition" not in detection:
        content["detection"] = {
            "condition" if str(key).lower() == "condition" else key: value for key, value in detection.items()
        }
    return replace(document, content=content)


class _Loader(yaml.CSafeLoader):
    """Dates stay text, as Sigma has them. A repeated key is refused, since YAML would drop its first value."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise yaml.MarkedYAMLError(problem=f"`{key.value}` is given twice", problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


_Loader.add_constructor("tag:yaml.org,2002:timestamp", yaml.CSafeLoader.construct_scalar)  # type: ignore[type-var]
