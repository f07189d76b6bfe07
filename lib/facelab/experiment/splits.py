"""Ways to divide each person's images into training and test, as scikit-learn splitters.

Of pixel-identical images only the first takes part, so that none is tested against itself.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from ..data.faces import originals

Indices = tuple[np.ndarray, np.ndarray]
Count = int | float | tuple[int, int]


def by_person(X: Any, y: Any) -> dict[Any, np.ndarray]:
    """The row numbers of each person's distinct images."""
    if y is None:
        raise ValueError("A split by person needs the labels: call split(X, y).")
    y = np.asarray(y)
    keep = np.arange(len(y))
    if np.ndim(X) == 2 and (first := originals(np.asarray(X))).any():  # else X is a placeholder
        keep = keep[first == keep]
    people, person = np.unique(y[keep], return_inverse=True)
    rows = np.split(keep[np.argsort(person, kind="stable")], np.cumsum(np.bincount(person))[:-1])
    return dict(zip(people.tolist(), rows))


def bounds(n_train: Count, person: Any, has: int) -> tuple[int, int]:
    """The fewest and the most training images for a person who has `has`."""
    if isinstance(n_train, float) and 0 < n_train < 1:
        n_train = max(1, min(has - 1, int(n_train * has + 0.5)))
    pair = tuple(n_train) if isinstance(n_train, tuple | list) else (n_train, n_train)
    if (
        len(pair) != 2
        or not all(isinstance(n, Integral) for n in pair)
        or not 1 <= pair[0] <= pair[1]
    ):
        raise ValueError(
            f"n_train must be a count such as 5, a range such as (5, 7) or a share such as 0.6, "
            f"not {n_train!r}."
        )
    if pair[1] >= has:
        raise ValueError(
            f"n_train = {n_train} leaves nothing to test: person {person} has only {has} "
            f"distinct image{'s' * (has > 1)}. Train on fewer, or leave that person out."
        )
    return int(pair[0]), int(pair[1])


def joined(parts: list[Indices]) -> Indices:
    train, test = (np.sort(np.concatenate(side)) for side in zip(*parts))
    return train, test


class Splitter:
    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return getattr(self, "repeats", 1)


@dataclass(frozen=True)
class FirstSplit(Splitter):
    """Each person's first `n_train` images train, or that share of them; the rest test."""

    n_train: int | float

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[Indices]:
        if isinstance(self.n_train, tuple | list):
            raise ValueError("A range of train counts is drawn at random: use RandomSplits.")
        people = by_person(X, y).items()
        cuts = [(rows, bounds(self.n_train, who, len(rows))[0]) for who, rows in people]
        yield joined([(rows[:n], rows[n:]) for rows, n in cuts])


@dataclass(frozen=True)
class RandomSplits(Splitter):
    """`repeats` draws of `n_train` images a person: a count, a share, or a range such as (5, 7)."""

    n_train: Count
    repeats: int = 20
    seed: int = 0

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[Indices]:
        if not isinstance(self.repeats, Integral) or self.repeats < 1:
            raise ValueError(f"repeats must be a whole number, 1 or more, not {self.repeats!r}.")
        people = by_person(X, y)
        low, high = np.array([bounds(self.n_train, p, len(rows)) for p, rows in people.items()]).T
        rng = np.random.default_rng(self.seed)
        for _ in range(self.repeats):
            cuts = zip(map(rng.permutation, people.values()), rng.integers(low, high + 1))
            yield joined([(rows[:n], rows[n:]) for rows, n in cuts])


@dataclass(frozen=True)
class OddEvenSplit(Splitter):
    """Each person's 1st, 3rd, 5th, ... images train, and the 2nd, 4th, ... test."""

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[Indices]:
        parts = []
        for who, rows in by_person(X, y).items():
            bounds(1, who, len(rows))
            place = np.searchsorted(np.flatnonzero(np.asarray(y) == who), rows)  # copies count
            parts.append((rows[place % 2 == 0], rows[place % 2 == 1]))
        yield joined(parts)


@dataclass(frozen=True, eq=False)
class GivenSplit(Splitter):
    """The split that came with a data set, exactly as it came."""

    faces: Any

    def split(self, X: Any = None, y: Any = None, groups: Any = None) -> Iterator[Indices]:
        if self.faces.given_split is None:
            raise ValueError(f"{self.faces.name} came with no split. Choose another kind of split.")
        yield self.faces.given_split
