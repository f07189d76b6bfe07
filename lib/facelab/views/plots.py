"""General plots of arrays and tables. Extra keywords (xlabel, ylim, ...) go to `Axes.set`."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.collections import PolyCollection
from matplotlib.lines import Line2D

from .canvas import Panel

# Okabe and Ito's colours, which colour-blind readers can tell apart, with a wine for their yellow.
PALETTE = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#882255"]
BLUE, RED, GREEN, PINK, ORANGE, SKY, BLACK, WINE = PALETTE
GREY = "#888888"
METHODS = {"Raw": GREY, "PCA": BLUE, "1-NN": BLUE, "SVM": RED, "SRC": WINE, "LDA": GREEN}
METHODS |= {"LLE": ORANGE, "LPP": SKY, "NPE": PINK, "InvariantPCA": BLACK}
WIDE: Any = {"ratio": 1.35, "tallest": 2.3, "stretch": 1.6}


def styles(names: Iterable[Any]) -> dict[str, dict[str, Any]]:
    """A method's colour follows the first word of its name; its variants differ in dashes."""
    colours = {str(name): METHODS.get(str(name).split(" ")[0].rstrip(",")) for name in names}
    spare = [colour for colour in PALETTE if colour not in colours.values()] or PALETTE
    chosen: dict[str, dict[str, Any]] = {}
    for name, colour in colours.items():
        if colour is None:
            colour, spare = spare[0], [*spare[1:], spare[0]]
        used = sum(style["color"] == colour for style in chosen.values())
        chosen[name] = {"color": colour, "linestyle": ["-", "--", ":", "-."][used % 4]}
    return chosen


def curves(table: Any, band: Any = None, mark: Any = None, title: str = "", **axes: Any) -> Panel:
    """A line per column against the index, ± `band`, with a rule at x = `mark`."""
    table = pd.DataFrame(table)
    x, lines = table.index.to_numpy(), styles(table.columns)
    values = table.to_numpy(dtype=float).T
    widths = 0 * values if band is None else np.nan_to_num(band.to_numpy(dtype=float).T)

    def draw(ax: Any) -> None:
        for y, width, style in zip(values, widths, lines.values()):
            level = len(y) > 1 and np.ptp(y) == 0
            ax.plot(x, y, marker="" if level or len(x) > 20 else "o", markersize=3, **style)
            if width.any():
                edge = np.c_[np.r_[x, x[::-1]], np.r_[y - width, (y + width)[::-1]]]
                shape = [edge[np.isfinite(edge[:, 1])]]
                ax.add_collection(PolyCollection(shape, color=style["color"], alpha=0.15, lw=0))
        if mark is not None:
            ax.axvline(mark, color=BLACK, linewidth=0.8, linestyle=":")

    axes = {"xlabel": table.index.name or "", "whole": x.dtype.kind == "i"} | axes
    return Panel(draw, axes, lines if len(lines) > 1 else {}, title, **WIDE)


def points(xy: Any, labels: Any = None, shade: Any = None, title: str = "", **axes: Any) -> Panel:
    """Points (n, 2) or (n, 3), with a colour and shape per label, or shaded by a number each."""
    xy = np.asarray(xy)
    labels = np.full(len(xy), "") if labels is None else np.asarray(labels).astype(str)
    size = axes.pop("size", 5.0 if len(xy) <= 100 else 3.0)
    colour = axes.pop("colour", None)
    groups = {
        name: {
            "color": colour or PALETTE[i % 8],
            "marker": "os^Dv"[i % 5],
            "linestyle": "",
            "ms": size,
        }
        for i, name in enumerate(dict.fromkeys(labels.tolist()))
    }

    def draw(ax: Any) -> None:
        if shade is not None:
            ax.scatter(*xy.T, c=shade, cmap="viridis", s=size**2, linewidths=0, zorder=2)
            return
        for name, style in groups.items():
            ax.plot(*xy[labels == name].T, alpha=0.85, markeredgewidth=0, **style)

    legend = groups if axes.pop("legend", 1 < len(groups) <= 10) else {}
    if xy.shape[1] == 3:
        axes |= {"projection": "3d", "xticks": [], "yticks": [], "zticks": []}
        return Panel(draw, axes, legend, title, ratio=1.0, margins=(0.05, 0.15, 0.25, 0.05))
    if axes.get("bare"):
        return Panel(draw, axes, legend, title, ratio=1.15, margins=(0.1, 0.05, 0.1, 0.05))
    return Panel(draw, axes, legend, title, ratio=1.15)


