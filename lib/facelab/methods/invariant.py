"""PCA of the variance that is not nuisance: an oriented PCA (Diamantaras and Kung, 1996)."""

from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.linalg import cho_factor, cho_solve, solve_triangular
from sklearn.utils.validation import validate_data

from ..contract import Promise
from .edges import EdgeMaps, edge_maps
from .eigen import centring_noise, factor, fix_signs, spectrum
from .nuisance import as_images, variants
from .pca import Projection, how_many

COPIES = 2000  # at most this many changed copies, which bounds time and memory


class InvariantPCA(Projection):
    """The directions u of greatest u'Su / u'Bu: scatter, relative to nuisance.

    B = I + nuisance (N + 10 T + 100 W). Each of the three is D'D, for rows D scaled to a mean
    squared length of 1. For N they are the differences that `variants` make to the training faces,
    for T the faces themselves, and for W, if `supervised`, each face less its person's mean.

    Rows are flattened images of `image_shape`, (height, width), whose d `features` are "edges"
    (see `EdgeMaps`) or "pixels". `components_` (k, d) has rows with u'Bu = 1 and the largest entry
    positive. `mean_` and `explained_variance_` are as in PCA, which `nuisance=0` gives.
    """

    promises = Promise.STAGED | Promise.NESTED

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
        data = validate_data(self, X, y if self.supervised else None, dtype=float, **least)
        X, y = data if self.supervised else (data, None)
        n, V = len(X), self._with_copies(X)
        self.mean_ = m = V[:n].mean(axis=0, dtype=float)
        # Every direction that matters is a mix of the rows of V, so work in a basis of their span.
        eps, wide = np.finfo(V.dtype).eps, V.shape[1] > len(V)
        L, order = factor(np.float64(V @ V.T), 100 * eps * (m @ m)) if wide else (V, range(len(V)))
        R = np.float64(L[np.argsort(order)])
        A = R[:n] - R[:n].mean(axis=0)
        A = np.linalg.qr(A, mode="r") if n > A.shape[1] else A  # the same S = A'A from fewer rows
        C = cho_solve(cho_factor(self._nuisance(R[:n], R[n:], y)), A.T).T
        # The Gram trick: if A B^-1 A' v = mu v, then u = B^-1 A' v / sqrt(mu) has S u = mu B u.
        mu, E = spectrum(G := C @ A.T, None, noise=centring_noise(m, n) + 1e6 * eps**2 * (m @ m))
        k = self.n_components_ = how_many(self.n_components, mu[: n - 1], np.trace(G), n)
        U = (E[:, :k] / np.sqrt(mu[:k])).T @ C
        if wide:
            mix = np.zeros((len(V), k), V.dtype)
            mix[order[: len(L.T)]] = solve_triangular(L[: len(L.T)].T, U.T)
            U = np.float64(mix.T @ V)
        self.components_, self.explained_variance_ = fix_signs(U), mu[:k] / (n - 1)
        return self

    def _project(self, X: np.ndarray) -> np.ndarray:
        U, batches = self.components_, np.array_split(X, 1 + len(X) // 500)
        return np.vstack([self._describe(batch) @ U.T for batch in batches]) - U @ self.mean_

    def stages(self, n: int) -> list[Any]:
        """For `evaluate`: describe its n images and their copies once, if they fit in memory."""
        staged = self.features == "edges" and self.nuisance and 4 * n <= COPIES
        if not staged or type(self).__init__ is not InvariantPCA.__init__:
            return [self]  # a subclass's constructor may set what its parameters do not show
        return [Copies(self.image_shape), OnCopies(**self.get_params())]

    def _describe(self, X: np.ndarray) -> np.ndarray:
        return edge_maps(as_images(X, self.image_shape)) if self.features == "edges" else X

    def _with_copies(self, X: np.ndarray) -> np.ndarray:
        """The faces' features, then their copies'. Changing only some would bias the match."""
        if self.nuisance and (room := COPIES // len(X)):
            copies = list(variants(as_images(X, self.image_shape)).values())[:room]
            X = np.vstack([X, *(each.reshape(X.shape) for each in copies)])
        return self._describe(X)

    def _nuisance(self, F: np.ndarray, copies: np.ndarray, y: Any) -> np.ndarray:
        B, terms = np.eye(F.shape[1]), [(1, copies - np.resize(F, copies.shape)), (10, F)]
        if self.supervised:
            terms.append((100, F - pd.DataFrame(F).groupby(y).transform("mean").to_numpy()))
        for weight, D in terms:
            if (size := np.vdot(D, D)) > 1e-9 * np.vdot(F, F):  # one picture each says nothing
                B += self.nuisance * weight * len(D) / size * (D.T @ D)
        return B

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = bool(self.supervised)
        return tags


class Copies(EdgeMaps):
    """The maps of each image and of its three changed copies, side by side."""

    promises, parts = Promise.PER_IMAGE, 4

    def transform(self, X: Any) -> np.ndarray:
        images = as_images(X, self.image_shape)
        every = np.stack([images, *variants(images).values()], axis=1)
        return edge_maps(every.reshape(-1, *images.shape[1:])).reshape(len(X), -1)


class OnCopies(InvariantPCA):
    """InvariantPCA of rows that `Copies` has described."""

    promises = Promise.PRODUCTS | Promise.NESTED

    def _describe(self, X: np.ndarray) -> np.ndarray:
        return np.hsplit(X, Copies.parts)[0]

    def _with_copies(self, X: np.ndarray) -> np.ndarray:
        return np.vstack(np.hsplit(X, Copies.parts))
