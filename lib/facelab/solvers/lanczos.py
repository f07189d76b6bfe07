"""A few eigenvectors of a large matrix, to full precision, by Lanczos's method.

Each function returns None where a dense solver is the quicker or the safer.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.linalg import blas, eigh_tridiagonal, lapack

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
