"""Locally linear embedding (Roweis and Saul, 2000)."""

from typing import Any, Self

import numpy as np
from scipy.sparse import eye_array
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from ..contract import Promise
from ..solvers.graphs import smoothest
from .eigen import RankError, fix_signs, untied
from .neighbours import BLOCK, Neighbourly, nearest, weights


class LLE(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Neighbourly):
    """Coordinates in which each image is the same mixture of its neighbours as it is in pixels.

    `embedding_` (n, k) holds the training images' coordinates. With `supervised`, their
    neighbours come from the same person; a new image's neighbours can be anyone's.

    >>> fl.LLE(20).fit(faces.X[::2]).transform(faces.X[1::2]).shape
    (200, 20)
    """

    promises = Promise.PRODUCTS | Promise.NESTED
    usual_neighbours = 10

    def __init__(
        self,
        n_components: int | None = None,
        n_neighbors: int | None = None,
        supervised: bool = False,
    ) -> None:
        self.n_components = n_components
        self.n_neighbors = n_neighbors
        self.supervised = supervised

    def fit(self, X: Any, y: Any = None) -> Self:
        X, y = self.checked(X, y)
        n, gram = len(X), X @ X.T
        k = self._n_features_out = self.dimension(y, n - 1)
        if k >= n:
            raise RankError(k, n - 1, f"{n} training images give only {n - 1} coordinates")
        near, real = self.neighbours(gram, y)
        R = eye_array(n) - weights(gram, gram, gram.diagonal(), near, real)
        if (V := smoothest(R, k, gram)) is None:  # a small problem
            M = R.T @ R
            top = abs(M).sum(axis=1).max()  # no eigenvalue is larger
            M = M.toarray() + 2 * top / n  # sends the constant eigenvector last
            V = untied(-M, k, lambda T: T.T @ gram @ T, 1e-14 * top)
        self.train_, self.gram_, self.n_neighbors_ = X, gram, near.shape[1]
        self.embedding_ = fix_signs((V / np.linalg.norm(V, axis=0)).T).T
        return self

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        return self.fit(X, y).embedding_.copy()

    def transform(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, dtype=float, reset=False)
        return np.vstack([self.place(X[i : i + BLOCK]) for i in range(0, len(X), BLOCK)])

    def place(self, X: np.ndarray) -> np.ndarray:
        """Each new image goes to the same mixture of its neighbours' coordinates."""
        cross, squares = X @ self.train_.T, np.einsum("ij,ij->i", X, X)
        far = self.gram_.diagonal() - 2 * cross  # squared distance, less `squares`
        Z = weights(self.gram_, cross, squares, nearest(far, self.n_neighbors_)) @ self.embedding_
        seen = far.min(axis=1) + squares <= 1e-12 * squares  # a training image keeps its place
        Z[seen] = self.embedding_[far[seen].argmin(axis=1)]
        return Z
