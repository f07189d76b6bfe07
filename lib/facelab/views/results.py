"""Pictures of the table that `evaluate` returns."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from ..data.faces import natural
from ..display.outputs import in_language
from .style import literal, palette

NAMES = {"k": "Components K", "n_train": "Training images per person"}


def accuracy(
    results: pd.DataFrame,
    by: str = "method",
    ax: Axes | None = None,
    x: str = "k",
    legend: bool = True,
    **plot: Any,
) -> Axes:
    """Mean accuracy against `x`, with a band of one sd, for each method or classifier.

    What has no K, such as raw pixels, is a level line. A K that some split missed is not drawn.
    """
    ax = ax or plt.subplots(figsize=(4.6, 2.6))[1]
    # One curve must not average over different methods or classifiers.
    keys = [by] + [k for k in ("method", "classifier", "n_train") if k not in (by, x)]
    columns = {key: results[key].to_numpy() for key in [*keys, "accuracy", "swept"]}
    places, values = pd.factorize(results[x], sort=True)
    varying = [columns[key] for key in keys if key == by or len(set(columns[key])) > 1]
    names = np.array([", ".join(map(str, parts)) for parts in zip(*varying)])
    reached = ~np.isnan(columns["accuracy"]) & (places >= 0)
    for name, colour in palette(names.tolist()).items():
        own = names == name
        at, shares = places[own], 100 * columns["accuracy"][own]
        level = x == "k" and not columns["swept"][own].any() and columns["swept"].any()
        shown = np.unique(places[reached & (columns["swept"] if level else own)])
        if not len(shown):
            continue
        runs = [shares if level else shares[at == place] for place in shown]
        mean, sd = np.array([(run.mean(), run.std(ddof=int(len(run) > 1))) for run in runs]).T
        xs = np.array(values.tolist())[shown]
        style: Any = {
            "color": colour,
            "marker": "" if level and len(xs) > 1 else "o",
            "markersize": 3,
        }
        (line,) = ax.plot(xs, mean, label=literal(name), **style | plot)
        if sd.any():
            ax.fill_between(xs, mean - sd, mean + sd, color=line.get_color(), alpha=0.15, lw=0)
    ax.set(xlabel=in_language(NAMES.get(x, x)), ylabel=in_language("Accuracy (%)"))
    if isinstance(locator := ax.xaxis.get_major_locator(), MaxNLocator):
        locator.set_params(integer=True, steps=[1, 2, 5, 10])
    if legend and len(set(names)) > 1:
        ax.legend(loc="lower right")
    return ax


def confusion(true: Any, predicted: Any, ax: Axes | None = None, **imshow: Any) -> Axes:
    """A row for each true person, showing the share of their images that got each name."""
    counts = pd.crosstab(np.asarray(true), np.asarray(predicted), normalize="index")
    people = sorted({*counts.index, *counts.columns}, key=lambda name: natural(str(name)))
    shares = 100 * counts.reindex(index=people, columns=people, fill_value=0)
    at = range(0, len(people), -(-len(people) // 40))  # as many names as can be read
    names = [str(people[i]) for i in at]
    names = [literal(name if len(name) <= 24 else f"{name[:13]}…{name[-10:]}") for name in names]
    longest = max(map(len, names))
    side = max(2.4, 0.1 * len(at)) + 0.055 * longest
    ax = ax or plt.subplots(figsize=(side + 0.9, side + 0.2))[1]
    scale: Any = {"cmap": "Blues", "vmin": 0, "vmax": 100}
    image = ax.imshow(shares, **scale | imshow)
    size = min(8, 0.9 * 72 * ax.bbox.height / ax.figure.dpi / len(at))
    ax.set_xticks(at, names, size=size, rotation=90 * (longest * len(at) > 30))
    ax.set_yticks(at, names, size=size)
    ax.tick_params(length=2)
    ax.set(xlabel=in_language("Named as"), ylabel=in_language("True person"))
    ax.figure.colorbar(image, ax=ax, shrink=0.7, label=in_language("Share of the row (%)"))
    return ax
