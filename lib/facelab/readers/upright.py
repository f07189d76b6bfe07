"""Which way is up, in an array that does not say. Neighbouring pixels are alike: that tells."""

from math import isqrt

import numpy as np

CLEARLY = 0.9  # a file's own convention holds unless the other reading is this much smoother


def roughness(X: np.ndarray, lag: int = 1) -> float:
    """The mean difference between values `lag` apart along the last axis, over some of the rows."""
    X = X[:: len(X) // 64 + 1].astype(float)
    return np.abs(X[..., lag:] - X[..., :-lag]).mean()


def both_ways(X: np.ndarray) -> float:
    """Roughness along a line and from line to line: one person's shots are alike only nearby."""
    lags = line_lengths(X.shape[1]) if X.ndim == 2 else []
    return roughness(X) + min(roughness(X, lag) for lag in lags or [isqrt(X.shape[-1])])


def samples_last(array: np.ndarray, usual: bool = False) -> bool:
    """Whether the last axis, not the first, runs over images: it is the rougher of the two."""
    first, last = both_ways(array.T), both_ways(array)
    return not last < CLEARLY * first if usual else first < CLEARLY * last


def line_lengths(pixels: int) -> list[int]:
    """The sides of the images with this many pixels that are at most 3 times as long as wide."""
    short = [n for n in range(2, isqrt(pixels) + 1) if pixels % n == 0 and 3 * n * n >= pixels]
    return short + [pixels // n for n in short]


def unflatten(X: np.ndarray, shape: tuple[int, int] | None, matlab: bool) -> np.ndarray:
    """Rows of pixels (n, d) as upright images (n, h, w). MATLAB stores column after column."""
    n, d = X.shape
    if shape:
        usual, other = shape if matlab else shape[::-1]
        line = (
            other
            if max(shape) < d and roughness(X, other) < CLEARLY * roughness(X, usual)
            else usual
        )
    else:
        line = min(line_lengths(d), key=lambda lag: roughness(X, lag))
    by_rows = X.reshape(n, -1, line)
    by_columns = by_rows.transpose(0, 2, 1)
    if line * line != d and shape:
        return by_rows if line == shape[1] else by_columns
    if line * line > d or (line * line < d and not matlab):
        return by_rows if line * line < d else by_columns  # taller than wide
    mean = by_rows.mean(axis=0)
    rows, columns = (np.abs(face - face[:, ::-1]).mean() for face in (mean, mean.T))
    turn = not rows < CLEARLY * columns if matlab else columns < CLEARLY * rows
    return by_columns if turn else by_rows  # a face is symmetric left to right
