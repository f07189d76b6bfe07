"""The lasso, exactly, by homotopy on inner products (Osborne, Presnell and Turlach, 2000).

As the penalty falls from where x = 0, the solution moves in straight lines, bending only where an
atom joins or leaves. L is the Cholesky factor of the Gram matrix of the atoms in use.
"""

import numpy as np
from numba import njit

from ..contract import CannotFit

compiled = njit(cache=True, nogil=True, error_model="numpy", fastmath=True)
NEVER = 1e300


@compiled
def forward(L: np.ndarray, v: np.ndarray, start: int, size: int) -> None:
    """Overwrite v with the solution of L u = v, of which the first `start` entries are known."""
    for i in range(start, size):
        total = v[i]
        for j in range(i):
            total -= L[i, j] * v[j]
        v[i] = total / L[i, i]


@compiled
def remove(L: np.ndarray, gone: int, size: int) -> None:
    """Delete a row of L, and rotate columns until it is triangular again."""
    for i in range(gone, size - 1):
        for j in range(i + 2):
            L[i, j] = L[i + 1, j]
    for j in range(gone, size - 1):
        length = np.sqrt(L[j, j] ** 2 + L[j, j + 1] ** 2)
        cos, sin = L[j, j] / length, L[j, j + 1] / length
        for i in range(j, size - 1):
            L[i, j], L[i, j + 1] = (
                cos * L[i, j] + sin * L[i, j + 1],
                cos * L[i, j + 1] - sin * L[i, j],
            )


@compiled
def follow(gram: np.ndarray, c: np.ndarray, penalty: float, L: np.ndarray, x: np.ndarray) -> bool:
    """Fill x (n,). c (n,) starts as A'y and stays each atom's product with the residual."""
    n = len(c)
    active, barred = np.zeros(n + 3, np.uint64), np.zeros(n)
    sign, half, d = np.empty(n), np.empty(n), np.empty(n + 3)
    slope, wait = np.empty(n), np.empty(n)
    size, joins = 0, int(np.argmax(np.abs(c)))
    level = abs(c[joins])
    for _ in range(50 * n):
        if level <= penalty:
            return True
        if joins >= 0:
            row = L[size]
            for i in range(size):
                row[i] = gram[joins, active[i]]
            forward(L, row, 0, size)
            new = gram[joins, joins]
            for i in range(size):
                new -= row[i] ** 2
            barred[joins] = NEVER
            if new > 1e-12:  # else it is a mixture of the atoms in use, and adds nothing
                row[size], active[size] = np.sqrt(new), joins
                sign[size] = half[size] = np.sign(c[joins])
                size += 1
                forward(L, half, size - 1, size)
        for i in range(size):  # the direction d solves L L' d = sign
            d[i] = half[i]
        for i in range(size - 1, -1, -1):
            d[i] = value = d[i] / L[i, i]
            for j in range(i):
                d[j] -= value * L[i, j]
        slope[:], d[size : size + 3] = 0, 0
        for i in range(0, size, 4):  # four atoms a pass, since storing costs as much as adding
            p, q, r, s = active[i], active[i + 1], active[i + 2], active[i + 3]
            dp, dq, dr, ds = d[i], d[i + 1], d[i + 2], d[i + 3]
            for j in range(n):
                slope[j] += dp * gram[p, j] + dq * gram[q, j] + dr * gram[r, j] + ds * gram[s, j]
        for j in range(n):  # how far the level can fall before atom j's product reaches it
            up = (level - c[j]) / (1 - slope[j]) if slope[j] < 1 - 1e-11 else NEVER
            down = (level + c[j]) / (1 + slope[j]) if slope[j] > 1e-11 - 1 else NEVER
            wait[j] = min(up, down) + barred[j]
        step, joins, leaves = level - penalty, -1, -1
        for j in range(n):
            if wait[j] < step:
                step, joins = wait[j], j
        for i in range(size):
            if d[i] * sign[i] < 0 and -x[active[i]] / d[i] < step:
                step, joins, leaves = -x[active[i]] / d[i], -1, i
        for i in range(size):
            x[active[i]] += step * d[i]
        for j in range(n):
            c[j] -= step * slope[j]
        level = penalty if joins < 0 and leaves < 0 else level - step
        if leaves >= 0:
            x[active[leaves]], barred[:] = 0, 0
            remove(L, leaves, size)
            size -= 1
            for i in range(size):
                active[i], sign[i] = active[i + (i >= leaves)], sign[i + (i >= leaves)]
                barred[active[i]] = NEVER
                if i >= leaves:
                    half[i] = sign[i]
            forward(L, half, leaves, size)
    return False


@compiled
def lasso(gram: np.ndarray, cross: np.ndarray, penalty: float) -> np.ndarray:
    """The x (m, n) that minimise |y - Ax|^2 / 2 + penalty |x|_1, from A'A and each A'y (m, n)."""
    m, n = cross.shape
    X, L = np.zeros((m, n)), np.empty((n, n))
    for i in range(m):
        if not follow(gram, cross[i].copy(), penalty, L, X[i]):
            raise CannotFit("The l1 problem did not converge. Try a larger penalty.")
    return X
