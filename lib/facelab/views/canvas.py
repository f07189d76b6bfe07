"""Panels laid out on one figure, whose axes are drawn once and whose contents are redrawn."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from PIL import Image

from .fonts import use_fonts

WIDTH = 7.0  # inches: the width of the report's text
STYLE: Any = {
    **{"font.size": 9, "axes.titlesize": 9, "xtick.labelsize": 8, "ytick.labelsize": 8},
    **{"axes.spines.top": False, "axes.spines.right": False, "lines.linewidth": 1.6},
    **{"axes.facecolor": "white", "figure.facecolor": "white"},
    "text.parse_math": False,  # a $ in someone's name is a dollar sign
}
use_fonts()


@dataclass(frozen=True)
class Panel:
    """One plot. `a + b` draws b over a."""

    draw: Callable[[Any], Any]  # adds the contents to an Axes
    axes: dict[str, Any]  # for Axes.set: what stays still while a slider moves
    legend: dict[str, dict[str, Any]] = field(default_factory=dict)  # label: line style
    title: str = ""
    ratio: float = 1.5  # width over height
    margins: tuple[float, float, float, float] = (0.62, 0.44, 0.12, 0.1)  # left, bottom, right, top
    tallest: float = 2.6
    stretch: float = 1.0  # how much wider than its ratio it may grow, given room

    def __add__(self, other: "Panel") -> "Panel":
        return replace(
            self,
            draw=lambda ax: (self.draw(ax), other.draw(ax)),
            axes=other.axes | self.axes,
            legend=self.legend | other.legend,
        )


Picture = Panel | tuple[Panel, ...] | list[Panel | tuple[Panel, ...]]  # a panel, a row, or rows


def rows_of(picture: Any) -> list[tuple[Panel, ...]]:
    rows = picture if isinstance(picture, list) else [picture]
    return [row if isinstance(row, tuple) else (row,) for row in rows]


def panels_of(picture: Picture) -> list[Panel]:
    return [panel for row in rows_of(picture) for panel in row]


def key_length(panel: Panel) -> float:
    """The length of a legend's samples, in font sizes: dashes need more room than markers."""
    return 0.6 if all("marker" in style for style in panel.legend.values()) else 2.0


def legend_columns(panel: Panel, width: float) -> int:
    entries = [(key_length(panel) + 1.2) / 9 + 0.06 * len(name) for name in panel.legend] or [1]
    fits = [
        n
        for n in range(1, len(entries) + 1)
        if sum(map(max, np.array_split(entries, n))) < width + 0.3
    ]
    return max(fits, default=1)


def layout(picture: Picture) -> tuple[list[list[float]], float]:
    """Each panel's left, top, width and height in inches, and the height of the whole."""
    boxes, y = [], 0.0
    for row in rows_of(picture):
        sides, ratios = sum(p.margins[0] + p.margins[2] for p in row), sum(p.ratio for p in row)
        height = min((WIDTH - sides) / ratios, *(p.tallest for p in row))
        room = (WIDTH - sides) / (ratios * height)
        widths = [p.ratio * height * min(p.stretch, room) for p in row]
        lines = [-(-len(p.legend) // legend_columns(p, w)) for p, w in zip(row, widths)]
        y += max(p.margins[3] + 0.17 * n + 0.2 * bool(p.title) for p, n in zip(row, lines))
        x = (WIDTH - sides - sum(widths)) / 2
        for p, width, n in zip(row, widths, lines):
            boxes.append([x + p.margins[0], y, width, height, n])
            x += p.margins[0] + width + p.margins[2]
        y += height + max(p.margins[1] for p in row)
    return boxes, y


class Canvas:
    """Draws pictures that share their axes. Open limits are set to fit `picture` and `others`."""

    def __init__(self, picture: Picture, dpi: float, others: Iterable[Picture] = ()) -> None:
        boxes, tall = layout(picture)
        self.frame, self.axes, self.lifts = frame(picture), [], []
        with mpl.rc_context(STYLE):
            self.agg = FigureCanvasAgg(Figure(figsize=(WIDTH, tall), dpi=dpi))
            samples = zip(*map(panels_of, [picture, *others]))
            for (x, y, width, height, lines), (panel, *rest) in zip(boxes, samples):
                box = (x / WIDTH, 1 - (y + height) / tall, width / WIDTH, height / tall)
                self.axes.append(self.empty_axes(box, width, panel, rest))
                self.lifts.append(1 + (0.07 + panel.margins[3] - 0.1 + 0.17 * lines) / height)
            self.agg.draw()
        self.background = self.agg.copy_from_bbox(self.agg.figure.bbox)

    def empty_axes(self, box: Any, width: float, panel: Panel, others: list[Panel]) -> Any:
        settings = dict(panel.axes)
        ax: Any = self.agg.figure.add_axes(box, projection=settings.pop("projection", None))
        if settings.pop("bare", False):
            ax.set_axis_off()
        if settings.pop("whole", False):
            ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
        limits = {key: settings[key] for key in ("xlim", "ylim") if key in settings}
        ax.set(**{key: value for key, value in settings.items() if key not in limits})
        if ax.name == "3d":  # with no ticks, the labels can hug the box
            ax.xaxis.labelpad = ax.yaxis.labelpad = ax.zaxis.labelpad = -14
        for axis in ax.xaxis, ax.yaxis:
            if axis.get_scale() == "log":
                axis.set(major_formatter="{x:g}", minor_formatter="")
        if len(limits) < 2 or any(None in ends for ends in limits.values()):
            drawn = [artist for sample in (panel, *others) for artist in contents(ax, sample)]
            ax.apply_aspect()
            ax.set(xlim=ax.get_xlim(), ylim=ax.get_ylim())
            for artist in drawn:
                artist.remove()
        ax.set(**limits)
        if panel.legend:
            ax.legend(
                [Line2D([], [], **style) for style in panel.legend.values()],
                list(panel.legend),
                ncols=legend_columns(panel, width),
                **{"loc": "lower center", "bbox_to_anchor": (0.5, 1), "frameon": False},
                **{"fontsize": 8, "borderaxespad": 0, "columnspacing": 0.8, "handletextpad": 0.4},
                handlelength=key_length(panel),
            )
        return ax

    def draw(self, picture: Picture) -> Image.Image:
        artists = []
        with mpl.rc_context(STYLE):
            for ax, lift, panel in zip(self.axes, self.lifts, panels_of(picture)):
                artists += contents(ax, panel)
                if panel.title:
                    place = {"ha": "center", "transform": ax.transAxes}
                    artists.append(ax.figure.text(0.5, lift, panel.title, **place))
                ax.containers.clear()
            self.agg.restore_region(self.background)
            for artist in sorted(artists, key=lambda artist: artist.zorder):
                artist.draw(self.agg.get_renderer())
                artist.remove()
        size = self.agg.get_width_height()
        return Image.frombytes("RGB", size, self.agg.buffer_rgba(), "raw", "RGBX")


def contents(ax: Any, panel: Panel) -> list[Any]:
    """Draw a panel, and return the artists that it added."""
    before = set(ax.get_children())
    panel.draw(ax)
    return [artist for artist in ax.get_children() if artist not in before]


def frame(picture: Picture) -> str:
    """All that a Canvas holds still. A picture with another frame needs another Canvas."""
    return repr([(p.axes, p.legend, p.ratio, bool(p.title)) for p in panels_of(picture)])
