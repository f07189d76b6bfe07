"""The symmetric eigenproblem that every method ends in, and the rules that make it repeatable."""

from collections.abc import Callable
from numbers import Integral

import numpy as np
from scipy.linalg import eigh, lapack

from ..contract import CannotFit
from ..solvers.lanczos import highest

EPS = np.finfo(float).eps


class RankError(CannotFit):
    """More components were asked for than exist. `limit` is how many do."""

    def __init__(self, k: int, limit: int, reason: str) -> None:
        super().__init__(k, limit, reason)
        self.k, self.limit, self.reason = k, limit, reason

    def __str__(self) -> str:
        return f"K = {self.k}, but {self.reason}."


def count(k: object) -> int | None:
    """Check that a number of components is a positive whole number, or None."""
    if k is None:
        return None
    if isinstance(k, bool) or not isinstance(k, Integral) or int(k) < 1:
        raise ValueError(f"n_components must be a whole number, 1 or more, not {k!r}.")
    return int(k)


def check_rank(k: int | None, rank: int, n: int) -> None:
    if rank == 0:
        raise CannotFit(f"The {n} training images are all the same: they span no direction.")
    if k is not None and k > rank:
        raise RankError(k, rank, f"{n} training images span only {rank} directions")


def centring_noise(mean: np.ndarray, n: int) -> float:
    """The scatter that rounding can leave behind when n equal images are centred."""
    return n**3 * EPS**2 * (mean @ mean)


def factor(S: np.ndarray, noise: float = -1) -> tuple[np.ndarray, np.ndarray]:
    """F (n, rank) with F F' = S[order][:, order], by pivoted Cholesky, and that order.

    If S holds the inner products of n images, the rows of F have the same ones. S is overwritten.
    """
    F, order, rank, _ = lapack.dpstrf(S.T, tol=noise, lower=True, overwrite_a=True)
    for j in range(rank):  # LAPACK leaves part of S above the triangle
        F[:j, j] = 0
    return F[:, : max(rank, 1)], order - 1


def leading(S: np.ndarray, k: int | None = None) -> tuple[np.ndarray, np.ndarray]:
    """At least k eigenvalues, largest first, and eigenvectors. Reads the lower triangle of S."""
    n = len(S)
    if k is not None and n > 400 and k < n / 4:  # only then is a partial solve the quicker
        values, vectors = eigh(S, subset_by_index=(n - k, n - 1), check_finite=False)
    else:
        values, vectors = np.linalg.eigh(S)
    return values[::-1], np.ascontiguousarray(vectors[:, ::-1])


def spectrum(S: np.ndarray, k: int | None, noise: float) -> tuple[np.ndarray, np.ndarray]:
    """As `leading`, without the eigenvalues that are only rounding error."""
    values, vectors = (highest(S, k) if k else None) or leading(S, k)
    rank = np.sum(values > max(1e-12 * values[0], noise))
    return values[:rank], vectors[:, :rank]


def untied(S: np.ndarray, k: int, judge: Callable, tolerance: float) -> np.ndarray:
    """The k leading eigenvectors of S. Tied ones T are turned to the eigenvectors of judge(T).

    Any basis of a repeated eigenvalue's space is an answer, so rounding would otherwise choose.
    """
    values, V = leading(S, k + 1)
    if k < len(values) < len(S) and values[k - 1] - values[-1] <= tolerance:
        values, V = leading(S)  # the tie runs past the eigenvalues in hand
    edges = np.r_[0, np.flatnonzero(-np.diff(values) > tolerance) + 1, len(values)]
    for start, end in zip(edges[edges < k], edges[1:]):
        if end - start > 1:
            tied = V[:, start:end]
            V[:, start:end] = tied @ leading(judge(tied))[1]
    return V[:, :k]


def fix_signs(rows: np.ndarray) -> np.ndarray:
    """Flip rows in place, so that each one's largest entry (the first, if tied) is positive."""
    high, low = rows.max(axis=1), -rows.min(axis=1)
    signs = np.where(low > high, -1.0, 1.0)
    for i in np.flatnonzero(abs(high - low) < 1e-9 * high):
        signs[i] = np.sign(rows[i, np.argmax(abs(rows[i]) >= (1 - 1e-9) * high[i])])
    rows *= signs[:, None]
    return rows
