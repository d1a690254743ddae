"""The YAML documents in rule files, and where in them a fault lies."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from forensic.errors import InputError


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
                if name.value == str(key):
                    line, node = name.start_mark.line, value
        return InputError(f"{self.path}, line {line + 1}: {' '.join(str(cause).split())}")

    def section(self, key: str) -> dict[str, Any]:
        section = self.content.get(key)
        if not isinstance(section, dict):
            raise self.fault(f"`{key}` must be a map" if key in self.content else f"the rule has no `{key}`", key)
        return section


def rule_files(paths: Iterable[Path]) -> list[Path]:
    """Each file once. Within folders, hidden files and folders such as `.github` are passed over."""
    files: dict[Path, Path] = {}
    for path in paths:
        found = [path]
        if path.is_dir():
            found = [
                file
                for file in sorted(path.rglob("*"))
                if file.suffix.lower() in (".yml", ".yaml")
                and not any(part.startswith(".") for part in file.parts[len(path.parts) :])
            ]
            if not found:
                raise InputError(f"{path}: no .yml or .yaml rule files in this folder")
        root = path.resolve()
        for file in found:
            files.setdefault(root.joinpath(*file.parts[len(path.parts) :]), file)
    return list(files.values())


def documents_in(path: Path) -> Iterator[Document]:
    try:
        text = path.read_text(encoding="utf-8-sig")
        contents = list(yaml.load_all(text, _Loader))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from error
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(f"{path}, line {line}: not valid YAML: {error.problem}") from error
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"{path}: not valid YAML: {str(error).splitlines()[0]}") from error
    if all(content is None for content in contents):
        raise InputError(f"{path}: the file holds no rule")
    for place, content in enumerate(contents):
        if isinstance(content, dict):
            yield Document(path, text, place, content)
        elif content is not None:
            raise Document(path, text, place, {}).fault("a rule must be a YAML map")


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
