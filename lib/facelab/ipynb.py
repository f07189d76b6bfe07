"""Find, read and choose notebooks."""

import re
from collections.abc import Sequence
from pathlib import Path

import nbformat
from nbformat import NotebookNode

Notebooks = dict[Path, NotebookNode]

PACKAGE = Path(__file__).resolve().parent
CHECKOUT = PACKAGE.parents[1] / "notebooks"
SHIPPED = PACKAGE / "notebooks" if (PACKAGE / "notebooks").is_dir() else CHECKOUT


def find(folder: Path) -> list[Path]:
    """The notebooks of a folder in reading order: 2_x comes before 10_x."""
    paths = [path for path in folder.glob("*.ipynb") if not path.name.startswith(".")]
    return sorted(paths, key=lambda path: re.sub(r"\d+", lambda n: n[0].zfill(9), path.name))


def read(path: Path) -> NotebookNode:
    try:
        return nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
    except (ValueError, AttributeError, nbformat.ValidationError) as error:
        raise ValueError(f"{path} is not a readable notebook: {error}") from None


def choose(paths: list[Path], only: Sequence[str]) -> list[Path]:
    """Those that `only` names, as 3, 03, eigenfaces, 03_eigenfaces or 03_eigenfaces.ipynb."""

    def matches(path: Path, word: str) -> bool:
        number, _, name = path.stem.partition("_")
        same_number = word.isdecimal() and number.isdecimal() and int(word) == int(number)
        return same_number or Path(word).name in (path.name, path.stem, name)

    for word in only:
        if not any(matches(path, word) for path in paths):
            names = ", ".join(path.stem for path in paths)
            raise ValueError(f"No notebook is called {word!r}. Choose from: {names}.")
    return [path for path in paths if not only or any(matches(path, word) for word in only)]


def tags(cell: NotebookNode) -> set[str]:
    return set(cell.metadata.get("tags", []))


def leave_out(cell: NotebookNode) -> None:
    """Neither run nor show a cell. It keeps its place, so messages count cells as the user does."""
    cell.metadata.tags = [*tags(cell), "skip-execution", "remove-cell"]


def where(path: Path, index: int, cell: NotebookNode) -> str:
    """A cell's name in messages."""
    opening = "".join(cell.source.strip().splitlines()[:1])[:50]
    return f"{path.name}, cell {index + 1} ({opening})"


def headings(cell: NotebookNode) -> list[tuple[int, str]]:
    """The level and words of each heading in a cell."""
    prose = re.sub(r"(?s)```.*?```", "", cell.source) if cell.cell_type == "markdown" else ""
    return [(len(marks), words) for marks, words in re.findall(r"(?m)^(#{1,6}) (.*)", prose)]


def gather(folder: Path, only: Sequence[str]) -> Notebooks:
    """The notebooks of a report, from `folder` or else the shipped ones."""
    notebooks = {}
    for path in choose(find(folder) or find(SHIPPED), only):
        notebook = read(path) if path.stat().st_size else nbformat.v4.new_notebook()
        if not any(cell.source.strip() for cell in notebook.cells):
            print(f"Skipped {path.name}, which is empty.")
        elif only or notebook.metadata.get("facelab", {}).get("report", True):
            notebooks[path] = notebook
    if not notebooks:
        raise ValueError(f"No notebook in {folder} belongs in a report. Name one with --only.")
    return notebooks
