"""Accuracy curves from the table that `evaluate` returns."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from .canvas import Panel, Picture
from .plots import curves

NAMES = {"k": "Components K", "n_train": "Training images per person"}


def summary(results: pd.DataFrame, by: str, keys: list[str]) -> list[pd.DataFrame]:
    """Mean and sd over the splits, in %. Raw pixels have no K, so they stand at every K."""
    raw = results.method.str.startswith("Raw")
    if not raw.all():
        levels = results[raw].drop(columns="k").merge(results[~raw].k.drop_duplicates(), "cross")
        results = pd.concat([results[~raw], levels], ignore_index=True)
    groups = (100 * results.accuracy).groupby([results[key] for key in [*keys, by]])
    tables = groups.mean(skipna=False), groups.std(skipna=False)
    return [t.unstack()[results[by].unique()].rename_axis(index=NAMES) for t in tables]


def accuracy(results: pd.DataFrame, by: str = "method", **options: Any) -> Panel:
    """Mean accuracy ± sd against K, with a curve for each method or classifier."""
    mean, sd = summary(results, by, ["k"])
    return curves(mean, sd, ylabel="Accuracy (%)", **options)


def slices(results: pd.DataFrame, by: str = "method") -> Callable[[int, int], Picture]:
    """For sliders: a function that draws accuracy against K at one train count, and the reverse."""
    mean, sd = summary(results, by, ["n_train", "k"])
    axes: Any = {"ylabel": "Accuracy (%)", "ylim": (np.nanmin(mean - sd.fillna(0)) - 2, 101)}
    most_count, most_k = (1.04 * mean.index.unique(level).max() for level in (0, 1))

    def picture(count: int, K: int) -> Picture:
        at_count, at_k = (mean.loc[count], sd.loc[count]), (mean.xs(K, level=1), sd.xs(K, level=1))
        return (
            curves(*at_count, K, f"Training on {count} each", xlim=(0, most_k), **axes),
            curves(*at_k, count, f"K = {K}", xlim=(0, most_count), **axes),
        )

    return picture
