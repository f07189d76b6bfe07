"""A DataFrame as Markdown, CSV and LaTeX, with every label kept as text."""

import re
from typing import Any

import pandas as pd

from .text import mode, plain, publish, say

REPORT = "application/vnd.facelab+json"
LATEX = {
    **{char: "\\" + char for char in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"},
    **{"±": r"$\pm$", "×": r"$\times$", "−": "$-$", "–": "--"},
}


def flat(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame with a named index as its first columns."""
    return frame.reset_index() if any(frame.index.names) else frame


def cells(frame: pd.DataFrame, digits: int) -> tuple[list[list[str]], list[bool]]:
    """The header and rows as text, and for each column whether it holds numbers."""

    def text(value: Any) -> str:
        if pd.isna(value):
            return "n/a"
        return f"{value:z.{digits}f}".replace("-", "−") if isinstance(value, float) else str(value)

    frame = flat(frame)
    rows = [[text(value) for value in row] for row in frame.itertuples(index=False)]
    number = re.compile(r"(n/a|([-+−–\d.e ±%]|,\d)*)\*?")
    numeric = [i > 0 and all(map(number.fullmatch, column)) for i, column in enumerate(zip(*rows))]
    return [[str(name) for name in frame.columns], *rows], numeric


def to_csv(frame: pd.DataFrame) -> str:
    """CSV in which no text can act as a spreadsheet formula."""

    def inert(value: Any) -> Any:
        return f"'{value}" if isinstance(value, str) and re.match(r"\s*[=+\-@]", value) else value

    safe = flat(frame).astype(object).map(inert).rename(columns=inert)
    return safe.to_csv(index=False, lineterminator="\n")


def to_latex(frame: pd.DataFrame, digits: int = 1) -> str:
    """A tabular in the style of the booktabs package."""
    rows, numeric = cells(frame, digits)
    head, *body = (
        " & ".join(c.translate(str.maketrans(LATEX)) for c in row) + r" \\" for row in rows
    )
    begin = r"\begin{tabular}{" + "".join("lr"[right] for right in numeric) + "}"
    return "\n".join(
        [begin, r"\toprule", head, r"\midrule", *body, r"\bottomrule", r"\end{tabular}", ""]
    )


def table(name: str, caption: str, frame: pd.DataFrame, digits: int = 1, data: Any = None) -> None:
    """Show a captioned table. The report saves it as CSV, or saves `data` if that is given."""
    (head, *body), numeric = cells(frame, digits)
    lines = [map(plain, head), ["--:" if right else ":--" for right in numeric]]
    lines += [map(plain, row) for row in body]
    markdown = "\n".join("| " + " | ".join(line) + " |" for line in lines)
    caption = " ".join(caption.split())
    if mode() != "report":
        return say(f'<a id="tbl-{name}"></a>**Table.** {caption}\n\n{markdown}')
    files = {"csv": to_csv(frame if data is None else data), "latex": to_latex(frame, digits)}
    publish(
        {REPORT: {"kind": "table", "name": name, "caption": caption, "markdown": markdown, **files}}
    )
