"""ROC and precision-recall curves."""

import io

from matplotlib.figure import Figure
from sklearn.metrics import PrecisionRecallDisplay, RocCurveDisplay

from forensic.errors import InputError
from forensic.learning.evaluation import Evaluation
from forensic.learning.examples import NORMAL


def draw_curves(evaluation: Evaluation, file_type: str) -> bytes:
    """Both curves side by side, with the threshold marked on each."""
    metrics = evaluation.tested.metrics()
    if metrics.auc is None:
        raise InputError("the curves need both normal rows and attacks")
    figure = Figure(figsize=(10, 4.8), layout="constrained")
    roc, retrieval = figure.subplots(1, 2)
    for name, verdicts in {"Model": evaluation.tested, "Labelled rows alone": evaluation.labelled_alone}.items():
        if verdicts:
            for display, axes in ((RocCurveDisplay, roc), (PrecisionRecallDisplay, retrieval)):
                display.from_predictions(verdicts.truth != NORMAL, verdicts.evidence, name=name, ax=axes)
    mark = f"Threshold {evaluation.threshold:g}"
    roc.plot(metrics.false_positive_rate, metrics.recall, "ko", label=mark)
    retrieval.plot(metrics.recall, metrics.precision or 0, "ko", label=mark)
    # All that matters on the ROC curve happens below a few per cent.
    roc.set_xscale("symlog", linthresh=1e-3)
    roc.set(title="ROC", xlabel="False-positive rate", ylabel="Recall", aspect="auto", xlim=(0, 1))
    retrieval.set(title="Precision and recall", xlabel="Recall", ylabel="Precision", aspect="auto")
    roc.legend(loc="lower right")
    retrieval.legend(loc="lower left")
    image = io.BytesIO()
    figure.savefig(image, format=file_type, dpi=150, metadata={"CreationDate": None} if file_type == "pdf" else None)
    return image.getvalue()
