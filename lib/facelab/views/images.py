"""Plots made of pictures: galleries, thumbnail maps and the flow chart."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.artist import Artist
from PIL import Image

from .canvas import WIDTH, Panel
from .plots import BLUE

GREYS = np.repeat(np.arange(256, dtype=np.uint8)[:, None], 3, axis=1)
SIGNED = colormaps["RdBu_r"](np.arange(256), bytes=True)[:, :3]


def coloured(image: np.ndarray, signed: bool, size: tuple[int, int]) -> Image.Image:
    """Black at 0 and white at 1; or, if signed, blue below zero and red above."""
    if signed:
        image = 0.5 + 0.5 * image / (np.abs(image).max() or 1)
    levels = Image.fromarray((np.clip(image, 0, 1) * 255 + 0.5).astype(np.uint8))
    coarse = size[0] > 4 * levels.width  # then the pixels themselves are worth seeing
    levels = levels.resize(size, Image.Resampling.NEAREST if coarse else Image.Resampling.BICUBIC)
    levels.putpalette((SIGNED if signed else GREYS).tobytes())
    return levels


def paste(ax: Any, images: Any, corners: Any, size: tuple[int, int], signed: Any) -> None:
    """Put images on the axes, with top left corners given in the axes' own pixels."""
    sheet = Image.new("RGBA", (round(ax.bbox.width), round(ax.bbox.height)))
    for image, (x, y), sign in zip(images, corners, np.broadcast_to(signed, len(images))):
        if image is not None:
            sheet.paste(coloured(image, sign, size), (round(x), round(y)))
    ax.add_artist(Pixels(np.asarray(sheet)))


class Pixels(Artist):
    """An image already at the size of its axes: several times quicker than imshow."""

    def __init__(self, rgba: np.ndarray) -> None:
        super().__init__()
        self.rgba = rgba

    def draw(self, renderer: Any) -> None:
        box = self.axes.bbox  # type: ignore[union-attr]
        renderer.draw_image(renderer.new_gc(), round(box.x0), round(box.y0), self.rgba[::-1].copy())


def gallery(
    images: Any,
    titles: Sequence[Any] = (),
    columns: int | None = None,
    rows: Sequence[Any] = (),
    signed: Any = False,
    size: float = 1.5,
) -> Panel:
    """Images (n, h, w) in a grid, each at most `size` inches tall; None leaves a gap.

    `titles` go above the first images and `rows` beside the rows. `signed` is one flag, or one
    for each image.
    """
    h, w = next(image for image in images if image is not None).shape
    columns = columns or len(images)
    down = -(-len(images) // columns)
    titles, rows = [str(title) for title in titles], [str(row) for row in rows]
    longest = max((len(line) for row in rows for line in row.split("\n")), default=0)
    left = 0.05 + (0.1 + 0.065 * longest) * bool(rows)
    line = 0.06 + 0.135 * max((title.count("\n") + 1 for title in titles), default=0)
    gap = line if len(titles) > columns else 0.04
    tall = min(size, 6.5 / down, ((WIDTH - left - 0.1) / columns - 0.04) * h / w)  # all in inches
    pitch = np.array([tall * w / h + 0.04, tall + gap])
    width, height = columns * pitch[0] - 0.04, down * pitch[1] - gap
    corners = np.array([divmod(i, columns)[::-1] for i in range(len(images))]) * pitch
    fits = int(pitch[0] / 0.062)

    def draw(ax: Any) -> None:
        scale = ax.bbox.width / width
        paste(
            ax, images, corners * scale, (round(tall * w / h * scale), round(tall * scale)), signed
        )
        for title, (x, y) in zip(titles, corners):
            longest = max(map(len, title.split("\n")))
            points = 8 * min(1, fits / max(longest, 1))  # a long name is set smaller, not cut
            ax.text(x + tall * w / h / 2, y - 0.03, title, ha="center", va="bottom", size=points)
        for i, row in enumerate(rows):
            ax.text(-0.06, i * pitch[1] + tall / 2, row, ha="right", va="center", size=8)

    axes = {"bare": True, "xlim": (0, width), "ylim": (height, 0)}
    return Panel(draw, axes, {}, "", width / height, (left, 0.08, 0.05, line), height)


def thumbnails(xy: np.ndarray, images: np.ndarray, **axes: Any) -> Panel:
    """Each image (n, h, w) at its point (n, 2), leaving out those that would overlap."""
    h, w = images.shape[1:]
    pad = 0.07 * np.ptp(xy, axis=0)
    low, high = xy.min(axis=0) - pad, xy.max(axis=0) + pad

    def draw(ax: Any) -> None:
        size = np.array([w, h]) * 0.3 * ax.figure.dpi / max(h, w)
        corners = (
            (xy - low) / (high - low) * [1, -1] * ax.bbox.size + [0, ax.bbox.height] - size / 2
        )
        shown = [0]
        for i, corner in enumerate(corners):
            if (np.abs(corners[shown] - corner) > size).any(axis=1).all():
                shown.append(i)
        paste(ax, images[shown], corners[shown], (round(size[0]), round(size[1])), False)

    axes |= {"xlim": (low[0], high[0]), "ylim": (low[1], high[1])}
    return Panel(draw, axes, ratio=1.6, tallest=3.6)


def flow(boxes: dict[str, tuple[float, float]], arrows: Sequence[tuple[int, int]]) -> Panel:
    """Boxes at (column, row), joined by arrows between the boxes of those numbers."""
    places = list(boxes.values())
    columns, rows = np.max(places, axis=0) + 1
    box = {"boxstyle": "round,pad=0.5", "facecolor": "#E6F1F8", "edgecolor": BLUE}

    def draw(ax: Any) -> None:
        texts = [
            ax.text(*at, text, ha="center", va="center", size=8, bbox=box)
            for text, at in boxes.items()
        ]
        for a, b in arrows:
            ends = {"patchA": texts[a].get_bbox_patch(), "patchB": texts[b].get_bbox_patch()}
            ax.annotate(
                "", places[b], places[a], arrowprops={"arrowstyle": "-|>", "color": BLUE, **ends}
            )

    axes = {"bare": True, "xlim": (-0.5, columns - 0.5), "ylim": (rows - 0.5, -0.5)}
    return Panel(draw, axes, ratio=WIDTH / (0.85 * rows), margins=(0, 0, 0, 0))
