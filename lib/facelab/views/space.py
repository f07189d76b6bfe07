"""Points in three dimensions: plotly on a screen, where they turn, and matplotlib on paper."""

import html
from functools import partial
from typing import Any

import matplotlib.pyplot as plt
import numpy as np

from ..display.outputs import in_language
from ..display.pictures import rendered, show
from .style import PALETTE, WIDTH, literal

SHAPES = [("circle", "o"), ("square", "s"), ("diamond", "D")]  # in plotly, and in matplotlib


def text(label: Any) -> str:
    return html.escape(str(label), quote=False).replace("$", "&#36;").replace("%", "&#37;")


def space(name: str, caption: str, clouds: dict[str, tuple[np.ndarray, Any]]) -> None:
    """Each cloud is (points (n, 3), labels (n,)). A menu on the screen chooses among them."""
    titles = {axis: in_language("Component {}").format(i) for i, axis in enumerate("xyz", 1)}
    figure = plt.figure(figsize=(min(WIDTH, 3 * len(clouds)), 2.2))
    figure.subplots_adjust(0, 0.08, 0.96, 0.92, wspace=0.1)
    traces, owners = [], []
    for number, (title, (xyz, labels)) in enumerate(clouds.items()):
        ax: Any = figure.add_subplot(1, len(clouds), number + 1, projection="3d")
        ax.set(title=literal(title), xticks=[], yticks=[], zticks=[])
        for axis, words in titles.items():
            getattr(ax, f"set_{axis}label")(words, labelpad=-14, size=8)
        for i, label in enumerate(dict.fromkeys(np.asarray(labels).tolist())):
            points = np.asarray(xyz)[np.asarray(labels) == label].T
            colour, (symbol, marker) = PALETTE[i % 8], SHAPES[i // 8 % 3]
            ax.plot(*points, marker, color=colour, ms=4 if len(xyz) <= 100 else 2, mew=0)
            trace = {"type": "scatter3d", "mode": "markers", "hoverinfo": "name"}
            trace |= {"name": text(label), **dict(zip("xyz", points.round(3).tolist()))}
            style = {"size": 3.5, "color": colour, "symbol": symbol}
            traces.append(trace | {"marker": style, "visible": number == 0})
            owners.append(number)
    buttons = [
        {"label": text(title), "method": "restyle", "args": [{"visible": [o == i for o in owners]}]}
        for i, title in enumerate(clouds)
    ]
    scene = {f"{axis}axis": {"title": {"text": words}} for axis, words in titles.items()}
    layout = {
        "scene": scene | {"camera": {"eye": {"x": 1.7, "y": 1.7, "z": 1.1}}},
        "updatemenus": [{"buttons": buttons, "x": 0, "xanchor": "left", "y": 1, "yanchor": "top"}],
        "margin": dict.fromkeys("lrtb", 0),
        "height": 440,
    }
    plot = {"data": traces, "layout": layout}
    config = {"displayModeBar": False}  # names have no way off the page
    live = {"application/vnd.plotly.v1+json": plot | {"config": config}}
    plt.close(figure)  # JupyterLab shows the plotly one instead
    show(name, caption, partial(rendered, figure), [live], plotly=plot)