def segments(start: Any, end: Any, colour: str = GREY, width: float = 0.7) -> Panel:
    """Straight lines from each start (n, 2) to its end, to add to another panel."""
    # One line with gaps is many times quicker to draw than a collection of lines.
    x, y = np.stack(np.broadcast_arrays(start, end, np.nan), axis=-2).reshape(-1, 2).T
    return Panel(lambda ax: ax.add_artist(Line2D(x, y, color=colour, lw=width, zorder=1)), {})


def bars(values: Any, groups: Any = None, error: Any = None, title: str = "", **axes: Any) -> Panel:
    """A named bar for each entry of a Series or dict, or an upright one for each of an array.

    `groups` gives each bar's entry in the legend, and `error` its whisker.
    """
    named = isinstance(values, pd.Series | dict)
    names, values = [str(name) for name in pd.Series(values).index], pd.Series(values).to_numpy()
    kinds = styles(sorted(set(groups), reverse=True)) if groups is not None else {}
    colours = [kinds[group]["color"] for group in groups] if kinds else BLUE
    colours = [styles([name])[name]["color"] for name in names] if named else colours
    at = np.arange(1, len(values) + 1)
    across = at[:, None] + np.array([-0.4, -0.4, 0.4, 0.4])
    along = np.nan_to_num(values)[:, None] * np.array([0, 1, 1, 0])
    shapes: Any = np.dstack((along, across) if named else (across, along))

    def draw(ax: Any) -> None:
        ax.add_collection(PolyCollection(shapes, color=colours, linewidths=0.4))
        if error is not None:
            ax.errorbar(values, at, xerr=np.nan_to_num(error), linestyle="", color=BLACK, lw=0.8)

    legend = {name: style | {"marker": "s", "linestyle": ""} for name, style in kinds.items()}
    if not named:
        return Panel(draw, {"whole": True, "xlim": (0, len(at) + 1)} | axes, legend, title, **WIDE)
    axes = {"yticks": list(at), "yticklabels": names, "ylim": (len(at) + 0.7, 0.3)} | axes
    margins = (0.3 + 0.062 * max(map(len, names)), 0.44, 0.12, 0.1)
    return Panel(draw, axes, legend, title, min(1.9, 12 / len(at)), margins, stretch=1.5)


def histograms(samples: dict[str, Any], mark: Any = None, title: str = "", **axes: Any) -> Panel:
    """Overlaid histograms on shared bins, each in % of its own sample."""
    edges = np.histogram_bin_edges(np.concatenate(list(samples.values())), 30)
    lines = styles(samples)

    def draw(ax: Any) -> None:
        for sample, style in zip(samples.values(), lines.values()):
            share = 100 * np.histogram(sample, edges)[0] / len(sample)
            outline = np.c_[np.repeat(edges, 2), np.r_[0, np.repeat(share, 2), 0]]
            ax.add_collection(PolyCollection([outline], color=style["color"], alpha=0.5))
        if mark is not None:
            ax.axvline(mark, color=BLACK, linewidth=1.2)

    return Panel(draw, {"ylabel": "Share of the group (%)"} | axes, lines, title, **WIDE)


def heatmap(table: pd.DataFrame, low: float, high: float, title: str = "") -> Panel:
    """A table as shades from `low` (pale) to `high`; a small one has its numbers written in."""
    import seaborn as sns

    rows, columns = table.shape
    style = {"vmin": low, "vmax": high, "cmap": "Blues", "cbar": False, "annot": table.size <= 100}
    axes: dict[str, Any] = {"xlim": (0, columns), "ylim": (rows, 0)}
    for side, index in ("x", table.columns), ("y", table.index):
        at = np.arange(0, len(index), -(-len(index) // 10))
        names = [str(name) for name in index[at]]
        axes |= {f"{side}ticks": at + 0.5, f"{side}ticklabels": names, f"{side}label": index.name}

    def draw(ax: Any) -> None:
        blank = {"xticklabels": False, "yticklabels": False, "annot_kws": {"size": 8}}
        sns.heatmap(table.to_numpy(dtype=float), ax=ax, fmt=".0f", **style, **blank)

    margins = (0.4 + 0.062 * max(map(len, names)), 0.44, 0.12, 0.1)
    return Panel(draw, axes, title=title, ratio=1.0, margins=margins, tallest=3.0)
