"""A method as a list of steps, each fitted no more often than it must be."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice, takewhile
from time import perf_counter
from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.pipeline import Pipeline
from sklearn.utils import check_array

from ..contract import CannotFit, Promise, behaves_as, promised
from ..methods.eigen import RankError
from ..methods.neighbours import classmates
from ..methods.pca import Projection


@dataclass(frozen=True)
class Rows:
    """One split's images, some way through a method, and the seconds spent on each side so far."""

    train: np.ndarray
    test: np.ndarray
    labels: np.ndarray  # of the training rows
    seconds: np.ndarray
    error: CannotFit | None = None

    def cut(self, k: int | None) -> "Rows":
        return replace(self, train=self.train[:, :k], test=self.test[:, :k])


def steps_of(method: Any, n: int) -> list[Any]:
    if method is None or method == "passthrough":
        return []
    if behaves_as(method, Pipeline):
        return [step for _, part in method.steps for step in steps_of(part, n)]
    return method.stages(n) if Promise.STAGED in promised(method) else [method]


def size_parameter(step: Any) -> str | None:
    """The name under which a step takes its K."""
    names = [name for name in step.get_params() if name.split("__")[-1] == "n_components"]
    return "n_components" if "n_components" in names else names[-1] if names else None


def check_sizes(model: Any, rows: Rows) -> None:
    """Raise if a model that failed, or gave too few columns, asks for more than the rows hold."""
    (n, d), k = rows.train.shape, getattr(model, "n_components", None)
    limit = min(d, (len(set(rows.labels)) if is_classifier(model) else n) - 1)
    if isinstance(model, LinearDiscriminantAnalysis):
        classmates(rows.labels)
    if isinstance(k, int) and k > limit:
        raise RankError(k, limit, f"these {n} training images give it only {limit} directions")
    if isinstance(near := getattr(model, "n_neighbors", None), int) and near >= n:
        raise CannotFit(f"n_neighbors = {near}, but there are only {n} training images.")


@contextmanager
def excusing(model: Any, rows: Rows) -> Iterator[None]:
    """scikit-learn has one exception for a bug and for too few data: the sizes tell them apart."""
    try:
        yield
    except ValueError as error:
        if not isinstance(error, CannotFit):
            check_sizes(model, rows)
        raise


def is_plain_projection(model: Any) -> bool:
    names = "transform", "fit_transform"
    return all(getattr(type(model), name, None) is getattr(Projection, name) for name in names)


def through(steps: list[Any], rows: Rows) -> Rows:
    """Fit a fresh copy of each step to the training rows, and transform both sides."""
    for model in map(clone, [] if rows.error else steps):
        ours = promised(model) and is_plain_projection(model)
        try:
            with excusing(model, rows):
                start = perf_counter()
                if ours:  # the rows need no second check
                    train = model.fit(rows.train, rows.labels)._project(rows.train)
                    middle, test = perf_counter(), model._project(rows.test)
                else:  # someone else's step may write to its input
                    train = model.fit_transform(np.copy(rows.train), rows.labels)
                    middle, test = perf_counter(), model.transform(np.copy(rows.test))
            seconds = rows.seconds + np.diff([start, middle, perf_counter()])
            if not ours:
                train, test = (check_array(Z, dtype=float, estimator=model) for Z in (train, test))
            if isinstance(k := getattr(model, "n_components", None), int) and len(train.T) < k:
                check_sizes(model, rows)
        except CannotFit as error:
            return replace(rows, error=error)
        rows = Rows(train, test, rows.labels, seconds)
    return rows


class Recipe:
    """`once` runs on all images, `head` once a split, `sized` takes K, and `tail` follows it."""

    def __init__(self, method: Any, ks: list[int] | None, n: int) -> None:
        steps = steps_of(method, n)
        sized = [i for i, step in enumerate(steps) if size_parameter(step)]
        at = sized[-1] if ks and sized else len(steps)
        self.once = list(takewhile(lambda step: Promise.PER_IMAGE in promised(step), steps[:at]))
        self.head, self.sized, self.tail = (
            steps[len(self.once) : at],
            steps[at:][:1],
            steps[at + 1 :],
        )
        self.rest, self.ks = steps[len(self.once) :], ks or []
        self.nested = all(Promise.NESTED in promised(step) for step in self.sized)
        self.seconds = 0.0  # what `once` takes for an image
        self.width: int | None = None  # the true dimension, if the rows have fewer columns

    def start(self, X: np.ndarray, y: np.ndarray, split: dict) -> Rows:
        A, B = X[split["train"]], X[split["test"]]
        return Rows(A, B, y[split["train"]], self.seconds * np.array([len(A), len(B)]))

    def fits(self, rows: Rows) -> Iterator[tuple[int, Rows]]:
        """The step that takes K, fitted from the largest K down."""
        rows, fitted = through(self.head, rows), None
        for k in reversed(self.ks):
            error = fitted and not rows.error and fitted.error
            if isinstance(error, RankError) and k > error.limit:  # no need to try again
                fitted = replace(rows, error=RankError(k, error.limit, error.reason))
            else:
                step = clone(self.sized[0]).set_params(**{str(size_parameter(self.sized[0])): k})
                fitted = through([step], rows)
            yield k, fitted

    def try_nesting(self, rows: Rows) -> None:
        """Fit at two K: if the smaller answer begins the larger, one fit a split will do."""
        two = list(islice(((k, fit.test) for k, fit in self.fits(rows) if not fit.error), 2))
        if len(two) == 2 and all(Z.shape[1] == k for k, Z in two):
            (_, large), (k, small) = two
            self.nested = bool((abs(large[:, :k] - small) <= 1e-8 * abs(small).max(axis=0)).all())

    def run(self, rows: Rows) -> Iterator[tuple[list[Any], Rows]]:
        """Pairs (ks, coordinates). All but the last of those K take only the first columns."""
        if not self.sized:
            yield [None], through(self.head, rows)
            return
        for k, fitted in self.fits(rows):
            if not self.nested or fitted.error:
                yield [k], through(self.tail, fitted)
                continue
            ks = self.ks[: self.ks.index(k) + 1]
            if self.tail:
                yield from (([k], through(self.tail, fitted.cut(k))) for k in ks)
            else:
                yield ks, fitted
            return
