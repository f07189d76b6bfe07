"""PCA against published values, scikit-learn and its own defining properties."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import decomposition

import facelab as fl

clouds = st.builds(
    lambda n, d, seed: np.random.default_rng(seed).random((n, d)),
    st.integers(3, 25),
    st.integers(2, 25),
    st.integers(0, 10_000),
)


def test_orl_spectrum(orl, first_five):
    X = orl.X[first_five[0]]
    lam = fl.PCA().fit(X).explained_variance_
    assert len(lam) == 199
    assert [*lam[:3], lam.sum()] == pytest.approx([47.273551, 31.527993, 17.996164, 250.864495])
    assert [fl.PCA(s).fit(X).n_components_ for s in (0.8, 0.9, 0.95, 0.99)] == [33, 71, 110, 170]


@pytest.mark.parametrize(
    ("k", "expected"), [(20, (20.62, 23.79)), (80, (11.53, 20.02)), (160, (4.80, 18.72))]
)
def test_orl_reconstruction(orl, first_five, k, expected):
    pca = fl.PCA(k).fit(orl.X[first_five[0]])
    errors = [pca.inverse_transform(pca.transform(orl.X[i])) - orl.X[i] for i in first_five]
    assert [255 * np.sqrt(np.mean(e**2)) for e in errors] == pytest.approx(expected, abs=0.005)


@given(clouds)
def test_components_are_orthonormal_and_sorted(X):
    pca = fl.PCA().fit(X)
    U, lam = pca.components_, pca.explained_variance_
    assert len(U) == min(len(X) - 1, X.shape[1])
    assert np.allclose(U @ U.T, np.eye(len(U)))
    assert (lam > 0).all() and (np.diff(lam) <= 0).all()
    assert (U[range(len(U)), abs(U).argmax(axis=1)] > 0).all()


@given(clouds)
def test_the_gram_and_covariance_routes_agree_with_the_svd(X):
    ours = fl.PCA().fit(X)
    theirs = decomposition.PCA(ours.n_components_, svd_solver="full").fit(X)
    assert np.allclose(ours.components_, theirs.components_, atol=1e-6)
    assert np.allclose(ours.explained_variance_ratio_, theirs.explained_variance_ratio_)


@given(clouds)
def test_row_order_makes_no_difference(X):
    assert np.allclose(fl.PCA().fit(X).components_, fl.PCA().fit(X[::-1]).components_, atol=1e-6)


@pytest.mark.parametrize("n", [450, 550])  # by LAPACK, and by Lanczos's method
def test_a_partial_solve_gives_the_same_components(n):
    X = np.random.default_rng(0).random((n, 600))
    assert np.allclose(fl.PCA(7).fit(X).components_, fl.PCA().fit(X).components_[:7])


def test_a_partial_solve_misses_no_repeated_eigenvalue():
    row = np.cumsum(np.random.default_rng(0).normal(size=520))
    X = np.array([np.roll(row, i) for i in range(520)])  # its eigenvalues come in pairs
    expected = np.linalg.eigvalsh(np.cov(X.T))[::-1][:9]
    assert np.allclose(fl.PCA(9).fit(X).explained_variance_, expected)


@pytest.mark.parametrize("method", [fl.PCA(), fl.LDA(), fl.LPP(), fl.NPE(), fl.LLE()])
def test_few_large_images_need_little_memory(method):
    X = np.random.default_rng(0).random((10, 400 * 300))
    tracemalloc.start()
    Z = method.fit_transform(X, np.arange(10) // 5)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.isfinite(Z).all() and peak < 6 * X.nbytes


@pytest.mark.parametrize(
    ("k", "X", "message"),
    [
        (5, np.eye(5, 64), "K = 5, but 5 training images span only 4 directions"),
        (9, np.tile(np.eye(5, 600), (110, 1)), "550 training images span only 4 directions"),
        (0, np.eye(5), "whole number"),
        (2.5, np.eye(5), "whole number"),
        (1, np.full((5, 5), np.nan), "NaN"),
        (None, np.full((5, 9), 0.3), "all the same"),
    ],
)
def test_bad_input_is_named(k, X, message):
    with pytest.raises(ValueError, match=message):
        fl.PCA(k).fit(X)


def test_of_equal_and_opposite_entries_the_first_is_positive():
    for X in [[1, -1], [-1, 1]], [[-1, 1], [1, -1]], [[1, -1 - 1e-12], [-1, 1 + 1e-12]]:
        assert fl.PCA().fit(X).components_[0] == pytest.approx([0.5**0.5, -(0.5**0.5)])
