"""LDA, LPP and NPE: one generalised eigenproblem on three graphs (Yan and others, 2007)."""

from typing import Any, Self

import numpy as np
from scipy.linalg import blas, cholesky, lapack, solve_triangular
from scipy.sparse import csr_array, eye_array

from ..contract import Promise
from ..solvers.graphs import embedded
from ..solvers.lanczos import highest
from ..solvers.symmetric import products
from .eigen import RankError, centring_noise, check_rank, count, factor, fix_signs, untied
from .neighbours import Learner, Neighbourly, as_matrix, classmates, weights
from .pca import Projection

# The diagonal of D, and two sparse factors: the links W are the symmetric part of left' right.
Graph = tuple[np.ndarray, csr_array, csr_array]


def solve(Z: np.ndarray, graph: Graph, rho: float, k: int, B: Any = None) -> np.ndarray:
    """The u (r, k) with the smallest u'(P + rho I)u / u'Bu, for B = Z'DZ and P = Z'(D - W)Z."""
    degrees, left, right = graph
    if B is None:
        B = blas.dsyrk(1, Z.T * np.sqrt(degrees), lower=True)  # only lower triangles are computed
    # The largest u'Bu / u'(P + rho I + B)u are the same u, and that denominator is never singular.
    total = blas.dsyr2k(-0.5, (left @ Z).T, (right @ Z).T, beta=2, c=B, lower=True)  # 2B - Z'WZ
    total[np.diag_indices_from(total)] += rho
    root = cholesky(total, lower=True, overwrite_a=True, check_finite=False)
    whitened = lapack.dsygst(B, root, lower=True, overwrite_a=True)[0]  # root^-1 B root^-T

    def back(V: np.ndarray) -> np.ndarray:
        return solve_triangular(root, V, trans="T", lower=True, check_finite=False)

    if k < len(B) / 10 and (found := highest(whitened, k)):  # more would crowd together
        return back(found[1])
    # Among equals, the shortest u for its variance comes first, as a faint ridge would have it.
    return back(untied(whitened, k, lambda tied: -back(tied).T @ back(tied), 1e-9))


class GraphProjection(Learner, Projection):
    """Unit directions, in the span of the centred training images, that keep linked images close.

    rho is `ridge_` times the mean eigenvalue of B. Unless `ridge` is given, it follows from how
    evenly the variance is spread: hard lighting puts most of it in a few directions, which swells
    that mean, and calls for a small ridge.
    """

    ridge: float | None

    def links(self, gram: Any, y: Any) -> Graph:
        """The graph, from the centred images' inner products (if it needs them) and labels."""
        raise NotImplementedError

    def usual_ridge(self, spread: float, n: int) -> float:
        """For n images whose variance is spread over about `spread` directions. Fitted by trial."""
        return spread / 200 if self.supervised else (spread / 17) ** 3

    def fit(self, X: Any, y: Any = None) -> Self:
        if self.ridge is not None and not self.ridge >= 0:
            raise ValueError(f"ridge must be 0 or more, not {self.ridge!r}.")
        X, y = self.checked(X, y)
        self.mean_ = X.mean(axis=0)
        (n, d), neighbourly = X.shape, isinstance(self, Neighbourly)
        few = n <= (2 * d if neighbourly else d)  # neighbours need the rows' products anyway
        S = products(X, self.mean_, of_rows=few)
        gram = S if few else products(X, self.mean_) if neighbourly else None
        graph, total, squares = self.links(gram, y), np.trace(S), np.vdot(S, S)
        trace = total if gram is None else graph[0] @ gram.diagonal()  # of B
        # Any orthonormal basis of the span will do, and S = F F' gives one far sooner than PCA.
        noise = max(1e-12 * S.diagonal().max(), centring_noise(self.mean_, n))
        F, order = factor(S if few else S.copy(), noise)
        rank = min(F.shape[1], n - 1, d) * (total > noise)
        F, k = F[:, :rank], self.dimension(y, rank)
        check_rank(k, rank, n)
        usual = float(np.clip(self.usual_ridge(total**2 / squares, n), 1e-7, 10))
        self.ridge_ = usual if self.ridge is None else self.ridge
        rho = self.ridge_ * trace / rank
        if few:  # the rows of F are the images' coordinates, in that order
            U = embedded(F, order, graph, rho, k)
            U = solve(F[np.argsort(order)], graph, rho, k) if U is None else U
            shares = np.zeros((k, n))  # each direction as a mixture of the centred images
            shares[:, order[:rank]] = lapack.dtrtrs(F, U, lower=1, trans=1)[0].T
            U = (shares - shares.mean(axis=1, keepdims=True)) @ X
        elif rank == d:
            U = solve(X - self.mean_, graph, rho, k, S.T if (graph[0] == 1).all() else None).T
        else:  # the columns of F span what the images span
            basis = np.linalg.qr(F[np.argsort(order)]).Q
            U = (basis @ solve((X - self.mean_) @ basis, graph, rho, k)).T
        self.components_ = fix_signs(U / np.linalg.norm(U, axis=1, keepdims=True))
        return self

    def inverse_transform(self, Z: Any) -> np.ndarray:
        """For coordinates (m, k), the images (m, d) nearest to the mean that have them."""
        return np.asarray(Z) @ np.linalg.pinv(self.components_).T + self.mean_


