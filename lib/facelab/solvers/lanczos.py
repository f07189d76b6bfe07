"""A few eigenvectors of a large matrix, to full precision, by Lanczos's method.

Each function returns None where a dense solver is the quicker or the safer.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy.linalg import blas, eigh_tridiagonal, lapack
from scipy.sparse import diags_array, eye_array, tril
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import splu

from .symmetric import borrowed

Eigenpairs = tuple[np.ndarray, np.ndarray] | None


def suits(n: int, k: int) -> bool:
    return n > 500 and k < n / 6


def ritz(times: Callable, start: np.ndarray, k: int, tolerance: float) -> Eigenpairs:
    """The k best eigenpairs in the span of start, times(start), ..., once each is good enough.

    The basis Q is never restarted, which ARPACK spends a third of its time on.
    """
    steps = min(len(start), 4 * k + 200)
    Q, alpha, beta = np.empty((steps + 1, len(start))), np.empty(steps), np.empty(steps)
    Q[0] = start / np.linalg.norm(start)
    for j in range(steps):
        w = times(Q[j]) - (beta[j - 1] * Q[j - 1] if j else 0)
        alpha[j] = w @ Q[j]
        w -= alpha[j] * Q[j]
        w -= (Q[: j + 1] @ w) @ Q[: j + 1]  # zero, but for rounding
        beta[j] = np.linalg.norm(w)
        if beta[j] <= 1e-8 * alpha[0]:  # the span has stopped growing
            break
        Q[j + 1] = w / beta[j]
        if j > 1.5 * k and j % 8 == 0:
            kth = {"select": "i", "select_range": (j + 1 - k, j + 1 - k)}
            for which in kth, {}:  # the k-th is quick to check, and usually the last to settle
                values, E = eigh_tridiagonal(alpha[: j + 1], beta[:j], **which)
                values, E = values[::-1][:k], E[:, ::-1][:, :k]
                if (beta[j] * abs(E[-1]) > tolerance * values).any():
                    break
            else:
                return values, Q[: j + 1].T @ E
    return None


def lanczos(times: Callable, n: int, k: int) -> Eigenpairs:
    """The k largest eigenvalues, and eigenvectors (n, k), of a symmetric map with none below 0."""
    first, second = np.random.default_rng(0).normal(size=(2, n))
    if not (found := ritz(times, first, k, 1e-13)):
        return None
    values, V = found
    # The method can miss a copy of a repeated eigenvalue, so look at what is left.
    rest = ritz(lambda v: times(v) - V @ (values * (v @ V)), second, 1, 1e-3)
    distinct = rest and -np.diff(np.r_[values, rest[0]]).max() > 1e-10 * values[0]
    return found if distinct else None


def highest(S: np.ndarray, k: int) -> Eigenpairs:
    """The k leading eigenpairs of a symmetric S. It reads the lower triangle."""
    lower = S.flags.f_contiguous  # BLAS would copy any other order at every step
    times = partial(blas.dsymv, 1, S if lower else S.T, lower=lower)
    return lanczos(times, len(S), k) if suits(len(S), k) else None


def lowest(M: np.ndarray, k: int, weigh: Callable = np.asarray) -> np.ndarray | None:
    """The v (n, k) with the smallest v'Mv / v'weigh(v).

    M is in column order, and its lower triangle alone is read and overwritten.
    """
    root, failed = lapack.dpotrf(M, lower=1, clean=0, overwrite_a=1)

    def times(v: np.ndarray) -> np.ndarray:
        return blas.dtrsv(root, weigh(blas.dtrsv(root, v, lower=1, trans=1)), lower=1)

    found = None if failed else lanczos(times, len(M), k)
    return None if found is None else lapack.dtrtrs(root, found[1], lower=1, trans=1)[0]


def level(R: Any) -> np.ndarray:
    """An orthonormal basis (n, c - 1) of the v with mean 0 and R v = 0, for R = I - weights.

    Each of the c groups whose neighbours all lie within it can take a level of its own.
    """
    (i, j), (count, piece) = R.nonzero(), connected_components(R != 0, connection="strong")
    closed = np.setdiff1d(range(count), piece[i[piece[i] != piece[j]]])
    V, others = 1.0 * (piece[:, None] == closed[1:]), np.flatnonzero(~np.isin(piece, closed))
    if V.size and others.size:
        V[others] = -splu(R[others][:, others].tocsc()).solve(R[others] @ V)
    return np.linalg.qr(V - V.mean(axis=0)).Q


def smoothest(R: Any, k: int, gram: np.ndarray) -> np.ndarray | None:
    """LLE's v (n, k), with mean 0 and the smallest |R v|. Ties go by the largest v'gram v."""
    if not suits(n := len(gram), k):
        return None
    V = level(R)
    V = V @ np.linalg.eigh(V.T @ gram @ V)[1][:, ::-1]
    if V.shape[1] >= k:
        return V[:, :k]
    M = tril(R.T @ R + 1e-3 * eye_array(n), format="coo")  # shifts every eigenvalue off 0
    with borrowed(gram, 100 / n) as room:  # the constant vector is sent far back, and then V
        room[M.row, M.col] += M.data
        if V.size:
            blas.dsyrk(100, V, beta=1, c=room, lower=1, overwrite_c=1)
        rest = lowest(room, k - V.shape[1])
    return None if rest is None else np.c_[V, rest]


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
    del half, inner, L, W  # the search needs their room
    V = lowest(M, k, lambda v: degrees[:r] * v + (degrees[r:] * (H @ v)) @ H)
    return None if V is None else lapack.dtrtrs(F, V, lower=1)[0]
