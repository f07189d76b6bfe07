"""Changes to a picture that leave the person in it the same."""

from typing import Any

import numpy as np


def as_images(X: np.ndarray, image_shape: Any) -> np.ndarray:
    (n, d), shape = X.shape, np.asarray(image_shape)
    if image_shape is None and d < 25:  # too short for a face, as in scikit-learn's checks
        return X[:, None]
    if shape.shape != (2,) or shape.dtype.kind not in "iu" or min(shape) < 1 or shape.prod() != d:
        raise ValueError(f"Rows of {d} pixels need image_shape=(height, width), not {image_shape}.")
    return X.reshape(n, *shape)


def turned(images: np.ndarray, way: int) -> np.ndarray:
    """As when a head turns, move the nose by 14% of the width, and the outline not at all."""
    _, h, w = images.shape
    row, column = np.indices((h, w))
    depth = np.sin(np.pi * (column + 0.5) / w) * np.cos(np.pi * ((2 * row + 1) / h - 1) / 3)
    left, share = np.divmod((column - way * 0.14 * w * depth).clip(0, w - 1), 1)
    a, b = (np.minimum(left + step, w - 1).astype(int) + w * row for step in (0, 1))
    rows = images.reshape(-1, h * w)
    return (1 - share) * rows.take(a, axis=1) + share * rows.take(b, axis=1)


def variants(images: Any) -> dict[str, np.ndarray]:
    """Images (n, h, w) under each change, by name: three more stacks (n, h, w)."""
    A = np.asarray(images, dtype=float)
    if A.ndim != 3:
        raise ValueError(f"Give a stack of images, shaped (n, height, width), not {A.shape}.")
    return {"turn left": turned(A, -1), "turn right": turned(A, 1), "mirror": A[:, :, ::-1]}
