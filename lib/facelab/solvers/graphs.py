"""The large problems of LLE, LDA, LPP and NPE, put into forms that suit Lanczos's method.

`smoothest` and `embedded` return None where a dense solver is the quicker or the safer.
"""

from typing import Any

import numpy as np
from scipy.linalg import blas, lapack
from scipy.sparse import diags_array, eye_array, tril
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import splu

from .lanczos import lowest, suits
from .symmetric import borrowed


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
