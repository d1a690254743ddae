"""Rule files to a rule set: each rule parsed, and joined to those that it refers to."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from forensic.bundled import RULES
from forensic.misuse.documents import Document, documents_in, rule_files
from forensic.misuse.limits import DEEPEST_CORRELATION, MOST_RULES_BENEATH
from forensic.misuse.parsing import correlation_rule, detection_rule, references
from forensic.misuse.rules import Rule, RuleSet, UnsupportedError


def load_files(files: Sequence[Path]) -> RuleSet:
    return _Linker(_documents(files)).rule_set()


def add_files(bundled: RuleSet, files: Sequence[Path]) -> RuleSet:
    """As loading the bundled files and these would give, but quicker."""
    built = {rule.document: rule for rule in _with_members(bundled.rules)}
    added = _documents(files)
    taken = {key for document in built for key in _keys(document)}
    if any("filter" in each.content or taken & _keys(each) for each in added):  # which may change a bundled rule
        return _Linker([*_documents(rule_files([RULES])), *added]).rule_set()
    return _Linker([*sorted(built, key=lambda document: (document.path, document.place)), *added], built).rule_set()


def _documents(files: Iterable[Path]) -> list[Document]:
    return [document for file in files for document in documents_in(file)]


def _keys(document: Document) -> set[str]:
    return {document.name, str(document.content.get("id") or document.name)}


def _with_members(rules: Iterable[Rule]) -> Iterator[Rule]:
    for rule in rules:
        yield rule
        if rule.correlation:
            yield from _with_members(member.rule for member in rule.correlation.members)


def is_bundled(document: Document) -> bool:
    return document.path.is_relative_to(RULES)


def _depth(rule: Rule | None) -> int:
    return 1 + max(_depth(member.rule) for member in rule.correlation.members) if rule and rule.correlation else 0


class _Linker:
    """Builds each rule once, after the rules that it refers to."""

    def __init__(self, documents: list[Document], built: dict[Document, Rule] | None = None) -> None:
        self._filters = [document for document in documents if "filter" in document.content]
        rules = [document for document in documents if "filter" not in document.content]
        # A user's rule with a bundled rule's id replaces it, which is how that one is tuned.
        replaced = {str(rule.content["id"]) for rule in rules if "id" in rule.content and not is_bundled(rule)}
        self._documents = [rule for rule in rules if not (is_bundled(rule) and str(rule.content.get("id")) in replaced)]
        self._named: dict[str, list[Document]] = {}
        for document in self._documents:
            for key in _keys(document):
                self._named.setdefault(key, []).append(document)
        self._built = built or {}

    def rule_set(self) -> RuleSet:
        for document in self._filters:
            for name in references(document):
                if name != "any" and "correlation" in self._find(name, document, "filter").content:
                    raise document.fault(f"`{name}` is a correlation; filter the rules beneath it", "filter", "rules")
        silent, generated = set[Document](), set[Document]()
        for document in self._documents:
            if "correlation" in document.content:
                generate = document.section("correlation").get("generate") or document.content.get("generate")
                for member in (self._find(name, document, "correlation") for name in references(document)):
                    if generate:
                        generated.add(member)
                    elif is_bundled(document) or not is_bundled(member):  # a user's rule never silences ours
                        silent.add(member)
        rules = []
        skipped: dict[str, list[str]] = {}
        for document in self._documents:
            reports = document not in silent or document in generated
            try:
                rule = self._build(document, ())
            except UnsupportedError as reason:
                if reports:
                    skipped.setdefault(str(reason), []).append(document.name)
            else:
                if reports:
                    rules.append(rule)
        return RuleSet(tuple(rules), skipped)

    def _find(self, name: str, asker: Document, section: str) -> Document:
        found = self._named.get(name, [])
        # A name means the nearest rule: in the same file, or else among the bundled rules or the user's.
        found = (
            [document for document in found if document.path == asker.path and document is not asker]
            or [document for document in found if is_bundled(document) == is_bundled(asker)]
            or found
        )
        if len(found) != 1:
            raise asker.fault(
                f"{'several rules have' if found else 'no rule has'} the name or id `{name}`", section, "rules"
            )
        return found[0]

    def _build(self, document: Document, above: tuple[Document, ...]) -> Rule:
        if document in above:
            raise document.fault("the correlation refers to itself", "correlation", "rules")
        if len(above) + _depth(self._built.get(document)) > DEEPEST_CORRELATION:
            raise above[0].fault(
                f"correlations are nested more than {DEEPEST_CORRELATION} deep", "correlation", "rules"
            )
        if document not in self._built:
            if "action" in document.content:
                raise document.fault("Sigma 2 has no `action`; write each rule in full", "action")
            if "correlation" in document.content:
                self._built[document] = correlation_rule(
                    document, lambda name: self._build(self._find(name, document, "correlation"), (*above, document))
                )
                if len(self._built[document].all_searches) > MOST_RULES_BENEATH:
                    raise document.fault(f"over {MOST_RULES_BENEATH} rules lie beneath it", "correlation", "rules")
            else:
                self._built[document] = detection_rule(document, self._filters)
        return self._built[document]
