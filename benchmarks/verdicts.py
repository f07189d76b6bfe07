"""How often Comparison names a winner between two methods that are equally good."""

import numpy as np
import pandas as pd
from scipy.stats import ttest_rel

import facelab as fl

rng = np.random.default_rng(1)


def trial(people, each, train, noise, shared):
    """1-NN on two sets of 20 features, of a fresh set of people. They have `shared` in common."""
    size = noise * rng.lognormal(0, 0.2, (people, each, 1))
    X = rng.normal(size=(people, 1, 40)) + size * rng.normal(size=(people, each, 40))
    X, y = X.reshape(-1, 40), np.repeat(range(people), each)
    splits = list(fl.RandomSplits(train, seed=rng.integers(2**32)).split(X, y))
    about = {"splitter": "", "n_train": train, "split": range(len(splits))}
    about |= {"train_size": people * train, "test_size": people * (each - train)}
    sides = []
    for Z in X[:, :20], X[:, 20 - shared : 40 - shared]:
        far = (Z * Z).sum(axis=1) - 2 * Z @ Z.T
        right = [np.mean(y[a][far[b][:, a].argmin(axis=1)] == y[b]) for a, b in splits]
        sides.append(pd.DataFrame(about | {"accuracy": right}))
    return fl.Comparison(*sides).p < 0.05, ttest_rel(*(s.accuracy for s in sides)).pvalue < 0.05


if __name__ == "__main__":
    print("| People | Training images | Comparison | Plain t test |\n|--:|--:|--:|--:|")
    for people, each in (20, 10), (10, 30):
        for train in 1, 2, 5, 8:
            kinds = [(0.7, 0), (1.1, 0), (1.0, 16)] * 150
            ours, plain = np.mean([trial(people, each, train, *kind) for kind in kinds], axis=0)
            print(f"| {people} | {train} of {each} | {ours:.1%} | {plain:.0%} |")
