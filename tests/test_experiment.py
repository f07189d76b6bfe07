"""The splitters and evaluate."""

import traceback
import tracemalloc
from functools import partial

import joblib
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import config_context
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.decomposition import PCA, FastICA, KernelPCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import StackingClassifier
from sklearn.linear_model import RidgeClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, Normalizer, StandardScaler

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
    assert list(table)[:7] == ["method", "classifier", "n_train", "split", "k", "accuracy", "note"]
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
    # Enough splits that the work is shared; the first and the last are checked.
    faces, splitter = small.subset(12).resized(size), fl.RandomSplits(6, repeats=6)
    splits = list(splitter.split(faces.X, faces.labels))
    for judges in OURS, {"Ridge": RidgeClassifier()}:
        table = fl.evaluate(faces, {"": method}, judges, splitter, [4, 9], unit_length)
        assert len(table) == 12 * len(judges)
        for row in table[table.split.isin([0, 5])].itertuples():
            train, test = splits[row.split]
            scale = [Normalizer()] * unit_length
            steps = *scale, clone(method).set_params(n_components=row.k), *map(clone, scale)
            model = make_pipeline(*steps, clone(judges[row.classifier]))
            score = model.fit(faces.X[train], faces.labels[train]).score(
                faces.X[test], faces.labels[test]
            )
            assert row.accuracy == pytest.approx(score, abs=0.021 * (row.classifier == "SVM"))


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
    methods["Theirs"] = LinearDiscriminantAnalysis()
    table = fl.evaluate(small, methods, splits=fl.FirstSplit(1), ks=[30, 40, 50])
    rows = table.set_index(["method", "k"])
    assert rows.accuracy.dropna().index.tolist() == [("PCA", 30), ("Raw", 2576)]
    assert rows.note["PCA", 40] == "K = 40, but 40 training images span only 39 directions."
    assert "two training images" in rows.note["LDA", 30] == rows.note["Theirs", 30]


def test_with_no_ks_each_method_records_its_own_dimension(small):
    table = fl.evaluate(small, {"PCA": fl.PCA(), "LDA": fl.LDA()}, splits=fl.FirstSplit(2))
    assert table.k.tolist() == [79, 39]


def test_a_method_without_n_components_records_its_own_dimension(small):
    class Seven(fl.PCA):
        def __init__(self):
            super().__init__(7)

    table = fl.evaluate(small, [Seven(), None], splits=fl.RandomSplits(5, 4), ks=[3])
    assert table.k.tolist() == [7, 2576] * 4 and not table.swept.any()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"splits": fl.FirstSplit(10)}, "nothing to test: person 1 has only 10"),
        ({"splits": fl.RandomSplits((7, 5))}, "a range such as"),
        ({"ks": [0]}, "whole number"),
        ({"splits": 5}, r"write, say, splits=fl.RandomSplits"),
        ({"methods": fl.PCA}, "not an estimator"),
        ({"classifiers": "svm"}, "not an estimator"),
        ({"classifiers": [None]}, "not an estimator"),
        ({"methods": fl.KNN()}, "cannot be one of the methods"),
        ({"classifiers": fl.PCA()}, "cannot be one of the classifiers"),
        ({"methods": fl.PCA(-1)}, "whole number"),
        ({"methods": {}}, "nothing to evaluate"),
    ],
)
def test_bad_input_is_named(small, options, message):
    with pytest.raises(ValueError, match=message):
        fl.evaluate(small, **options)


def test_rows_without_labels_are_refused(small):
    with pytest.raises(ValueError, match=r"a pair \(X, y\)"):
        fl.evaluate(small.X)


def test_listed_estimators_that_print_alike_are_all_run(dozen):
    table = fl.evaluate([dozen.X, dozen.labels], [fl.PCA(3), PCA(3)], splits=fl.FirstSplit(2))
    assert table.method.tolist() == ["PCA(n_components=3)", "PCA(n_components=3) (2)"]


def test_a_classifier_that_hides_predict_until_it_is_fitted_is_accepted(dozen):
    stack = StackingClassifier([("KNN", fl.KNN())], cv=2)
    assert fl.evaluate(dozen, fl.PCA(20), stack, fl.FirstSplit(6)).accuracy[0] > 0.8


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
    assert [shape[0] for shape in sent if len(shape) == 2] == [len(faces)]


class Whitened(fl.PCA):
    def transform(self, X):
        return super().transform(X) / np.sqrt(self.explained_variance_)


class LeftHalf(fl.PCA):
    def fit(self, X, y=None):
        return super().fit(X * (np.arange(X.shape[1]) % 23 < 11))


class Fading(fl.PCA):
    """Not nested: each column's weight depends on K."""

    def transform(self, X):
        return super().transform(X) * np.linspace(1, 0.01, self.n_components)


class Timid(fl.KNN):
    promises = fl.Promise.PRODUCTS

    def predict(self, X):
        return np.minimum(super().predict(X), 6)


class Roots(TransformerMixin, BaseEstimator):
    promises = fl.Promise.PER_IMAGE
    seen = []

    def fit(self, X, y=None):
        return self

    def transform(self, X):
        self.seen.append(len(X))
        return X**0.2


