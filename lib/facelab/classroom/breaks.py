"""What would stop a notebook after an update, found without running it."""

import ast
from functools import cache
from pkgutil import resolve_name

from IPython.core.inputtransformer2 import TransformerManager
from nbformat import NotebookNode

from facelab import skipping

MODULES = {"fl": "facelab", "views": "facelab.views"}


def code_of(cell: NotebookNode) -> str:
    return cell.source * (cell.cell_type == "code")


def tree(source: str) -> ast.Module:
    try:
        return ast.parse(TransformerManager().transform_cell(source))
    except (SyntaxError, ValueError):
        return ast.parse("")


def names(cell: NotebookNode) -> tuple[set[str], set[str]]:
    """The names that a cell defines or imports, and those that it takes from other cells."""
    return names_in(code_of(cell))


@cache  # an update meets most cells four times
def names_in(source: str) -> tuple[set[str], set[str]]:
    made, used = skipping.names(code := tree(source))
    made |= {n.asname or n.name.split(".")[0] for n in ast.walk(code) if isinstance(n, ast.alias)}
    return made, used - made


def lacking(cells: list[NotebookNode]) -> dict[str, set[str]]:
    """For each cell's id, the names that it uses and that no cell above it defines."""
    defined, lacks = set[str](), {}
    for cell in cells:
        made, used = names(cell)
        lacks[cell.id] = used - defined
        defined |= made
    return lacks


def exists(name: str) -> bool:
    try:
        resolve_name(name)
    except (ImportError, AttributeError, ValueError):
        return name.endswith("*")
    return True


def removed(cell: NotebookNode) -> list[str]:
    """A line on what the cell uses of facelab that is there no longer, if anything."""
    ours, gone = set(), []
    for node in ast.walk(tree(code_of(cell))):
        match node:
            case ast.ImportFrom(str(module), aliases) if module.split(".")[0] == "facelab":
                ours |= {f"{module}.{alias.name}" for alias in aliases}
            case ast.Attribute(ast.Name(owner), name) if owner in MODULES:
                ours.add(f"{MODULES[owner]}.{name}")
            case ast.Tuple([first, _, *_]) | ast.List([first, _, *_]) | ast.BinOp(first):
                if ast.unparse(first).startswith(("views.gallery(", "views.accuracy(")):
                    gone = ["panels joined by tuple, list or +"]
    gone += sorted(name for name in ours if not exists(name))
    return [f"uses what was removed ({', '.join(gone)}): CHANGELOG.md says what to write"][
        : len(gone)
    ]
