"""Recognise the copies of our notebooks in a folder, and what each held when it was handed out."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from nbformat import NotebookNode

from facelab.ipynb import find, read, tags

from .stock import digest


class Copy(NamedTuple):
    path: Path
    notebook: NotebookNode
    form: dict[str, Any]  # the arguments of `stock`
    was: dict[str, str]  # each stock cell's id and digest, in order


def origin(notebook: NotebookNode) -> tuple[dict[str, Any], dict[str, str]] | None:
    """A copy's form and stock cells. 0.1.0 recorded neither, so a table has them."""
    about = notebook.metadata.get("facelab", {})
    if "stock" in about:
        return about["form"], dict(line.split() for line in about["stock"])
    places = [cell.source for cell in notebook.cells if "solution" in tags(cell)]
    sheet = bool(places) and not any("<summary>" in source for source in places)
    ids, digests = {c.get("id") for c in notebook.cells}, set(map(digest, notebook.cells))
    for name, cells in json.loads(Path(__file__).with_name("0.1.0.json").read_bytes()).items():
        was = {id: forms[-1 if sheet else 0] for id, *forms in map(str.split, cells)}
        # One cell may have been pasted from elsewhere, and some editors renew every id.
        if len(ids & was.keys()) > 1 or len(digests & {*was.values()}) > len(was) / 2:
            return {"name": name, "sheet": sheet}, was
    return None


def copies(folder: Path) -> list[Copy]:
    notebooks = {path: read(path) for path in find(folder) if path.stat().st_size}
    return [Copy(path, nb, *found) for path, nb in notebooks.items() if (found := origin(nb))]


def write(path: Path, text: str) -> None:
    """Write all of a file or none of it."""
    part = path.with_name(f".{path.name}.part")
    try:
        part.write_text(text.rstrip("\n") + "\n", encoding="utf-8")
        part.replace(path)
    finally:
        part.unlink(missing_ok=True)
