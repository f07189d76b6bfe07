"""The splitters, evaluate and its summaries."""

import joblib
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.decomposition import FastICA
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, Normalizer

import facelab as fl

NEAREST = [168, 171, 175, 177, 177, 178, 177, 179, 176, 175, 176, 177, 177, 179, 179, 179]
SVM = [173, 174, 177, 179, 180, 179, 179, 177, 178, 177, 178, 178, 177, 178, 178, 178]
OURS = {"KNN": fl.KNN(), "SVM": fl.SVM(), "SRC": fl.SRC()}


@given(st.lists(st.integers(5, 9), min_size=2, max_size=6), st.integers(1, 2), st.integers(0, 99))
def test_random_splits_are_disjoint_seeded_and_counted(sizes, low, seed):
    y = np.repeat(range(len(sizes)), sizes)
    X, splitter = np.eye(len(y)), fl.RandomSplits((low, low + 2), 3, seed)
    for (train, test), (again, _) in zip(splitter.split(X, y), splitter.split(X, y), strict=True):
        assert sorted([*train, *test]) == list(range(len(y))) and np.array_equal(train, again)
        assert set(np.bincount(y[train])) <= {low, low + 1, low + 2}


@pytest.mark.parametrize(
    ("splitter", "train"),
    [(fl.FirstSplit(1), [0, 4]), (fl.FirstSplit(0.75), [0, 1, 2, 4, 5, 6])]
    + [(fl.OddEvenSplit(), [0, 2, 4, 6])],
)
def test_fixed_splits(splitter, train):
    assert next(splitter.split(np.eye(8), np.arange(8) // 4))[0].tolist() == train


@pytest.mark.parametrize("splitter", [fl.FirstSplit(1), fl.RandomSplits(2), fl.OddEvenSplit()])
def test_twins_are_never_on_both_sides(splitter):
    X = np.eye(10)[[0, 0, 1, 2, 3, 4, 5, 3, 6, 7]]
    for train, test in splitter.split(X, np.arange(10) // 5):
        assert not (X[train] @ X[test].T).any()


def test_orl_sweep_has_the_published_counts(orl):
    judges = {"KNN": fl.KNN(), "SVM": fl.SVM()}
    table = fl.evaluate(orl, {"PCA": fl.PCA()}, judges, fl.FirstSplit(5), range(10, 161, 10))
    assert list(table) == ["method", "classifier", "n_train", "split", "k", "accuracy", "note"]
    right = (200 * table.pivot(index="k", columns="classifier", values="accuracy")).round()
    assert right.KNN.tolist() == NEAREST
    assert right.SVM.tolist() == pytest.approx(SVM, abs=1)


@pytest.mark.parametrize("unit_length", [False, True])
@pytest.mark.parametrize("size", [(28, 23), (6, 5)])  # the Gram route, and the covariance
@pytest.mark.parametrize(
    "method", [fl.PCA(), fl.LDA(), fl.LPP(), fl.NPE(), fl.LLE(), FastICA(random_state=0)], ids=str
)
@pytest.mark.filterwarnings("ignore:FastICA did not converge")
def test_shortcuts_give_what_a_plain_pipeline_gives(small, method, size, unit_length):
    faces, splitter = small.subset(12).resized(size), fl.RandomSplits(4, repeats=1)
    train, test = next(splitter.split(faces.X, faces.labels))
    for judges in OURS, {"Ridge": RidgeClassifier()}:
        table = fl.evaluate(faces, {"": method}, judges, splitter, [4, 9], unit_length)
        assert len(table) == 2 * len(judges)
        for row in table.itertuples():
            scale = [Normalizer()] * unit_length
            steps = *scale, clone(method).set_params(n_components=row.k), *map(clone, scale)
            model = make_pipeline(*steps, clone(judges[row.classifier]))
            score = model.fit(faces.X[train], faces.labels[train]).score(
                faces.X[test], faces.labels[test]
            )
            assert row.accuracy == pytest.approx(score, abs=0.015 * (row.classifier == "SVM"))


def test_methods_are_fitted_on_training_images_only(small):
    seen = []

    class Spy(FunctionTransformer):
        def fit(self, X, y=None):
            seen.append(X)
            return self

    fl.evaluate(small, {"": Spy()}, splits=fl.FirstSplit(5))
    assert np.array_equal(np.vstack(seen), small.subset(shots=5).X)


def test_what_cannot_run_is_a_marked_row(small):
    methods = {"PCA": fl.PCA(), "LDA": fl.LDA(), "Raw": None}
    table = fl.evaluate(small, methods, splits=fl.FirstSplit(1), ks=[30, 40, 50])
    rows = table.set_index(["method", "k"])
    assert rows.accuracy.dropna().index.tolist() == [("PCA", 30), ("Raw", 2576)]
    assert rows.note["PCA", 40] == "K = 40, but 40 training images span only 39 directions."
    assert "two training images" in rows.note["LDA", 30]


def test_with_no_ks_each_method_records_its_own_dimension(small):
    table = fl.evaluate(small, {"PCA": fl.PCA(), "LDA": fl.LDA()}, splits=fl.FirstSplit(2))
    assert table.k.tolist() == [79, 39]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"splits": fl.FirstSplit(10)}, "nothing to test: person 1 has only 10"),
        ({"splits": fl.RandomSplits((7, 5))}, "a range such as"),
        ({"ks": [0]}, "whole number"),
        ({"methods": {}}, "nothing to evaluate"),
    ],
)
def test_bad_input_is_named(small, options, message):
    with pytest.raises(ValueError, match=message):
        fl.evaluate(small, **options)


