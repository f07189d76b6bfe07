"""Every method under every classifier on every split, as one table."""

import os
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.utils.validation import check_X_y
from threadpoolctl import ThreadpoolController
from tqdm.auto import tqdm

from ..classifiers.knn import KNN
from ..methods.eigen import count
from ..methods.pca import PCA
from .splits import RandomSplits
from .trial import Trial, unit

COLUMNS = ["method", "classifier", "n_train", "split", "k", "accuracy", "note"]
BLAS = ThreadpoolController()


def train_count(splitter: Any, y_train: np.ndarray) -> Any:
    """What the n_train column says: the splitter's own setting, else the mean per person."""
    n = getattr(splitter, "n_train", round(len(y_train) / len(set(y_train))))
    return f"{n[0]}-{n[1]}" if isinstance(n, tuple | list) else n


def one_split(
    X: np.ndarray, y: np.ndarray, shared: Any, split: tuple, methods: dict, ks: Any, *options: Any
) -> list[tuple]:
    trial = Trial(X, y, shared, split, *options)
    return [
        (name, *result)
        for name, method in methods.items()
        for result in sorted(trial.run(method, ks), key=lambda result: result[1] or 0)
    ]


def evaluate(
    faces: Any,
    methods: dict[str, Any] | None = None,
    classifiers: dict[str, Any] | None = None,
    splits: Any = None,
    ks: Iterable[int] | None = None,
    unit_length: bool = False,
    n_jobs: int | None = -1,
) -> pd.DataFrame:
    """Test accuracy, a row per result: method, classifier, n_train, split, k, accuracy, note.

    `faces` is a Faces or a pair (X, y). `methods` and `classifiers` map names to scikit-learn
    estimators, which see the training images only; a method of None is raw pixels. `splits` is
    a splitter or a list of them. `ks` replaces each method's n_components; None keeps its own.
    `unit_length` rescales before projecting and again after cutting to k. What cannot run has
    no accuracy, and its reason in `note`.
    """
    X, y = check_X_y(*(faces if isinstance(faces, tuple) else (faces.X, faces.labels)), dtype=float)
    methods = {"PCA": PCA()} if methods is None else methods
    classifiers = {"KNN": KNN()} if classifiers is None else classifiers
    splits = RandomSplits(5) if splits is None else splits
    ks = None if ks is None else sorted({count(k) or 0 for k in ks})
    if not (methods and classifiers) or ks == []:
        raise ValueError("There is nothing to evaluate: methods, classifiers or ks is empty.")
    plan = [
        (train_count(splitter, y[train]), number, (np.asarray(train), np.asarray(test)))
        for splitter in (splits if isinstance(splits, list | tuple) else [splits])
        for number, (train, test) in enumerate(splitter.split(X, y))
    ]
    if any(len(set(y[train])) < 2 for *_, (train, _) in plan):
        raise ValueError("Recognition needs two people, but the training set has one class.")
    X = unit(X) if unit_length else X
    # All the products at once, when the splits would otherwise compute more than that.
    needed = sum(len(train) for *_, (train, _) in plan if len(train) <= X.shape[1])
    shared = X @ X.T if 1.5 * needed > len(X) and len(X) <= 4 * X.shape[1] else None
    jobs = (
        delayed(one_split)(X, y, shared, split, methods, ks, classifiers, unit_length)
        for *_, split in plan
    )
    # One BLAS thread a split, for any n_jobs, so that the rounding never depends on it.
    with BLAS.limit(limits=1 if len(plan) > 1 else None, user_api="blas"):
        workers = Parallel(n_jobs if len(plan) > 1 else 1, prefer="threads", return_as="generator")
        bar: Any = {"total": len(plan), "unit": "split", "delay": 2, "leave": False}
        # tqdm's notebook bar does not read this variable by itself.
        results = list(tqdm(workers(jobs), **bar, disable=bool(os.environ.get("TQDM_DISABLE"))))
    rows = [
        (method, classifier, n_train, number, *outcome)
        for (n_train, number, _), result in zip(plan, results)
        for method, classifier, *outcome in result
    ]
    table = pd.DataFrame(rows, columns=COLUMNS)
    return table.astype({"k": "Int64"}) if table["k"].isna().any() else table
