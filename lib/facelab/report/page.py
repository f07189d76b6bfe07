"""Write the joined document as one HTML file that needs nothing else."""

import gzip
import json
import re
from base64 import b64encode
from importlib.resources import files
from pathlib import Path

from facelab.report.fonts import font_faces
from facelab.report.pandoc import pandoc
from facelab.report.parts import Part
from facelab.report.pictures import data_url

PICTURE = re.compile(r'(?<=<img src=")(?:figures|media)/[^"]+')


def json_script(name: str, content: object) -> str:
    text = json.dumps(content, separators=(",", ":"), ensure_ascii=False).replace("<", r"\u003c")
    return f'<script type="application/json" id="{name}">{text}</script>\n'


def write_page(folder: Path, parts: list[Part], urls: dict[str, str]) -> None:
    """Make report.html from document.json. The heavy data goes in after pandoc has run.

    `urls` has the pictures that are already encoded.
    """
    options = "--template=page.html --lua-filter=page.lua --toc --toc-depth=2"
    page = pandoc(folder, "document.json", "--to=html-task_lists", *options.split())
    live = {
        part["id"]: {key: part[key] for key in ("sliders", "frames", "plotly") if key in part}
        for part in parts
        if "frames" in part or "plotly" in part
    }
    data = json_script("live", live)
    fonts = font_faces(page + "".join(set(data)))
    if any("plotly" in figure for figure in live.values()):
        library = (files("plotly") / "package_data" / "plotly.min.js").read_bytes()
        data += json_script("plotly", b64encode(gzip.compress(library, 6, mtime=0)).decode())
    page = PICTURE.sub(lambda name: urls.get(name[0]) or data_url(folder / name[0]), page)
    page = page.replace("<!-- fonts -->", f"<style>{fonts}</style>").replace("<!-- data -->", data)
    (folder / "report.html").write_text(page, encoding="utf-8")
