"""Turn executed notebooks into the flat list of parts that templates/join.lua reads."""

import json
import re
from base64 import b64decode
from collections.abc import Iterator
from itertools import count, groupby
from pathlib import Path
from typing import Any

from nbformat import NotebookNode

from facelab.display.outputs import REPORT, WIDGET
from facelab.ipynb import Notebooks, tags, where

Part = dict[str, Any]

PLOTLY = "application/vnd.plotly.v1+json"
PICTURES = {"image/png": ".png", "image/jpeg": ".jpg", "image/gif": ".gif", "image/svg+xml": ".svg"}
HIDDEN = {"teaching": {"hide-input", "notebook-only", "abstract"}, "all": set()}
MARKDOWN = re.compile(
    r"""(?P<fence>```+|~~~+).*?(?P=fence) | (?P<ticks>`+)(?:(?!\n\n).)+?(?P=ticks) | <!--.*?-->
    | (?P<maths> \$\$.+?\$\$ | \\begin\{(?P<name>[a-zA-Z]+\*?)\}.*?\\end\{(?P=name)\}
               | \$(?:\\text\{[^{}]*\}|\\.|(?!\n\s*\n)[^\\$])++\$
               | \\\\\(.+?\\\\\) | \\\\\[.+?\\\\\] | \\(?:eq)?ref\{[^}]*\} ) | \\[$`\\]
    | (?P<table> \n[ >]*(?=[^\n]*\|[^\n]*\n[ >]*(?=[^\n]*\|)[ |:]*-[-|: ]*$) )
    | (?P<option> (?<![\w/-])--(?=[a-zA-Z]) )""",
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)
# What a plotting call returns, and what calls such as plt.xlim return.
HANDLE = re.compile(r"<(matplotlib|mpl_toolkits|seaborn|Axes|Figure size|\w+Container)|\bText\(")
LIMITS = re.compile(r"(?m)^(plt|ax\w*)\b.*(axis|lim|ticks|subplots)\(.*\s*\Z")


def portable(markdown: str) -> str:
    """Markdown that pandoc reads as JupyterLab does. join.lua puts the hidden maths back."""

    def mend(found: re.Match[str]) -> str:
        if found["maths"]:
            return f'<span data-tex="{found[0].encode().hex()}"></span>'
        if found["table"]:  # pandoc needs a blank line above it
            return found[0] * 2
        return "&#45;&#45;" if found["option"] else found[0]  # or it would become a dash

    return MARKDOWN.sub(mend, markdown.replace("\r\n", "\n"))


def warned(text: str) -> Part:
    """A note for the console in place of what a cell wrote to stderr."""
    if codes := re.findall(r"Glyph (\d+) .* missing from", text):
        characters = " ".join(dict.fromkeys(chr(int(code)) for code in codes))
        advice = 'Add a font that has them to plt.rcParams["font.family"]'
        return {
            "kind": "note",
            "text": f"a plot's fonts lack the characters {characters}. {advice}",
        }
    first = re.sub(r"^.*?:\d+: ", "", printed(text)["text"].strip().split("\n")[0])
    return {"kind": "note", "text": first and f"this message is left out: {first}"}


def printed(text: str) -> Part:
    """Text as a terminal would leave it: no colour codes, no lines that were written over."""
    text = re.sub(r"\x1b\[[\d;]*[A-Za-z]|(?m:^).*\r(?!\n)", "", text)
    return {"kind": "printed", "text": text.rstrip()}


class Files:
    """Writes figures and tables into a folder, each under a name of its own."""

    def __init__(self, folder: Path, taken: set[str]) -> None:
        self.folder, self.theirs = folder, {name.lower() for name in taken}
        self.taken = set(self.theirs)

    def save(self, kind: str, name: str, contents: dict[str, bytes]) -> str:
        """Write kind/NAME.suffix for each suffix in `contents`; return the first path."""
        stem = re.sub(r"[^\w-]+", "-", name.lower()).strip("-")[:60] or "unnamed"
        stems = (f"{kind}/{stem}" + f"-{n}" * (n > 1) for n in count(1))
        free = next(s for s in stems if self.taken.isdisjoint(s + suffix for suffix in contents))
        for path in sorted(self.theirs & {f"{kind}/{stem}{suffix}" for suffix in contents}):
            print(f"Kept {path}: it was edited, or not written by facelab. The new one is {free}.")
        (self.folder / kind).mkdir(exist_ok=True)
        for suffix, content in contents.items():
            self.taken.add(free + suffix)
            (self.folder / (free + suffix)).write_bytes(content)
        return free + next(iter(contents))


