"""Neighbour graphs and reconstruction weights, from inner products alone."""

from numbers import Integral
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator
from sklearn.utils.validation import validate_data

from ..contract import CannotFit
from .eigen import count

BLOCK = 256  # images at a time, so that no second matrix of all pairs is needed


def classmates(y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each image's person as 0, 1, ..., and each person's number of images."""
    _, person, sizes = np.unique(y, return_inverse=True, return_counts=True)
    if len(sizes) < 2:
        raise CannotFit("Learning from labels needs two people, but the images have one class.")
    if sizes.max() < 2:
        raise CannotFit("Learning from labels needs two training images of someone, not one each.")
    return person, sizes


def nearest(far: np.ndarray, k: int) -> np.ndarray:
    """The columns of the k smallest entries of each row: (m, k)."""
    return np.argpartition(far, k - 1, axis=1)[:, :k]


def as_matrix(values: np.ndarray, near: np.ndarray, n: int) -> csr_array:
    """The sparse (m, n) matrix with values[i, a] in row i, column near[i, a]."""
    m, k = near.shape
    return csr_array((values.ravel(), near.ravel(), np.arange(m + 1) * k), shape=(m, n))


def weights(
    gram: np.ndarray, cross: np.ndarray, squares: np.ndarray, near: np.ndarray, real: Any = True
) -> csr_array:
    """Weights (m, n), each row summing to one, that best rebuild m points from their neighbours.

    gram (n, n) holds the training images' inner products, cross (m, n) those of the points with
    them, squares (m,) the points' own. Only the neighbours near (m, k) marked `real` take part.
    """
    k = near.shape[1]
    real = np.broadcast_to(real, near.shape)
    dots = np.take_along_axis(cross, near, axis=1)
    C = gram[near[:, :, None], near[:, None]]  # becomes the Gram matrix of the differences
    C += squares[:, None, None] - dots[:, :, None] - dots[:, None]
    C *= real[:, :, None] & real[:, None]
    trace = np.trace(C, axis1=1, axis2=2)
    trace[trace <= 1e-12 * squares] = 1 + squares.max()  # twins: any weights do; make them equal
    C[:, range(k), range(k)] += 1e-3 * trace[:, None]
    w = np.linalg.solve(C, real[:, :, None].astype(float))[:, :, 0]
    return as_matrix(w / w.sum(axis=1, keepdims=True), near, len(gram))


class Learner(BaseEstimator):
    """A method that reads the labels only if it is `supervised`."""

    n_components: int | None
    supervised: bool

    def checked(self, X: Any, y: Any) -> tuple[np.ndarray, Any]:
        if self.supervised:
            return validate_data(self, X, y, dtype=float, ensure_min_samples=2)
        return validate_data(self, X, dtype=float, ensure_min_samples=2), None

    def dimension(self, y: Any, limit: int) -> int:
        usual = len(classmates(y)[1]) - 1 if self.supervised else 80
        return count(self.n_components) or min(usual, limit)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = self.supervised
        return tags


class Neighbourly(Learner):
    """What LLE, LPP and NPE share: a graph that joins each image to its nearest others."""

    n_neighbors: int | None
    usual_neighbours = 4

    def neighbours(self, gram: np.ndarray, y: Any) -> tuple[np.ndarray, np.ndarray]:
        """Each image's neighbours (n, k), and which are real: some people have too few images."""
        n, rows = len(gram), np.arange(len(gram))
        group, most, usual, others = np.zeros(n), n - 1, self.usual_neighbours, "training images"
        if self.supervised:
            group, sizes = classmates(y)
            most, usual, others = sizes.max() - 1, 20, "images of the same person"
        k = min(usual, most) if self.n_neighbors is None else self.n_neighbors
        if not isinstance(k, Integral) or not 1 <= k <= most:
            error = CannotFit if isinstance(k, Integral) and k > most else ValueError
            raise error(f"n_neighbors = {k!r}, but it must be from 1 to the {most} other {others}.")
        near, halves = np.empty((n, k), int), gram.diagonal() / 2
        for i in range(0, n, BLOCK):
            far = halves - gram[i : i + BLOCK]  # half the squared distance, less a row's constant
            np.fill_diagonal(far[:, i:], np.inf)
            if self.supervised:
                far[group[i : i + BLOCK, None] != group] = np.inf
            near[i : i + BLOCK] = nearest(far, int(k))
        real = (group[near] == group[:, None]) & (near != rows[:, None])
        alone = rows[~real.any(axis=1)]
        near[alone, 0], real[alone, 0] = alone, True  # rebuilt from itself, at no cost
        return near, real
