"""The SVM's compiled loops: SMO (Platt, 1998; Fan, Chen and Lin, 2005), the bias and the vote.

In terms of beta = y alpha, the dual minimises beta'K beta / 2 - y'beta, with sum(beta) = 0 and
each beta between `low` and `low + C`, where `low` is 0 or -C. Its downhill slope is g = y - K beta.
"""

import numpy as np
from numba import njit

TOLERANCE = 1e-3  # on the KKT conditions, in units of the margin, as in LIBSVM
TIE = 1e-9  # near-ties go to the first image, so that rounding does not choose the path
MOST_ROUNDS, MOST_FREE, FAR = 10_000, 200, 1e300
compiled = njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract"})
Array = np.ndarray


@compiled
def newton(K: Array, C: float, g: Array, free: Array, f: int, M: Array) -> Array:
    """The best moves of the betas in free[: f + 1]. The last keeps their sum, so it has no row."""
    last, d = free[f], M[f]
    for a in range(f):
        i = free[a]
        for b in range(a + 1):
            M[b, a] = K[i, free[b]] - K[i, last] - K[last, free[b]] + K[last, last]
        M[a, a] += 1e-12 * (K[i, i] + K[last, last] + 1 / C)
        d[a] = g[i] - g[last]
    for a in range(f):  # elimination by hand: it compiles, and runs, sooner than np.linalg.solve
        M[a, a] = inverse = 1 / M[a, a]
        for b in range(a + 1, f):
            times = M[a, b] * inverse
            d[b] -= times * d[a]
            for t in range(np.uint64(b), np.uint64(f)):
                M[b, t] -= times * M[a, t]
    d[f] = 0
    for a in range(f - 1, -1, -1):
        value = d[a]
        for b in range(a + 1, f):
            value -= M[a, b] * d[b]
        d[a] = value * M[a, a]
        d[f] -= d[a]
    return d


@compiled
def leap(
    K: Array, low: Array, C: float, beta: Array, g: Array, n: int, free: Array, M: Array
) -> None:
    """Move all the free multipliers at once to their best values, fixing any that meets a bound.

    From the last K's answer this is often all it takes. And where two people overlap, some
    directions are almost flat, and trades in twos only crawl.
    """
    while True:
        f = 0
        for t in range(n):
            free[f] = t
            f += (low[t] < beta[t]) & (beta[t] < low[t] + C)
        if not 1 < f <= MOST_FREE:
            return
        d, step, stops, bound = newton(K, C, g, free, f - 1, M), 1.0, -1, 0.0
        for a in range(f):
            wall = low[free[a]] + C * (d[a] > 0)
            if abs(wall - beta[free[a]]) < step * abs(d[a]):
                step, stops, bound = (wall - beta[free[a]]) / d[a], a, wall
        for a in range(f):
            beta[free[a]] += step * d[a]
            for t in range(n):
                g[t] -= step * d[a] * K[free[a], t]
        if stops < 0:
            return
        beta[free[stops]] = bound


@compiled
def descend(K: Array, low: Array, C: float, beta: Array, g: Array, n: int, trades: int) -> bool:
    """Trade between two multipliers at a time. True once no trade helps."""
    for _ in range(trades):
        i, top, bottom = 0, -FAR, FAR
        for t in range(n):
            rising = g[t] - FAR * (beta[t] >= low[t] + C)  # arithmetic, as branches are slow here
            i += (t - i) * (rising > top + TIE)
            top, bottom = max(top, rising), min(bottom, g[t] + FAR * (beta[t] <= low[t]))
        if top - bottom < TOLERANCE:
            return True
        j, best = 0, 0.0
        for t in range(n):  # the partner that lowers the objective most
            slope = max(top - g[t], 0.0) * (beta[t] > low[t])
            gain = slope * slope / max(K[i, i] + K[t, t] - 2 * K[i, t], 1e-12)
            j, best = j + (t - j) * (gain > best * (1 + TIE)), max(best, gain)
        step = (g[i] - g[j]) / max(K[i, i] + K[j, j] - 2 * K[i, j], 1e-12)
        step = min(step, low[i] + C - beta[i], beta[j] - low[j])
        beta[i], beta[j] = min(beta[i] + step, low[i] + C), max(beta[j] - step, low[j])
        for t in range(n):
            g[t] -= step * (K[i, t] - K[j, t])
    return False


