"""Show a picture with its caption, in the form that JupyterLab or the report needs."""

import html
from base64 import b64encode
from io import BytesIO
from typing import Any

import numpy as np
from PIL import Image

from .canvas import Canvas, Picture
from .plots import PALETTE, points
from .tables import REPORT
from .text import mode, publish, say, unmarked

SCREEN, PRINT = 110, 200  # dots per inch


def encoded(image: Image.Image, kind: str, **options: Any) -> bytes:
    image.save(file := BytesIO(), kind, **options)
    return file.getvalue()


def still_dpi() -> int:
    return PRINT if mode() == "report" else SCREEN


def show(name: str, caption: str, still: Image.Image, live: dict, report: dict) -> None:
    """Publish a still, with whatever else JupyterLab (`live`) or the `report` can use."""
    caption, alt = " ".join(caption.split()), unmarked(caption)
    png = b64encode(encoded(still, "png", compress_level=3)).decode()
    if mode() == "report":
        about = {"kind": "figure", "name": name, "caption": caption, "alt": alt}
        return publish({REPORT: about | {"png": png} | report})
    # A saved slider falls back on its still; but given one, plotly would show only that.
    still_too = {} if "plotly" in report and mode() == "live" else {"image/png": png}
    publish({"text/plain": alt} | still_too | (live if mode() == "live" else {}))
    at = f" Shown at {report['at']}." if "at" in report and mode() == "still" else ""
    say(f'<a id="fig-{name}"></a>**Figure.** {caption}{at}')


def figure(name: str, caption: str, picture: Picture) -> None:
    """Show a panel, a tuple of panels side by side, or a list of such rows."""
    show(name, caption, Canvas(picture, still_dpi()).draw(picture), {}, {})


def space(name: str, caption: str, clouds: dict[str, tuple[np.ndarray, np.ndarray]]) -> None:
    """Labelled points (n, 3) that turn with the mouse, with a menu to choose among the clouds."""

    def text(label: Any) -> str:
        return html.escape(str(label), quote=False).replace("$", "&#36;").replace("%", "&#37;")

    traces, owners = [], []
    for number, (xyz, labels) in enumerate(clouds.values()):
        for i, label in enumerate(dict.fromkeys(labels.tolist())):
            shape = ["circle", "square", "diamond"][i // 8 % 3]
            trace = {
                "type": "scatter3d",
                "mode": "markers",
                "name": text(label),
                "hoverinfo": "name",
            }
            trace |= dict(zip("xyz", xyz[labels == label].T.round(3).tolist()))
            marker = {"size": 3.5, "color": PALETTE[i % 8], "symbol": shape}
            traces.append(trace | {"marker": marker, "visible": number == 0})
            owners.append(number)
    buttons = [
        {"label": text(title), "method": "restyle", "args": [{"visible": [o == i for o in owners]}]}
        for i, title in enumerate(clouds)
    ]
    layout = {
        "scene": {f"{a}axis": {"title": {"text": f"Component {i}"}} for i, a in enumerate("xyz", 1)}
        | {"camera": {"eye": {"x": 1.7, "y": 1.7, "z": 1.1}}},
        "updatemenus": [{"buttons": buttons, "x": 0, "xanchor": "left", "y": 1, "yanchor": "top"}],
        "margin": dict.fromkeys("lrtb", 0),
        "height": 440,
    }
    plot = {"data": traces, "layout": layout}
    axes = {f"{a}label": f"Component {i}" for i, a in enumerate("xyz", 1)}
    row = tuple(
        points(*cloud, title=title, legend=False, **axes) for title, cloud in clouds.items()
    )
    still = Canvas(row, still_dpi()).draw(row)
    show(name, caption, still, {"application/vnd.plotly.v1+json": plot}, {"plotly": plot})
