"""LDA, LLE, LPP and NPE against scikit-learn, SciPy and published errors."""

import numpy as np
import pandas as pd
import pytest
from scipy.linalg import eigh, subspace_angles
from sklearn.base import clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.manifold import LocallyLinearEmbedding
from sklearn.manifold._locally_linear import barycenter_kneighbors_graph
from sklearn.neighbors import kneighbors_graph

import facelab as fl
from facelab.solvers import graphs, lanczos

ALL = [fl.LDA(), *(kind(supervised=s) for kind in (fl.LLE, fl.LPP, fl.NPE) for s in (False, True))]
# Error in % when each person's first 2 to 6 images train, and how far conventions may move it.
ERRORS = {
    "Raw": ([20.31, 17.50, 12.92, 11.50, 6.88], 0.006),
    "PCA": ([17.8, 15.7, 12.1, 9.5, 5.6], 0.06),
    "LLE": ([18.1, 17.9, 12.5, 10.5, 7.5], 0.06),
    "LDA": ([12.8, 10.0, 6.7, 6.5, 3.8], 0.06),
    "LPP": ([15.0, 13.2, 9.6, 9.0, 6.2], 0.6),
    "NPE": ([13.8, 13.6, 9.6, 8.5, 5.0], 0.06),
    "LPP with labels": ([12.5, 10.4, 5.4, 6.0, 3.8], 0.6),
    "NPE with labels": ([12.2, 10.0, 6.7, 5.0, 2.5], 0.06),
}


def test_the_first_images_table(small):
    def run(t):
        methods = {
            "Raw": None,
            "PCA": fl.PCA(min(80, 40 * t - 1)),
            "LLE": fl.LLE(),
            "LDA": fl.LDA(ridge=0.3),
        }
        for name, kind in {"LPP": fl.LPP, "NPE": fl.NPE}.items():
            methods[name] = kind(n_neighbors=t - 1, ridge=1)
            methods[f"{name} with labels"] = kind(n_neighbors=t - 1, supervised=True, ridge=0.3)
        return fl.evaluate(small, methods, splits=fl.FirstSplit(t), unit_length=True)

    results = pd.concat(map(run, range(2, 7)))
    errors = 100 * (1 - results.pivot(index="n_train", columns="method", values="accuracy"))
    for name, (expected, slack) in ERRORS.items():
        assert errors[name].tolist() == pytest.approx(expected, abs=slack), name


def test_src_on_raw_pixels(small):
    splits = [fl.FirstSplit(t) for t in range(2, 7)]
    table = fl.evaluate(small, {"Raw": None}, {"SRC": fl.SRC()}, splits, unit_length=True)
    assert (100 * (1 - table.accuracy)).round(1).tolist() == [13.4, 10.4, 7.9, 8.0, 5.6]


def test_lle_matches_scikit_learn_on_new_faces_too(small, first_five):
    X, new = (small.X[rows] for rows in first_five)
    ours = fl.LLE(100, 10).fit(X)
    theirs = LocallyLinearEmbedding(n_components=100, n_neighbors=10, eigen_solver="dense").fit(X)
    signs = np.sign(np.sum(ours.embedding_ * theirs.embedding_, axis=0))
    assert np.allclose(ours.embedding_ * signs, theirs.embedding_, atol=1e-8)
    assert np.allclose(ours.transform(new) * signs, theirs.transform(new), atol=1e-8)


def test_lda_without_a_ridge_spans_scikit_learns_subspace():
    rng, y = np.random.default_rng(0), np.repeat(range(4), [20, 30, 25, 40])
    X = rng.normal(size=(len(y), 8)) + rng.normal(size=(4, 8))[y]
    theirs = LinearDiscriminantAnalysis(solver="eigen").fit(X, y).scalings_[:, :2]
    assert subspace_angles(fl.LDA(2, ridge=0).fit(X, y).components_.T, theirs).max() < 1e-8


