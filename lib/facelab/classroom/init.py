"""`facelab init`: a copy of the notebooks to work in, with or without the solutions."""

import ast
import os
import re
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from facelab.report.notebooks import SHIPPED, find, read, tags


def stub(code: str) -> str:
    """The signature and docstring of each top-level function, and nothing else."""
    stubs = []
    for node in ast.parse(re.sub(r"(?m)^[%!].*", "", code)).body:  # IPython's magics are not Python
        if isinstance(node, ast.FunctionDef):
            node.body = [
                *node.body[: bool(ast.get_docstring(node))],
                ast.Return(ast.Constant(None)),
            ]
            stubs.append(ast.unparse(node) + "  # your code here")
    return "\n\n\n".join(stubs) or "# Your code here"


def sheet(notebook: NotebookNode) -> NotebookNode:
    """Clear the outputs, and turn each solution into an open place for an answer."""
    notebook.metadata.pop("widgets", None)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
        if "solution" in tags(cell):
            cell.source = stub(cell.source) if cell.cell_type == "code" else "*Your answer:*"
            cell.metadata = NotebookNode(tags=sorted(tags(cell) - {"hide-input"}))
            cell.pop("attachments", None)
    return notebook


def init(folder: Path, exercises: bool = False) -> None:
    """Write the notebooks and lab.toml into `folder`, keeping any file that is already there."""
    folder.mkdir(parents=True, exist_ok=True)
    for path in [*find(SHIPPED), SHIPPED / "lab.toml"]:
        copy = folder / path.name
        if os.path.lexists(copy):
            print(f"Kept  {copy}, which was already there")
            continue
        if exercises and path.suffix == ".ipynb":
            nbformat.write(sheet(read(path)), copy)
        else:
            copy.write_bytes(path.read_bytes())
        print(f"Wrote {copy}")
