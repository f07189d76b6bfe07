"""For maintainers: `python -m facelab.report.refresh [NOTEBOOK ...]` renews the saved outputs."""

import sys
from collections.abc import Sequence
from pathlib import Path

import nbformat

from facelab import settings
from facelab.ipynb import CHECKOUT, choose, find, read, where
from facelab.report.execute import execute
from facelab.report.kernels import code_digest


def refresh(folder: Path, only: Sequence[str] = ()) -> None:
    """Run every cell with stills for sliders, and save the notebooks in place."""
    toml = folder / "lab.toml"
    if not settings.read(toml).built_in:
        raise ValueError(f"Saved outputs go into git: name no data in {toml} or $FACELAB_DATA.")
    notebooks = {path: read(path) for path in choose(find(folder), only)}
    execute(notebooks, {"FACELAB_MODE": "still", "FACELAB_SETTINGS": str(toml)})
    places = [str(place) for place in (folder.parent, Path(sys.prefix), Path.home()) if place.name]
    for path, notebook in notebooks.items():
        notebook.metadata.pop("widgets", None)
        if path.name[0].isdigit():  # the chapters, which tests hold to changing no settings
            notebook.metadata.setdefault("facelab", {})["tidy"] = code_digest(notebook)
        for index, cell in enumerate(notebook.cells):
            cell.metadata.pop("execution", None)
            outputs = cell.get("outputs", [])
            outputs[:] = [output for output in outputs if output.get("name") != "stderr"]
            texts = [output.get("text", "") for output in outputs]
            texts += [v for o in outputs for k, v in o.get("data", {}).items() if "text/" in k]
            if any(place in text for place in places for text in texts):
                raise ValueError(f"{where(path, index, cell)} prints a path of this machine.")
    for path, notebook in notebooks.items():
        nbformat.write(notebook, path)


if __name__ == "__main__":
    try:
        refresh(CHECKOUT, sys.argv[1:])
    except (ValueError, OSError) as error:
        sys.exit(str(error))
