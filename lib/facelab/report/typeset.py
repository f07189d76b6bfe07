"""Join the parts into one document, and write that in each format."""

import json
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from facelab.ipynb import Notebooks
from facelab.phrases import phrases
from facelab.report.page import write_page
from facelab.report.pandoc import pandoc
from facelab.report.parts import Files, Part, collect
from facelab.report.pdf import write_pdf
from facelab.report.pictures import data_url, for_word
from facelab.settings import Settings

TEMPLATES = Path(__file__).parent / "templates"


def join(
    notebooks: Notebooks, chosen: Settings, parts: list[Part], folder: Path, rehearsal: bool = False
) -> None:
    """Write document.json. about.json is for every template to read."""
    cells = [cell for notebook in notebooks.values() for cell in notebook.cells]
    code = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
    keys = ("title", "author", "course", "date", "details", "language")
    about = {key: getattr(chosen, key) for key in keys} | {
        "layout": chosen.layout or ("article" if len(notebooks) == 1 else "book"),
        "untitled": chosen.title == Settings.title,
        "phrases": phrases(chosen.language),
        "version": "facelab" in code and version("facelab"),
        "rehearsal": rehearsal,
        "pictures_to_come": rehearsal and bool(re.search(r"save|write|copy|\.to_", code)),
    }
    light = [{key: part[key] for key in part.keys() - {"frames", "plotly"}} for part in parts]
    shutil.copytree(TEMPLATES, folder, copy_function=shutil.copyfile, dirs_exist_ok=True)
    (folder / "about.json").write_text(json.dumps(about))
    (folder / "parts.json").write_text(json.dumps(light))
    pandoc(folder, "parts.json", "--from=join.lua", "--output=document.json")


def rehearse(notebooks: Notebooks, chosen: Settings, code: str) -> None:
    """Join the Markdown cells alone, so that a mistake in one is found before any kernel starts."""
    with TemporaryDirectory() as name:
        parts = collect(notebooks, code, Files(Path(name), set()), outputs=False)
        join(notebooks, chosen, list(parts), Path(name), rehearsal=True)


def write_word(folder: Path) -> None:
    for_word(folder)
    pandoc(folder, "document.json", "--to=word.lua", "--output=report.docx")


def typeset(notebooks: Notebooks, chosen: Settings, code: str, files: Files) -> None:
    """Write the three reports, figures/ and tables/ into `files.folder`."""
    folder, parts = files.folder, list(collect(notebooks, code, files))
    names = [part["file"] for part in parts if "file" in part]
    with ThreadPoolExecutor(2) as pool:
        urls = pool.map(data_url, [folder / name for name in names])  # while pandoc joins
        join(notebooks, chosen, parts, folder)
        jobs = [pool.submit(write, folder) for write in (write_pdf, write_word)]
        write_page(folder, parts, dict(zip(names, urls)))
        for job in jobs:
            job.result()
