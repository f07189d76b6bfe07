"""What every shipped notebook promises to the student who changes it."""

import ast
import re
from collections import Counter

import pytest

from facelab.classroom.breaks import names
from facelab.ipynb import CHECKOUT, SHIPPED, find, read, tags
from facelab.report.kernels import is_tidy

NOTEBOOKS = {path.name: read(path).cells for path in find(SHIPPED)}
CHAPTERS = [name for name in NOTEBOOKS if name[0].isdigit()]
MANUAL = "".join(path.read_text("utf-8") for path in (CHECKOUT.parent / "docs").glob("*.md"))


def code(name):
    return [cell for cell in NOTEBOOKS[name] if cell.cell_type == "code"]


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_folded_cells_are_titled_few_and_needed_by_no_open_cell(name):
    folded = [cell for cell in code(name) if "hide-input" in tags(cell)]
    assert all(cell.source.startswith("# ") for cell in folded)
    assert sum(len(c.source) for c in folded) <= 0.45 * sum(len(c.source) for c in code(name))
    hidden = set().union(*(names(cell)[0] for cell in folded))
    assert not {n for cell in code(name) if cell not in folded for n in names(cell)[1] & hidden}
    assert not any(re.search(r"evaluate\(|\.fit\(", cell.source) for cell in folded)


@pytest.mark.parametrize("name", [*CHAPTERS, "who_is_this.ipynb"])
def test_no_cell_changes_a_name_that_another_reads(name):
    made, needed = zip(*map(names, code(name)))
    twice = {n for n, times in Counter(n for cell in made for n in cell).items() if times > 1}
    assert not twice & set().union(*needed)


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_only_documented_names_are_used(name):
    source = "\n".join(cell.source for cell in code(name))
    ours = set(
        re.findall(
            r"\b(?:fl|fl\.builtin|views|lab|lab\.settings|modest|faces)\.(\w+)\b(?!['\"])", source
        )
    )
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("facelab"):
            assert node.module in ("facelab", "facelab.views")
            ours |= {alias.name for alias in node.names}
    shown = " ".join(re.findall(r"(?s)```.*?```|`[^`]+`", MANUAL))
    undocumented = ours - set(re.findall(r"\w+", shown))
    assert not undocumented


def test_a_link_to_another_notebook_names_a_cell_or_a_heading():
    """JupyterLab finds no other anchor in a notebook that is not yet open."""
    text = "\n".join(cell.source for cells in NOTEBOOKS.values() for cell in cells)
    links = re.findall(r"\((\w+\.ipynb)#([^)]*)\)", text)
    assert len(links) > 15
    for target, place in links:
        headings = re.findall(r"(?m)^#+ (.*)", "\n".join(cell.source for cell in NOTEBOOKS[target]))
        ids = [f"cell-id={cell.id}" for cell in NOTEBOOKS[target]]
        assert place in ids + [heading.replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("name", CHAPTERS[:10])
def test_every_exercise_has_a_folded_solution_and_a_saved_right_answer(name):
    cells = NOTEBOOKS[name]
    asked = [c for c in cells if "exercise" in tags(c) and re.search(r"\*\*\d\. ", c.source)]
    solutions = [c for c in cells if "solution" in tags(c)]
    assert len(asked) == len(solutions) >= 2
    assert all(cell.metadata.jupyter.source_hidden for cell in solutions)
    assert not re.search("Not yet|Not answered", (SHIPPED / name).read_text("utf-8"))


@pytest.mark.parametrize("name", CHAPTERS)
def test_each_chapter_may_share_a_kernel(name):
    assert is_tidy(read(SHIPPED / name)), "Its code has changed: renew its saved outputs."
    assert not any(".seed(" in cell.source for cell in code(name))  # it would seed the next one