class LDA(GraphProjection):
    """Fisherfaces (Belhumeur, Hespanha and Kriegman, 1997): each image near its person's mean.

    c people give at most c - 1 directions, which is what `n_components=None` keeps.

    >>> fl.LDA().fit(faces.X, faces.labels).transform(faces.X).shape
    (400, 39)
    """

    promises = Promise.PRODUCTS | Promise.NESTED
    supervised = True

    def __init__(self, n_components: int | None = None, ridge: float | None = None) -> None:
        self.n_components = n_components
        self.ridge = ridge

    def links(self, gram: Any, y: Any) -> Graph:
        person, sizes = classmates(y)
        k, most = count(self.n_components) or 0, len(sizes) - 1
        if k > most:
            raise RankError(k, most, f"{most + 1} people give only {most} discriminant directions")
        members = csr_array((sizes[person] ** -0.5, (person, np.arange(len(y)))))
        return np.ones(len(y)), members, members  # W replaces each image by its person's mean


class NeighbourProjection(Neighbourly, GraphProjection):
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


class LPP(NeighbourProjection):
    """Locality preserving projections (He and Niyogi, 2003): neighbours stay close.

    With `supervised`, neighbours come from the same person, and c - 1 directions are kept, not 80.

    >>> fl.LPP(supervised=True).fit(faces.X, faces.labels).transform(faces.X).shape
    (400, 39)
    """

    promises = Promise.PRODUCTS | Promise.NESTED

    def links(self, gram: Any, y: Any) -> Graph:
        near, real = self.neighbours(gram, y)
        W = as_matrix(real.astype(float), near, len(gram))
        W = W.maximum(W.T)
        return W.sum(axis=1), eye_array(len(gram), format="csr"), W


class NPE(NeighbourProjection):
    """Neighbourhood preserving embedding (He, Cai, Yan and Zhang, 2005): LLE made linear.

    >>> fl.NPE(20, n_neighbors=5).fit_transform(faces.X).shape
    (400, 20)
    """

    promises = Promise.PRODUCTS | Promise.NESTED

    def links(self, gram: Any, y: Any) -> Graph:
        R = weights(gram, gram, gram.diagonal(), *self.neighbours(gram, y))
        return np.ones(len(gram)), R, 2 * eye_array(len(gram)).tocsr() - R  # D - W = (I-R)'(I-R)

    def usual_ridge(self, spread: float, n: int) -> float:
        # Neighbours rebuild a change of light almost exactly, so only a faint ridge excludes it.
        if self.supervised:
            return (spread / 70) ** 5
        return min(super().usual_ridge(spread, n), (n * spread**2 / 16_000) ** 6)
