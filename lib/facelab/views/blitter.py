"""Redraw only what a function adds to a figure, over a copy of what stands still."""

from collections.abc import Callable, Iterable
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from .figures import tidy


def contents(figure: Figure) -> list[Any]:
    found: list[Any] = [*figure.texts, *figure.legends]
    for ax in figure.axes:
        found += [*ax.images, *ax.collections, *ax.patches, *ax.lines, *ax.texts, *ax.artists]
        found += [ax.get_legend()] if ax.get_legend() else []
    return found


def frame(ax: Any) -> list[Any]:
    """What shapes the ticks and labels of an Axes."""
    sides = [ax.xaxis, ax.yaxis] if ax.axison else []
    return [(*s.get_view_interval(), s.label.get_text(), s.get_major_formatter()) for s in sides]


class Blitter:
    """The layout and any open limits are set once, to fit all that the `samples` add."""

    def __init__(self, figure: Figure, samples: Iterable[Callable]) -> None:
        plt.close(figure)
        self.figure, self.canvas, self.seen = figure, FigureCanvasAgg(figure), list[Any]()
        self.still = set(contents(figure))
        self.titles = {ax: ax.get_title() for ax in figure.axes}
        self.colours = {ax: len(ax.lines) + len(ax.collections) for ax in figure.axes}
        for sample in samples:
            sample()
        tidy(figure, passes=2)  # the first may change the ticks, and nothing is cropped later
        figure.draw_without_rendering()
        figure.set_layout_engine("none")
        self.used = figure.get_tightbbox().padded(0.06)  # in inches, from the bottom
        for ax in figure.axes:
            ax.set_autoscale_on(False)
        self.clear()

    def clear(self) -> None:
        """Back to the still parts, so that no picture depends on the one before."""
        for artist in set(contents(self.figure)) - self.still:
            artist.remove()
        cycle = plt.rcParams["axes.prop_cycle"]
        for ax, title in self.titles.items():
            ax.title.set_text(title)
            ax.containers.clear()
            used = self.colours[ax] % len(cycle)
            ax.set_prop_cycle(cycle[used:].concat(cycle))

    def draw(self, add: Callable, dpi: int) -> Image.Image:
        figure = self.figure
        try:
            if figure.dpi != dpi:
                figure.set_dpi(dpi)
            add()
            present = contents(figure)
            moving = [a for a in present if a not in self.still] + [ax.title for ax in figure.axes]
            still = [a for a in present if a in self.still]
            seen = [dpi, still, *map(frame, figure.axes)]
            if any(ax.name != "rectilinear" for ax in figure.axes):
                self.canvas.draw()  # a 3-D plot sorts all its parts by depth
                moving = []
            elif seen != self.seen or any(artist.stale for artist in still):
                self.remember(still, moving)
                self.seen = seen
            else:
                self.canvas.restore_region(self.background)
            for artist in sorted(moving, key=lambda artist: artist.zorder):
                if artist.axes and not artist.axes.axison:
                    artist.axes.apply_aspect()
                artist.draw(self.canvas.get_renderer())
        finally:
            self.clear()
        width, height = self.canvas.get_width_height()
        image = Image.frombytes("RGB", (width, height), self.canvas.buffer_rgba(), "raw", "RGBX")
        top, bottom = (round(height - dpi * y) for y in (self.used.y1, self.used.y0))
        return image.crop((0, max(top, 0), width, min(bottom, height)))

    def remember(self, still: list[Any], moving: list[Any]) -> None:
        shown = [artist for artist in moving if artist.get_visible()]
        places = {ax.title: ax.title.get_position() for ax in self.figure.axes}
        plt.setp(shown, visible=False)
        self.canvas.draw()
        plt.setp(shown, visible=True)
        for title, place in places.items():  # matplotlib misplaces an invisible title
            title.set_position(place)
        self.background = self.canvas.copy_from_bbox(self.figure.bbox)
        for artist in still:
            artist.stale = False
