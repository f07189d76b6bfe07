"""One function of the slider values, three outputs: live, a set of frames, and a still."""

import inspect
from base64 import b64encode
from collections.abc import Callable, Sequence
from itertools import product
from math import prod
from numbers import Real
from typing import Any

import numpy as np
from PIL import Image

from .canvas import Canvas, Picture, frame
from .figures import SCREEN, encoded, show, still_dpi
from .text import mode

MOST_FRAMES = 60
WIDGETS: dict[str, list[Any]] = {}  # by name, so that running a cell again frees the old ones


def written(value: Any) -> str:
    return f"{float(value):.4g}" if isinstance(value, Real) else str(value)


class Slider:
    """A picture that depends on controls. A position is one index into each control's values."""

    def __init__(self, function: Callable[..., Picture], controls: dict[str, tuple]) -> None:
        self.function, self.names = function, list(controls)
        self.labels = [label for label, _ in controls.values()]
        self.values = [list(values) for _, values in controls.values()]
        self.start = [self.default(*control) for control in zip(self.names, self.values)]
        # Calling both ends now finds errors early, and lets the axes make room for them.
        self.first = self.picture(self.start)
        self.ends = [self.picture(at) for at in product(*({0, len(v) - 1} for v in self.values))]
        self.canvas: Canvas | None = None

    def default(self, name: str, values: list) -> int:
        """The value nearest to the function's default, or else the middle one."""
        wanted = inspect.signature(self.function).parameters[name].default
        if isinstance(wanted, Real):
            return int(np.argmin(np.abs(np.array(values) - wanted)))
        return values.index(wanted) if wanted in values else len(values) // 2

    def picture(self, position: Sequence[int]) -> Picture:
        return self.function(**{n: v[i] for n, v, i in zip(self.names, self.values, position)})

    def draw(self, position: Sequence[int]) -> Image.Image:
        picture = self.picture(position)
        if self.canvas is None or self.canvas.frame != frame(picture):
            self.canvas = Canvas(picture, SCREEN, [self.first, *self.ends])
        return self.canvas.draw(picture)

    def frames(self) -> dict[str, Any]:
        """Every picture on a grid that is coarse enough, and keeps the ends and the start."""
        counts = [len(values) for values in self.values]
        while prod(counts) > MOST_FRAMES and max(counts) > 3:
            counts[int(np.argmax(counts))] -= 1
        grid, sliders = [], []
        for label, values, start, n in zip(self.labels, self.values, self.start, counts):
            kept = np.linspace(0, len(values) - 1, n).round().astype(int)
            if start not in kept:
                kept[1 + np.argmin(np.abs(kept[1:-1] - start))] = start
            grid.append(kept.tolist())
            texts = [written(values[i]) for i in kept]
            sliders.append({"label": label, "values": texts, "start": grid[-1].index(start)})
        images = (encoded(self.draw(at), "webp", quality=70, method=1) for at in product(*grid))
        return {"sliders": sliders, "frames": [b64encode(image).decode() for image in images]}

    def widgets(self) -> list[Any]:
        """The box to show, then its parts."""
        import ipywidgets as ui

        style = {"style": {"description_width": "14em"}, "layout": {"width": "40em"}}
        knobs = [
            ui.SelectionSlider(options=[*map(written, values)], index=i, description=label, **style)
            for label, values, i in zip(self.labels, self.values, self.start)
        ]
        image, problem = ui.Image(format="jpeg", layout={"align_self": "flex-start"}), ui.Label()

        # The browser sends no new value until this returns, so stale ones cannot queue up.
        def redraw(change: Any = None) -> None:
            try:
                picture = self.draw([knob.index for knob in knobs])
                image.value, problem.value = encoded(picture, "jpeg", quality=92, subsampling=0), ""
            except Exception as error:  # JupyterLab would hide it, and leave the old picture
                image.value, problem.value = b"", f"{type(error).__name__}: {error}"

        for knob in knobs:
            knob.observe(redraw, "index")
        redraw()
        return [ui.VBox([*knobs, image, problem]), *knobs, image, problem]


def slider(name: str, caption: str, **controls: tuple[str, Any]) -> Callable:
    """Decorate a function that returns a picture. Each control is argument=(label, values)."""

    def decorate(function: Callable[..., Picture]) -> Callable[..., Picture]:
        self = Slider(function, controls)
        setting = zip(self.labels, self.values, self.start)
        report = {
            "at": ", ".join(f"{label} = {written(values[i])}" for label, values, i in setting)
        }
        live = {}
        if mode() == "live":
            for widget in WIDGETS.pop(name, []):
                widget.close()
            WIDGETS[name] = self.widgets()
            live = WIDGETS[name][0]._repr_mimebundle_() | {"text/plain": name}
        if mode() == "report":
            report |= self.frames()
            still = Canvas(self.first, still_dpi(), self.ends).draw(self.first)
        else:
            still = self.draw(self.start)
        show(name, caption, still, live, report)
        return function

    return decorate