def test_one_person_is_refused(small):
    with pytest.raises(ValueError, match="one class"):
        fl.evaluate(small.subset(1))


def sweep(faces, **options):
    methods = {"PCA": fl.PCA(), "NPE": fl.NPE()}
    return fl.evaluate(faces, methods, OURS, fl.RandomSplits(3, 6), [5, 20], **options)


def test_the_table_is_the_same_for_any_number_of_workers(small):
    faces = small.subset(15)
    alone = sweep(faces, n_jobs=1)
    pd.testing.assert_frame_equal(alone, sweep(faces, n_jobs=3), check_exact=True)
    with joblib.parallel_config("loky"):
        pd.testing.assert_frame_equal(alone, sweep(faces, n_jobs=2), check_exact=True)


def test_it_runs_on_a_dask_cluster_and_sends_the_data_once(small, monkeypatch):
    from dask.distributed import Client, LocalCluster

    faces, sent, scatter = small.subset(15), [], Client.scatter

    def counted(self, data, **options):
        sent.append(np.shape(data))
        return scatter(self, data, **options)

    monkeypatch.setattr(Client, "scatter", counted)
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **local) as cluster, Client(cluster) as client:
        with joblib.parallel_config("dask"):
            table = sweep(faces)
        assert all(client.run(lambda dask_worker: dask_worker.state.executed_count).values())
    pd.testing.assert_frame_equal(table, sweep(faces), check_exact=True)
    assert sent.count(faces.X.shape) == 1


RESULTS = pd.DataFrame(
    [("A", 0, 0.9, ""), ("A", 1, 0.7, ""), ("B", 0, 0.8, ""), ("B", 1, 0.4, "")]
    + [("C", 0, 0.5, ""), ("C", 1, np.nan, "Too few.")],
    columns=["method", "split", "accuracy", "note"],
).assign(classifier="KNN", n_train=2, k=5)


def test_error_table_marks_a_cell_with_a_split_missing():
    table = fl.error_table(RESULTS)
    assert table["2"].tolist() == ["20.0 ± 14.1", "40.0 ± 28.3", "50.0*"]
    assert table["* Why not"].tolist() == ["", "", "Too few."]


def test_compare_pairs_the_splits():
    row = fl.compare(RESULTS, "A", "B").iloc[0]
    assert row.tolist() == pytest.approx([20, 14.142, 2, 0, 2], abs=1e-3)
