"""Which of many training images can be among the nearest? Single precision rules out the rest."""

from collections.abc import Iterable, Iterator

import numpy as np


def shortlists(A: np.ndarray, blocks: Iterable, k: int, euclidean: bool) -> Iterator[tuple]:
    """Each block, and the rows of A that may be among the k nearest to one of its own, in order."""
    lengths = np.linalg.norm(A, axis=1, keepdims=True)
    unit = lengths.max() or 1.0  # so that nothing overflows
    # Closeness is x.a - |a|^2 / 2, or else x.a / |a|: one product, with one more column.
    rows = np.empty((len(A), A.shape[1] + 1), np.float32)
    rows[:, :-1] = A / (unit if euclidean else np.where(lengths > 0, lengths, 1))
    rows[:, -1:] = -((lengths / unit) ** 2) / 2 * euclidean
    rounding = 4 * (A.shape[1] + 3) * np.finfo(np.float32).eps  # twice the most that there can be
    for block in blocks:
        B = np.c_[block / unit, np.ones(len(block))]
        close = rows @ np.float32(B / np.linalg.norm(B, axis=1, keepdims=True)).T
        # The k-th best of some groups' bests is no better than the k-th best of all.
        groups = close[: len(A) - len(A) % (32 * k)].reshape(-1, 32 * k, len(B))
        bar = np.sort(groups.max(axis=0), axis=0)[-k] - rounding
        yield block, np.unique(np.flatnonzero(close >= bar) // len(B))
