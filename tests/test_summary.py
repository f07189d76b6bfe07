"""Paired comparisons and the table of errors."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import facelab as fl


def rows(accuracy, **columns):
    usual = {"method": "A", "classifier": "KNN", "n_train": 5, "k": 5, "note": "", "splitter": "S"}
    usual |= {"split": range(len(accuracy)), "train_size": 240, "test_size": 160}
    return pd.DataFrame(usual | columns | {"accuracy": accuracy})


def test_error_table_marks_a_cell_with_a_split_missing():
    missing = rows([0.5, np.nan], method="C", note=["", "Too few."])
    table = fl.error_table(pd.concat([rows([0.9, 0.7]), rows([0.8, 0.4], method="B"), missing]))
    assert table["5"].tolist() == ["20.0 ± 14.1", "40.0 ± 28.3", "50.0*"]
    assert table["* Why not"].tolist() == ["", "", "Too few."]


def test_error_table_takes_results_that_were_saved_as_csv(tmp_path):
    for results in rows([0.9, 0.7]), rows([0.5, np.nan], note=["", "Too few."]):
        results.to_csv(tmp_path / "results.csv")
        again = fl.error_table(pd.read_csv(tmp_path / "results.csv"))
        pd.testing.assert_frame_equal(again, fl.error_table(results))


def test_error_table_gives_a_row_to_each_swept_k():
    table = fl.error_table(
        pd.concat([rows([0.9], k=20), rows([0.8]), rows([0.7], method="B", k=99)])
    )
    assert table.to_numpy().tolist() == [["5", "20.0"], ["20", "10.0"], ["99", "30.0"]]


def test_compare_pairs_the_splits():
    table = fl.compare(pd.concat([rows([0.9, 0.7]), rows([0.8, 0.4], method="B")[::-1]]), "A", "B")
    bare = pd.concat([rows([0.9, 0.7]), rows([0.8, 0.4], method="B")]).filter(
        regex="^(?!splitter|.*size)"
    )
    assert fl.compare(bare, "A", "B").equals(table) and fl.error_table(bare).shape == (2, 2)
    assert list(table) == ["gain", "sd", "ahead", "behind", "splits", "verdict"]
    assert table.loc["KNN", 5].tolist()[:5] == pytest.approx([20, 14.142, 2, 0, 2], abs=1e-3)


def test_splitters_are_kept_apart_and_a_baseline_stands_at_every_k(small):
    splits, methods = [fl.FirstSplit(5), fl.RandomSplits(5, 3)], {"PCA": fl.PCA(), "Pixels": None}
    results = fl.evaluate(small.subset(10), methods, splits=splits, ks=[2, 9])
    table = fl.compare(results, "Pixels", "PCA")
    assert table.splits.tolist() == [1, 1, 3, 3] and fl.error_table(results).shape == (3, 3)
    means = results[results.splitter == repr(splits[1])].groupby("k").accuracy.mean()
    assert table.gain.iloc[2] == pytest.approx(100 * (means[2576] - means[2]))


def test_p_is_that_of_the_corrected_t_test():
    a, b = np.random.default_rng(0).normal([[0.95], [0.94]], 0.01, (2, 20))
    plain = stats.ttest_rel(a, b)
    found = fl.Comparison(rows(a), rows(b))
    assert found.p == pytest.approx(
        2 * stats.t.sf(plain.statistic / (1 + 20 * 160 / 240) ** 0.5, 19)
    )
    assert plain.pvalue < 0.05 and found.verdict is fl.Verdict.UNCLEAR


@pytest.mark.parametrize(
    ("a", "b", "verdict", "words"),
    [
        ([0.9, 0.91, 0.92], [0.8, 0.8, 0.8], "BEATS", "A beats B by 11.0 points (ahead on 3 of 3"),
        ([0.8, 0.8, 0.8], [0.9, 0.91, 0.92], "TRAILS", "A trails B by 11.0 points (behind on 3 of"),
        ([0.9, 0.8], [0.9, 0.8], "TIES", "on every split"),
        ([0.9, 0.8], [0.8, 0.9], "UNCLEAR", "A is level with B"),
        ([0.9, 0.8], [0.89375, 0.79375], "UNCLEAR", "0.6 points above B"),  # one image, twice
        ([0.9], [0.875], "UNCLEAR", "2.5 points above B on this one split, which is too close"),
        ([0.9], [0.5], "BEATS", "40.0 points on this one split"),
        ([0.9], [np.nan], "NOT_RUN", "could not be compared"),
        ([0.9], [], "NOT_RUN", "could not be compared"),
    ],
)
def test_verdicts(a, b, verdict, words):
    found = fl.Comparison(rows(a), rows(b))
    assert found.verdict is fl.Verdict[verdict] and words in found.words("A", "B")


def test_rows_that_cannot_be_paired_are_refused():
    with pytest.raises(ValueError, match="share no split"):
        fl.Comparison(rows([0.9]), rows([0.8], splitter="another"))
    with pytest.raises(ValueError, match="a row per split"):
        fl.Comparison(rows([0.9]), rows([0.8, 0.7], split=0, k=[1, 2]))


def test_a_wide_gap_is_a_win_even_when_few_images_train():
    sizes = {"train_size": 40, "test_size": 160}
    a, b = rows([0.963] * 10, **sizes), rows([0.80, 0.872] * 5, **sizes)
    assert fl.Comparison(a, b).verdict is fl.Verdict.BEATS


def test_behind_on_eleven_of_twenty_is_unclear():
    found = fl.Comparison(rows([0.94] * 11 + [0.95] * 8 + [0.956]), rows([0.95] * 20))
    assert (found.behind, found.verdict) == (11, fl.Verdict.UNCLEAR)
