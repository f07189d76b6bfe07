"""KNN, SVM and SRC against scikit-learn and their optimality conditions."""

import cvxopt.solvers
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.linear_model import LassoLars
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import normalize
from sklearn.svm import SVC

import facelab as fl


@pytest.fixture(scope="module")
def scores(small, first_five):
    train, test = first_five
    Z = fl.PCA(20).fit(small.X[train]).transform(small.X)
    return Z[train], small.labels[train], Z[test]


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("count", [1, 2, 5])
def test_knn_matches_scikit_learn(scores, count, metric):
    Z, y, new = scores
    theirs = KNeighborsClassifier(count, metric=metric).fit(Z, y).predict(new)
    assert np.array_equal(fl.KNN(count, metric).fit(Z, y).predict(new), theirs)


@pytest.mark.parametrize("solver", ["smo", "qp"])
@pytest.mark.parametrize("C", [0.01, 1000])
def test_svm_matches_scikit_learn(scores, solver, C):
    Z, y, new = (part[:50] for part in scores)
    ours, theirs = fl.SVM(C, solver).fit(Z, y), SVC(kernel="linear", C=C, tol=1e-8).fit(Z, y)
    assert np.allclose(ours.coef_, theirs.coef_, atol=2e-3)
    assert np.allclose(ours.intercept_, theirs.intercept_, atol=1e-2)
    assert np.array_equal(ours.predict(new), theirs.predict(new))


@pytest.mark.parametrize("solver", ["smo", "qp"])
@given(seed=st.integers(0, 999), C=st.sampled_from([0.1, 1, 100]), d=st.integers(1, 30))
def test_svm_meets_the_kkt_conditions(solver, seed, C, d):
    y = np.repeat([1, -1], [7, 9])
    Z = np.random.default_rng(seed).normal(size=(16, d)) + 0.3 * y[:, None]
    svm = fl.SVM(C, solver).fit(Z, -y)
    alpha = y * svm.beta_.sum(axis=0)
    side = y * (Z @ svm.coef_[0] + svm.intercept_[0])
    assert alpha.min() > -1e-8 and alpha.max() < C + 1e-8 and abs(alpha @ y) < 1e-6
    assert (side[alpha < 0.999 * C] > 1 - 2e-3).all()
    assert (side[alpha > 1e-3 * alpha.max()] < 1 + 2e-3).all()


def test_heavily_overlapping_people_converge():
    rng, y = np.random.default_rng(0), np.repeat([1, -1], 60)
    Z = rng.normal(size=(120, 8)) * np.geomspace(300, 1, 8)
    svm = fl.SVM(1000).fit(Z, -y)
    w, slack = svm.coef_[0], np.maximum(0, 1 - y * (Z @ svm.coef_[0] + svm.intercept_[0]))
    primal, dual = w @ w / 2 + 1000 * slack.sum(), abs(svm.beta_).sum() - w @ w / 2
    assert primal == pytest.approx(dual, rel=1e-4)


def test_a_tied_vote_goes_to_the_first_class():
    rng = np.random.default_rng(3)
    Z, y, new = rng.normal(size=(12, 2)), np.arange(12) % 3, rng.normal(size=(500, 2))
    theirs = SVC(kernel="linear", C=1, decision_function_shape="ovo", tol=1e-8).fit(Z, y)
    ab, ac, bc = theirs.decision_function(new).T
    tied = (
        ((ab > 0) == (bc > 0)) & ((ab > 0) != (ac > 0)) & (np.min(np.abs([ab, ac, bc]), 0) > 0.01)
    )
    assert tied.any() and (fl.SVM(1).fit(Z, y).predict(new[tied]) == 0).all()


def test_a_qp_that_does_not_converge_is_an_error(scores, monkeypatch):
    monkeypatch.setitem(cvxopt.solvers.options, "maxiters", 1)
    with pytest.raises(ValueError, match="did not converge"):
        fl.SVM(solver="qp").fit(*scores[:2])


@given(st.integers(0, 999), st.integers(2, 40), st.sampled_from([1e-4, 0.01, 0.3]))
def test_src_is_optimal_even_with_copies_and_blanks(seed, d, penalty):
    rng = np.random.default_rng(seed)
    A, X = normalize(rng.random((20, d))), normalize(rng.random((3, d)))
    A[1], A[2] = A[0], 0
    s = fl.SRC(penalty).fit(A, np.arange(20) % 4).coefficients(X)
    pull = (X - s @ A) @ A.T
    assert abs(pull).max() < penalty + 1e-8
    assert np.allclose(pull[s != 0], penalty * np.sign(s[s != 0]), atol=1e-8)


