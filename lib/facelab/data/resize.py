"""Change the size of images by averaging, without distorting them."""

from math import isqrt

import numpy as np

Size = int | tuple[int, int]  # at most this many pixels, or (height, width)


def fit(shape: tuple[int, ...], size: Size | None) -> tuple[int, int]:
    """The (height, width) that `size` asks of an image of this shape."""
    h, w = shape
    if size is None:
        return h, w
    asked = np.asarray(size)
    if asked.shape not in [(), (2,)] or asked.dtype.kind not in "iu" or asked.min() < 1:
        raise ValueError(f"A size is (height, width) or a number of pixels, not {size!r}.")
    if asked.ndim:
        return int(asked[0]), int(asked[1])
    most = min(int(asked), h * w)
    height, width = (min(most, max(1, isqrt(most * a // b))) for a, b in [(h, w), (w, h)])
    return height, width


def resize(images: np.ndarray, size: Size | None) -> np.ndarray:
    """Images (..., h, w) in [0, 1] at a new size, cropped centrally to its proportions."""
    *rest, h, w = images.shape
    H, W = fit((h, w), size)
    if (h, w) == (H, W):
        return images
    step = min(h / H, w / W)  # the side of a new pixel, in old pixels
    if h % H == 0 and h * W == w * H and w % W == 0:
        return images.reshape(*rest, H, h // H, W, w // W).mean(axis=(-3, -1))
    return np.clip(_shares(h, H, step) @ images @ _shares(w, W, step).T, 0, 1)


def _shares(old: int, new: int, step: float) -> np.ndarray:
    """Along one axis, the share of each new pixel that each old pixel covers: (new, old)."""
    edges = (old - new * step) / 2 + step * np.arange(new + 1)
    return np.diff(np.clip(edges[:, None] - np.arange(old), 0, 1), axis=0) / step
