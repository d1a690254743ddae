"""From listed captures to a model, with an account of what it learnt."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np

from forensic.anomaly.calibration import THRESHOLD
from forensic.anomaly.experts import KNOWN, is_behaviour
from forensic.anomaly.plain import DamagedModelError
from forensic.anomaly.window_model import WindowModel
from forensic.behaviour.facts import Facts
from forensic.behaviour.identity import find_machines
from forensic.behaviour.locality import PRIVATE_NETWORKS
from forensic.behaviour.windows.families import Family
from forensic.behaviour.windows.gathering import windows_of
from forensic.errors import InputError
from forensic.inputs import read_case
from forensic.learning.examples import NORMAL, UNLABELLED
from forensic.learning.recipe import Recipe
from forensic.learning.training import Progress
from forensic.learning.windows.fitting import fit_window_model
from forensic.learning.windows.labelling import SUSPECT, Labelled, joined, label_capture
from forensic.learning.windows.manifest import Listing
from forensic.misuse.engine import judge
from forensic.misuse.loading import load_rules
from forensic.phrasing import first_few
from forensic.scanning.options import ScanOptions

_MOST_NAMED = 5


@dataclass(frozen=True)
class Taught:
    model: WindowModel
    account: list[str]  # a sentence each


def teach(
    listings: Sequence[Listing],
    recipe: Recipe,
    base: WindowModel | None,
    behaviour: str | None = None,
    options: ScanOptions = ScanOptions(),  # noqa: B008
    progress: Progress = lambda stage, done, total: None,
) -> Taught:
    """`options` gives the rules whose hits serve as labels, and the local networks."""
    behaviour = behaviour or _common_behaviour(listings)
    if not is_behaviour(behaviour):
        raise InputError(f"the behaviour {behaviour!r} must be one word, of letters, digits and hyphens")
    data, unseen = _read(listings, options, progress)
    fits = count()
    try:
        model = fit_window_model(
            data, recipe, base, behaviour, lambda stage: progress(stage, next(fits), len(data) * (recipe.folds + 1))
        )
    except DamagedModelError as error:
        raise InputError(f"the model to build on is damaged: {error}") from error
    account = [line for family, each in data.items() for line in _account(model, family, each)]
    if unseen:
        named = first_few(unseen, _MOST_NAMED)
        account.append(f"Attackers that did too little to learn from, or nothing: {len(unseen):,} ({named}).")
    return Taught(model, account)


def _common_behaviour(listings: Sequence[Listing]) -> str:
    named = {listing.behaviour.lower() for listing in listings if listing.kind == "attack"}
    return only if len(named) == 1 and is_behaviour(only := named.pop()) else KNOWN


def _read(
    listings: Sequence[Listing], options: ScanOptions, progress: Progress
) -> tuple[dict[Family, Labelled], list[str]]:
    """The windows, and the listed attackers that have none in any capture."""
    rules, parts = load_rules(options.rules), defaultdict(list)
    listed, seen = dict.fromkeys(spell[0] for listing in listings for spell in listing.attackers), set()
    for done, listing in enumerate(listings):
        progress("Reading", done, len(listings))
        facts = Facts(read_case([listing.path]), options.local_networks or PRIVATE_NETWORKS)
        families, machines = windows_of(facts), find_machines(facts)
        signatures = judge(rules, facts).findings if listing.needs_signatures else []
        for family, labelled in label_capture(listing, families, machines, signatures).items():
            parts[family].append(labelled)
        teachable = [each for each in families if each.family.has_classifier]
        for address, start, end in listing.attackers:
            if any(each.during((own, start, end) for own in machines.of(address)).any() for each in teachable):
                seen.add(address)
    if listed and not seen:
        raise InputError(f"no listed attacker, such as {next(iter(listed))}, is active in the input at the times given")
    if not parts:
        raise InputError("the input holds too little traffic to learn from")
    return {family: joined(each) for family, each in parts.items()}, [each for each in listed if each not in seen]


def _account(model: WindowModel, family: Family, data: Labelled) -> Iterator[str]:
    counts = {name: int((data.labels == label).sum()) for name, label in _LABELS.items()}
    yield f"{family.name.capitalize()} windows: {', '.join(f'{total:,} {name}' for name, total in counts.items())}."
    if not (experts := model.experts_on(family)):
        yield f"Too few ordinary {family.name} nodes to learn from, so the model will not score that kind."
        return
    yield (
        f"At {THRESHOLD}, expect at most {model.false_positive_rate(family):.2%} of ordinary {family.name} nodes to be "
        f"flagged, or {model.false_positive_rate(family, alone=True):.2%} with --engine anomaly."
    )
    if family.has_classifier and (suspect := data.labels == SUSPECT).any():
        scores = np.max([expert.scores(data.observed, data.nodes, False)[suspect] for expert in experts], axis=0)
        flagged, attackers = (
            len(np.unique(nodes)) for nodes in (data.nodes[suspect][scores >= THRESHOLD], data.nodes[suspect])
        )
        yield (
            f"It flags {flagged:,} of the {attackers:,} {family.name} attackers that it was shown, "
            "which is no measure of new ones"
            + ("; the rest are too like ordinary nodes." if flagged < attackers else ".")
        )


_LABELS = {"ordinary": NORMAL, "of attackers": SUSPECT, "unlabelled": UNLABELLED}
