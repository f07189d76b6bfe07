"""Each diagnosis, on a function that makes that mistake."""

import numpy as np
import pytest

import facelab as fl


def centred(X):
    return X - X.mean(axis=0)


def axes(A):
    return np.linalg.svd(A, full_matrices=False)[2]


def rising(S):
    return np.linalg.eigh(S)[1].T


def gram(X, k):
    return rising(centred(X) @ centred(X).T)[::-1][:k]


@pytest.mark.parametrize(
    "function",
    [
        lambda X, k: axes(centred(X))[:k],
        lambda X, k: -fl.PCA(k).fit(X).components_,
        lambda X, k: rising(np.cov(X.T))[::-1][:k].tolist(),
    ],
)
def test_a_right_function_is_truthy(function):
    assert fl.check_pca(function)


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (lambda X, k: axes(X)[:k], "not centred"),
        (lambda X, k: axes(X - X.mean())[:k], "not centred"),
        (lambda X, k: axes(centred(X.T))[:k], "swapped"),
        (lambda X, k: axes(centred(X))[:k].T, "swapped"),
        (lambda X, k: rising(np.cov(X.T)).T[::-1][:k], "swapped"),
        (lambda X, k: axes(centred(X))[:k][::-1], "wrong order"),
        (lambda X, k: np.linalg.eig(np.cov(X.T))[1].T[:k], "wrong order"),
        (lambda X, k: rising(np.cov(X.T))[:k], "smallest"),
        (gram, "not mapped back"),
        (lambda X, k: gram(X, k) @ centred(X), "not unit length"),
        (lambda X, k: axes(centred(X) / X.std(axis=0))[:k], "standardised"),
        (lambda X, k: np.eye(k, X.shape[1]), "not the principal components"),
        (lambda X, k: np.full((k, X.shape[1]), np.nan), "not the principal components"),
        (lambda X, k: X[0], "shape must be"),
        (lambda X, k: 1 / 0, "ZeroDivisionError"),
        (lambda X, k: None, "Not answered"),
    ],
)
def test_a_mistake_is_named(function, words):
    verdict = fl.check_pca(function)
    assert not verdict and words in str(verdict)
