"""The lasso, exactly, by an active-set method on inner products (after Lawson and Hanson, 1974).

With the atoms in use and their signs fixed, the best x solves L L'x = A'y - penalty sign, where L
is the Cholesky factor of their Gram matrix, and `half` holds L'x. An atom leaves when its sign
would change. It joins while its pull, its product with the residual, is above the penalty.
"""

import numpy as np
from numba import njit

from ..contract import CannotFit

compiled = njit(cache=True, nogil=True, error_model="numpy", fastmath=True)
Array = np.ndarray


@compiled
def strongest(pull: Array, bar: float, most: int, pool: Array) -> int:
    """Put up to `most` atoms whose pull reaches `bar` in `pool`, strongest first. How many?"""
    count = 0
    for j in range(len(pull)):
        pool[count] = j
        count += abs(pull[j]) >= bar
    for t in range(min(count, most)):
        best, top = t, 0.0
        for u in range(t, count):
            if abs(pull[pool[u]]) > top:
                best, top = u, abs(pull[pool[u]])
        pool[best], pool[t] = pool[t], pool[best]
    return min(count, most)


@compiled
def forward(L: Array, gram: Array, active: Array, size: int, pool: Array, t: int, W: Array) -> None:
    """The rows W (4, size) that four atoms of the pool would add to L. One takes nearly as long."""
    for i in range(size):
        row = gram[active[i]]
        p, q, r, s = row[pool[t]], row[pool[t + 1]], row[pool[t + 2]], row[pool[t + 3]]
        for j in range(i):
            p, q = p - L[i, j] * W[0, j], q - L[i, j] * W[1, j]
            r, s = r - L[i, j] * W[2, j], s - L[i, j] * W[3, j]
        W[0, i], W[1, i], W[2, i], W[3, i] = p / L[i, i], q / L[i, i], r / L[i, i], s / L[i, i]


@compiled
def remove(L: Array, half: Array, gone: int, size: int) -> None:
    """Delete a row of L, and rotate columns until it is triangular again."""
    for i in range(gone, size - 1):
        for j in range(i + 2):
            L[i, j] = L[i + 1, j]
    for j in range(np.uint64(gone), np.uint64(size - 1)):  # unsigned indices are the quicker
        k = j + np.uint64(1)
        length = np.sqrt(L[j, j] ** 2 + L[j, k] ** 2)
        cos, sin = L[j, j] / length, L[j, k] / length
        half[j], half[k] = cos * half[j] + sin * half[k], cos * half[k] - sin * half[j]
        for i in range(j, np.uint64(size - 1)):
            L[i, j], L[i, k] = cos * L[i, j] + sin * L[i, k], cos * L[i, k] - sin * L[i, j]


@compiled
def settle(L: Array, half: Array, active: Array, sign: Array, x: Array, size: int) -> int:
    """Move x to the best for these signs, dropping each atom that reaches zero. The new size."""
    best = np.empty(size)
    while True:
        for i in range(size):
            best[i] = half[i]
        for i in range(size - 1, -1, -1):
            best[i] = value = best[i] * (1 / L[i, i])
            for j in range(i):
                best[j] -= value * L[i, j]
        step, gone = 1.0, -1
        for i in range(size):
            if best[i] * sign[i] < 0 and x[i] / (x[i] - best[i]) < step:
                step, gone = x[i] / (x[i] - best[i]), i
        for i in range(size):
            x[i] += step * (best[i] - x[i])
        if gone < 0:
            return size
        remove(L, half, gone, size)
        size -= 1
        for i in range(gone, size):
            active[i], sign[i], x[i] = active[i + 1], sign[i + 1], x[i + 1]


@compiled
def solve(gram: Array, cross: Array, penalty: float, L: Array, answer: Array) -> bool:
    """Fill in the answer (n,) for one A'y (n,)."""
    n, size = len(cross), 0
    active, pool, x = np.zeros(n + 4, np.uint64), np.zeros(n + 4, np.uint64), np.zeros(n + 4)
    pull, sign, half, W = np.empty(n), np.empty(n), np.empty(n), np.empty((4, n))
    for _ in range(50 * n):
        x[size] = x[size + 1] = x[size + 2] = top = 0.0
        for j in range(n):
            pull[j] = cross[j]
        for i in range(0, size, 4):  # four atoms a pass, since storing costs as much as adding
            p, q, r, s = active[i], active[i + 1], active[i + 2], active[i + 3]
            xp, xq, xr, xs = x[i], x[i + 1], x[i + 2], x[i + 3]
            for j in range(n):
                pull[j] -= xp * gram[p, j] + xq * gram[q, j] + xr * gram[r, j] + xs * gram[s, j]
        for i in range(size):
            pull[active[i]] = 0
        for j in range(n):
            top = max(top, abs(pull[j]))
        if top <= penalty + 1e-13:
            for i in range(size):
                answer[active[i]] = x[i]
            return True
        for t in range(strongest(pull, 0.7 * penalty + 0.3 * top, 4 + size // 8 * 4, pool)):
            if t % 4 == 0:
                forward(L, gram, active, known := size, pool, t, W)
            atom, w = pool[t], W[t % 4]
            for i in range(known, size):  # those that have joined since
                value = gram[atom, active[i]]
                for j in range(i):
                    value -= L[i, j] * w[j]
                w[i] = value / L[i, i]
            new, left, side = gram[atom, atom], cross[atom], np.sign(pull[atom])
            for i in range(size):
                L[size, i], new, left = w[i], new - w[i] ** 2, left - w[i] * half[i]
            if t and (2 * side * left < penalty + abs(pull[atom]) or new < 1e-9):
                continue  # the stronger ones have taken over most of its pull
            # A mixture of the atoms in use gets a tiny pivot, and so drives one of them out.
            L[size, size] = np.sqrt(max(new, 1e-15))
            half[size] = (left - side * penalty) / L[size, size]
            active[size], sign[size], x[size], size = atom, side, 0, size + 1
            if new < 1e-9:
                break
        size = settle(L, half, active, sign, x, size)
    return False


@compiled
def lasso(gram: Array, cross: Array, penalty: float) -> Array:
    """The x (m, n) that minimise |y - Ax|^2 / 2 + penalty |x|_1, from A'A and each A'y (m, n)."""
    m, n = cross.shape
    X, L = np.zeros((m, n)), np.empty((n, n))
    for i in range(m):
        if not solve(gram, cross[i], penalty, L, X[i]):
            raise CannotFit("The l1 problem did not converge. Try a larger penalty.")
    return X


@compiled
def rebuilt(gram: Array, person: Array, X: Array, cross: Array) -> Array:
    """|y|^2 - |y - Ax|^2 = x'(2 A'y - A'A x), when only one person's part of x is kept: (m, c)."""
    gains, last = np.zeros((len(X), max(person) + 1)), np.empty(max(person) + 1, np.int64)
    before = np.empty(len(person), np.int64)  # chains each person's atoms in use
    for row in range(len(X)):
        last[:] = -1
        for i in range(len(person)):
            if X[row, i]:
                j = before[i] = last[person[i]]
                last[person[i]], pull = i, 2 * cross[row, i] - X[row, i] * gram[i, i]
                while j >= 0:
                    pull, j = pull - 2 * X[row, j] * gram[i, j], before[j]
                gains[row, person[i]] += X[row, i] * pull
    return gains
