"""A few eigenvectors of a large matrix, to full precision, by Lanczos's method.

Each function returns None where a dense solver is the quicker or the safer.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.linalg import blas, cholesky, lapack
from scipy.sparse import diags_array
from scipy.sparse.linalg import ArpackError, LinearOperator, eigsh

Eigenpairs = tuple[np.ndarray, np.ndarray] | None


def suits(n: int, k: int) -> bool:
    return n > 500 and k < n / 6


def lanczos(times: Callable, n: int, k: int) -> Eigenpairs:
    """The k largest eigenvalues, and eigenvectors (n, k), of the symmetric map `times`."""
    starts = iter(np.random.default_rng(0).normal(size=(2, n)))

    def largest(f: Callable, k: int, tolerance: float) -> Any:
        operator = LinearOperator((n, n), f, dtype=float)
        return eigsh(operator, k, which="LA", v0=next(starts), maxiter=40, tol=tolerance)

    try:
        values, V = largest(times, k, 0)
        # The method can miss a copy of a repeated eigenvalue, so look at what is left.
        rest = largest(lambda v: times(v) - V @ (values * (v @ V)), 1, 1e-3)[0]
    except ArpackError:
        return None
    distinct = np.diff(np.r_[rest, values]).min() > 1e-10 * values[-1]
    return (values[::-1], np.ascontiguousarray(V[:, ::-1])) if distinct else None


def highest(S: np.ndarray, k: int) -> Eigenpairs:
    """The k leading eigenpairs of a symmetric S."""
    S = np.ascontiguousarray(S, dtype=float)
    return lanczos(lambda v: blas.dsymv(1, S.T, v), len(S), k) if suits(len(S), k) else None


def lowest(M: np.ndarray, k: int, weigh: Callable = np.asarray) -> np.ndarray | None:
    """The v (n, k) with the smallest v'Mv / v'weigh(v). It overwrites M, in column order."""
    root = cholesky(M, lower=True, overwrite_a=True, check_finite=False)

    def times(v: np.ndarray) -> np.ndarray:
        return blas.dtrsv(root, weigh(blas.dtrsv(root, v, lower=1, trans=1)), lower=1)

    found = lanczos(times, len(M), k)
    return None if found is None else lapack.dtrtrs(root, found[1], lower=1, trans=1)[0]


def embedded(F: np.ndarray, order: np.ndarray, graph: tuple, rho: float, k: int) -> Any:
    """What `graph.solve` gives for coordinates F (n, r) that begin with a triangle T.

    The unknown is v = T u, the first r images' scores; the others' are H v. In v the graph stays
    sparse, and the only dense matrix is the ridge's: |u|^2 = v'(T T')^-1 v.
    """
    r, pivots = F.shape[1], F.diagonal()
    if not suits(r, k) or pivots[-1] < 1e-4 * pivots[0]:  # the inverse would lose too many digits
        return None
    degrees, left, right = graph[0][order], graph[1][:, order], graph[2][:, order]
    W = left.T @ right
    L = (diags_array(1.01 * degrees) - (W + W.T) / 2).tocsr()  # .01 shifts every eigenvalue off 0
    H = lapack.dtrtrs(F, F[r:].T, lower=1, trans=1)[0].T
    M = lapack.dpotri(F[:r], lower=1)[0]
    half = L[r:, :r] + L[r:, r:] @ H / 2
    M = blas.dsyr2k(1, H.T, half.T, beta=rho, c=M, lower=1, overwrite_c=1)
    inner = L[:r, :r].tocoo()
    M[inner.row, inner.col] += inner.data
    V = lowest(M, k, lambda v: degrees[:r] * v + (degrees[r:] * (H @ v)) @ H)
    return None if V is None else lapack.dtrtrs(F, V, lower=1)[0]
