"""Choose the exercises, questions and answers that belong in a report."""

import re

from nbformat import NotebookNode

from facelab.phrases import phrase
from facelab.report.notebooks import Notebooks, headings, leave_out, tags

PLACEHOLDER = "*Your answer:*"


def answer(cell: NotebookNode) -> str:
    """What the student wrote in a place."""
    text, blank = cell.source.strip(), cell.metadata.get("facelab", {}).get("placeholder", "")
    if cell.cell_type == "code":
        return "" if text.split() == blank.split() else text
    for prompt in (blank.strip(), PLACEHOLDER, phrase(PLACEHOLDER, "zh")):
        text = text.removeprefix(prompt).strip()
    return text if re.sub(r"(?s)<!--.*?-->", "", text).strip() else ""


def select(notebooks: Notebooks, solutions: bool) -> None:
    """Leave out questions and empty places, and exercises unless one of them is answered."""
    for notebook in notebooks.values():
        unwanted = {"question"} if solutions else {"question", "solution", "exercise"}
        for cell in (cell for cell in notebook.cells if "answer" in tags(cell)):
            cell.source, source = answer(cell), cell.source
            if cell.source:
                unwanted.discard("exercise")
            elif cell.cell_type == "code":  # it still runs, as other cells may call its stub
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
            if "answer" in tags(cell) and "skip-execution" not in tags(cell) and not answer(cell):
                empty.append(f"cell {number}{section}")
        if empty:
            lines.append(f"Still empty in {path.name}: {', '.join(empty)}")
    return lines
