"""Right answers written in several ways, and each usual slip."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import normalize

import facelab as fl
from facelab.classroom.answers import EXERCISES
from facelab.classroom.check import check, same


def lost(model, X):
    return X - model.inverse_transform(model.transform(X))


def nearest(Z, y, Z_test, y_test):
    return KNeighborsClassifier(1).fit(Z, y).score(Z_test, y_test)


def means(faces, splitter, ks, classifier=fl.SVM):
    table = fl.evaluate(faces, {"PCA": fl.PCA()}, {"It": classifier()}, splitter, ks)
    return table.groupby("k").accuracy.mean()


def projected(before, after):
    def function(method, X, y, train, test):
        Z = after(method.fit_transform(before(X[train]), y[train]))
        return nearest(Z, y[train], after(method.transform(before(X[test]))), y[test])

    return function


def on_map(X, K):
    return cdist(*fl.PCA(K).fit_transform(X)[:2, None]).item() / np.linalg.norm(X[0] - X[1])


def by_row(X, guard=1e-12, ddof=0):
    return (X - X.mean(1)[:, None]) / (X.std(1, ddof=ddof)[:, None] + guard)


def in_place(X):
    X -= X.mean(0)
    return X / X.std(0)


def forgetful(a, b):
    np.linalg.norm(a - b)


def stub(a, b):
    """A docstring."""
    return None


CASES = {
    "distance": [
        (lambda a, b: float(np.sqrt(((a - b) ** 2).sum())), "Correct."),
        (lambda a, b: ((a - b) ** 2).sum(), "square root is missing"),
        (lambda a, b: np.sqrt((a - b) ** 2).sum(), "then add them up"),
        (lambda a, b: np.sqrt(((a - b) ** 2).mean()), "do not average"),
        (lambda a, b: np.sqrt(sum((a - b) ** 2)), "all the pixels"),
        (lambda a, b: np.linalg.norm(a - b, 2), "another norm"),
        (lambda a, b: a - b, "one value"),
        (lambda a, b: np.linalg.norm(np.ones(3)), "Use the arguments"),
        (lambda a, b: print(np.linalg.norm(a - b)), "return, not print"),
        (lambda a, b: (a - b) ^ 2, "TypeError"),
        (lambda a, b: f"{a}", "Not yet"),
        (lambda a, b: (a, b[0]), "it returns (array"),
        (forgetful, "return missing"),
        (stub, "Not answered yet."),
    ],
    "standardised": [
        (lambda X: (X - X.mean(0)) / X.std(0, ddof=1), "Correct."),
        (lambda X: ((X - X.mean(0)) / X.std(0)).tolist(), "Correct."),
        (lambda X: (X - X.mean()) / X.std(), "axis=0"),
        (lambda X: (X - X.mean(0)) / X.var(0), "not the variance"),
        (lambda X: X / X.std(0), "Subtract"),
        (in_place, "changes its input"),
    ],
    "quicker": [
        (lambda A: ["covariance", "Gram"][len(A) < len(A.T)], "Correct."),
        (lambda A: ["gram", "covariance"][len(A) < len(A.T)], "slower"),
    ],
    "my_pca": [
        (lambda X, k: fl.PCA(k).fit(X).components_, "Correct."),
        (lambda X, k: np.linalg.svd(X)[2][:k], "not centred"),
        (lambda X, k: print(k), "not with print"),
    ],
    "mse": [
        (lambda m, X: np.mean(lost(m, X) ** 2), "Correct."),
        (lambda m, X: np.sqrt(np.mean(lost(m, X) ** 2)), "RMSE"),
        (lambda m, X: np.mean(np.sum(lost(m, X) ** 2, 1)), "per image"),
    ],
    "k_for_share": [
        (lambda e, s: np.searchsorted(e.cumsum() / e.sum(), s) + 1, "Correct."),
        (lambda e, s: np.searchsorted(e.cumsum() / e.sum(), s), "one too small"),
        (lambda e, s: np.searchsorted(e.cumsum() / e.sum(), s) + 2, "one too large"),
        (lambda e, s: np.argmax(e.cumsum() / e.sum() > s) + 1, "Exactly"),
        (lambda e, s: np.argmax(e.cumsum() >= s) + 1, "of the total"),
    ],
    "share_shown": [
        (lambda X, K: on_map(X, K) ** 2, "Correct."),
        (on_map, "Square both"),
        (lambda X, K: 100 * on_map(X, K) ** 2, "percentage"),
        (lambda X, K: on_map(X, K + 1) ** 2, "one component too many"),
    ],
    "accuracy_without": [
        (lambda d, Z, y, T, t: nearest(Z[:, d:], y, T[:, d:], t), "Correct."),
        (lambda d, Z, y, T, t: 100 * nearest(Z[:, d:], y, T[:, d:], t), "percentage"),
        (lambda d, Z, y, T, t: nearest(Z[:, d + 1 :], y, T[:, d + 1 :], t), "too many"),
        (lambda d, Z, y, T, t: nearest(Z, y, T, t), "No column"),
    ],
    "residual": [
        (lambda m, X: [np.sqrt(r @ r) for r in lost(m, X)], "Correct."),
        (lambda m, X: np.sum(lost(m, X) ** 2, 1), "square root"),
        (lambda m, X: np.linalg.norm(lost(m, X)), "axis=1"),
    ],
    "equalised": [
        (lambda X: by_row(X), "Correct."),
        (lambda X: by_row(X, ddof=1), "Correct."),
        (lambda X: by_row(X, guard=0), "constant row"),
        (lambda X: by_row(X, guard=0, ddof=1), "constant row"),
        (lambda X: by_row(X.T).T, "axis=1"),
    ],
    "choose_k": [
        (lambda *a: means(*a).idxmax(), "Correct."),
        (lambda *a: means(*a).max(), "best accuracy"),
        (lambda *a: means(*a).argmax(), "place"),
        (lambda *a: means(*a)[::-1].idxmax(), "smallest"),
        (lambda *a: means(*a, fl.KNN).idxmax(), "KNN"),
    ],
    "accuracy_of": [
        (projected(normalize, normalize), "Correct."),
        (projected(np.array, np.array), "and then their scores"),
        (projected(normalize, np.array), "Scale the scores"),
        (projected(np.array, normalize), "before you project"),
    ],
    "one_coefficient": [
        (lambda p, g: p - np.clip(p, -g, g), "Correct."),
        (lambda p, g: max(p - g, 0), "negative"),
        (lambda p, g: p - g * np.sign(p), "exactly 0"),
        (lambda p, g: p if abs(p) > g else 0, "hard"),
    ],
}


@pytest.mark.parametrize(
    ("name", "function", "words"), [(name, *case) for name in CASES for case in CASES[name]]
)
def test_the_verdict_is_printed_and_names_the_slip(name, function, words, capsys):
    function.__name__ = name
    verdict = check(function)
    assert words in str(verdict) and bool(verdict) == (words == "Correct.")
    assert capsys.readouterr().out.endswith(f"{verdict}\n")


def test_a_wrong_answer_shows_the_input_and_both_values():
    def distance(a, b):
        return np.sum((a - b) ** 2)

    assert str(check(distance)).splitlines()[1:4] == [
        "    a = [[1., 5.], [7., 3.]]",
        "    b = [[4., 1.], [7., 5.]]",
        "it returns 29., not 5.3852.",
    ]


@pytest.mark.parametrize("name", EXERCISES)
def test_the_inputs_tell_every_slip_from_the_answer(name):
    marks, cases = EXERCISES[name]
    with np.errstate(all="ignore"):
        marked = [marks(*case) for case in cases]
    for hint in filter(None, marked[0][1]):
        assert not all(same(right, slips[hint]) for right, slips in marked), hint


@pytest.mark.parametrize("given", [3.0, np.mean])
def test_what_is_no_exercise_is_refused(given):
    with pytest.raises(ValueError, match="the function itself.*distance"):
        check(given)
