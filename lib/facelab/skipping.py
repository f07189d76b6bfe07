"""When the data cannot support a cell, say so in one line and let Run All go on."""

import ast
from copy import deepcopy
from functools import cache
from symtable import symtable
from typing import Any

from IPython import get_ipython

from .display.outputs import REPORT, mode, publish


class Unsupported(ValueError):
    """The data cannot support a section. In a notebook, the cells that build on it are skipped."""

    def __init__(self, message: str) -> None:
        super().__init__(message)
        if shell := get_ipython():
            Skipper.of(shell)

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


class AsGenerators(ast.NodeTransformer):
    """From Python 3.12, symtable takes the variables of other comprehensions for the cell's own."""

    def visit(self, node: Any) -> Any:
        self.generic_visit(node)
        if isinstance(node, ast.DictComp):
            return ast.GeneratorExp(ast.Tuple([node.key, node.value]), node.generators)
        if isinstance(node, ast.ListComp | ast.SetComp):
            return ast.GeneratorExp(node.elt, node.generators)
        return node


def names(cell: ast.AST) -> tuple[set[str], set[str]]:
    """The names that a cell defines, and those that it takes from other cells."""
    scopes = [symtable(ast.unparse(AsGenerators().visit(deepcopy(cell))), "cell", "exec")]
    made = {name.get_name() for name in scopes[0].get_symbols() if name.is_assigned()}
    for scope in scopes:
        scopes += scope.get_children()
    found = [name for scope in scopes for name in scope.get_symbols()]
    return made, {n.get_name() for n in found if n.is_global() and n.is_referenced()} - made


class Skipper(ast.NodeTransformer):
    """Empties each cell that uses a name which an unsupported cell never came to define."""

    def __init__(self, shell: Any) -> None:
        self.shell, self.missing, self.reason = shell, set[str](), ""
        shell.set_custom_exc((Unsupported,), lambda *_, **__: None)  # no traceback
        shell.events.register("post_run_cell", self.forgive)
        shell.ast_transformers.append(self)

    @classmethod
    @cache
    def of(cls, shell: Any) -> "Skipper":
        return cls(shell)

    def say(self) -> None:
        about = {"kind": "unsupported", "text": self.reason}
        publish({"text/plain": self.reason, REPORT: about})

    def forgive(self, result: Any) -> None:
        if isinstance(result.error_in_exec, Unsupported):
            self.reason = str(result.error_in_exec)
            self.say()
            self.missing |= names(ast.parse(self.shell.transform_cell(result.info.raw_cell)))[0]
            result.error_in_exec = None

    def visit_Module(self, cell: ast.Module) -> ast.Module:
        made, used = names(cell)
        if used & self.missing - self.shell.user_ns.keys():
            self.missing |= made
            cell.body = []
            if mode() == "report":  # which drops that section's prose too
                self.say()
        return cell
