"""Changes to a picture that leave the person in it the same."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from .edges import as_stack

STEP = 0.035  # how far a change moves the face, as a share of the image's side


def warp(images: np.ndarray, motion: Callable) -> np.ndarray:
    """Images (n, h, w), with the point (x, y) moved by STEP times motion(x, y).

    x runs rightwards and y downwards, from -1 to 1. The border is repeated to fill any gap.
    """
    n, h, w = images.shape
    row, column = np.indices((h, w)).reshape(2, -1)
    dx, dy = motion((2 * column + 1) / w - 1, (2 * row + 1) / h - 1)
    y, x = row - STEP * h * dy, column - STEP * w * dx
    # A new pixel mixes the four old ones round its source: one sparse matrix for all the images.
    i, j = np.floor(y) + [[0], [0], [1], [1]], np.floor(x) + [[0], [1], [0], [1]]
    weight = (1 - np.abs(y - i)) * (1 - np.abs(x - j))
    source = (i.clip(0, h - 1) * w + j.clip(0, w - 1)).astype(int)
    mix = csr_array((weight.T.ravel(), source.T.ravel(), 4 * np.arange(h * w + 1)), (h * w, h * w))
    return (mix @ images.reshape(n, -1).T).T.reshape(n, h, w)


def light(images: np.ndarray, side: int) -> np.ndarray:
    """Brighten one half of each image and put the other in shadow."""
    return images * (1 + 0.9 * np.tanh(8 * side * np.linspace(-1, 1, images.shape[2])))


def bulge(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The rough depth of a head: when it turns, the nose moves most and the outline least."""
    return 2 * np.cos(np.pi * x / 2) * np.cos(np.pi * y / 3)


CHANGES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "shift right": partial(warp, motion=lambda x, y: (1, 0)),
    "shift down": partial(warp, motion=lambda x, y: (0, 1)),
    "tilt": partial(warp, motion=lambda x, y: (-1.5 * y, 1.5 * x)),
    "zoom": partial(warp, motion=lambda x, y: (-x, -y)),
    "turn": partial(warp, motion=lambda x, y: (-bulge(x, y), 0)),
    "nod": partial(warp, motion=lambda x, y: (0, -bulge(x, y))),
    "mirror": lambda images: images[:, :, ::-1],
    "light from left": partial(light, side=-1),
    "light from right": partial(light, side=1),
    # Which side of an edge is the brighter depends on the lamp and on the background.
    "negative": lambda images: images.max(axis=(1, 2), keepdims=True) - images,
}


def variants(images: ArrayLike) -> dict[str, np.ndarray]:
    """Images (n, h, w) under each change, by name: ten more stacks (n, h, w)."""
    return {name: change(as_stack(images)) for name, change in CHANGES.items()}
