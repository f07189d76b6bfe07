"""Test a student's own PCA, by comparing it with the right answer and the usual wrong ones."""

import dis
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

K = 3
UNANSWERED, NOTHING = "Not answered yet.", "It returns nothing: end with return, not with print."
SWAPPED = "Rows and columns are swapped: "
UNKNOWN = "These are not the principal components. Check that each u satisfies S u = lambda u."


@dataclass(frozen=True, repr=False)
class Verdict:
    """Truthy when the function is right; prints as the diagnosis."""

    right: bool
    message: str

    def __bool__(self) -> bool:
        return self.right

    def __repr__(self) -> str:
        return self.message


def untouched(function: Callable) -> bool:
    """Whether this is still a stub, which reads no variable."""
    return not any("FAST" in op.opname or "GLOBAL" in op.opname for op in dis.Bytecode(function))


def axes(M: np.ndarray) -> np.ndarray:
    return np.linalg.svd(M, full_matrices=False)[2]


def diagnose(U: np.ndarray, X: np.ndarray) -> str:
    """What is wrong with components U for data X, or "" if nothing is."""
    n, d = X.shape
    A, by_row = X - X.mean(axis=0), X - X.mean(axis=1, keepdims=True)
    if U.shape in ((K, n), (n, K)):
        V = U if len(U) == K else U.T
        V = V / np.linalg.norm(V, axis=1, keepdims=True)
        if np.allclose(np.abs(V @ axes(by_row.T).T).max(axis=1), 1):
            return SWAPPED + "each row of X is a sample, but you took each column for one."
        if len(U) == n and not np.allclose(np.linalg.norm(U, axis=0), 1):
            return "These look like the scores A u. Return the components u, of shape (k, d)."
        return (
            "The Gram eigenvectors v are not mapped back: a component is A.T @ v, at unit length."
        )
    if U.shape == (d, K):
        return SWAPPED + "return one component a row, in shape (k, d)."
    if U.shape != (K, d):
        return f"For X of shape {X.shape} and k = {K} the shape must be {(K, d)}, not {U.shape}."
    lengths = np.linalg.norm(U, axis=1)
    V, true = U / lengths[:, None], axes(A)[: n - 1]

    def among(rows: np.ndarray) -> np.ndarray:
        return np.abs(V @ rows.T).max(axis=1) > 1 - 1e-6

    if np.allclose(np.abs(np.sum(V * true[:K], axis=1)), 1, rtol=0, atol=1e-6):
        unit = np.allclose(lengths, 1, atol=1e-4)
        return "" if unit else "The directions are right but not unit length: divide by the norm."
    if np.sum(among(true[-K:]) | (np.linalg.norm(V @ A.T, axis=1) < 1e-6)) >= K - 1:
        return "You kept the smallest eigenvalues. eigh sorts them upwards: take the last k."
    if among(true).all():
        return "The components are in the wrong order: sort by eigenvalue, largest first."
    if among(axes(X)).all() or among(axes(by_row)).all() or among(axes(X - X.mean())).all():
        return "The data is not centred: subtract the mean row, X.mean(axis=0), first."
    if among(axes(A / A.std(axis=0))).all():
        return "The data is standardised. Pixels share one unit: centre them, but do not divide."
    if any(np.allclose(abs(V[:, o]), abs(true.T[r])) for o, r in transposed(len(true), d)):
        return SWAPPED + "the eigenvectors are the columns of what eigh returns, not its rows."
    return UNKNOWN


def transposed(rank: int, d: int) -> list[tuple[slice, slice]]:
    """The ways to cut k rows from a full eigenvector matrix, sorted either way."""
    ends = slice(K), slice(-K, None), slice(None, -K - 1, -1)
    orders = slice(None), slice(None, None, -1)
    return [(order, end) for order in orders for end in ends] if rank == d else []


def check_pca(function: Callable[[np.ndarray, int], Any]) -> Verdict:
    """Try function(X, k), which should return the (k, d) leading components. Signs are ignored."""
    rng = np.random.default_rng(0)
    faults, samples = [], []
    for n, d in (12, 30), (40, 8):  # fewer samples than columns, and more
        X = rng.normal(size=(n, d)) @ rng.normal(size=(d, d)) * rng.uniform(1, 4, d)
        samples.append(X + rng.uniform(20, 60, d))
    # eig sorts most eigenvalues by luck, but not those of uncorrelated columns.
    samples.append(axes((X - X.mean(axis=0)).T).T * [9, 30, 20, 1, 5, 14, 2, 3])
    for X in samples:
        with np.errstate(all="ignore"):
            try:
                U = function(X.copy(), K)
                if U is None:
                    return Verdict(False, UNANSWERED if untouched(function) else NOTHING)
                faults.append(diagnose(np.real(U).astype(float), X))
            except Exception as error:
                faults.append(f"On X of shape {X.shape} it failed with {error!r}.")
    # The last case tells mistakes apart poorly, so it speaks only if the others find nothing.
    faults = sorted(filter(None, faults[:2] if any(faults[:2]) else faults), key=UNKNOWN.__eq__)
    return Verdict(not faults, faults[0] if faults else "Correct.")
