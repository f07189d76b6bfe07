"""Principal component analysis (Pearson, 1901; on faces, Turk and Pentland, 1991)."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from ..contract import Promise
from .eigen import centring_noise, check_rank, count, fix_signs, spectrum


def how_many(wanted: float | None, mu: np.ndarray, total: float, n: int) -> int:
    """K for a count, a share of the total variance, or None (the rank)."""
    share = isinstance(wanted, float | np.floating) and 0 < wanted <= 1
    k = None if share else count(wanted)
    check_rank(k, len(mu), n)
    if share and wanted is not None:
        return min(len(mu), int(np.searchsorted(np.cumsum(mu), wanted * total)) + 1)
    return k or len(mu)


class Projection(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """A linear map z = W (x - mean), with W = `components_` (k, d) and `mean_` (d,)."""

    components_: np.ndarray
    mean_: np.ndarray

    def transform(self, X: Any) -> np.ndarray:
        """Images (m, d) to coordinates (m, k)."""
        check_is_fitted(self)
        return self._project(validate_data(self, X, dtype=float, reset=False))

    def _project(self, X: np.ndarray) -> np.ndarray:
        return X @ self.components_.T - self.components_ @ self.mean_

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)


class PCA(Projection):
    """The directions of greatest variance.

    `n_components` is a count, or a share of the variance such as 0.95; None keeps the rank.
    `components_` (k, d) has orthonormal rows, each with its largest entry positive, and
    `explained_variance_` (k,) has the eigenvalues of the covariance (divisor n - 1).

    >>> pca = fl.PCA(50).fit(faces.X)
    >>> Z = pca.transform(faces.X)
    >>> Z.shape, pca.inverse_transform(Z).shape == faces.X.shape
    ((400, 50), True)
    """

    promises = Promise.PRODUCTS | Promise.NESTED

    def __init__(self, n_components: float | None = None) -> None:
        self.n_components = n_components

    def fit(self, X: Any, y: Any = None) -> Self:
        X = validate_data(self, X, dtype=float, ensure_min_samples=2)
        n, d = X.shape
        self.mean_ = X.mean(axis=0)
        A = X - self.mean_
        S = A @ A.T if n <= d else A.T @ A  # the smaller: they have the same eigenvalues mu
        enough = self.n_components if isinstance(self.n_components, int) else None
        mu, V = spectrum(S, count(enough), centring_noise(self.mean_, n))
        k = self.n_components_ = how_many(self.n_components, mu[: n - 1], np.trace(S), n)
        mu, V = mu[:k], V[:, :k]
        U = (V / np.sqrt(mu)).T @ A if n <= d else V.T.copy()  # the Gram trick: u = A'v / sqrt(mu)
        self.components_ = fix_signs(U)
        self.explained_variance_ = mu / (n - 1)
        self.explained_variance_ratio_ = mu / np.trace(S)
        return self

    def inverse_transform(self, Z: Any) -> np.ndarray:
        """Coordinates (m, k) back to images (m, d)."""
        check_is_fitted(self)
        return check_array(Z, dtype=float) @ self.components_ + self.mean_
