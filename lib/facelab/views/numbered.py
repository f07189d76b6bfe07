"""Figures, sliders and tables that get a caption, and in the report a number and a file."""

import html
from collections.abc import Callable
from functools import partial
from typing import Any

import matplotlib.pyplot as plt

from ..display.cells import cells, to_csv, to_latex
from ..display.outputs import REPORT, in_language, mode, publish
from ..display.pictures import figure_of, rendered, show
from ..display.slider import Slider
from .text import plain, say


def figure(name: str, caption: str, figure: Any) -> None:
    """Show a matplotlib Figure or Axes, or a seaborn grid, as a numbered figure."""
    figure = figure_of(figure)
    if len(figure.get_children()) == 1:  # its background
        plt.close(figure)
        raise ValueError("The figure is empty. Leave out plt.show(): views.figure shows it.")
    show(name, caption, partial(rendered, figure))


def slider(name: str, caption: str, figure: Any = None, /, **controls: tuple[str, Any]) -> Callable:
    """Decorate a function that draws. Each control is argument=(label, values).

    What is on `figure` stands still, and the function adds what moves. With no `figure`, the
    function makes a new one each time, which is slower.
    """

    def decorate(function: Callable) -> Callable:
        Slider(function, figure, controls).show(name, caption)
        return function

    return decorate


def table(name: str, caption: str, frame: Any, digits: int | None = None, data: Any = None) -> None:
    """Show a captioned table. The report saves it as CSV, or saves `data` if that is given."""
    (head, *body), numeric = cells(frame, digits)
    lines = [map(plain, head), ["--:" if right else ":--" for right in numeric]]
    lines += [map(plain, row) for row in body]
    markdown = "\n".join("| " + " | ".join(line) + " |" for line in lines)
    caption = " ".join(caption.split())
    if mode() != "report":
        anchor = f'<a id="tbl-{html.escape(name)}"></a>'
        return say(f"{anchor}**{in_language('Table')}.** {caption}\n\n{markdown}")
    files = {"csv": to_csv(frame if data is None else data), "latex": to_latex(frame, digits)}
    about = {"kind": "table", "name": name, "caption": caption, "markdown": markdown}
    publish({REPORT: about | files})
