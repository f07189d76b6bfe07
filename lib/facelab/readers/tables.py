"""Read a CSV file: its rows, and its pixels and other columns if it has a row for each image."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from operator import itemgetter
from typing import TextIO

import numpy as np

from .axes import MOST_LABELS, in_columns
from .source import Arrays, Source, reading
from .words import SUFFIX, is_label

Row = tuple[int, list[str]]  # a line's number, and its cells
NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?\s*")
FEWEST = 16  # pixels in an image


def rows_of(name: str, file: TextIO) -> Iterator[Row]:
    """The rows that are not empty. The separator is the first of the usual that most lines have."""
    csv.field_size_limit(2**31 - 1)  # one cell may hold a whole image
    with reading(name):
        lines = list(filter(str.strip, re.sub(r'"[^"]*"', "x", file.read(10**7)).split("\n")))
        usual = (mark for mark in "\t;|," if 2 * sum(mark in line for line in lines) > len(lines))
        separator = next(usual, " ")
        file.seek(0)
        reader = csv.reader(file, delimiter=separator, skipinitialspace=True)
        for cells in reader:
            if len(cells) < 4 * FEWEST:  # pixels are many, and need no tidying
                cells = list(map(str.strip, cells))
            if separator == " " and len(cells) < FEWEST:
                cells = _rejoined([cell for cell in cells if cell])
            if any(cells) and not (cells[0].startswith("#") and not any(cells[1:])):
                yield reader.line_num, cells


def _rejoined(cells: list[str]) -> list[str]:
    """In a list set out with spaces, a path or a person's name may have spaces of its own."""
    end = next((i + 1 for i, cell in enumerate(cells) if re.search(f"{SUFFIX}$", cell)), 0)
    if end in (0, len(cells)):
        return cells
    rest = cells[end:]
    return [" ".join(cells[:end]), *(rest if any(map(str.isdigit, rest)) else [" ".join(rest)])]


def _spread(cells: list[str]) -> list[str]:
    """A row whose pixels are all in one cell, with a cell for each of them at its end."""
    if len(cells) < 4 * FEWEST:
        for i, cell in enumerate(cells):
            values = re.findall(r"[^\s,;\[\]]+", cell)
            if len(values) >= FEWEST and all(map(NUMBER.fullmatch, values[:FEWEST])):
                return [*cells[:i], "", *cells[i + 1 :], *values]
    return cells


def _is_pixels(cells: list[str]) -> bool:
    """Whether a row is mostly numbers that do not just count the columns."""
    numbers = [cell for cell in cells if NUMBER.fullmatch(cell)]
    inner = numbers[MOST_LABELS:-MOST_LABELS]
    counting = any(inner == [str(i + j) for j in range(len(inner))] for i in range(8))
    return len(numbers) >= max(FEWEST, sum(map(bool, cells)) / 2) and not counting


def read_table(source: Source, name: str, file: TextIO) -> Arrays:
    """The pixels (n, d) under "pixels", and each other column under its title."""
    rows, above = ((n, _spread(cells)) for n, cells in rows_of(name, file)), []
    for row in rows:
        if _is_pixels(row[1]):
            break
        above.append(row[1])  # titles and the header come before the numbers
    else:
        return _narrow(above)
    first = [row, *islice(rows, 20)]
    width = Counter(len(cells) for _, cells in first).most_common(1)[0][0]
    header = above[-1] if above and sum(map(bool, above[-1])) > 1 else []
    header = [""] * (len(header) == width - 1) + header  # R leaves the row numbers untitled
    about = _not_pixels(header[:width], [cells for _, cells in first], width)
    places = sorted(set(range(width)) - set(about))
    titled = [re.findall(r"\d+", header[i]) if i < len(header) else [] for i in places]
    numbered = {int(numbers[0]): i for numbers, i in zip(titled, places) if len(numbers) == 1}
    if len(numbered) == len(places):  # pixel10 may have been sorted before pixel2
        places = [numbered[number] for number in sorted(numbered)]

    pixels, others, pixels_of = [], [], itemgetter(*places)
    for number, cells in chain(first, rows):
        cells += [""] * (width - len(cells))
        try:
            line = "\t".join(pixels_of(cells)).replace(",", ".")
            pixels.append(np.loadtxt([line], delimiter="\t", comments=None))
            if any(cells[width:]) or not np.isfinite(pixels[-1]).all():
                raise ValueError
        except ValueError:
            raise ValueError(
                f"{name}, line {number}: a value is missing, is extra or is no number. "
                "Each row needs all its pixels, and its label if the others have one."
            ) from None
        others.append([cells[i] for i in about])
    X = np.array(pixels)
    if len(X) > 3 and _ends_in_totals(X[:, MOST_LABELS:-MOST_LABELS]):
        source.left_out[f"{name}, line {number}"] = "a row of totals", 0
        X, others = X[:-1], others[:-1]
    titles = [(header[i] if i < len(header) else "") or f"column {i + 1}" for i in about]
    columns = {title: np.array(cells) for title, cells in zip(titles, zip(*others)) if any(cells)}
    if len(header) == width and not any(map(is_label, columns)) and in_columns(X):
        names = [re.sub(r"[\W_]+\d+\W*$", "", header[i]) for i in places]  # ann_1 and ann_2
        return {"header": np.array(names), "pixels": X.T}
    return columns | {"pixels": X}


def _not_pixels(header: list[str], rows: list[list[str]], width: int) -> list[int]:
    """The columns that are mostly text, or are not titled as the pixels are."""
    texts = Counter(i for cells in rows for i, c in enumerate(cells) if not NUMBER.fullmatch(c))
    forms = [re.sub(r"\d+", "0", title) for title in header]
    odd = {i for i, form in enumerate(forms) if form != forms[len(forms) // 2]}
    if len(header) < FEWEST:
        odd = set(range(len(header)))  # the pixels were in one cell
    elif 2 * len(odd) > width:  # the titles are words, or a spreadsheet's letters
        odd = {i for i in odd if is_label(header[i]) and i in (0, width - 1)}
    return [i for i in range(width) if i in odd or 2 * texts[i] > len(rows)]


def _ends_in_totals(X: np.ndarray) -> bool:
    totals = X[:-1].sum(axis=0), X[:-1].mean(axis=0)
    return bool(np.ptp(X, axis=0).any()) and any(np.allclose(X[-1], row, 0.005) for row in totals)


def _narrow(rows: list[list[str]]) -> Arrays:
    """The columns of a file that has no pixels, such as y.csv. A lone one needs no title."""
    rows = [cells for cells in rows if len(cells) == len(rows[-1])]
    titles = [f"column {i + 1}" * (len(rows[0]) > 1) for i in range(len(rows[0]) if rows else 0)]
    if rows and any(is_label(cell) and not re.search(r"\d", cell) for cell in rows[0]):
        titles = rows.pop(0)
    return {title: np.array(cells) for title, cells in zip(titles, zip(*rows))}