def displayed(output: NotebookNode, name: str, files: Files) -> Part:
    """The best of the forms in which one output came."""
    data, plain = output.data, output.data.get("text/plain", "")
    if REPORT in data:
        part = dict(data[REPORT], caption=portable(data[REPORT]["caption"]))
        if part["kind"] == "figure":
            part["file"] = files.save("figures", part["name"], {".png": b64decode(part.pop("png"))})
        else:
            csv, latex = part.pop("csv").encode("utf-8-sig"), part.pop("latex").encode()
            files.save("tables", part["name"], {".csv": csv, ".tex": latex})
            part["text"] = portable(part.pop("markdown"))
        return part
    for mime, suffix in PICTURES.items():
        if mime in data:
            content = data[mime].encode() if suffix == ".svg" else b64decode(data[mime])
            size = {
                k: v for k, v in output.metadata.get(mime, {}).items() if k in ("width", "height")
            }
            file = files.save("figures", name, {suffix: content})
            return {"kind": "picture", "file": file, "size": size}
    if PLOTLY in data:
        return {"kind": "plotly", "plotly": data[PLOTLY]}
    if text := data.get("text/markdown") or data.get("text/latex"):
        return {"kind": "markdown", "text": portable(text)}
    # Other HTML, such as scikit-learn's diagram of a model, makes no sense without its styles.
    if "text/html" in data and (plain[:1] in "<" or 'class="dataframe"' in data["text/html"]):
        return {"kind": "html", "text": data["text/html"]}
    if "application/json" in data:
        return printed(json.dumps(data["application/json"], indent=2, ensure_ascii=False))
    if WIDGET in data or not plain or (plain[0] == "<" and len(data) > 1):
        return {"kind": "absent"}
    return printed("" if re.fullmatch(r"\[?<function .*>\]?", plain) else plain)


def wanted(cell: NotebookNode) -> Iterator[NotebookNode]:
    """A cell's outputs, less the value that a plotting call left behind."""
    drawn = [o.data for o in cell.get("outputs", []) if o.output_type == "display_data"]
    for output in cell.get("outputs", []):
        if output.output_type == "execute_result":
            text = output.data.get("text/plain", "") if len(output.data) == 1 else ""
            if (
                HANDLE.search(text)
                or (drawn and LIMITS.search(cell.source))
                or output.data in drawn
            ):
                continue
        yield output


def results(cell: NotebookNode, name: str, files: Files) -> Iterator[Part]:
    """What a code cell shows apart from its code."""
    for (kind, stream), outputs in groupby(wanted(cell), lambda o: (o.output_type, o.get("name"))):
        if kind == "stream":
            yield (warned if stream == "stderr" else printed)("".join(o.text for o in outputs))
        elif kind == "error":
            for output in outputs:
                yield printed(f"{output.ename}: {output.evalue}")
                yield {"kind": "note", "text": f"its {output.ename} is printed in the report"}
        else:
            yield from (displayed(output, name, files) for output in outputs)


def collect(notebooks: Notebooks, code: str, files: Files, outputs: bool = True) -> Iterator[Part]:
    """Every part in reading order, each knowing the cell that it came from."""
    dropped = {"remove-cell", "about-code"} if code == "none" else {"remove-cell"}
    serial = count()
    for path, notebook in notebooks.items():
        for index, cell in enumerate(notebook.cells):
            role = next((t for t in ("abstract", "solution") if t in tags(cell)), "")
            parts: list[Part] = []
            if cell.cell_type == "markdown":  # one that is dropped may still define macros
                kind = "macros" if tags(cell) & dropped else "markdown"
                attached = cell.get("attachments", {})
                parts = [{"kind": kind, "text": portable(cell.source), "attachments": attached}]
            elif cell.cell_type == "raw" and not tags(cell) & dropped:
                parts = [printed(cell.source)]
            elif outputs and not tags(cell) & dropped:
                if code in HIDDEN and not tags(cell) & HIDDEN[code]:
                    text = cell.source.strip("\n").rstrip()
                    parts = [{"kind": "code", "text": text, "role": role.replace("abstract", "")}]
                parts += results(cell, f"{path.stem}-cell-{index + 1}", files)
            origin = {"notebook": path.name, "folder": str(path.parent), "role": role}
            origin["where"] = where(path, index, cell)
            yield from (origin | part | {"id": f"part-{next(serial)}"} for part in parts)
