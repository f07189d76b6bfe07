"""Each code exercise: small inputs, the right value, and the value that each usual slip gives."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.linalg import norm
from sklearn.preprocessing import normalize, scale

import facelab as fl

Array = np.ndarray
Marks = tuple[Any, dict[str, Any]]
EXERCISES: dict[str, tuple[Callable[..., Marks], tuple[tuple, ...]]] = {}
ROOT, PERCENT = "The square root is missing.", "That is a percentage. Return a share, from 0 to 1."
ERROR = "That is the share of mistakes, not of right answers."

A, B = np.array([[1.0, 5, 2], [7, 3, 3], [4, 0, 9]]), np.array([[4.0, 1, 2], [7, 5, 9], [0, 2, 5]])
MODEL = fl.PCA(1).fit(np.array([[1.0, 1, 1], [7, 9, 1]]))
PEOPLE = np.repeat([1, 2, 3, 4], 6)


def exercise(*cases: tuple) -> Callable:
    return lambda marks: EXERCISES.setdefault(marks.__name__, (marks, cases))


def toy(seed: int) -> Array:
    """Six tiny images of each of four people, some brighter than others."""
    rng = np.random.default_rng(seed)
    images = rng.random((5, 9))[PEOPLE] + rng.random((24, 9))
    return np.round(images * rng.uniform(0.1, 0.5, (24, 1)), 3)


TOY = fl.Faces(toy(5).reshape(-1, 3, 3), PEOPLE)
SCORES = toy(22)[::3, :4], PEOPLE[::3], toy(22)[1::3, :4], PEOPLE[1::3]


@exercise((A[:2, :2], B[:2, :2]), (A, B))
def distance(a: Array, b: Array) -> Marks:
    return norm(a - b), {
        ROOT: norm(a - b) ** 2,
        "Square the differences, then add them up, then take the root.": abs(a - b).sum(),
        "Square each difference before you add them up.": abs(np.sum(a - b)),
        "Add the squares up; do not average them.": norm(a - b) / a.size**0.5,
        "Add up over all the pixels, not along one axis.": norm(a - b, axis=0),
        "On a matrix, norm(..., 2) is another norm. Leave out the 2.": norm(a - b, 2),
    }


@exercise((A[:, :2],), (np.r_[A, B],))
def standardised(X: Array) -> Marks:
    centred, sd = X - X.mean(axis=0), X.std(axis=0, ddof=1)
    return centred / sd, {
        "": scale(X),  # the divisor n is right too
        "Subtract each column's mean first.": [X / sd, X / X.std(axis=0)],
        "Now divide each column by its standard deviation.": centred,
        "Divide by the standard deviation, not the variance.": [
            centred / sd**2,
            centred / X.var(0),
        ],
        "Each column needs its own mean and sd: use axis=0.": [
            (X - X.mean(axis, keepdims=True)) / X.std(axis, ddof=ddof, keepdims=True)
            for axis in (None, 1)
            for ddof in (0, 1)
        ],
    }


@exercise((np.tile(A, (1, 50)),), (np.tile(A, (50, 1)),))
def quicker(A: Array) -> Marks:
    right, wrong = ("gram", "covariance") if len(A) < A.shape[1] else ("covariance", "gram")
    return right, {"That is the slower one. The Gram matrix is A @ A.T.": wrong}


@exercise((MODEL, A[:2]), (MODEL, B))
def mse(model: fl.PCA, X: Array) -> Marks:
    error = X - model.inverse_transform(model.transform(X))
    return np.mean(error**2), {
        "That is the RMSE. The MSE has no square root.": np.mean(error**2) ** 0.5,
        "That is the sum of the squares. Take their mean.": np.sum(error**2),
        "That is the error per image. Average over the pixels too.": np.sum(error**2) / len(X),
        "Square the errors before you average them.": [abs(error).mean(), error.mean()],
    }


@exercise(*((np.array([8.0, 4, 2, 1, 1]), share) for share in (0.8, 0.3, 0.75, 0.95)))
def k_for_share(eigenvalues: Array, share: float) -> Marks:
    held = np.cumsum(eigenvalues)
    k = 1 + np.sum(held < share * held[-1])
    return k, {
        "K is one too small: it is a count, and indices start at 0.": k - 1,
        "K is one too large: stop as soon as the share is reached.": k + 1,
        "Exactly the share is enough: check < against <=.": 1 + np.sum(held <= share * held[-1]),
        "Compare with that share of the total, not with the share alone.": 1,
    }


@exercise((np.r_[A, B[:1]], 1), (np.r_[B, A], 2))
def share_shown(X: Array, K: int) -> Marks:
    shares = np.cumsum((fl.PCA().fit(X).components_ @ (X[0] - X[1])) ** 2) / norm(X[0] - X[1]) ** 2
    return shares[K - 1], {
        "Square both distances.": shares[K - 1] ** 0.5,
        PERCENT: 100 * shares[K - 1],
        "The fraction is upside down.": 1 / shares[K - 1],
        "That is the share that the map hides.": 1 - shares[K - 1],
        "The map has one component too many.": shares[K],
        "That is the share of the variance of all the images, not of this one distance.": (
            fl.PCA(K).fit(X).explained_variance_ratio_.sum()
        ),
    }


@exercise((1, *SCORES), (2, *SCORES), (0, *SCORES))
def accuracy_without(
    drop: int, Z: Array, labels: Array, Z_test: Array, test_labels: Array
) -> Marks:
    def score(kept: Any) -> float:
        closest = norm(Z_test[:, None, kept] - Z[:, kept], axis=2).argmin(axis=1)
        return np.mean(labels[closest] == test_labels)

    right = score(np.s_[drop:])
    return right, {
        PERCENT: 100 * right,
        ERROR: 1 - right,
        "That is a count. Divide by the number of test images.": right * len(Z_test),
        "No column was dropped.": score(np.s_[:]),
        "One column too many was dropped: keep Z[:, drop:].": score(np.s_[drop + 1 :]),
        "You kept the first columns. Keep the others: Z[:, drop:].": score(np.s_[:drop]),
    }


@exercise((MODEL, A[:2]), (MODEL, B))
def residual(model: fl.PCA, X: Array) -> Marks:
    rest = X - model.inverse_transform(model.transform(X))
    return norm(rest, axis=1), {
        ROOT: np.sum(rest**2, axis=1),
        "Give one length for each row: use axis=1.": [norm(rest), norm(rest, axis=0)],
        "That is the part itself. Return the length of each of its rows.": rest,
        "A length adds the squares up; it does not average them.": np.mean(rest**2, axis=1) ** 0.5,
    }


@exercise((A[:2],), (np.array([[2.0, 2, 2], [1, 3, 8]]),), (B,))
def equalised(X: Array) -> Marks:
    centred, sd = X - X.mean(axis=1, keepdims=True), X.std(axis=1, keepdims=True)
    other = (1 - 1 / X.shape[1]) ** 0.5  # the divisor n - 1 is right too
    return scale(X, axis=1), {
        "": scale(X, axis=1) * other,
        "A constant row has sd 0. Leave it at zero.": [centred / sd, other * centred / sd],
        "Now divide each row by its standard deviation.": centred,
        "Subtract each row's mean first.": [X / sd, X / np.where(sd, sd, 1)],
        "Each row needs its own mean and sd: use axis=1, keepdims=True.": [
            scale(X),
            (X - X.mean()) / X.std(),
        ],
    }


@exercise(*((TOY, fl.RandomSplits(4, 4), ks) for ks in ([1, 2, 4, 6, 8], [1, 3, 7])))
def choose_k(training_faces: fl.Faces, splitter: Any, ks: list[int]) -> Marks:
    both = {"SVM": fl.SVM(), "KNN": fl.KNN()}
    table = fl.evaluate(training_faces, {"PCA": fl.PCA()}, both, splitter, ks)
    mean = table.pivot_table("accuracy", "k", "classifier")
    return mean.SVM.idxmax(), {
        "That is the best accuracy. Return the K that gives it.": mean.SVM.max(),
        "That is the place of the best K in the list. Return the K itself.": mean.SVM.argmax(),
        "Several K tie. Take the smallest.": mean.SVM[::-1].idxmax(),
        "That is the worst K.": mean.SVM.idxmin(),
        "That K is best for KNN, the default. Ask for the SVM.": mean.KNN.idxmax(),
    }


@exercise(
    *((Method(2), toy(6), PEOPLE, np.r_[0:24:2], np.r_[1:24:2]) for Method in (fl.PCA, fl.LDA))
)
def accuracy_of(method: Any, X: Array, y: Array, train: Array, test: Array) -> Marks:
    def score(before: Any = normalize, after: Any = normalize, fit: Any = train) -> float:
        Z = after(method.fit(before(X)[fit], y[fit]).transform(before(X)))
        return fl.KNN().fit(Z[train], y[train]).score(Z[test], y[test])

    return score(), {
        PERCENT: 100 * score(),
        ERROR: 1 - score(),
        "Scale the images, and then their scores, to unit length.": score(np.array, np.array),
        "Scale the scores to unit length too.": score(after=np.array),
        "Scale the images to unit length too, before you project them.": score(before=np.array),
        "The method saw the test images. Fit it on the training rows only.": score(fit=np.s_[:]),
    }


@exercise((0.9, 0.2), (-0.7, 0.2), (0.1, 0.3), (-0.1, 0.3))
def one_coefficient(product: float, penalty: float) -> Marks:
    size, sign = abs(product) - penalty, np.sign(product)
    return sign * max(size, 0), {
        "A negative product gives a negative s.": [max(size, 0), max(product - penalty, 0)],
        "A product smaller than the penalty gives exactly 0.": sign * size,
        "Move towards zero from either side, and stop there.": product - penalty,
        "That is hard thresholding. What survives also shrinks.": product * (size > 0),
    }
