"""Edge maps: how much of each part of an image is edge, in each of eight directions."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

DIRECTIONS = 8
SIDE = 32  # gradients are taken on about SIDE x SIDE pixels, whatever the image's own size
CELLS = 10  # and pooled into about CELLS x CELLS cells


def as_stack(images: ArrayLike) -> np.ndarray:
    stack = np.asarray(images, dtype=float)
    if stack.ndim != 3 or stack.size == 0:
        raise ValueError(f"Give a stack of images, shaped (n, height, width), not {stack.shape}.")
    return stack


def shrunk(images: np.ndarray) -> np.ndarray:
    """Block means, down to at most twice SIDE each way: finer detail would be averaged anyway."""
    n, h, w = images.shape
    f = min(h, w, int(np.ceil(np.sqrt(h * w) / (2 * SIDE))))
    if f == 1:
        return images
    rows = images[:, : h // f * f].reshape(n, h // f, f, w).mean(axis=2)
    return np.mean([rows[:, :, i : w // f * f : f] for i in range(f)], axis=0)


def lanczos(x: np.ndarray) -> np.ndarray:
    return np.sinc(x) * np.sinc(x / 2) * (np.abs(x) < 2)


def gaussian(x: np.ndarray) -> np.ndarray:
    return np.exp(-(x**2) / 2)


def resampler(old: tuple, new: tuple, kernel: Callable, width: float) -> Callable:
    """A function from (..., *old) to (..., *new): means under a kernel `width` samples wide.

    A sample is one of the coarser grid's, so that shrinking averages and enlarging interpolates.
    """

    def weights(n: int, m: int) -> np.ndarray:
        centres = (np.arange(m) + 0.5) * n / m - 0.5
        W = kernel((np.arange(n)[:, None] - centres) / (width * max(1, n / m)))
        return W / W.sum(axis=0)

    down, across = map(weights, old, new)
    return lambda a: down.T @ (a.reshape(-1, old[1]) @ across).reshape(*a.shape[:-1], -1)


def vote(gx: np.ndarray, gy: np.ndarray) -> np.ndarray:
    """Share each gradient's length between the two nearest directions: (8, *gx.shape)."""
    angle = np.arctan2(gy, gx).ravel() * (DIRECTIONS / (2 * np.pi))
    length, below = np.sqrt(gx**2 + gy**2).ravel(), np.floor(angle)
    share = (angle - below) * length
    place = below.astype(int) * gx.size + np.arange(gx.size)  # if negative, from the end
    votes = np.zeros(DIRECTIONS * gx.size)
    votes[place], votes[place + gx.size] = length - share, share
    return votes.reshape(DIRECTIONS, *gx.shape)


def edge_maps(images: ArrayLike) -> np.ndarray:
    """Images (n, h, w) to maps (n, 8, h', w'), with h' w' near 100 and the images' proportions.

    Map k holds the edges that get brighter k x 45 degrees clockwise from rightwards.
    Each image is treated alone, and the scale of its pixels makes no difference.
    """
    images = shrunk(as_stack(images))
    n, h, w = images.shape
    fine, coarse = (
        tuple(max(2, round(side * length / np.sqrt(h * w))) for length in (h, w))
        for side in (SIDE, CELLS)
    )
    resize = resampler((h, w), fine, lanczos, 1)
    pool = resampler(fine, coarse, gaussian, 0.5)
    surround = resampler(coarse, coarse, gaussian, 2)
    dy, dx = (np.array(np.gradient(np.eye(n), axis=0)) for n in fine)  # differences, as matrices
    maps = np.empty((n, DIRECTIONS, *coarse))
    for start in range(0, n, 8):  # a few at a time, so that the work stays in the cache
        grey = np.cbrt(images[start : start + 8])  # like the eye, make much of detail in shadow
        grey -= grey[:, :1, :1].copy()  # so that a flat image has no edges of rounding error
        grey = resize(grey)
        maps[start : start + 8] = pool(vote(grey @ dx.T, dy @ grey)).swapaxes(0, 1)
    # Divide by the contrast nearby, and by some of the image's, so that blank parts stay faint.
    contrast = surround(maps.sum(axis=1, keepdims=True))
    contrast += contrast.mean(axis=(2, 3), keepdims=True) / 2
    maps /= np.where(contrast > 0, contrast, 1)
    return np.sqrt(maps, out=maps)
