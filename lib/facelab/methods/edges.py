"""Edge maps: where in an image each of 256 small patterns of edges and lines occurs."""

from functools import lru_cache
from typing import Any, Self

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.sparse import csc_array
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import check_array

from ..contract import Promise
from .nuisance import as_images

TINY = 1e-15  # added to a divisor that is zero where an image is blank


def offsets(old: int, new: int) -> np.ndarray:
    """From each new sample to each old one, (new, old), in steps of the coarser grid."""
    centres = (np.arange(new) + 0.5) * old / new - 0.5
    return (np.arange(old) - centres[:, None]) / max(1, old / new)


@lru_cache
def resizing(old: int, new: int) -> np.ndarray:
    x = offsets(old, new)
    W = np.sinc(x) * np.sinc(x / 2) * (np.abs(x) < 2)  # Lanczos's kernel
    return W / W.sum(axis=1, keepdims=True)


@lru_cache
def blurring(n: int, sd: float) -> np.ndarray:
    return gaussian_filter1d(np.eye(n), sd, axis=0, mode="nearest")


@lru_cache(8)
def pooling(pixels: tuple, cells: tuple) -> np.ndarray:
    """Each pixel's weight in each cell: a bell with an sd of a third of a cell."""
    W = np.kron(*(np.exp(-((3 * offsets(*pair)) ** 2) / 2) for pair in zip(pixels, cells)))
    return np.ascontiguousarray(W.T / W.sum(axis=1), np.float32)


def blur(images: np.ndarray, sd: float) -> np.ndarray:
    return blurring(images.shape[1], sd) @ images @ blurring(images.shape[2], sd).T


def unlit(grey: np.ndarray) -> np.ndarray:
    """Take away the brightness nearby, and divide by the contrast nearby."""
    detail = grey - blur(grey, 3)
    contrast = np.sqrt(blur(detail**2, 3))
    return detail / (contrast + 0.3 * contrast.mean(axis=(1, 2), keepdims=True) + TINY)


def maps(grey: np.ndarray, cells: tuple) -> np.ndarray:
    """The root of each code's share of each cell, as rows of length 1."""
    n, h, w = grey.shape
    z = blur(np.pad(grey, [(0, 0), (4, 4), (4, 4)], "edge"), 1.1).astype(np.float32)
    code = np.zeros(grey.shape, np.uint8)
    for rim in 3, 2, 1, 0:  # z becomes dz/dx + i dz/dy, and its quadrant gives two bits
        z = z[:, 1:-1, 2:] - z[:, 1:-1, :-2] + 1j * (z[:, 2:, 1:-1] - z[:, :-2, 1:-1])
        x, y = (part[:, rim : rim + h, rim : rim + w] for part in (z.real, z.imag))
        # Even derivatives are turned by 45 degrees, or a level line would lie between quadrants.
        for bit in (x > 0, y > 0) if rim % 2 else (x > y, x > -y):
            code += code + bit
        if rim == 2:
            votes = np.sqrt(x**2 + y**2).reshape(n, -1).T.ravel()
    rows = (code.reshape(n, -1).T + 256 * np.arange(n)).ravel()
    ballot = csc_array((votes, rows, n * np.arange(h * w + 1)), (256 * n, h * w))
    counts = (ballot @ pooling((h, w), cells)).reshape(n, 256, -1)
    total = counts.sum(axis=1, keepdims=True)
    scale = 1 / (total + total.mean(axis=2, keepdims=True) / 2 + TINY)  # blank cells stay faint
    counts *= scale / ((total * scale).sum(axis=2, keepdims=True) + TINY)
    return np.sqrt(counts, out=counts).reshape(n, -1)


def edge_maps(images: np.ndarray) -> np.ndarray:
    """Images (n, h, w) to rows of 256 fine maps and 256 coarse ones, in single precision."""
    n, h, w = images.shape
    unit = 1 / max(32, np.sqrt(h * w))  # no image is enlarged more than twice

    def grid(side: int) -> tuple:
        return max(1, round(side * unit * h)), max(1, round(side * unit * w))

    F = np.empty((n, 256 * (np.prod(grid(9)) + np.prod(grid(4)))), np.float32)
    for start in range(0, n, 16):  # a few at a time, so that the work stays in the cache
        grey = np.cbrt(images[start : start + 16])  # like the eye, make much of detail in shadow
        grey -= grey[:, :1, :1].copy()  # so that a flat image has no edges of rounding error
        fine, coarse = (resizing(h, H) @ grey @ resizing(w, W).T for H, W in map(grid, (64, 36)))
        F[start : start + 16] = np.hstack([maps(unlit(fine), grid(9)), 0.6 * maps(coarse, grid(4))])
    return F


class EdgeMaps(TransformerMixin, BaseEstimator):
    """Flattened images of `image_shape`, (height, width), to about 25,000 features each."""

    promises = Promise.PER_IMAGE

    def __init__(self, image_shape: tuple[int, int] | None = None) -> None:
        self.image_shape = image_shape

    def fit(self, X: Any, y: Any = None) -> Self:
        self.n_features_in_ = check_array(X).shape[1]
        return self

    def transform(self, X: Any) -> np.ndarray:
        return edge_maps(as_images(check_array(X, dtype=float), self.image_shape))
