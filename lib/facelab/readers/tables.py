"""Read a CSV file that has a row for each image."""

import csv
import re
from io import StringIO

import numpy as np

from .files import reading
from .names import LABEL, as_labels
from .upright import CLEARLY, line_lengths, roughness, samples_last


def read_table(name: str, text: str, shape: tuple[int, int] | None) -> dict[str, np.ndarray]:
    """The pixels (n, d) under "X" and, if the first or last column has them, labels under "y"."""
    import pandas as pd

    lines = {n: line for n, line in enumerate(text.splitlines(), 1) if re.search(r"\w", line)}
    longest = max(lines.values(), key=len, default="")
    sep = next((mark for mark in "\t;|, " if longest.count(mark) >= 8), None)
    if sep is None:
        raise ValueError(f"{name} is no table of pixels: it needs a row for each image.")

    def cells(line: str) -> list[str]:
        with reading(name):
            row = next(csv.reader([line.strip(" ")], delimiter=sep, skipinitialspace=True))
        return [cell.strip() for cell in row]

    header: list[str] = []
    for number, line in list(lines.items()):  # titles and the header come before the numbers
        row = cells(line)
        middle = row[2:-2]
        counting = middle[:1] in (["0"], ["1"], ["2"], ["3"]) and middle == [
            str(int(middle[0]) + i) for i in range(len(middle))
        ]
        if (
            2 * sum(bool(re.fullmatch(r"[-+.,\deE]+", c)) for c in middle) > len(middle)
            and not counting
        ):
            break
        header = row
        del lines[number]
    else:
        raise ValueError(f"{name} has no rows of numbers: it needs a row of pixels for each image.")
    with reading(name):
        table = pd.read_csv(
            StringIO("\n".join(line.strip(" ") for line in lines.values())),
            sep=sep,
            decimal="." if sep == "," or not re.search(r"\d,\d", longest) else ",",
            header=None,
            skipinitialspace=True,
            keep_default_na=False,  # NA and None can be names
            na_values=[""],
            low_memory=False,
        ).dropna(axis=1, how="all")
    titles = dict(enumerate(header)) if len(header) >= table.shape[1] else {}
    first = table.columns[0]
    if titles.get(first, "x").lower() in ("", "index") and table[first].is_unique:
        table = table.drop(columns=first)  # the row numbers that pandas and R write

    text_cells = table.select_dtypes(exclude="number")
    numbers = text_cells.apply(pd.to_numeric, errors="coerce")
    words = [c for c in numbers if numbers[c].isna().mean() > 0.5]  # not just a spoilt pixel
    named = [c for c in table if LABEL.search(titles.get(c, ""))]
    # A column whose values all differ, such as of file names, is the label only if no other is.
    about = [c for c in named + words if not table[c].is_unique] or named or words
    labels = table[about[0]] if about else None
    table[numbers.columns] = numbers
    X = table.drop(columns=named + words).to_numpy(float)
    if len(X) > 3 and np.allclose(X[-1], X[:-1].sum(axis=0)):  # a spreadsheet's row of totals
        X, labels = X[:-1], None if labels is None else labels[:-1]
    missing = np.isnan(X).any(axis=1) | (False if labels is None else labels.isna().to_numpy())
    if missing.any():
        raise ValueError(
            f"{name}, line {list(lines)[missing.argmax()]}: a value is missing or is no number. "
            "Each row needs all its pixels, and its label if the others have one."
        )
    if labels is None:
        in_columns = not titles and len(X) > 16 and samples_last(X[1:-1, 1:-1])
        return _split_off_labels(X.T if in_columns else X, shape)
    if labels.dtype.kind in "iuf":
        return {"X": X, "y": labels.to_numpy()}
    return {"X": X, "y": np.array(as_labels([str(label).strip() for label in labels]))}


def _split_off_labels(X: np.ndarray, shape: tuple[int, int] | None) -> dict[str, np.ndarray]:
    """A label is a whole number, unlike the pixel beside it, and the rest makes a smooth image."""

    def best(pixels: int) -> float:
        return min((roughness(X[:, 1:-1], lag) for lag in line_lengths(pixels)), default=np.inf)

    def jump(end: int) -> float:
        edge = X[:, :3] if end == 0 else X[:, :-4:-1]
        outer, inner = np.abs(np.diff(edge)).mean(axis=0)
        return outer / (inner + 1e-9)

    ends = [end for end in (0, -1) if not (X[:, end] % 1).any()]
    d = X.shape[1]
    unlabelled = d == np.prod(shape) if shape else best(d) < CLEARLY * best(d - 1)
    if unlabelled or not ends:
        return {"X": X}
    end = max(ends, key=jump)
    return {"X": np.delete(X, end, axis=1), "y": X[:, end]}
