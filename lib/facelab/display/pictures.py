"""A matplotlib figure as pixels, in the form that JupyterLab or the report needs."""

import html
from base64 import b64encode
from collections.abc import Callable
from io import BytesIO
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure, SubplotParams
from PIL import Image

from .outputs import REPORT, in_language, mode, publish, unmarked

SCREEN, PRINT = 110, 200  # dots per inch


def figure_of(drawing: Any) -> Figure:
    """The Figure of a Figure, an Axes, an array of Axes, an artist or a seaborn grid."""
    if isinstance(drawing, np.ndarray | list | tuple):
        figures = {figure_of(part) for part in np.array(drawing, dtype=object).flat}
        if len(figures) == 1:
            return figures.pop()
        raise ValueError("Give one figure: make it with plt.subplots, and pass ax= to each plot.")
    if not hasattr(drawing, "figure"):
        raise ValueError(f"Give a matplotlib Figure or Axes, not {type(drawing).__name__}.")
    return plt.gcf() if drawing is plt else drawing.figure.figure  # the second leaves a subfigure


def tidy(figure: Figure, passes: int = 1) -> None:
    """Keep labels from overlapping, unless the figure's maker has seen to its layout."""
    untouched = vars(figure.subplotpars) == vars(SubplotParams()) and not figure.get_layout_engine()
    if untouched and all(ax.get_subplotspec() for ax in figure.axes):
        for _ in range(passes):
            figure.tight_layout(pad=0.5, w_pad=1.2, h_pad=1)


def rendered(figure: Figure, dpi: int) -> Image.Image:
    plt.close(figure)  # or the notebook would show it again
    tidy(figure)
    file, raw = BytesIO(), {"compress_level": 0}
    figure.savefig(
        file, format="png", dpi=dpi, bbox_inches="tight", pad_inches=0.04, pil_kwargs=raw
    )
    image = Image.open(file).convert("RGBA")
    return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")


def encoded(image: Image.Image, kind: str, **options: Any) -> bytes:
    image.save(file := BytesIO(), kind, **options)
    return file.getvalue()


def show(name: str, caption: str, draw: Callable, live: Any = (), **report: Any) -> None:
    """Publish the `live` outputs in JupyterLab, or else draw(dpi), with more for a `report`."""
    caption, alt = " ".join(caption.split()), unmarked(caption)
    outputs = live if mode() == "live" else ()
    if not outputs:
        still = draw(dpi := PRINT if mode() == "report" else SCREEN)
        png = b64encode(encoded(still, "png", compress_level=3, dpi=(dpi, dpi))).decode()
        if mode() == "report":
            about = {"kind": "figure", "name": name, "caption": caption, "alt": alt}
            return publish({REPORT: about | {"png": png, "width": still.width / dpi} | report})
        outputs = [{"text/plain": alt, "image/png": png}]
    # The anchor is first, so that a link lands above the picture.
    publish({"text/markdown": f'<a id="fig-{html.escape(name)}"></a>'})
    for output in outputs:
        publish(output)
    at = in_language("Shown at {}.").format(report["at"]) if "at" in report and not live else ""
    publish({"text/markdown": f"**{in_language('Figure')}.** {caption} {at}".strip()})
