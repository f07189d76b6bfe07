"""Sparse representation classification (Wright, Yang, Ganesh, Sastry and Ma, 2009)."""

from typing import Any

import numpy as np

from ..contract import Promise
from .base import ProductClassifier, inverse_lengths


class SRC(ProductClassifier):
    """Write an image as a sparse mixture of training images; name whose part rebuilds it best.

    With every image at unit length, x minimises |y - Ax|^2 / 2 + penalty |x|_1.

    >>> fl.SRC().fit(faces.X[::2], faces.labels[::2]).predict(faces.X[1::10])[:3].tolist()
    [1, 2, 3]
    """

    promises = Promise.PRODUCTS

    def __init__(self, penalty: float = 0.01) -> None:
        self.penalty = penalty

    def origin(self, X: np.ndarray) -> np.ndarray:
        return np.zeros(X.shape[1])

    def learn(self, gram: Any, squares: np.ndarray, person: np.ndarray, warm: bool = False) -> None:
        if not 0 < self.penalty < 1:
            raise ValueError(
                f"penalty must be between 0 and 1, where every coefficient is zero, "
                f"not {self.penalty!r}."
            )
        self.scale_, self.person_ = inverse_lengths(squares), person
        self.gram_ = gram * self.scale_
        self.gram_ *= self.scale_[:, None]

    def scores(self, cross: np.ndarray, squares: np.ndarray) -> np.ndarray:
        left = self._residuals(cross, squares) ** 2  # the support is what a person's part rebuilds
        support = left.max(axis=1, keepdims=True).clip(min=1) - left + 1e-12
        # With no coefficient at all, name the image that a smaller penalty would take first.
        empty = np.flatnonzero(np.ptp(left, axis=1) == 0)
        support[empty, self.person_[abs(cross[empty] * self.scale_).argmax(axis=1)]] = 1
        return support

    def coefficients(self, X: Any) -> np.ndarray:
        """Each image's coefficients x on the training images: (m, n)."""
        return self.in_blocks(lambda cross, squares: self._solve(cross, squares)[0], X)

    def residuals(self, X: Any) -> np.ndarray:
        """|y - Ax| when only one person's coefficients are kept: (m, people)."""
        return self.in_blocks(self._residuals, X)

    def _solve(self, cross: np.ndarray, squares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        from ..solvers.lasso import lasso

        cross = cross * self.scale_ * inverse_lengths(squares)[:, None]
        return lasso(self.gram_, cross, float(self.penalty)), cross

    def _residuals(self, cross: np.ndarray, squares: np.ndarray) -> np.ndarray:
        from ..solvers.lasso import rebuilt

        gains = rebuilt(self.gram_, self.person_, *self._solve(cross, squares))
        return np.sqrt(np.maximum((squares > 0)[:, None] - gains, 0))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # in two dimensions, any two images rebuild a third
        return tags
