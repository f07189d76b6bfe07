"""A shipped notebook as it is handed out: whole, as a sheet, or as a starter in some language."""

import ast
import re
from collections.abc import Sequence
from hashlib import sha256

from nbformat import NotebookNode

from facelab.ipynb import SHIPPED, read, tags
from facelab.phrases import phrase

STARTER = "my_report.ipynb"
# Group 2 is looked up in the table of phrases: a line of Markdown, a string or a comment.
WORDS = {
    "markdown": r"(?m)^(#+ |> - |> )?(.+)$",
    "code": r'(?s)("""|"|# )((?<=""").*?(?=""")|(?<=")[^"\n]*(?=")|[^\n]*)((?:"""|")?)',
    "toml": r'(?m)(^# (?!\w+ =)|  # |")((?<=")[^"\n]*(?=")|.+)("?)',
}


def digest(cell: NotebookNode) -> str:
    """Changes when a cell is edited or tagged, but not when it is run, folded or saved."""
    lines = [cell.cell_type, *sorted(tags(cell)), *cell.source.strip().splitlines()]
    return sha256("\n".join(lines).encode(errors="replace")).hexdigest()[:10]


def translated(text: str, kind: str, language: str) -> str:
    def swap(match: re.Match) -> str:
        english = " ".join(match[2].split())
        words = phrase(english, language)
        return match[0] if words == english else match[0].replace(match[2], words)

    return re.sub(WORDS[kind], swap, text)


def stub(code: str) -> str:
    """The signature and docstring of each top-level function, and nothing else."""
    stubs = []
    for node in ast.parse(re.sub(r"(?m)^[%!].*", "", code)).body:  # IPython's magics are not Python
        if isinstance(node, ast.FunctionDef):
            node.body[bool(ast.get_docstring(node)) :] = [ast.Return(ast.Constant(None))]
            stubs.append(ast.unparse(node) + "  # your code here")
    return "\n\n\n".join(stubs) or "# Your code here"


def cleared(cell: NotebookNode) -> NotebookNode:
    if cell.cell_type == "code":
        cell.outputs, cell.execution_count = [], None
    return cell


def stock(
    name: str, sheet: bool = False, sections: Sequence[str] = (), language: str = "en"
) -> NotebookNode:
    """The notebook, with a record of its form and its cells, from which an update can start."""
    notebook = read(SHIPPED / name)
    about = notebook.metadata.setdefault("facelab", {})
    if sections:
        offered = about.pop("sections").keys()
        first = next(i for i, cell in enumerate(notebook.cells) if tags(cell) & offered)
        chosen = [cell for s in sections for cell in notebook.cells if s in tags(cell)]
        notebook.cells[first:] = chosen + [
            c for c in notebook.cells[first:] if not tags(c) & offered
        ]
        del about["report"]
    for cell in notebook.cells if sheet or sections else []:
        cleared(cell)
        if sections:
            cell.source = translated(cell.source, cell.cell_type, language)
        if "solution" in tags(cell):
            cell.source = stub(cell.source) if cell.cell_type == "code" else "*Your answer:*"
            cell.metadata = {"tags": sorted(tags(cell) - {"hide-input", "solution"} | {"answer"})}
            cell.pop("attachments", None)
        if "answer" in tags(cell):
            cell.metadata.facelab = {"placeholder": cell.source}
    about["form"] = {"name": name, "sheet": sheet, "sections": [*sections], "language": language}
    about["stock"] = [f"{cell.id} {digest(cell)}" for cell in notebook.cells]
    notebook.metadata.facelab = about
    return notebook
