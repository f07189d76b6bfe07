"""One split: project the images, then classify them at each K from shared inner products."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.base import clone

from ..classifiers.base import inverse_lengths, squared_lengths
from ..classifiers.knn import KNN
from ..classifiers.src import SRC
from ..classifiers.svm import SVM
from ..methods.eigen import EPS, RankError, check_rank, spectrum
from ..methods.graph import LDA, LPP, NPE
from ..methods.invariant import InvariantPCA
from ..methods.lle import LLE
from ..methods.pca import PCA, how_many, scatter_spectrum

# Matched by exact type: a subclass may have changed what these shortcuts assume.
ON_PRODUCTS = (KNN, SVM, SRC)
NESTED = (PCA, LDA, LPP, NPE, LLE, InvariantPCA)  # their first K columns are the fit for K
Pair = tuple[np.ndarray, np.ndarray]
Result = tuple[str, int | None, float, str]  # classifier, k, accuracy, note


def unit(X: np.ndarray) -> np.ndarray:
    return X * inverse_lengths(squared_lengths(X))[:, None]


def size_parameter(method: Any) -> str | None:
    """The name under which a transformer, or the last such step of a pipeline, takes its K."""
    names = [name for name in method.get_params() if name.split("__")[-1] == "n_components"]
    return "n_components" if "n_components" in names else names[-1] if names else None


class Trial:
    """X (N, d) and y (N,) under one split. `shared` is X X', if it is worth having."""

    def __init__(
        self, X: np.ndarray, y: np.ndarray, shared: Any, split: Pair, judges: dict, rescale: bool
    ) -> None:
        self.X, self.y, self.shared, self.judges, self.rescale = X, y, shared, judges, rescale
        self.train, self.test = split
        self.people, self.person = np.unique(y[self.train], return_inverse=True)
        self.ours = all(type(judge) in ON_PRODUCTS for judge in judges.values())

    @cached_property
    def pixels(self) -> Pair:
        return self.X[self.train], self.X[self.test]

    @cached_property
    def products(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Training by training, test by training, and the test images' squared lengths."""
        if self.shared is None:
            A, B = self.pixels
            return A @ A.T, B @ A.T, squared_lengths(B)
        gram, cross = (self.shared[rows].take(self.train, 1) for rows in (self.train, self.test))
        return gram, cross, self.shared.diagonal()[self.test]

    def principal(self, k: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
        """Training and test scores, eigenvalues and their total: at least k of them, if any."""
        if len(self.train) > self.X.shape[1]:  # then the covariance is the smaller matrix
            mean = self.pixels[0].mean(axis=0)
            A, B = (rows - mean for rows in self.pixels)
            mu, U, total = scatter_spectrum(A, mean, k)
            return A @ U, B @ U, mu, total
        gram, cross, _ = self.products
        mean = gram.mean(axis=0)  # each image's product with the training mean
        centred = gram - mean - (mean - mean.mean())[:, None]
        mu, V = spectrum(centred, k, noise=16 * EPS * np.trace(gram))
        cross = cross - mean - (cross.mean(axis=1) - mean.mean())[:, None]
        return V * np.sqrt(mu), cross @ (V / np.sqrt(mu)), mu, np.trace(centred)

    @cached_property
    def span(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
        return self.principal(None)

    def project(self, method: Any, k: int | None) -> Pair:
        """Training and test coordinates from a fresh copy of `method`, fitted for k."""
        model, y, n = clone(method), self.y[self.train], len(self.train)
        if k is not None:
            model.set_params(**{str(size_parameter(model)): k})
        if self.ours:
            if type(model) is LLE:
                return model.embed(self.products[0], y), model.place(*self.products[1:])
            if type(model) is PCA:
                few = isinstance(model.n_components, int) and 0 < model.n_components < n / 4
                Z, Z_test, mu, total = self.principal(model.n_components) if few else self.span
                k = how_many(model.n_components, mu, total, n)
                return Z[:, :k], Z_test[:, :k]
            if type(model) in (LDA, LPP, NPE):
                Z, Z_test, mu, _ = self.span
                check_rank(None, len(mu), n)
                U = model.directions(Z, y)
                return Z @ U, Z_test @ U
        # Fresh rows, since someone else's transformer may write to them.
        Z, Z_test = model.fit_transform(self.X[self.train], y), model.transform(self.X[self.test])
        Z, Z_test = np.asarray(Z, dtype=float), np.asarray(Z_test, dtype=float)
        if not (np.isfinite(Z).all() and np.isfinite(Z_test).all()):
            raise ValueError("The method returned NaN or infinite coordinates.")
        return Z, Z_test

    def run(self, method: Any, ks: list[int] | None) -> Iterator[Result]:
        if method is None:
            d = self.X.shape[1]
            if self.ours and self.shared is not None:
                gram, cross, squares = self.products
                yield from self.judge({}, d, None, (gram, cross, gram.diagonal(), squares))
            else:
                yield from self.sweep(*self.pixels, [d])
            return
        todo: list[Any] = list(ks) if ks and size_parameter(method) else [None]
        while todo:  # from the largest K down: a nested method is fitted once
            k = todo.pop()
            try:
                Z, Z_test = self.project(method, k)
            except RankError as error:
                yield from self.failed(k or error.k, error)
                while type(method) in NESTED and todo and todo[-1] > error.limit:
                    k = todo.pop()
                    yield from self.failed(k, RankError(k, error.limit, error.reason))
            except Exception as error:  # one method's failure must not cost the whole table
                yield from self.failed(k, error)
            else:
                cuts, todo = (todo, []) if type(method) in NESTED else ([], todo)
                yield from self.sweep(Z, Z_test, [*cuts, Z.shape[1]])

    def failed(self, k: int | None, error: Exception, names: Any = None) -> list[Result]:
        return [(name, k, np.nan, str(error) or repr(error)) for name in names or self.judges]

    def sweep(self, Z: np.ndarray, Z_test: np.ndarray, ks: list[int]) -> Iterator[Result]:
        """Going from one K to the next adds only the new columns' products."""
        ours = [judge for judge in self.judges.values() if type(judge) in ON_PRODUCTS]
        gram = np.zeros((len(Z), len(Z))) if any(judge.needs_gram for judge in ours) else None
        cross = np.zeros((len(Z_test), len(Z) if ours else 0))
        squares, test_squares, models = np.zeros(len(Z)), np.zeros(len(Z_test)), dict[str, Any]()
        for done, k in zip([0, *ks], ks):
            A, B = Z[:, done:k], Z_test[:, done:k]
            squares += squared_lengths(A)
            test_squares += squared_lengths(B)
            if ours:
                cross += B @ A.T
            if gram is not None:
                gram += A @ A.T.copy()  # the copy avoids a symmetric routine that is slower here
            products = gram, cross, squares, test_squares
            yield from self.judge(models, k, (Z[:, :k], Z_test[:, :k]), products)

    def judge(self, models: dict, k: int, coordinates: Any, products: tuple) -> Iterator[Result]:
        """Each classifier's accuracy. `models` carries the fitted ones on to the next K."""
        gram, cross, squares, test_squares = products
        if self.rescale and cross.size:
            a, b = inverse_lengths(squares), inverse_lengths(test_squares)
            gram = None if gram is None else gram * a * a[:, None]
            cross, squares, test_squares = (
                cross * a * b[:, None],
                squares * a**2,
                test_squares * b**2,
            )
        for name, judge in self.judges.items():
            try:
                if type(judge) in ON_PRODUCTS:
                    warm = name in models
                    model = models.pop(name) if warm else clone(judge)
                    model.learn(gram, squares, self.person, warm)
                    guess, models[name] = self.people[model.decide(cross, test_squares)], model
                else:
                    Z, Z_test = map(unit if self.rescale else np.copy, coordinates)
                    guess = clone(judge).fit(Z, self.y[self.train]).predict(Z_test)
                yield name, k, float(np.mean(guess == self.y[self.test])), ""
            except Exception as error:
                yield from self.failed(k, error, [name])
