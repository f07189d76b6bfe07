"""Large symmetric matrices, made and used without a second copy."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from scipy.linalg import blas

BLOCK = 128


def mirror(S: np.ndarray) -> np.ndarray:
    """Copy what is below the diagonal to above it."""
    for i in range(0, len(S), BLOCK):
        corner = S[i : i + BLOCK, i : i + BLOCK]
        np.copyto(corner, corner.T, where=~np.tri(len(corner), dtype=bool))
        S[:i, i : i + BLOCK] = S[i : i + BLOCK, :i].T
    return S


def products(X: np.ndarray, mean: np.ndarray, of_rows: bool = True) -> np.ndarray:
    """A A', or else A'A, for A = X - mean. Only a strip of A exists at a time."""
    size, length = X.shape if of_rows else X.shape[::-1]
    S = np.zeros((size, size))
    for strip in (slice(i, i + 2 * BLOCK) for i in range(0, length, 2 * BLOCK)):
        A = X[:, strip] - mean[strip] if of_rows else X[strip] - mean
        blas.dsyrk(1, A.T, beta=1, c=S.T, trans=of_rows, overwrite_c=True)
    return mirror(S)


@contextmanager
def borrowed(S: np.ndarray, fill: float) -> Iterator[np.ndarray]:
    """Lend the lower triangle of S', filled with one number. The other half then restores it."""
    diagonal = S.diagonal().copy()
    for i, row in enumerate(S):
        row[i:] = fill
    yield S.T
    np.fill_diagonal(mirror(S), diagonal)
