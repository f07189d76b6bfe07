"""The work that all splits share: describing each image, and rows with fewer columns."""

from collections.abc import Hashable
from time import perf_counter
from typing import Any

import numpy as np
from sklearn.base import clone

from ..classifiers.base import inverse_lengths
from ..contract import Promise, promised
from ..methods.eigen import factor
from .recipe import size_parameter, steps_of


def identity(step: Any) -> tuple:
    """Equal for steps that do the same."""
    return type(step), *(
        v if isinstance(v, Hashable) else id(v) for v in step.get_params().values()
    )


def described(X: np.ndarray, steps: list, work: int) -> tuple[np.ndarray, float, int]:
    """X after the per-image steps, the seconds for an image, and the number of its features.

    If the fits will take many inner products (`work`), rows with the same ones and fewer columns.
    """
    start, parts = perf_counter(), 1
    for step in steps:
        X, parts = np.asarray(clone(step).fit_transform(X.copy())), getattr(step, "parts", 1)
    seconds, V = (perf_counter() - start) / len(X), X.reshape(len(X) * parts, -1)
    n, d = V.shape
    if work * parts**2 * (d - n) > n * n * (d + n) or (work and parts > 1 and d > n):
        # Edge maps are wide and in single precision, so they are widened a strip at a time.
        strips = [V] if V.dtype == float else np.array_split(V, 1 + d // 4000, axis=1)
        gram: Any = sum(A @ A.T for A in (np.asarray(strip, float) for strip in strips))
        # At unit length, or one huge row would make the others' detail look like rounding.
        scale = inverse_lengths(gram.diagonal())[:, None]
        gram *= scale
        gram *= scale.T
        F, order = factor(gram)
        V = F[np.argsort(order)]
        V /= scale
    return V.reshape(len(X), -1), seconds, X.shape[1]


def prepared(recipes: dict, judges: dict, X: np.ndarray, y: np.ndarray, plan: list) -> list:
    """Do once what all splits share, and return the rows that each recipe starts from."""
    sources, shared = [], {}
    work = len(recipes) * len(X) * sum(split["train_size"] for split in plan)
    judging = [step for judge in judges.values() for step in steps_of(judge, len(X))]
    for recipe in recipes.values():
        blind = all(Promise.PRODUCTS in promised(step) for step in recipe.rest + judging)
        if (key := (blind, *map(identity, recipe.once))) not in shared:
            shared[key] = described(X, recipe.once, work * blind)
        rows, recipe.seconds, d = shared[key]
        recipe.width = d if blind and not any(map(size_parameter, recipe.rest)) else None
        if not recipe.nested and len(recipe.ks) * len(plan) > len(plan) + 2:
            recipe.try_nesting(recipe.start(rows, y, max(plan, key=lambda s: s["train_size"])))
        sources.append(rows)
    return sources
