"""One function of the slider values, three outputs: live, a set of frames, and a still."""

import inspect
from base64 import b64encode
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from functools import partial
from io import StringIO
from itertools import product
from math import prod
from numbers import Real
from types import FunctionType
from typing import Any
from unittest.mock import patch

import matplotlib.pyplot as plt
import numpy as np
from PIL import Image

from .blitter import Blitter
from .outputs import WIDGET, mode
from .pictures import SCREEN, encoded, figure_of, rendered, show

MOST_BYTES, MOST_FRAMES = 1_200_000, 400  # of one slider, in the HTML report
WIDGETS: dict[str, list[Any]] = {}  # by name, so that running a cell again frees the old ones
# A notebook saves this output, but not the widget that follows it. Once the widget is gone, the
# still shows, and JupyterLab's complaint does not.
SAVED = """<img class="facelab-still" alt="" src="data:image/jpeg;base64,%s"><style>
.jp-OutputArea:not(:has(.facelab-slider)) img.facelab-still { display: block }
.jp-OutputArea:not(:has(.facelab-slider)) > div:has(.facelab-still) + div, img.facelab-still
{ display: none }</style>"""


def written(value: Any) -> str:
    return f"{float(value):.4g}" if isinstance(value, Real) and value % 1 else str(value)


def frozen(function: Any) -> Callable:
    """A copy that keeps the notebook's names as they are now, whatever later cells make of them."""
    names = dict(function.__globals__)

    def copy(old: FunctionType) -> FunctionType:
        new = FunctionType(old.__code__, names, old.__name__, old.__defaults__, old.__closure__)
        new.__kwdefaults__ = old.__kwdefaults__
        return new

    for name, value in names.items():
        if isinstance(value, FunctionType) and value.__globals__ is function.__globals__:
            names[name] = copy(value)
    return copy(function)


class Slider:
    """A picture that depends on controls. A position is one index into each control's values."""

    def __init__(self, function: Callable, figure: Any, controls: dict[str, tuple]) -> None:
        self.function, self.names = frozen(function), list(controls)
        self.labels = [label for label, _ in controls.values()]
        self.values = [list(values) for _, values in controls.values()]
        self.start = [self.default(*control) for control in zip(self.names, self.values)]
        # Trying the ends now finds errors early, and lets the axes make room for them.
        ends = [*product(*({0, len(values) - 1} for values in self.values)), self.start]
        if figure is None:
            self.blitter = None
            for position in ends:
                self.new_figure(position)
        else:
            self.blitter = Blitter(figure_of(figure), [partial(self.call, at) for at in ends])

    def default(self, name: str, values: list) -> int:
        """The value nearest to the function's default, or else the middle one."""
        wanted = inspect.signature(self.function).parameters[name].default
        if isinstance(wanted, Real) and all(isinstance(value, Real) for value in values):
            return int(np.argmin([abs(value - wanted) for value in values]))
        return values.index(wanted) if wanted in values else len(values) // 2

    def call(self, position: Sequence[int]) -> Any:
        self.printed = StringIO()
        # plt.show() is a habit that would send every picture to the notebook.
        with patch.object(plt, "show"), redirect_stdout(self.printed):
            return self.function(**{n: v[i] for n, v, i in zip(self.names, self.values, position)})

    def new_figure(self, position: Sequence[int]) -> Any:
        try:
            drawing = self.call(position)
            if drawing is None and not plt.get_fignums():
                raise ValueError("A slider's function makes a figure, or adds to the one given.")
            return figure_of(plt if drawing is None else drawing)
        finally:
            plt.close()

    def draw(self, position: Sequence[int], dpi: int = SCREEN) -> Image.Image:
        if self.blitter:
            return self.blitter.draw(partial(self.call, position), dpi)
        return rendered(self.new_figure(position), dpi)

    def frames(self) -> dict[str, Any]:
        """Every picture, or as many as the bytes allow, always with the ends, the start and 0."""

        def frame(position: Sequence[int]) -> bytes:
            return encoded(self.draw(position), "webp", quality=65, method=2)

        counts = [len(values) for values in self.values]
        most = min(MOST_FRAMES, MOST_BYTES // len(frame(self.start)))
        while prod(counts) > most and max(counts) > 3:
            counts[int(np.argmax(counts))] -= 1
        grid, sliders = [], []
        for label, values, start, n in zip(self.labels, self.values, self.start, counts):
            kept = np.linspace(0, len(values) - 1, n).round().astype(int)
            if start not in kept:
                kept[1 + np.argmin(np.abs(kept[1:-1] - start))] = start
            zero = [i for i, value in enumerate(values) if written(value) in ("0", "0.0")]
            grid.append(sorted({*kept.tolist(), *zero}))
            texts = [written(values[i]) for i in grid[-1]]
            sliders.append({"label": label, "values": texts, "start": grid[-1].index(start)})
        frames = [b64encode(frame(position)).decode() for position in product(*grid)]
        return {"sliders": sliders, "frames": frames}

    def widgets(self) -> list[Any]:
        """The box to show, then its parts."""
        import ipywidgets as ui

        fit = {"width": "96%", "max_width": "40em"}
        style = {"style": {"description_width": "12em"}, "layout": fit}
        knobs = []
        for label, values, start in zip(self.labels, self.values, self.start):
            options = [(written(value), i) for i, value in enumerate(values)]
            knobs.append(
                ui.SelectionSlider(options=options, value=start, description=label, **style)
            )
        image = ui.Image(format="jpeg", layout={"align_self": "flex-start", "max_width": "96%"})
        words = ui.Label()

        # The browser sends no new value until this returns, so stale ones cannot queue up.
        def redraw(change: Any = None) -> None:
            try:
                picture = self.draw([knob.index for knob in knobs])
                image.value = encoded(picture, "jpeg", quality=92, subsampling=0)
                words.value = self.printed.getvalue()
            except Exception as error:  # JupyterLab would hide it, and leave the old picture
                image.value, words.value = b"", f"{type(error).__name__}: {error}"
            words.layout.display = None if words.value else "none"

        for knob in knobs:
            knob.observe(redraw, "index")
        redraw()
        box = ui.VBox([*knobs, image, words])
        box.add_class("facelab-slider")
        return [box, *box.children]

    def show(self, name: str, caption: str) -> None:
        setting = zip(self.labels, self.values, self.start)
        at = ", ".join(f"{label} = {written(values[i])}" for label, values, i in setting)
        live = []
        if mode() == "live":
            for widget in WIDGETS.pop(name, []):
                widget.close()
            box, *_, image, _ = WIDGETS[name] = self.widgets()
            view = {"model_id": box.model_id, "version_major": 2, "version_minor": 0}
            live = [{"text/html": SAVED % b64encode(image.value).decode()}, {WIDGET: view}]
        frames = self.frames() if mode() == "report" else {}
        show(name, caption, partial(self.draw, self.start), live, at=at, **frames)
        print(end="" if live else self.printed.getvalue())
