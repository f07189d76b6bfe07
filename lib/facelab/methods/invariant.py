"""PCA of the variance that is not nuisance: an oriented PCA (Diamantaras and Kung, 1996)."""

from numbers import Real
from typing import Any, Self

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.sparse import csr_array
from sklearn.utils.validation import check_is_fitted, validate_data

from .edges import edge_maps, shrunk
from .eigen import EPS, count, fix_signs, spectrum
from .nuisance import CHANGES
from .pca import Projection, how_many

SAMPLE = 100  # each change is tried on at most this many faces, which bounds time and memory
LABEL_WEIGHT = 4  # real differences within a person count for more than simulated ones


def discount(A: np.ndarray, D: np.ndarray) -> np.ndarray:
    """A (I + D'D)^-1 for A (n, d) and D (m, d), by the smaller of a d- and an m-square system."""

    def solve(P: np.ndarray, right: np.ndarray) -> np.ndarray:
        P[np.diag_indices_from(P)] += 1
        factor = cho_factor(P.T, lower=True, overwrite_a=True, check_finite=False)
        return cho_solve(factor, right, check_finite=False).T

    if D.shape[1] <= len(D):
        return solve(D.T @ D, A.T)
    return A - solve(D @ D.T, D @ A.T) @ D  # Woodbury's identity


class InvariantPCA(Projection):
    """The directions u of greatest u'Su / u'Bu: scatter, relative to nuisance.

    B = I + nuisance d (N / tr N + 4 W / tr W). N is the scatter of the differences that small
    changes make to the training faces. W, only if `supervised`, is the scatter within people.

    Rows are flattened images of `image_shape`, (height, width). Their d `features` are "edges"
    (see `edge_maps`) or "pixels"; pixels with `nuisance=0` give PCA. `mean_` (d,) is the mean of
    the features. `components_` (k, d) has rows with u'Bu = 1 and the largest entry positive, and
    `explained_variance_` (k,) has the variance of the training faces along them.
    """

    def __init__(
        self,
        image_shape: tuple[int, int] | None = None,
        n_components: float | None = None,
        supervised: bool = False,
        features: str = "edges",
        nuisance: float = 1.0,
    ) -> None:
        self.image_shape = image_shape
        self.n_components = n_components
        self.supervised = supervised
        self.features = features
        self.nuisance = nuisance

    def fit(self, X: Any, y: Any = None) -> Self:
        if self.features not in ("edges", "pixels"):
            raise ValueError(f'features must be "edges" or "pixels", not {self.features!r}.')
        if not (isinstance(self.nuisance, Real) and 0 <= self.nuisance < np.inf):
            raise ValueError(f"nuisance must be a number, 0 or more, not {self.nuisance!r}.")
        least = {"ensure_min_samples": 2, "ensure_min_features": 1 + (self.features == "edges")}
        if self.supervised:
            X, y = validate_data(self, X, y, dtype=float, **least)
        else:
            X = validate_data(self, X, dtype=float, **least)
        images = self._images(X)
        F = self._describe(images)
        n, d = F.shape
        self.mean_ = F.mean(axis=0)
        A = F - self.mean_
        if n > d:
            A = np.linalg.qr(A, mode="r")  # the same scatter S = A'A from only d rows
        C = discount(A, self._differences(images, F, y)) if self.nuisance else A
        # The Gram trick: if A B^-1 A' v = mu v, then u = B^-1 A' v / sqrt(mu) has S u = mu B u.
        G = C @ A.T
        enough = self.n_components if isinstance(self.n_components, int) else None
        mu, V = spectrum(G, count(enough), noise=n**3 * EPS**2 * (self.mean_ @ self.mean_))
        k = self.n_components_ = how_many(self.n_components, mu[: n - 1], np.trace(G), n)
        self.components_ = fix_signs((V[:, :k] / np.sqrt(mu[:k])).T @ C)
        self.explained_variance_ = mu[:k] / (n - 1)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Flattened images (m, h w) to coordinates (m, k)."""
        check_is_fitted(self)
        F = self._describe(self._images(validate_data(self, X, dtype=float, reset=False)))
        return F @ self.components_.T - self.components_ @ self.mean_

    def _images(self, X: np.ndarray) -> np.ndarray:
        n, d = X.shape
        if self.image_shape is None:
            # A row too short for a face, as in scikit-learn's checks, is one line of pixels.
            if d < 25 or (self.features == "pixels" and self.nuisance == 0):
                return X[:, None]
            raise ValueError(f"Give image_shape=(height, width) for these rows of {d} pixels.")
        shape = np.asarray(self.image_shape)
        if shape.shape != (2,) or shape.dtype.kind not in "iu" or min(shape) < 1:
            raise ValueError(f"image_shape is (height, width), not {self.image_shape!r}.")
        if shape.prod() != d:
            raise ValueError(f"image_shape is {self.image_shape}, but the rows have {d} pixels.")
        images = X.reshape(n, *shape)
        return shrunk(images) if self.features == "edges" else images

    def _describe(self, images: np.ndarray) -> np.ndarray:
        return (edge_maps(images) if self.features == "edges" else images).reshape(len(images), -1)

    def _differences(self, images: np.ndarray, F: np.ndarray, y: Any) -> np.ndarray:
        """Rows D (m, d), such that B = I + D'D."""
        n, d = F.shape
        m = min(n, SAMPLE)
        order = np.argsort(F @ np.sin(np.arange(d)))  # a shuffle that ignores the order of the rows
        D = np.empty((len(CHANGES) * m + (n if self.supervised else 0), d))
        simulated, within = np.split(D, [len(CHANGES) * m])
        for j, change in enumerate(CHANGES.values()):
            some = order[(np.arange(m) * n // m + j) % n]
            simulated[j * m : (j + 1) * m] = self._describe(change(images[some])) - F[some]
        if self.supervised:
            _, person, sizes = np.unique(y, return_inverse=True, return_counts=True)
            means = csr_array((1 / sizes[person], (person, np.arange(n)))) @ F
            np.subtract(F, means[person], out=within)
        for rows, weight in (simulated, 1), (within, LABEL_WEIGHT):
            trace = np.vdot(rows, rows)
            real = trace > EPS * np.vdot(F, F)  # one picture each, or copies, say nothing
            rows *= np.sqrt(self.nuisance * weight * d / trace) if real else 0
        return D

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = bool(self.supervised)
        return tags
