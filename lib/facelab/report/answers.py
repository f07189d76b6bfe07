"""Choose the exercises, questions and answers that belong in a report."""

import re
from itertools import takewhile

from nbformat import NotebookNode

from facelab.ipynb import Notebooks, headings, leave_out, tags
from facelab.phrases import phrase

PLACEHOLDER = "*Your answer:*"


def answer(cell: NotebookNode) -> str:
    """What the student wrote in a place."""
    text, blank = cell.source.strip(), cell.metadata.get("facelab", {}).get("placeholder", "")
    if cell.cell_type == "code":
        return "" if text.split() == blank.split() else text
    for prompt in (blank.strip(), PLACEHOLDER, phrase(PLACEHOLDER, "zh")):
        text = text.removeprefix(prompt).strip()
    return text if re.sub(r"(?s)<!--.*?-->", "", text).strip() else ""


def written_below(notebook: NotebookNode, place: NotebookNode) -> bool:
    """Whether the student left a place as it was, and answered in a new cell under it."""
    stock = {line.split()[0] for line in notebook.metadata.get("facelab", {}).get("stock", [])}
    below = notebook.cells[notebook.cells.index(place) + 1 :]
    added = takewhile(lambda cell: stock and not tags(cell) and cell.get("id") not in stock, below)
    return any(cell.source.strip() and cell.cell_type == place.cell_type for cell in added)


def select(notebooks: Notebooks, solutions: bool) -> None:
    """Leave out questions and empty places, and exercises unless one of them is answered."""
    for notebook in notebooks.values():
        unwanted = {"question"} if solutions else {"question", "solution", "exercise"}
        for cell in (cell for cell in notebook.cells if "answer" in tags(cell)):
            cell.source, source = answer(cell), cell.source
            if cell.source or written_below(notebook, cell):
                unwanted.discard("exercise")
            if not cell.source and cell.cell_type == "code":  # it runs, as others may call its stub
                cell.source = cell.metadata.setdefault("facelab", {})["placeholder"] = source
                cell.metadata.tags.append("remove-cell")
        for cell in notebook.cells:
            if tags(cell) & unwanted:
                leave_out(cell)


def unfinished(notebooks: Notebooks) -> list[str]:
    """A line for each notebook that has empty places, after it has run."""
    lines = []
    for path, notebook in notebooks.items():
        section, empty = "", []
        for number, cell in enumerate(notebook.cells, 1):
            section = [section, *(f" ({words})" for _, words in headings(cell))][-1]
            is_place = "answer" in tags(cell) and "skip-execution" not in tags(cell)
            if is_place and not answer(cell) and not written_below(notebook, cell):
                empty.append(f"cell {number}{section}")
        if empty:
            lines.append(f"Still empty in {path.name}: {', '.join(empty)}")
    return lines
