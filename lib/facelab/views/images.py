"""Plots made of pictures: galleries, and maps of thumbnails."""

import textwrap
from collections.abc import Iterable
from typing import Any
from unicodedata import east_asian_width

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from PIL import Image

from .style import WIDTH

GREY, SIGNED = plt.get_cmap("gray"), plt.get_cmap("RdBu_r")
LETTER, LINE = 0.062, 0.135  # inches that a letter and a line take, at 8 points


def coloured(
    image: Any, signed: bool = False, cmap: Any = None, limits: Any = (0, 1)
) -> np.ndarray:
    """RGBA: black at 0 and white at 1; or, if signed, blue below zero and red above."""
    signed = signed or image.min() < 0 and np.isclose(np.linalg.norm(image), 1)  # a component
    low, high = np.array([-1, 1]) * (np.abs(image).max() or 1) if signed else limits
    image = image / 255 if image.dtype == np.uint8 else image
    colours = plt.get_cmap(cmap or (SIGNED if signed else GREY))
    return colours((image - low) / (high - low), bytes=True)


def wrapped(name: Any, letters: float) -> str:
    """A name on up to three lines of so many letters, of which a Chinese character takes two."""
    text = str(name)
    wide = 1 + np.mean([east_asian_width(letter) in "WF" for letter in text or " "])
    style: Any = {"width": max(3, int(letters / wide)), "max_lines": 3, "placeholder": "…"}
    return "\n".join(textwrap.fill(line, **style) for line in text.split("\n"))


def gallery(
    images: Any,
    titles: Iterable[Any] = (),
    columns: int | None = None,
    rows: Iterable[Any] = (),
    signed: Any = False,
    size: float = 1.5,
    ax: Axes | None = None,
    **imshow: Any,
) -> Axes:
    """Images (n, h, w) in a grid, on a fixed grey scale. None leaves a gap.

    `titles` go above the first images and `rows` beside the rows. `signed` is one flag, or one
    for each image. On a new figure, an image is at most `size` inches tall.
    """
    shapes = [np.shape(image) for image in images if image is not None]
    if {len(shape) for shape in shapes} != {2}:
        raise ValueError("gallery takes images (n, h, w): use rows.reshape(-1, *faces.shape).")
    h, w = np.max(shapes, axis=0) * -(-48 // max(shapes)[0])  # tiny images show their pixels
    columns = columns or min(len(images), 10)
    down, rows = -(-len(images) // columns), [wrapped(row, 14) for row in rows]
    left = max((0.1 + LETTER * len(line) for row in rows for line in row.split("\n")), default=0)
    room = np.array([WIDTH, 6.5])
    if ax is not None:
        room = np.multiply(ax.get_position(original=True).size, ax.figure.bbox.size) / ax.figure.dpi
    inch = max(1.05 * w * columns / (room[0] - left), h * down / room[1], h / size * (ax is None))
    titles, fits = list(map(str, titles)), 1.05 * w / inch / LETTER  # `inch` is in pixels
    points = 8 if all(len(word) <= fits for title in titles for word in title.split()) else 6.5
    titles = [wrapped(title, fits * 8 / points) for title in titles]
    top = round(inch * max((0.05 + LINE * (t.count("\n") + 1) for t in titles), default=0))
    across, apart = round(1.05 * w), h + (top if len(titles) > columns else round(0.05 * w))

    sheet = np.full(((down - 1) * apart + h, (columns - 1) * across + w, 4), 255, np.uint8)
    scale = {
        "cmap": imshow.pop("cmap", None),
        "limits": (imshow.pop("vmin", 0), imshow.pop("vmax", 1)),
    }
    for i, (image, sign) in enumerate(zip(images, np.broadcast_to(signed, len(images)))):
        if image is not None:
            tile = Image.fromarray(coloured(np.asarray(image), sign, **scale))
            y, x = i // columns * apart, i % columns * across
            sheet[y : y + h, x : x + w] = tile.resize((w, h), Image.Resampling.NEAREST)
    if ax is None:
        inches = (sheet.shape[1] / inch + left, (len(sheet) + top) / inch)
        ax = plt.figure(figsize=inches).add_axes((0, 0, 1, 1))
    ax.imshow(sheet, interpolation=imshow.pop("interpolation", "bilinear"), **imshow)
    ax.set(xlim=(-left * inch - 1, sheet.shape[1]), ylim=(len(sheet), -top - 1))
    ax.set_axis_off()
    for i, title in [(i, title) for i, title in enumerate(titles) if title]:
        x, y = i % columns * across + w / 2, i // columns * apart - 0.03 * inch
        ax.text(x, y, title, ha="center", va="bottom", size=points, parse_math=False)
    for i, row in enumerate(rows):
        ax.text(
            -0.06 * inch, i * apart + h / 2, row, ha="right", va="center", size=8, parse_math=False
        )
    return ax


def thumbnails(xy: Any, images: Any, ax: Axes | None = None, **axes: Any) -> Axes:
    """Each image (n, h, w) at its point (n, 2), leaving out those that would overlap."""
    ax = ax or plt.subplots(figsize=(5.5, 3.4))[1]
    xy, shape = np.asarray(xy), np.array(np.shape(images[0])[::-1])
    pad = 0.08 * np.ptp(xy, axis=0)
    low, high = xy.min(axis=0) - pad, xy.max(axis=0) + pad
    room = (np.array(ax.bbox.size) * 240 / ax.figure.dpi).astype(int)
    size = (shape * room[1] / 10 / shape.max()).astype(int)
    corners = ((xy - low) / (high - low) * [1, -1] + [0, 1]) * room - size / 2
    sheet, shown = Image.new("RGBA", tuple(room)), list[int]()
    for i, corner in enumerate(corners):
        if (np.abs(corners[shown] - corner) > size).any(axis=1).all():
            shown.append(i)
            tile = Image.fromarray(coloured(np.asarray(images[i]))).resize(tuple(size))
            sheet.paste(tile, tuple(corner.astype(int)))
    ax.imshow(sheet, extent=(low[0], high[0], low[1], high[1]), aspect="auto")
    ax.set(**axes)
    return ax
