"""Nearest neighbours."""

from collections.abc import Iterator
from numbers import Integral
from typing import Any

import numpy as np

from ..contract import CannotFit, Promise
from ..solvers.shortlist import shortlists
from .base import ProductClassifier, inverse_lengths, squared_lengths


class KNN(ProductClassifier):
    """The commonest person among the nearest training images; a tie goes to the first class.

    >>> fl.KNN().fit(faces.X[::2], faces.labels[::2]).predict(faces.X[1::10])[:3].tolist()
    [1, 2, 3]
    """

    promises = Promise.PRODUCTS
    needs_gram = False
    squares_: np.ndarray
    person_: np.ndarray

    def __init__(self, n_neighbors: int = 1, metric: str = "euclidean") -> None:
        self.n_neighbors = n_neighbors
        self.metric = metric

    def origin(self, X: np.ndarray) -> np.ndarray:
        return super().origin(X) * (self.metric == "euclidean")  # angles depend on the origin

    def learn(self, gram: Any, squares: np.ndarray, person: np.ndarray, warm: bool = False) -> None:
        if self.metric not in ("euclidean", "cosine"):
            raise ValueError(f'metric must be "euclidean" or "cosine", not {self.metric!r}.')
        k, n = self.n_neighbors, len(person)
        if not isinstance(k, Integral) or k < 1:
            raise ValueError(f"n_neighbors must be a whole number, 1 or more, not {k!r}.")
        if k > n:
            raise CannotFit(f"n_neighbors = {k}, but there are only {n} training images.")
        self.squares_, self.person_ = squares, person

    def compared(self, blocks: list[np.ndarray]) -> Iterator[tuple]:
        A, k = self.train_, self.n_neighbors
        if len(blocks) < 4 or len(A) < 4000 + 1000 * k:  # a shortlist would save no time
            return super().compared(blocks)
        lists = shortlists(A, (B - self.origin_ for B in blocks), k, self.metric == "euclidean")
        return ((B @ A[among].T, squared_lengths(B), among) for B, among in lists)

    def scores(self, cross: np.ndarray, squares: np.ndarray, among: Any = ...) -> np.ndarray:
        own, person = self.squares_[among], self.person_[among]
        cosine, rows = self.metric == "cosine", np.arange(len(cross))
        # |x - a|^2 = |x|^2 - 2 (x.a - |a|^2 / 2), and |x|^2 is the same for every a.
        closeness = cross * inverse_lengths(own) if cosine else cross - own / 2
        votes = np.zeros((len(cross), self.person_.max() + 1), dtype=np.int32)
        for _ in range(self.n_neighbors):
            # Of images that are equally near but for rounding, the first.
            best = closeness.argmax(axis=1)
            rounding = 1e-13 * (np.sqrt(squares) if cosine else squares + own[best])
            nearest = (closeness >= (closeness[rows, best] - rounding)[:, None]).argmax(axis=1)
            votes[rows, person[nearest]] += 1
            closeness[rows, nearest] = -np.inf
        return votes