@compiled
def bias(low: Array, C: float, beta: Array, g: Array, n: int) -> float:
    """b from the free support vectors, where g = b; with none, the middle of what KKT allows."""
    slack = 0.0
    for t in range(n):
        slack = max(slack, 1e-6 * abs(beta[t]))
    total, weight, top, bottom = 0.0, 0.0, -FAR, FAR
    for t in range(n):
        above, below = beta[t] - low[t], low[t] + C - beta[t]
        if min(above, below) > slack:  # weighted, since those barely free are the least exact
            total, weight = total + min(above, below) * g[t], weight + min(above, below)
        elif above < below:
            top = max(top, g[t])
        else:
            bottom = min(bottom, g[t])
    return total / weight if weight > 0 else (top + bottom) / 2


@compiled
def solve_pairs(
    gram: Array, order: Array, starts: Array, betas: Array, C: float, smo: bool
) -> Array:
    """Every pair's bias (c, c), after improving betas (c, n) in place if `smo`. NaN on failure.

    Person a's images are order[starts[a]:starts[a + 1]].
    """
    c = len(starts) - 1
    most = min(2 * max([starts[a + 1] - starts[a] for a in range(c)]), len(order))
    K, rows, free = np.empty((most, most)), np.empty(most, np.uint64), np.empty(most, np.uint64)
    M = np.empty((min(most, MOST_FREE), min(most, MOST_FREE)))
    low, beta, g = np.empty(most), np.empty(most), np.empty(most)
    biases = np.zeros((c, c))
    for a in range(c):
        for b in range(a + 1, c):
            first = starts[a + 1] - starts[a]
            n = first + starts[b + 1] - starts[b]
            for t in range(n):
                rows[t] = order[starts[a] + t if t < first else starts[b] + t - first]
                low[t], beta[t] = (0.0, betas[b, rows[t]]) if t < first else (-C, betas[a, rows[t]])
            for s in range(n):
                slope = 1.0 if s < first else -1.0
                for t in range(n):
                    K[s, t] = gram[rows[s], rows[t]]
                    slope -= K[s, t] * beta[t]
                g[s] = slope
            for rounds in range(MOST_ROUNDS * smo):
                leap(K, low, C, beta, g, n, free, M)
                if descend(K, low, C, beta, g, n, 2 + min(2 + rounds, 32) * n // 8):
                    break
                if rounds == MOST_ROUNDS - 1:
                    biases[a, b] = np.nan
                    return biases
            biases[a, b] = bias(low, C, beta, g, n)
            for t in range(n):
                betas[b if t < first else a, rows[t]] = beta[t]
    return biases


@compiled
def vote(cross: Array, order: Array, starts: Array, betas: Array, biases: Array) -> Array:
    """The votes (c, m) that each person wins for each test image, from products (m, n)."""
    c, m = len(starts) - 1, len(cross)
    products = np.ascontiguousarray(cross.T)
    votes, score = np.zeros((c, m), np.int32), np.empty(m)
    rows, w = np.zeros(len(order) + 3, np.uint64), np.zeros(len(order) + 3)
    for a in range(c):
        for b in range(a + 1, c):
            n = 0  # the support vectors, which are added four at a time to spare the stores
            for own, other in ((a, b), (b, a)):
                for s in range(starts[own], starts[own + 1]):
                    rows[n], w[n] = order[s], betas[other, order[s]]
                    n += w[n] != 0
            w[n] = w[n + 1] = w[n + 2] = 0
            score[:] = biases[a, b]
            for s in range(0, n, 4):
                h, i, j, k = rows[s], rows[s + 1], rows[s + 2], rows[s + 3]
                p, q, u, v = w[s], w[s + 1], w[s + 2], w[s + 3]
                for t in range(m):
                    score[t] += (
                        p * products[h, t]
                        + q * products[i, t]
                        + u * products[j, t]
                        + v * products[k, t]
                    )
            for t in range(m):
                votes[a, t] += score[t] > 0
            for t in range(m):
                votes[b, t] += score[t] <= 0
    return votes