@pytest.mark.parametrize("n", [12, 60])  # fewer images than pixels, and more
@pytest.mark.parametrize("method", [fl.LDA(), fl.LPP(3), fl.NPE(3)], ids=str)
def test_it_is_the_same_in_any_basis_of_the_span(method, n):
    rng, y = np.random.default_rng(0), np.arange(n) % 3
    X = rng.random((n, 6)) @ rng.random((6, 20))
    Z = fl.PCA().fit_transform(X)
    assert np.allclose(abs(method.fit_transform(X, y)), abs(method.fit_transform(Z, y)))


def test_lda_with_singular_scatter():
    U = fl.LDA().fit(np.random.default_rng(0).random((9, 100)), np.arange(9) // 3).components_
    assert U.shape == (2, 100) and np.allclose(np.linalg.norm(U, axis=1), 1)


@pytest.mark.parametrize("method", ALL, ids=str)
def test_copies_and_graphs_in_pieces_give_finite_answers(method):
    y = np.arange(36) // 12
    X = np.random.default_rng(0).random((36, 50)) + 100 * np.eye(3, 50)[y]
    X[1:3] = X[0]
    assert np.isfinite(clone(method).fit(X, y).transform(X + 0.1)).all()


@pytest.mark.parametrize(
    "method", [fl.LDA(ridge=0), fl.LPP(supervised=True, ridge=0), fl.LLE(supervised=True)], ids=str
)
def test_rounding_does_not_choose_among_tied_eigenvalues(method):
    rng, y = np.random.default_rng(0), np.arange(20) // 4
    X, turn = rng.random((20, 50)), np.linalg.qr(rng.normal(size=(50, 50))).Q
    assert np.allclose(abs(method.fit_transform(X, y)), abs(method.fit_transform(X @ turn, y)))


@pytest.mark.parametrize("method", ALL, ids=str)
def test_row_order_makes_no_difference(method, small):
    X, y, new = small.X[:60], small.labels[:60], small.X[60:70]
    forward, back = (clone(method).fit(X[::s], y[::s]).transform(new) for s in (1, -1))
    assert np.allclose(abs(forward), abs(back), atol=1e-5)


@pytest.mark.parametrize(
    ("method", "y", "message"),
    [
        (fl.LDA(3), [0, 0, 1, 1, 2, 2], "3 people give only 2"),
        (fl.LDA(), range(6), "two training images"),
        (fl.LDA(), [1] * 6, "one class"),
        (fl.LPP(n_neighbors=6), None, "5 other training images"),
        (fl.NPE(n_neighbors=2, supervised=True), [0, 0, 1, 1, 2, 2], "same person"),
        (fl.LLE(6), None, "only 5 coordinates"),
        (fl.NPE(ridge=-1), None, "ridge"),
    ],
)
def test_the_impossible_is_named(method, y, message):
    with pytest.raises(ValueError, match=message):
        method.fit(np.random.default_rng(0).random((6, 20)), y and list(y))


def textbook(model, X, y, k):
    """The eigenproblem in dense matrices, on scikit-learn's graphs."""
    A, eye = X - X.mean(axis=0), np.eye(len(X))
    basis = np.linalg.svd(A, full_matrices=False).Vh[: np.linalg.matrix_rank(A)]
    if isinstance(model, fl.LPP):
        W = kneighbors_graph(X, 4).toarray()
        W = np.maximum(W, W.T)
        D = np.diag(W.sum(axis=1))
        L = D - W
    else:
        same = y[:, None] == y
        lda = isinstance(model, fl.LDA)
        R = eye - (same / same.sum(axis=1) if lda else barycenter_kneighbors_graph(X, 4).toarray())
        L, D = R.T @ R, eye
    Z = A @ basis.T
    P, B = Z.T @ L @ Z, Z.T @ D @ Z
    U = eigh(B, P + model.ridge_ * B.diagonal().mean() * np.eye(len(B)))[1][:, ::-1][:, :k]
    return (U / np.linalg.norm(U, axis=0)).T @ basis


@pytest.fixture
def solved(monkeypatch):
    """For each use of Lanczos's method, whether its answer was taken."""
    answers, real = [], lanczos.lanczos

    def spy(*arguments):
        found = real(*arguments)
        answers.append(found is not None)
        return found

    monkeypatch.setattr(lanczos, "lanczos", spy)
    return answers


@pytest.mark.parametrize("kind", [fl.LDA, fl.LPP, fl.NPE])
@pytest.mark.parametrize(
    ("n", "d", "weakest", "large"),
    [(40, 60, 0.1, False), (90, 20, 0.1, False), (520, 560, 0.01, True), (600, 510, 0.01, True)]
    + [(600, 510, 1e-5, True)],
)
def test_every_route_solves_the_textbook_problem(kind, n, d, weakest, large, solved):
    rng, y = np.random.default_rng(0), np.arange(n) % 9
    X = 1 + (rng.normal(size=(n, d)) + rng.normal(size=(9, d))[y]) * np.geomspace(1, weakest, d)
    model = kind(8).fit(X, y)
    assert solved == [True] * large
    assert np.allclose(abs(model.components_), abs(textbook(model, X, y, 8)), atol=1e-7)


def test_large_lle_matches_scikit_learn(solved):
    X = np.random.default_rng(0).random((520, 30))
    theirs = LocallyLinearEmbedding(n_components=12, n_neighbors=10, eigen_solver="dense")
    assert np.allclose(abs(fl.LLE(12).fit_transform(X)), abs(theirs.fit_transform(X)), atol=1e-8)
    assert solved == [True]


@pytest.mark.parametrize(("k", "supervised"), [(3, False), (12, False), (12, True)])
def test_large_lle_settles_closed_groups_as_small_lle_does(k, supervised, solved, monkeypatch):
    rng, y = np.random.default_rng(0), np.arange(520) % 6
    centres = 9 * rng.random((6, 30))
    X = rng.random((520, 30)) + centres[y]
    X[:40] = rng.dirichlet(np.ones(6), 40) @ centres  # between the groups, and nobody's neighbours
    quick = fl.LLE(k, 8, supervised).fit(X, y)
    assert solved == [True] * (k > 5) and np.allclose(quick.gram_, X @ X.T)
    monkeypatch.setattr(graphs, "suits", lambda n, k: False)
    dense = fl.LLE(k, 8, supervised).fit(X, y)
    assert np.allclose(quick.embedding_, dense.embedding_, atol=1e-6)


@pytest.mark.parametrize("method", [fl.LLE(9), fl.LPP(9, ridge=0), fl.LDA(ridge=0)], ids=str)
def test_a_large_graph_in_pieces_keeps_every_piece(method):
    rng, y = np.random.default_rng(0), np.arange(520) % 10
    Z = method.fit_transform(rng.random((520, 560)) + rng.random((10, 560))[y], y)
    assert np.linalg.matrix_rank(Z[:10], 1e-3) == 9 and np.allclose(Z, Z[y], atol=1e-6)


@pytest.mark.parametrize("lamps", [False, True])
@pytest.mark.parametrize("method", [fl.LDA(), fl.LPP(), fl.NPE(supervised=True)], ids=str)
def test_the_default_ridge_is_near_the_best(small, method, lamps):
    faces = small.resized((28, 23))
    if lamps:
        slope = np.random.default_rng(0).uniform(-1, 1, (2, 400, 1, 1))
        light = 1 + slope[0] * np.linspace(-1, 1, 23) + slope[1] * np.linspace(-1, 1, 28)[:, None]
        faces = fl.Faces((faces.images * light).clip(0, 1), faces.labels)
    methods = {r: clone(method).set_params(ridge=r) for r in (0.001, 0.01, 0.1, 0.3, 1, 10)}
    table = fl.evaluate(faces, methods | {-1: method}, None, fl.RandomSplits(4, 4), None, True)
    default, *fixed = 100 * (1 - table.groupby("method").accuracy.mean())
    assert default <= max(min(fixed) + 1, 1.15 * min(fixed))
