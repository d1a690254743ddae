import numpy as np
import polars as pl

from benchmarks.trials import Results, split
from forensic.learning.examples import gather_examples


def test_the_split_holds_back_a_fifth_of_each_class():
    rest, test = split(gather_examples(pl.DataFrame({"row": range(110)}), [0] * 100 + [1] * 10), seed=0)
    assert np.bincount(test.labels).tolist() == [20, 2]
    assert sorted([*rest.matrix[:, 0], *test.matrix[:, 0]]) == list(range(110))


def test_results_give_the_mean_and_the_spread_over_seeds(capsys):
    results = Results(["Learner"], accuracy=".1%", gain="+.2f")
    for accuracy in (0.90, 0.92, 0.94):
        results.add(("a",), accuracy=accuracy, gain=None)
    results.print("Accuracy", "Gain")
    assert "| a | 92.0 ± 2.0% |  |" in capsys.readouterr().out
