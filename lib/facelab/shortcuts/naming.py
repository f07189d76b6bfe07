"""Name one split's test images with each classifier, at each K."""

from collections.abc import Iterator
from time import perf_counter
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.preprocessing import normalize

from ..classifiers.base import ProductClassifier, Products
from ..contract import CannotFit, promised
from .recipe import Rows, excusing

MOST_PRODUCTS = 2**24  # with more, a classifier works through the test images in blocks


def can_step(classifier: Any) -> bool:
    """Whether calling `learn` and `scores` is the same as calling `fit` and `predict`."""
    own = (getattr(type(classifier), name, None) for name in ("fit", "predict"))
    return bool(promised(classifier)) and (*own,) == (
        ProductClassifier.fit,
        ProductClassifier.predict,
    )


def name_all(
    rows: Rows, ks: list[Any], classifiers: dict[str, Any], stepping: list[str], rescale: bool
) -> Iterator[tuple[str, Any, Any, str, np.ndarray]]:
    """Classifier, K, predicted labels (or None), note, and seconds to fit and to predict.

    Those in `stepping` share inner products, and go from one K to the next by adding to them.
    """
    people, person = np.unique(rows.labels, return_inverse=True)
    fits = len(rows.train) * max(len(rows.train), len(rows.test)) <= MOST_PRODUCTS
    models = {name: clone(classifiers[name]) for name in stepping if fits}
    products, warm = Products(any(model.needs_gram for model in models.values())), set()
    shared = rows.seconds
    for k in ks:
        now, start = rows.cut(k if k != ks[-1] else None), perf_counter()
        if models and not rows.error:
            gram, squares, cross, test_squares = products.grow(now.train, now.test, rescale)
            shared = shared + (perf_counter() - start) / 2
        for name, classifier in classifiers.items():
            try:
                if rows.error:
                    raise rows.error
                model, start = models[name] if name in models else clone(classifier), perf_counter()
                if name in models:
                    model.learn(gram, squares, person, name in warm)
                    warm.add(name)
                    middle = perf_counter()
                    guess = people[model.scores(cross, test_squares).argmax(axis=1)]
                else:
                    Z, new = map(normalize if rescale else np.copy, (now.train, now.test))
                    with excusing(model, now):
                        model.fit(Z, rows.labels)
                        middle, guess = perf_counter(), np.reshape(model.predict(new), len(new))
                yield name, k, guess, "", shared + np.diff([start, middle, perf_counter()])
            except CannotFit as error:
                warm.discard(name)
                yield name, k, None, str(error), np.full(2, np.nan)
