"""Redraw only what a function adds to a figure, over a copy of what stands still."""

from collections.abc import Callable, Iterable
from typing import Any
from unittest.mock import patch

import matplotlib.pyplot as plt
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.category import UnitData
from matplotlib.figure import Figure
from PIL import Image

from .pictures import tidy


def contents(figure: Figure) -> list[Any]:
    found: list[Any] = [*figure.texts, *figure.legends]
    for ax in figure.axes:
        found += [*ax.images, *ax.collections, *ax.patches, *ax.lines, *ax.texts, *ax.artists]
        found += [*ax.child_axes, *filter(None, [ax.get_legend()])]
    return found


def frame(ax: Any) -> list[Any]:
    """What shapes the ticks and labels of an Axes."""
    sides = [ax.xaxis, ax.yaxis] if ax.axison else []
    return [(*s.get_view_interval(), s.label.get_text(), s.get_major_formatter()) for s in sides]


class Before:
    """An Axes as it was, so that no picture depends on the one before."""

    def __init__(self, ax: Any) -> None:
        self.ax, self.title, self.place = ax, ax.get_title(), ax.get_subplotspec()
        self.colours = len(ax.lines) + len(ax.collections)
        self.unnamed = [side for side in (ax.xaxis, ax.yaxis) if side.get_units() is None]
        self.settled: Any = None  # its box and its data's limits, once the layout is done

    def restore(self) -> None:
        ax, cycle = self.ax, plt.rcParams["axes.prop_cycle"]
        ax.title.set_text(self.title)
        ax.containers.clear()
        ax.set_prop_cycle(cycle[self.colours % len(cycle) :].concat(cycle))
        for side in self.unnamed:  # or bars would keep the names of earlier ones
            if isinstance(side.get_units(), UnitData):
                side.set_units(UnitData())
        if ax.get_subplotspec() != self.place:  # a colour bar took part of it
            ax.set_subplotspec(self.place)
        if self.settled:
            ax.set_position(self.settled[0])
            ax.dataLim.set(self.settled[1].frozen())
            ax.autoscale_view()


class Blitter:
    """The layout, and limits that were left open, fit all that the `samples` add."""

    def __init__(self, figure: Figure, samples: Iterable[Callable]) -> None:
        plt.close(figure)
        self.figure, self.canvas, self.seen = figure, FigureCanvasAgg(figure), list[Any]()
        self.still, self.axes = set(contents(figure)), {ax: Before(ax) for ax in figure.axes}
        for sample in samples:
            self.clear()
            self.call(sample)
        tidy(figure, passes=2)  # the first may change the ticks, and nothing is cropped later
        figure.draw_without_rendering()
        figure.set_layout_engine("none")
        self.used = figure.get_tightbbox().padded(0.06)  # in inches, from the bottom
        self.clear()
        for ax, before in self.axes.items():
            before.settled = ax.get_position(original=True), ax.dataLim.frozen()

    def call(self, add: Callable) -> None:
        others = set(plt.get_fignums())
        with patch.object(plt, "gcf", lambda: self.figure):  # so that plt.plot draws here
            add()
        if strays := set(plt.get_fignums()) - others:
            plt.close(strays.pop())
            raise ValueError("The function made a figure: pass it ax=, or give the slider none.")

    def clear(self) -> None:
        for ax in reversed(self.figure.axes):
            if ax not in self.axes:
                ax.remove()
        for artist in set(contents(self.figure)) - self.still:
            artist.remove()
        for before in self.axes.values():
            before.restore()

    def draw(self, add: Callable, dpi: int) -> Image.Image:
        figure = self.figure
        try:
            if figure.dpi != dpi:
                figure.set_dpi(dpi)
            self.call(add)
            # A 3-D plot sorts all its parts by depth, and a new Axes may move the others.
            if any(ax.name != "rectilinear" or ax not in self.axes for ax in figure.axes):
                self.canvas.draw()
            else:
                self.blit()
        finally:
            self.clear()
        width, height = self.canvas.get_width_height()
        image = Image.frombytes("RGB", (width, height), self.canvas.buffer_rgba(), "raw", "RGBX")
        top, bottom = (round(height - dpi * y) for y in (self.used.y1, self.used.y0))
        return image.crop((0, max(top, 0), width, min(bottom, height)))

    def blit(self) -> None:
        present, titles = contents(self.figure), [ax.title for ax in self.axes]
        still = [artist for artist in present if artist in self.still]
        moving = [a for a in present if a not in self.still and a.get_visible()] + titles
        seen = [self.figure.dpi, still, *map(frame, self.axes)]
        if seen != self.seen or any(artist.stale for artist in still):
            places = [title.get_position() for title in titles]
            plt.setp(moving, visible=False)
            self.canvas.draw()
            plt.setp(moving, visible=True)
            for title, place in zip(titles, places):  # matplotlib misplaces an invisible title
                title.set_position(place)
            self.seen, self.background = seen, self.canvas.copy_from_bbox(self.figure.bbox)
            for artist in still:
                artist.stale = False
        self.canvas.restore_region(self.background)
        for ax in self.axes:
            ax.apply_aspect()
        for artist in sorted(moving, key=lambda artist: artist.zorder):
            artist.draw(self.canvas.get_renderer())
