"""Turn executed notebooks into the flat list of parts that templates/join.lua reads."""

import re
from base64 import b64decode
from collections.abc import Iterator
from itertools import count, groupby
from pathlib import Path
from typing import Any

from nbformat import NotebookNode

from facelab.report.notebooks import Notebooks, tags, where

Part = dict[str, Any]

MIME = "application/vnd.facelab+json"
PICTURES = {"image/png": ".png", "image/jpeg": ".jpg", "image/gif": ".gif", "image/svg+xml": ".svg"}
CODE_OR_MATHS = re.compile(
    r"""(?P<fence>```+|~~~+).*?(?P=fence) | (?P<ticks>`+)(?:(?!\n\n).)+?(?P=ticks) | \\[$`\\]
    | (?P<maths> \$\$.+?\$\$ | \\begin\{(?P<name>[a-zA-Z]+\*?)\}.*?\\end\{(?P=name)\}
               | \$(?:\\.|(?!\n\s*\n)[^\\$])+\$ )""",
    re.DOTALL | re.VERBOSE,
)


def hide_maths(markdown: str) -> str:
    """Take the maths out of Markdown's reach, as JupyterLab does. join.lua puts it back."""

    def hide(found: re.Match[str]) -> str:
        return f'<span data-tex="{found[0].encode().hex()}"></span>' if found["maths"] else found[0]

    return CODE_OR_MATHS.sub(hide, markdown)


def printed(text: str) -> Part:
    """Text as a terminal would leave it: no colour codes, no lines that were written over."""
    text = re.sub(r"\x1b\[[\d;]*[A-Za-z]|(?m:^).*\r(?!\n)", "", text)
    return {"kind": "printed", "text": text.rstrip()}


class Files:
    """Writes figures and tables into a folder, each under a name of its own."""

    def __init__(self, folder: Path, taken: set[str]) -> None:
        self.folder, self.taken = folder, {name.lower() for name in taken}

    def save(self, kind: str, name: str, contents: dict[str, bytes]) -> str:
        """Write kind/NAME.suffix for each suffix in `contents`; return the first path."""
        stem = re.sub(r"[^\w-]+", "-", name.lower()).strip("-")[:60] or "unnamed"
        stems = (f"{kind}/{stem}" + f"-{n}" * (n > 1) for n in count(1))
        free = next(s for s in stems if self.taken.isdisjoint(s + suffix for suffix in contents))
        (self.folder / kind).mkdir(exist_ok=True)
        for suffix, content in contents.items():
            self.taken.add(free + suffix)
            (self.folder / (free + suffix)).write_bytes(content)
        return free + next(iter(contents))


def displayed(data: dict[str, Any], name: str, files: Files) -> Part:
    """The best of the forms in which one output came."""
    plain = data.get("text/plain", "")
    if MIME in data:
        part = dict(data[MIME], caption=hide_maths(data[MIME]["caption"]))
        if part["kind"] == "figure":
            part["file"] = files.save("figures", part["name"], {".png": b64decode(part.pop("png"))})
        else:
            csv, latex = part.pop("csv").encode("utf-8-sig"), part.pop("latex").encode()
            files.save("tables", part["name"], {".csv": csv, ".tex": latex})
            part["text"] = hide_maths(part.pop("markdown"))
        return part
    for mime, suffix in PICTURES.items():
        if mime in data:
            content = data[mime].encode() if suffix == ".svg" else b64decode(data[mime])
            return {"kind": "picture", "file": files.save("figures", name, {suffix: content})}
    if text := data.get("text/markdown") or data.get("text/latex"):
        return {"kind": "markdown", "text": hide_maths(text)}
    # Other HTML, such as scikit-learn's diagram of a model, makes no sense without its styles.
    if "text/html" in data and (plain[:1] in "<" or 'class="dataframe"' in data["text/html"]):
        return {"kind": "html", "text": data["text/html"]}
    if not plain:
        return {"kind": "markdown", "text": "*This output shows only in the notebook.*"}
    return printed("" if re.fullmatch(r"\[?<.* at 0x\w+>\]?", plain, re.DOTALL) else plain)


def results(cell: NotebookNode, name: str, files: Files) -> Iterator[Part]:
    """What a cell shows apart from its code."""
    if cell.cell_type == "markdown":
        attached = cell.get("attachments", {})
        yield {"kind": "markdown", "text": hide_maths(cell.source), "attachments": attached}
    for kind, outputs in groupby(cell.get("outputs", []), lambda output: output.output_type):
        if kind == "stream":
            yield printed("".join(output.text for output in outputs))
        elif kind == "error":
            yield from (printed(f"{output.ename}: {output.evalue}") for output in outputs)
        else:
            yield from (displayed(output.data, name, files) for output in outputs)


def collect(notebooks: Notebooks, code: str, files: Files) -> Iterator[Part]:
    """Every part in reading order, each knowing the cell that it came from."""
    for path, notebook in notebooks.items():
        for index, cell in enumerate(notebook.cells):
            if "remove-cell" in tags(cell):
                continue
            origin = {"notebook": path.name, "folder": str(path.parent)}
            origin["where"] = where(path, index, cell)
            teaches = code == "teaching" and not tags(cell) & {"hide-input", "abstract"}
            role = next((tag for tag in ("abstract", "solution") if tag in tags(cell)), "")
            if cell.cell_type == "code" and (teaches or code == "all"):
                shown = {"kind": "code", "text": cell.source.strip("\n")}
                yield origin | shown | {"role": "" if role == "abstract" else role}
            for part in results(cell, f"{path.stem}-cell-{index + 1}", files):
                yield part | origin | {"role": role}
