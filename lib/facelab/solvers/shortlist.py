"""Which of many training images can be among the nearest? Single precision rules out the rest."""

from collections.abc import Iterator

import numpy as np


def shortlists(A: np.ndarray, blocks: list, k: int, euclidean: bool) -> Iterator[np.ndarray]:
    """For each block of rows, the rows of A that may be among the k nearest to one, in order."""
    lengths = np.linalg.norm(A, axis=1, keepdims=True)
    unit = lengths.max() or 1.0  # so that nothing overflows
    # Closeness is x.a - |a|^2 / 2, or else x.a / |a|: one product, with one more column.
    rows = np.empty((len(A), A.shape[1] + 1), np.float32)
    rows[:, :-1] = A / (unit if euclidean else np.where(lengths > 0, lengths, 1))
    rows[:, -1:] = -((lengths / unit) ** 2) / 2 * euclidean
    rounding = 4 * (A.shape[1] + 3) * np.finfo(np.float32).eps  # twice the most that there can be
    for B in blocks:
        B = np.c_[B / unit, np.ones(len(B))]
        close = rows @ np.float32(B / np.linalg.norm(B, axis=1, keepdims=True)).T
        # The k-th best of some groups' bests is no better than the k-th best of all.
        groups = close[: len(A) - len(A) % (32 * k)].reshape(-1, 32 * k, len(B))
        bar = np.sort(groups.max(axis=0), axis=0)[-k] - rounding
        yield np.unique(np.flatnonzero(close >= bar) // len(B))