def test_src_matches_lasso_lars(small, first_five):
    A, X = (normalize(small.X[rows]) for rows in first_five)
    y = small.labels[first_five[0]]
    src = fl.SRC().fit(A, y)
    lars = LassoLars(0.01 * 100**2 / A.shape[1], fit_intercept=False).fit(100 * A.T, 100 * X[:5].T)
    assert np.allclose(src.coefficients(X[:5]), lars.coef_, atol=1e-8)
    left = [np.linalg.norm(X[:5] - lars.coef_[:, y == p] @ A[y == p], axis=1) for p in src.classes_]
    assert np.allclose(src.residuals(X[:5]), np.transpose(left))


@pytest.mark.parametrize(
    ("model", "y", "message"),
    [
        (fl.KNN(), [1] * 4, "one class"),
        (fl.SVM(), [1] * 4, "one class"),
        (fl.KNN(5), [1, 1, 2, 2], "4 training images"),
        (fl.KNN(metric="city"), [1, 1, 2, 2], "metric"),
        (fl.SVM(C=0), [1, 1, 2, 2], "positive"),
        (fl.SVM(solver="magic"), [1, 1, 2, 2], "solver"),
        (fl.SRC(penalty=2), [1, 1, 2, 2], "between 0 and 1"),
    ],
)
def test_bad_input_is_named(model, y, message):
    with pytest.raises(ValueError, match=message):
        model.fit(np.eye(4), y)


def test_src_with_an_empty_code_names_the_most_similar_image(scores):
    Z, y, new = scores
    src = fl.SRC(0.9999).fit(Z, y)
    assert not src.coefficients(new).any()
    assert np.array_equal(src.predict(new), y[abs(new @ normalize(Z).T).argmax(axis=1)])


@pytest.mark.parametrize("scale", [1e-30, 1, 1e30])
@pytest.mark.parametrize(("k", "metric"), [(1, "euclidean"), (3, "euclidean"), (2, "cosine")])
def test_a_shortlist_loses_no_neighbour_that_single_precision_cannot_tell_apart(k, metric, scale):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1400, 6)).repeat(5, axis=0) + 1e-7 * rng.normal(size=(7000, 6))
    new, y = rng.normal(size=(1000, 6)), rng.integers(50, size=7000)
    nearest = y[np.argsort(cdist(new, X, metric))[:, :k]]
    expected = np.array([np.bincount(row, minlength=50) for row in nearest]) / k
    found = fl.KNN(k, metric).fit(scale * X, y)
    at_once = found.predict_proba(scale * new)
    assert np.array_equal(at_once[:200], found.predict_proba(scale * new[:200]))  # no shortlist
    assert np.array_equal(at_once, expected)


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize(("one_image", "offset"), [(65_535, 0), (1e7, 0), (1, 1000)])
def test_extreme_values_do_not_make_the_other_images_tie(small, metric, one_image, offset):
    X, y, splits = small.X + offset, small.labels, fl.RandomSplits(5, 3)
    X[7] *= one_image
    table = fl.evaluate((X, y), {"Raw": None}, fl.KNN(metric=metric), splits, details=True)
    for (train, test), shared in zip(splits.split(X, y), table.predicted):
        alone = fl.KNN(metric=metric).fit(X[train], y[train]).predict(X[test])
        expected = y[train][cdist(X[test], X[train], metric).argmin(axis=1)]
        usual = test != 7
        assert list(alone[usual]) == list(shared[usual]) == list(expected[usual])


@pytest.mark.parametrize("method", [None, fl.PCA()], ids=str)
def test_of_equally_near_images_the_first_wins(method):
    rng = np.random.default_rng(0)
    X, y = rng.integers(3, size=(120, 400)) * 85.0, np.arange(120) % 12  # distances often tie
    table = fl.evaluate((X, y), {"": method}, fl.KNN(), fl.RandomSplits(5, 8), details=True)
    for (train, test), found in zip(fl.RandomSplits(5, 8).split(X, y), table.predicted):
        assert list(found) == list(y[train][cdist(X[test], X[train], "sqeuclidean").argmin(axis=1)])


def test_the_svm_converges_on_overlapping_people_at_the_scale_of_bytes():
    rng, y = np.random.default_rng(0), np.arange(600) % 6
    Z = 2000 * rng.normal(size=(600, 2))
    model = fl.SVM().fit(Z, y)
    # No line does better than the optimum, so the one found at a small scale cannot.
    rival, sign, both = fl.SVM().fit(Z / 2000, y), np.where(y == 0, 1, -1), y < 2
    ours, theirs = (
        np.maximum(0, 1 - sign * (rows @ svm.coef_[0] + svm.intercept_[0]))[both].mean()
        for svm, rows in ((model, Z), (rival, Z / 2000))
    )
    assert ours <= theirs + 1e-3
