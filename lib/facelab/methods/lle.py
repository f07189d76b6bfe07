"""Locally linear embedding (Roweis and Saul, 2000)."""

from typing import Any, Self

import numpy as np
from scipy.sparse import eye_array
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from ..contract import Promise
from .eigen import RankError, fix_signs, untied
from .neighbours import Neighbourly, nearest, weights


class LLE(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Neighbourly):
    """Coordinates in which each image is the same mixture of its neighbours as it is in pixels.

    `embedding_` (n, k) holds the training images' coordinates. With `supervised`, their
    neighbours come from the same person; a new image's neighbours can be anyone's.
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
        self.mean_ = X.mean(axis=0)
        self.centred_ = X - self.mean_
        self.embed(self.centred_ @ self.centred_.T, y)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        return self.fit(X, y).embedding_.copy()

    def transform(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        B = validate_data(self, X, dtype=float, reset=False) - self.mean_
        return self.place(B @ self.centred_.T, np.einsum("ij,ij->i", B, B))

    def embed(self, gram: np.ndarray, y: Any) -> np.ndarray:
        """Fit to the training images' inner products (n, n), and return the embedding."""
        n = len(gram)
        k = self._n_features_out = self.dimension(y, n - 1)
        if k >= n:
            raise RankError(k, n - 1, f"{n} training images give only {n - 1} coordinates")
        near, real = self.graph(gram, y)
        R = eye_array(n) - weights(gram, gram, gram.diagonal(), near, real)
        M = (R.T @ R).toarray()
        top = np.abs(M).sum(axis=1).max()  # no eigenvalue is larger
        M += 2 * top / n  # sends the constant eigenvector last, even if the graph is in pieces
        self.gram_, self.n_neighbors_ = gram, near.shape[1]
        self.embedding_ = fix_signs(untied(-M, k, lambda T: T.T @ gram @ T, 1e-14 * top).T).T
        return self.embedding_

    def place(self, cross: np.ndarray, squares: np.ndarray) -> np.ndarray:
        """Coordinates of new images, from their inner products (m, n) and squared lengths (m,)."""
        far = self.gram_.diagonal() - 2 * cross  # squared distance, less `squares`
        Z = weights(self.gram_, cross, squares, nearest(far, self.n_neighbors_)) @ self.embedding_
        seen = far.min(axis=1) + squares <= 1e-12 * squares  # a training image keeps its place
        Z[seen] = self.embedding_[far[seen].argmin(axis=1)]
        return Z
