"""The SVM's compiled loops: SMO (Platt, 1998; Fan, Chen and Lin, 2005), the bias and the vote.

In terms of beta = y alpha, the dual minimises beta'K beta / 2 - y'beta, with sum(beta) = 0 and
each beta between `low` and `low + C`, where `low` is 0 or -C. Its downhill slope is g = y - K beta.
"""

import numpy as np
from numba import njit

TOLERANCE = 1e-3  # on the KKT conditions, in units of the margin, as in LIBSVM
MOST_STEPS = 10_000_000
compiled = njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract"})


@compiled
def descend(
    K: np.ndarray, low: np.ndarray, C: float, beta: np.ndarray, g: np.ndarray, n: int
) -> bool:
    """Trade between two multipliers at a time until no trade helps. Updates beta and g."""
    for _ in range(MOST_STEPS):
        i, top, bottom = 0, -np.inf, np.inf
        for t in range(n):
            rising = g[t] if beta[t] < low[t] + C else -np.inf
            i, top = (t, rising) if rising > top else (i, top)
            bottom = min(bottom, g[t] if beta[t] > low[t] else np.inf)
        if top - bottom < TOLERANCE:
            return True
        j, best = 0, 0.0
        for t in range(n):  # the partner that lowers the objective most
            slope = max(top - g[t], 0.0) if beta[t] > low[t] else 0.0
            gain = slope * slope / max(K[i, i] + K[t, t] - 2 * K[i, t], 1e-12)
            j, best = (t, gain) if gain > best else (j, best)
        step = (top - g[j]) / max(K[i, i] + K[j, j] - 2 * K[i, j], 1e-12)
        step = min(step, low[i] + C - beta[i], beta[j] - low[j])
        beta[i], beta[j] = min(beta[i] + step, low[i] + C), max(beta[j] - step, low[j])
        for t in range(n):
            g[t] -= step * (K[i, t] - K[j, t])
    return False


@compiled
def bias(low: np.ndarray, C: float, beta: np.ndarray, g: np.ndarray, n: int) -> float:
    """b from the free support vectors, where g = b; with none, the middle of what KKT allows."""
    slack = 0.0
    for t in range(n):
        slack = max(slack, 1e-6 * abs(beta[t]))
    total, weight, top, bottom = 0.0, 0.0, -np.inf, np.inf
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
    gram: np.ndarray, order: np.ndarray, starts: np.ndarray, betas: np.ndarray, C: float, smo: bool
) -> np.ndarray:
    """Every pair's bias (c, c), after improving betas (c, n) in place if `smo`. NaN on failure.

    Person a's images are order[starts[a]:starts[a + 1]].
    """
    c = len(starts) - 1
    most = min(2 * max([starts[a + 1] - starts[a] for a in range(c)]), len(order))
    K, rows = np.empty((most, most)), np.empty(most, np.uint64)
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
            if smo and not descend(K, low, C, beta, g, n):
                biases[a, b] = np.nan
                return biases
            biases[a, b] = bias(low, C, beta, g, n)
            for t in range(n):
                betas[b if t < first else a, rows[t]] = beta[t]
    return biases


@compiled
def vote(
    cross: np.ndarray, order: np.ndarray, starts: np.ndarray, betas: np.ndarray, biases: np.ndarray
) -> np.ndarray:
    """The votes (c, m) that each person wins for each test image, from products (m, n)."""
    c, m = len(starts) - 1, len(cross)
    products = np.ascontiguousarray(cross.T)
    votes, score = np.zeros((c, m), np.int32), np.empty(m)
    for a in range(c):
        for b in range(a + 1, c):
            for t in range(m):
                score[t] = biases[a, b]
            for own, other in ((a, b), (b, a)):
                for s in range(starts[own], starts[own + 1]):
                    i = order[s]
                    beta = betas[other, i]
                    if beta != 0:
                        for t in range(m):
                            score[t] += beta * products[i, t]
            for t in range(m):
                votes[a, t] += score[t] > 0
            for t in range(m):
                votes[b, t] += score[t] <= 0
    return votes
