"""A DataFrame as cells of text, CSV and LaTeX, with every label kept as text."""

import csv
import math
import re
from typing import Any

import pandas as pd
from pandas.api.types import is_float

LATEX = {
    **{char: "\\" + char for char in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"},
    **{"±": r"$\pm$", "×": r"$\times$", "−": "$-$", "–": "--"},
}


def flat(table: Any) -> pd.DataFrame:
    """One header row, and the row names as first columns unless they merely count the rows."""
    frame = pd.DataFrame(table)
    heads = [" ".join(map(str, c)).strip() if isinstance(c, tuple) else c for c in frame.columns]
    names = ["" if name is None else name for name in frame.index.names]
    counts = names == [""] and frame.index.equals(pd.RangeIndex(len(frame)))
    frame = frame.set_axis(heads, axis=1)
    return frame if counts else frame.reset_index(names=names, allow_duplicates=True)


def style(column: Any) -> str:
    """A format with three significant digits, or as many more as tell the numbers apart."""
    numbers = {float(f"{x:.9g}") for x in column if is_float(x) and math.isfinite(x)}
    sizes = [math.floor(math.log10(abs(x))) for x in numbers if x] or [0]
    if min(sizes) < -4 or max(sizes) > 8:
        return ".4g"
    digits = max(1, 2 - max(sizes), -min(sizes))
    while len({round(x, digits) for x in numbers}) < len(numbers) and digits < 5 - max(sizes):
        digits += 1
    return f".{digits}f"


def cells(table: Any, digits: int | None) -> tuple[list[list[str]], list[bool]]:
    """The header and rows as text, and for each column whether it holds numbers."""

    def text(value: Any, form: str) -> str:
        if pd.isna(value) is True:
            return "n/a"
        return f"{value:z{form}}".replace("-", "−") if is_float(value) else str(value)

    frame = flat(table)
    forms = [style(column) if digits is None else f".{digits}f" for _, column in frame.items()]
    rows = [list(map(text, row, forms)) for row in frame.itertuples(index=False)]
    number = re.compile(r"(n/a|([-+−–\d.e ±%]|,\d)*)\*?")
    numeric = [all(number.fullmatch(row[i]) for row in rows) and i > 0 for i in range(len(forms))]
    return [[str(name) for name in frame.columns], *rows], numeric


def to_csv(frame: pd.DataFrame) -> str:
    """CSV in which text is quoted, and cannot act as a spreadsheet formula."""

    def inert(value: Any) -> Any:
        return f"'{value}" if isinstance(value, str) and re.match(r"\s*[=+\-@]", value) else value

    safe = flat(frame).astype(object).map(inert).rename(columns=inert)
    return safe.to_csv(index=False, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)


def to_latex(frame: pd.DataFrame, digits: int | None = None) -> str:
    """A tabular in the style of the booktabs package."""
    rows, numeric = cells(frame, digits)
    escapes, sides = str.maketrans(LATEX), "".join("lr"[right] for right in numeric)
    head, *body = (" & ".join(cell.translate(escapes) for cell in row) + r" \\" for row in rows)
    lines = [rf"\begin{{tabular}}{{{sides}}}", r"\toprule", head, r"\midrule", *body]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])
