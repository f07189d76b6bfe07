"""LDA, LPP and NPE: one generalised eigenproblem on three graphs (Yan and others, 2007)."""

from typing import Any, Self

import numpy as np
from scipy.linalg import cholesky, lapack, solve_triangular
from scipy.sparse import csr_array
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from ..contract import Promise
from .eigen import EPS, RankError, check_rank, count, fix_signs, untied
from .neighbours import Neighbourly, as_matrix, classmates, weights
from .pca import Projection

Pair = tuple[np.ndarray, np.ndarray]


def solve(P: np.ndarray, B: np.ndarray, ridge: float, k: int) -> np.ndarray:
    """Unit vectors u, as columns (r, k), with the smallest u'(P + rho I)u / u'Bu.

    rho is `ridge` times the mean eigenvalue of B.
    """
    if not ridge >= 0:
        raise ValueError(f"ridge must be 0 or more, not {ridge!r}.")
    # The largest u'Bu / u'(P + rho I + B)u are the same u, and that denominator is never singular.
    total = P + B
    total[np.diag_indices_from(total)] += ridge * B.diagonal().mean()
    root = cholesky(total.T, lower=True, overwrite_a=True, check_finite=False)
    whitened = lapack.dsygst(B.T, root, lower=True)[0]  # the lower triangle of root^-1 B root^-T

    def back(V: np.ndarray) -> np.ndarray:
        return solve_triangular(root, V, trans="T", lower=True, check_finite=False)

    def shortness(tied: np.ndarray) -> np.ndarray:
        U = back(tied)
        return -U.T @ U

    # Among equals, the shortest u for its variance comes first, as a faint ridge would have it.
    U = back(untied(whitened, k, shortness, 1e-9))
    return U / np.linalg.norm(U, axis=0)


class GraphProjection(Projection):
    """Works in the span of the centred training images, where they have coordinates Z (n, r)."""

    def checked(self, X: Any, y: Any) -> tuple[np.ndarray, Any]:
        raise NotImplementedError

    def directions(self, Z: np.ndarray, y: Any, gram: Any = None) -> np.ndarray:
        """The projection vectors (r, k). `gram` is the images' inner products, if known."""
        raise NotImplementedError

    def fit(self, X: Any, y: Any = None) -> Self:
        X, y = self.checked(X, y)
        self.mean_ = X.mean(axis=0)
        A = X - self.mean_
        n, d = A.shape
        S = A @ A.T if n <= d else A.T @ A
        # Any orthonormal basis of the span will do, and S = F F' gives one far sooner than PCA.
        noise = max(1e-12 * S.diagonal().max(), n**3 * EPS**2 * (self.mean_ @ self.mean_))
        F, order, rank, _ = lapack.dpstrf(S.T, tol=noise, lower=True)
        check_rank(None, rank * (np.trace(S) > noise), n)
        F, order = np.tril(F[:, :rank]), order - 1
        if n <= d:  # F holds the coordinates of the images, in that order
            U = self.directions(F[np.argsort(order)], y, S)
            U = solve_triangular(F[:rank], U, trans="T", lower=True).T @ A[order[:rank]]
        elif rank < d:  # F spans what the images span
            basis = np.linalg.qr(F[np.argsort(order)]).Q
            U = self.directions(A @ basis, y).T @ basis.T
        else:
            U = self.directions(A, y).T
        self.components_ = fix_signs(U)
        return self

    def inverse_transform(self, Z: Any) -> np.ndarray:
        """For coordinates (m, k), the images (m, d) nearest to the mean that have them."""
        check_is_fitted(self)
        return check_array(Z, dtype=float) @ np.linalg.pinv(self.components_).T + self.mean_


class LDA(GraphProjection):
    """Fisherfaces (Belhumeur, Hespanha and Kriegman, 1997): each image near its person's mean.

    c people give at most c - 1 directions, which is what `n_components=None` keeps.
    """

    promises = Promise.PRODUCTS | Promise.NESTED

    def __init__(self, n_components: int | None = None, ridge: float = 0.3) -> None:
        self.n_components = n_components
        self.ridge = ridge

    def checked(self, X: Any, y: Any) -> tuple[np.ndarray, Any]:
        return validate_data(self, X, y, dtype=float, ensure_min_samples=2)

    def directions(self, Z: np.ndarray, y: Any, gram: Any = None) -> np.ndarray:
        person, sizes = classmates(y)
        (n, rank), most = Z.shape, len(sizes) - 1
        k = count(self.n_components) or min(most, rank)
        check_rank(min(k, most), rank, n)
        if k > most:
            raise RankError(k, most, f"{most + 1} people give only {most} discriminant directions")
        means = csr_array((1 / sizes[person], (person, np.arange(n)))) @ Z
        R = Z - means[person]
        return solve(R.T @ R, Z.T @ Z, self.ridge, k)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


class NeighbourProjection(Neighbourly, GraphProjection):
    """With `supervised`, neighbours come from the same person.

    None means: c - 1 components and ridge 0.3 with labels; up to 80 and ridge 1 without.
    """

    def __init__(
        self,
        n_components: int | None = None,
        n_neighbors: int | None = None,
        supervised: bool = False,
        ridge: float | None = None,
    ) -> None:
        self.n_components = n_components
        self.n_neighbors = n_neighbors
        self.supervised = supervised
        self.ridge = ridge

    def matrices(self, Z: np.ndarray, gram: np.ndarray, near: np.ndarray, real: np.ndarray) -> Pair:
        """The matrix to make small and the one to hold fixed."""
        raise NotImplementedError

    def directions(self, Z: np.ndarray, y: Any, gram: Any = None) -> np.ndarray:
        k = self.dimension(y, Z.shape[1])
        check_rank(k, Z.shape[1], len(Z))
        gram = Z @ Z.T if gram is None else gram
        usual = 0.3 if self.supervised else 1.0
        P, B = self.matrices(Z, gram, *self.graph(gram, y))
        return solve(P, B, usual if self.ridge is None else self.ridge, k)


class LPP(NeighbourProjection):
    """Locality preserving projections (He and Niyogi, 2003): neighbours stay close."""

    promises = Promise.PRODUCTS | Promise.NESTED

    def matrices(self, Z: np.ndarray, gram: np.ndarray, near: np.ndarray, real: np.ndarray) -> Pair:
        W = as_matrix(real.astype(float), near, len(Z))
        W = W.maximum(W.T)
        weighted = np.sqrt(W.sum(axis=1))[:, None] * Z
        B = weighted.T @ weighted
        return B - Z.T @ (W @ Z), B


class NPE(NeighbourProjection):
    """Neighbourhood preserving embedding (He, Cai, Yan and Zhang, 2005): LLE made linear."""

    promises = Promise.PRODUCTS | Promise.NESTED

    def matrices(self, Z: np.ndarray, gram: np.ndarray, near: np.ndarray, real: np.ndarray) -> Pair:
        R = Z - weights(gram, gram, gram.diagonal(), near, real) @ Z
        return R.T @ R, Z.T @ Z