CASES = {
    "whitened": lambda k: Whitened(k),
    "left half": lambda k: LeftHalf(k),
    "fading": lambda k: Fading(k),
    "kernel": lambda k: KernelPCA(k, kernel="rbf"),
    "fisher": lambda k: make_pipeline(fl.PCA(20), fl.LDA(k)),
    "with a tail": lambda k: make_pipeline(Normalizer(), fl.PCA(k), "passthrough", Normalizer()),
    "scaled": lambda k: make_pipeline(StandardScaler(), fl.PCA(k), StandardScaler()),
    "per image": lambda k: make_pipeline(Roots(), fl.PCA(k)),
    "centred": lambda k: StandardScaler(with_std=False),
}


@pytest.fixture(scope="module")
def dozen(small):
    return small.subset(12).resized((28, 23))


@pytest.mark.parametrize("judge", [fl.KNN(metric="cosine"), Timid()], ids=str)
@pytest.mark.parametrize("case", CASES)
def test_subclasses_and_pipelines_predict_what_they_would_by_hand(dozen, case, judge):
    X, y, splitter = dozen.X, dozen.labels, fl.RandomSplits(6, repeats=6)
    table = fl.evaluate(dozen, CASES[case](1), judge, splitter, [2, 4, 9], details=True)
    train, test = list(splitter.split(X, y))[-1]
    rows = table[table.split == 5]
    assert rows.k.tolist() == ([644] if case == "centred" else [2, 4, 9])
    assert (rows.swept == (case != "centred")).all()
    for row in rows.itertuples():
        model = make_pipeline(CASES[case](row.k), clone(judge)).fit(X[train], y[train])
        assert np.array_equal(row.predicted, model.predict(X[test]))
        assert np.array_equal(row.test, test) and (row.train_size, row.test_size) == (72, 48)
        assert row.fit_seconds > 0 and row.predict_seconds > 0


def test_work_is_done_no_more_often_than_it_must_be(dozen, monkeypatch):
    class Mine(fl.PCA):
        pass

    shapes, fit = [], fl.PCA.fit
    monkeypatch.setattr(
        fl.PCA, "fit", lambda self, X, y=None: shapes.append(X.shape) or fit(self, X)
    )
    monkeypatch.setattr(Roots, "seen", [])
    for method, expected in [
        (Mine(), [(72, 120)] * 6),
        (make_pipeline(Roots(), Mine(20), fl.LDA()), [(72, 120)] * 6),
        (Whitened(), [(72, 644)] * (2 + 6)),  # two fits show that it is nested
    ]:
        shapes.clear()
        fl.evaluate(dozen, method, splits=fl.RandomSplits(6, 6), ks=range(1, 10))
        assert shapes == expected
    assert Roots.seen == [120]


@pytest.mark.parametrize("error", [ValueError, IndexError])
def test_a_bug_raises_from_where_it_is(dozen, error):
    def broken(*_):
        raise error("mine")

    method, judge = type("M", (fl.PCA,), {"fit": broken}), type("J", (fl.KNN,), {"predict": broken})
    for options in {"methods": method()}, {"classifiers": judge()}:
        with pytest.raises(error, match="mine") as caught:
            fl.evaluate(dozen, ks=[3], **options)
        assert "in broken" in "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize(
    ("method", "judge", "ran"),
    [
        (PCA(), fl.KNN(), [5, 20]),
        (KernelPCA(), fl.KNN(), [5, 20]),
        (LinearDiscriminantAnalysis(), fl.KNN(), [5]),
        (make_pipeline(fl.PCA(50), fl.LDA()), fl.KNN(), []),
        (fl.LPP(n_neighbors=30), fl.KNN(), []),
        (fl.PCA(), fl.KNN(30), []),
        (fl.PCA(), KNeighborsClassifier(30), []),
    ],
    ids=str,
)
def test_too_few_images_is_a_note_for_any_estimator(dozen, method, judge, ran):
    table = fl.evaluate(dozen, method, judge, fl.FirstSplit(2), [5, 20, 40])
    assert table.k.tolist() == [5, 20, 40] and table.dropna().k.tolist() == ran
    assert (table.accuracy.isna() == (table.note != "")).all()


def test_a_column_of_predictions_counts_as_a_row(dozen):
    class Column(fl.KNN):
        def predict(self, X):
            return super().predict(X)[:, None]

    table = fl.evaluate(dozen, fl.PCA(), [fl.KNN(), Column()], fl.FirstSplit(5), ks=20)
    assert table.accuracy[0] == table.accuracy[1] > 0.8


def test_a_split_that_came_with_the_data_is_the_default(dozen):
    rows = np.arange(120)
    faces = fl.Faces(dozen.images, dozen.labels, given_split=(rows[rows % 5 > 0], rows[::5]))
    (test,) = fl.evaluate(faces, details=True).test
    assert np.array_equal(test, rows[::5])


def test_many_small_images_need_no_matrix_of_all_pairs():
    X, y = np.random.default_rng(0).random((10_000, 9)), np.arange(10_000) % 2
    tracemalloc.start()
    fl.evaluate((X, y), fl.PCA(), splits=fl.FirstSplit(0.5), ks=[3, 6])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5000 * 5000 * 8 / 3


def test_asking_scikit_learn_for_data_frames_changes_no_result(small):
    methods = {"PCA": fl.PCA(), "LLE": fl.LLE(), "Both": make_pipeline(fl.PCA(20), fl.LDA())}
    run = partial(fl.evaluate, small[:100], methods, None, fl.RandomSplits(5, 2), [3, 6], n_jobs=1)
    with config_context(transform_output="pandas"):
        framed = run()
    assert framed.equals(run())
