"""The linear support vector machine, one against one (Cortes and Vapnik, 1995)."""

from itertools import combinations
from typing import Any

import numpy as np
from scipy.special import softmax

from ..contract import CannotFit, Promise
from .base import ProductClassifier


def solve_qp(gram: np.ndarray, y: np.ndarray, C: float) -> np.ndarray:
    """The multipliers alpha (n,) of one pair's dual, by cvxopt. y (n,) is +1 or -1."""
    from cvxopt import matrix, solvers, spmatrix

    n = len(y)
    gram = gram - gram.mean(axis=0) - gram.mean(axis=1, keepdims=True) + gram.mean()
    scale = gram.diagonal().mean() or 1.0  # the solver's tolerances assume numbers near 1
    # 0 <= alpha <= C, with the upper bound written alpha / C <= 1 for the same reason.
    G = spmatrix([-1.0] * n + [1 / (C * scale)] * n, range(2 * n), [*range(n)] * 2)
    P, h = np.outer(y, y) * gram / scale, np.r_[np.zeros(n), np.ones(n)]
    options = {"show_progress": False, "abstol": 1e-10, "reltol": 1e-10, **solvers.options}
    answer = solvers.qp(
        matrix(P), matrix(-np.ones(n)), G, matrix(h), matrix(y[None]), matrix(0.0), options=options
    )
    if answer["status"] != "optimal":
        raise CannotFit(f"The SVM's quadratic programme did not converge. Try a C below {C:g}.")
    return np.array(answer["x"]).ravel() / scale


class SVM(ProductClassifier):
    """One machine for each pair of people, and a vote; a tie goes to the first class.

    `solver` is "smo" (quick) or "qp" (cvxopt), for the same dual. `coef_` (pairs, d) and
    `intercept_` (pairs,) list the pairs (0, 1), (0, 2), ...; a positive score means the first.

    >>> fl.SVM().fit(faces.X[::2], faces.labels[::2]).predict(faces.X[1::10])[:3].tolist()
    [1, 2, 3]
    """

    promises = Promise.PRODUCTS

    def __init__(self, C: float = 1000, solver: str = "smo") -> None:
        self.C = C
        self.solver = solver

    def learn(self, gram: Any, squares: np.ndarray, person: np.ndarray, warm: bool = False) -> None:
        from ..solvers import smo

        if self.solver not in ("smo", "qp"):
            raise ValueError(f'solver must be "smo" or "qp", not {self.solver!r}.')
        if not 0 < self.C < np.inf:
            raise ValueError(f"C must be a positive number, not {self.C!r}.")
        if not warm:
            self.order_ = np.argsort(person, kind="stable")
            self.starts_ = np.r_[0, np.cumsum(np.bincount(person))]
            # beta_[b, i] is y alpha for image i, in the machine that sets its person against b.
            self.beta_ = np.zeros((len(self.starts_) - 1, len(person)))
        if self.solver == "qp":
            for a, b, first, second in self._pairs():
                both, y = np.r_[first, second], np.repeat([1.0, -1.0], [len(first), len(second)])
                beta = y * solve_qp(gram[np.ix_(both, both)], y, self.C)
                self.beta_[b, first], self.beta_[a, second] = np.split(beta, [len(first)])
        self.bias_ = smo.solve_pairs(
            gram, self.order_, self.starts_, self.beta_, float(self.C), self.solver == "smo"
        )
        if np.isnan(self.bias_).any():
            raise CannotFit(f"The SVM's dual did not converge. Try a C below {self.C:g}.")

    def scores(self, cross: np.ndarray, squares: np.ndarray) -> np.ndarray:
        from ..solvers import smo

        machines = self.order_, self.starts_, self.beta_, self.bias_
        blocks = (cross[i : i + 256] for i in range(0, len(cross), 256))  # each stays in the cache
        return np.concatenate([smo.vote(block, *machines).T for block in blocks])

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each vote behind the winner quarters a share: plain shares would all be near 1 / c."""
        return softmax(np.log(4) * self.in_blocks(self.scores, X), axis=1)

    def _pairs(self) -> list[tuple[int, int, np.ndarray, np.ndarray]]:
        rows = np.split(self.order_, self.starts_[1:-1])
        return [(a, b, rows[a], rows[b]) for a, b in combinations(range(len(rows)), 2)]

    @property
    def coef_(self) -> np.ndarray:
        beta, A = self.beta_, self.train_
        return np.array([beta[b, i] @ A[i] + beta[a, j] @ A[j] for a, b, i, j in self._pairs()])

    @property
    def intercept_(self) -> np.ndarray:
        return self.bias_[np.triu_indices(len(self.bias_), 1)] - self.coef_ @ self.origin_
