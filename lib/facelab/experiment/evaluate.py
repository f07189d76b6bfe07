"""Every method under every classifier on every split, as one table."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import count as counter
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.preprocessing import normalize
from sklearn.utils.validation import check_X_y
from threadpoolctl import ThreadpoolController
from tqdm.auto import tqdm

from ..classifiers.knn import KNN
from ..methods.eigen import count
from ..methods.pca import PCA
from ..shortcuts.naming import can_step, name_all
from ..shortcuts.recipe import Recipe
from ..shortcuts.sharing import prepared
from .splits import GivenSplit, RandomSplits

COLUMNS = ["method", "classifier", "n_train", "split", "k", "accuracy", "note"]
COLUMNS += ["splitter", "train_size", "test_size", "swept"]
DETAILS = ["test", "predicted", "fit_seconds", "predict_seconds"]
BLAS = ThreadpoolController()


def named(given: Any, role: str, needs: str) -> dict[str, Any]:
    """Estimators by name, from a dict, a list or just one. Each must have the method `needs`."""
    if not isinstance(given, Mapping):
        listed, given, seen = given if isinstance(given, list | tuple) else [given], {}, []
        for one in listed:  # ours and scikit-learn's PCA(40) print alike
            seen.append(name := "Raw pixels" if one is None else " ".join(str(one).split()))
            given[name + f" ({seen.count(name)})" * (name in given)] = one
    for one in given.values():
        if one is None and needs == "transform":
            continue
        if isinstance(one, type) or not hasattr(one, "get_params"):
            raise ValueError(
                f'{one!r} is not an estimator: write, say, {{"PCA": fl.PCA()}}. '
                "A class of your own must inherit from scikit-learn's BaseEstimator."
            )
        if not (hasattr(one, needs) or hasattr(type(one), needs)):  # some hide it until fitted
            raise ValueError(f"{one!r} has no {needs}, so it cannot be one of the {role}.")
    return dict(given)


def planned(splits: Any, X: np.ndarray, y: np.ndarray) -> list[dict[str, Any]]:
    """Each split's rows, and the columns that describe it."""
    plan, numbers = [], defaultdict[str, Any](counter)
    for splitter in splits if isinstance(splits, list | tuple) else [splits]:
        if isinstance(splitter, str | type) or not hasattr(splitter, "split"):
            raise ValueError(
                f"{splitter!r} is not a splitter: write, say, splits=fl.RandomSplits(5, repeats=20)"
                " for 5 training images of each person, drawn 20 times."
            )
        for train, test in splitter.split(X, y):
            if (people := len(np.unique(y[train]))) < 2:
                raise ValueError(
                    "Recognition needs two people, but the training set has one class."
                )
            n, name = getattr(splitter, "n_train", round(len(train) / people)), repr(splitter)
            n = f"{n[0]}-{n[1]}" if isinstance(n, tuple | list) else n
            about = {"n_train": n, "splitter": name, "split": next(numbers[name])}
            sizes = {"train_size": len(train), "test_size": len(test)}
            plan.append(about | sizes | {"train": train, "test": np.asarray(test)})
    return plan


def one_split(split: dict, y: np.ndarray, recipes: dict, options: tuple, *sources: Any) -> list:
    table, truth = [], y[split["test"]]
    for (method, recipe), X in zip(recipes.items(), sources):
        results = []
        for ks, rows in recipe.run(recipe.start(X, y, split)):
            own = len(rows.test.T) == len(X.T) and recipe.width or len(rows.test.T)
            own = getattr(rows.error, "k", None) if rows.error else own
            for classifier, k, guess, note, seconds in name_all(rows, ks, *options):
                row = {"method": method, "classifier": classifier, "k": k or own, "note": note}
                row["accuracy"] = np.nan if guess is None else np.mean(guess == truth)
                row |= {"swept": k is not None, **dict(zip(DETAILS[1:], [guess, *seconds]))}
                results.append(split | row)
        table += sorted(results, key=lambda row: row["k"] or 0)
    return table


def evaluate(
    faces: Any,
    methods: Any = None,
    classifiers: Any = None,
    splits: Any = None,
    ks: Iterable[int] | int | None = None,
    unit_length: bool = False,
    n_jobs: int | None = -1,
    details: bool = False,
) -> pd.DataFrame:
    """Test accuracy, with a row for each method, classifier, split and K.

    `faces` is a Faces or a pair (X, y). `methods` and `classifiers` map names to scikit-learn
    estimators, which see the training images only; a method of None is raw pixels. `splits` is
    a splitter or a list of them. `ks` replaces each method's n_components; None keeps its own.
    `unit_length` rescales before projecting and again after cutting to k. `details` adds each
    test image's prediction, and the seconds taken. What the data cannot support has no accuracy,
    and its reason in `note`.

    >>> fl.evaluate(faces, {"PCA": fl.PCA()}, {"SVM": fl.SVM()}, ks=[10, 50]).k.unique().tolist()
    [10, 50]
    """
    pair = (faces.X, faces.labels) if hasattr(faces, "labels") else faces
    if not isinstance(pair, tuple | list) or len(pair) != 2:
        raise ValueError(f"faces must be a Faces or a pair (X, y), not {type(faces).__name__}.")
    X, y = check_X_y(*pair, dtype=float)
    methods = named({"PCA": PCA()} if methods is None else methods, "methods", "transform")
    judges = named({"KNN": KNN()} if classifiers is None else classifiers, "classifiers", "predict")
    if splits is None:
        splits = GivenSplit(faces) if getattr(faces, "given_split", None) else RandomSplits(5)
    if ks is not None:
        ks = sorted({count(k) or 0 for k in (ks if isinstance(ks, Iterable) else [ks])})
    if not (methods and judges and (plan := planned(splits, X, y))) or ks == []:
        raise ValueError(
            "There is nothing to evaluate: methods, classifiers, splits or ks is empty."
        )
    recipes = {name: Recipe(method, ks, len(X)) for name, method in methods.items()}
    sources = prepared(recipes, judges, normalize(X) if unit_length else X, y, plan)
    options = judges, [name for name in judges if can_step(judges[name])], unit_length
    jobs = (delayed(one_split)(split, y, recipes, options, *sources) for split in plan)
    # One BLAS thread a split, for any n_jobs, so that the rounding never depends on it.
    with BLAS.limit(limits=1 if len(plan) > 1 else None, user_api="blas"):
        workers = Parallel(n_jobs if len(plan) > 1 else 1, prefer="threads", return_as="generator")
        bar: Any = {"total": len(plan), "unit": "split", "delay": 2, "leave": False}
        # tqdm's notebook bar does not read this variable by itself.
        results = tqdm(workers(jobs), **bar, disable=bool(os.environ.get("TQDM_DISABLE")))
        rows = [row for result in results for row in result]
    table = pd.DataFrame(rows, columns=COLUMNS + DETAILS * details)
    return table.astype({"k": "Int64"}) if table["k"].isna().any() else table
