"""What KNN, SVM and SRC share: they learn and decide from inner products."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_is_fitted, validate_data

from ..contract import CannotFit


def squared_lengths(X: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", X, X)


def inverse_lengths(squares: np.ndarray) -> np.ndarray:
    """The factors that give unit length. A zero vector stays zero."""
    return 1 / np.sqrt(np.where(squares > 0, squares, 1))


class Products:
    """Inner products of training and test rows, kept up to date as the rows gain columns."""

    def __init__(self, with_gram: bool) -> None:
        self.with_gram, self.done = with_gram, 0
        self.gram: Any = 0
        self.cross: Any = 0

    def grow(self, A: np.ndarray, B: np.ndarray, rescale: bool) -> tuple[Any, ...]:
        """What `learn` and `scores` take for A (n, k) and B (m, k): at unit length, if asked."""
        new = A[:, self.done :].T.copy()  # the copy avoids a symmetric routine that is slower here
        self.cross += B[:, self.done :] @ new
        self.gram += A[:, self.done :] @ new if self.with_gram else 0
        self.done, squares, test_squares = A.shape[1], squared_lengths(A), squared_lengths(B)
        if not rescale:
            return self.gram, squares, self.cross, test_squares
        a, b = inverse_lengths(squares), inverse_lengths(test_squares)
        gram = self.gram * a * a[:, None] if self.with_gram else None
        return gram, squares * a**2, self.cross * a * b[:, None], test_squares * b**2


class ProductClassifier(ClassifierMixin, BaseEstimator):
    """Subclasses never see pixels, so `evaluate` can hand them products that it already has."""

    needs_gram = True

    def learn(self, gram: Any, squares: np.ndarray, person: np.ndarray, warm: bool = False) -> None:
        """Fit to products (n, n), squared lengths (n,) and people (n,) numbered from 0.

        `warm` says that the last call had the same images, in fewer dimensions.
        """
        raise NotImplementedError

    def scores(self, cross: np.ndarray, squares: np.ndarray) -> np.ndarray:
        """Each person's support (m, c), 0 or more, from products (m, n) and squares (m,)."""
        raise NotImplementedError

    def origin(self, X: np.ndarray) -> np.ndarray:
        """Where products are measured from. A typical image, if allowed, saves precision."""
        return np.median(X[:: 1 + len(X) // 10], axis=0)

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, dtype=float)
        # scikit-learn's own check would warn when each person has only one image.
        if (kind := type_of_target(y, raise_unknown=True)) not in ("binary", "multiclass"):
            raise ValueError(f"Unknown label type: {kind}. Labels are names or whole numbers.")
        self.classes_, person = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise CannotFit("Recognition needs two people, but the training set has one class.")
        self.origin_ = self.origin(X)
        A = self.train_ = X - self.origin_
        self.learn(A @ A.T if self.needs_gram else None, squared_lengths(A), person)
        return self

    def compared(self, blocks: list[np.ndarray]) -> Iterator[tuple]:
        """What `scores` takes, for each block of rows."""
        moved = (B - self.origin_ for B in blocks)
        return ((B @ self.train_.T, squared_lengths(B)) for B in moved)

    def in_blocks(self, function: Any, X: Any) -> np.ndarray:
        """Apply function(cross, squares) to a few rows at a time, to bound the memory."""
        check_is_fitted(self)
        X = validate_data(self, X, dtype=float, reset=False)
        step = max(64, 2**21 // len(self.train_))
        blocks = np.split(X, range(step, len(X), step))
        return np.concatenate([function(*products) for products in self.compared(blocks)])

    def predict(self, X: Any) -> np.ndarray:
        people = self.in_blocks(lambda *products: self.scores(*products).argmax(axis=1), X)
        return self.classes_[people]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each person's share (m, c) of the support. It ranks people, and is not calibrated."""
        scores = self.in_blocks(self.scores, X)
        return scores / scores.sum(axis=1, keepdims=True)
