"""What a newly trained model learnt from and what it promises, in words."""

from collections.abc import Iterator

from forensic.anomaly.calibration import THRESHOLD
from forensic.anomaly.model import Model


def describe(model: Model) -> Iterator[str]:
    about, calibration = model.about, model.calibration
    counts = ", ".join(f"{name} {count:,}" for name, count in about["labelled_rows"].items())
    yield f"Labelled rows: {counts}."
    if about["unlabelled_rows"]:
        yield f"Unlabelled rows: {about['unlabelled_rows']:,}, of which it learnt from {about['guessed_rows']:,}."
    recipe = about["recipe"]
    if recipe["selector"] not in ("none", "pca"):
        yield f"Features kept: {', '.join(model.features)}."
    if tuned := about["tuned"]:
        yield f"Tuned to {', '.join(f'{name} {recipe[name]:g}' for name in tuned).replace('_', ' ')}."
    if not calibration:
        yield f"Not calibrated: the false-positive rate at {THRESHOLD} is unknown."
        return
    units = f"{calibration.unit}s"
    yield (
        f"At {THRESHOLD}, expect to flag {calibration.false_positive_rate:.2%} of normal {units} and "
        f"{calibration.detection_rate:.1%} of attacking ones (validated in folds split by {calibration.split_by})."
    )
    if calibration.false_positive_rate > recipe["false_positive_rate"]:
        yield f"{calibration.normal_units:,} normal {units} are too few to promise {recipe['false_positive_rate']:.2%}."
