"""The fields in lists that name image files, such as train.txt and labels.csv."""

import re
from collections import defaultdict
from io import StringIO
from itertools import islice, zip_longest
from pathlib import PurePosixPath
from unicodedata import normalize

from .files import Files
from .source import Source, reading
from .tables import Row, rows_of
from .words import SUFFIX, is_label, side

LISTS = (".txt", ".csv", ".tsv", ".lst", ".list")
UNRELATED = r"(?i)(pred|result|submission|readme)[^/]*$"
Table = dict[str, dict[str, str]]  # for each column, the value of each image


class Index:
    """Finds a file by the end of its path, as lists often hold paths from another computer."""

    def __init__(self, images: list[str]) -> None:
        self.files = defaultdict(list)
        for file in images:
            for ending in {*self.endings(file), *self.endings(re.sub(f"{SUFFIX}$", "", file))}:
                self.files[ending].append(file)

    @staticmethod
    def endings(path: str) -> list[str]:
        parts = normalize("NFC", path).strip("\"' ").replace("\\", "/").casefold().split("/")
        return ["/".join(parts[i:]) for i in range(len(parts))]

    def find(self, path: str, listing: str) -> str | None:
        """Of several that fit, the one beside the list, or on the list's side of the split."""
        fits = next((self.files[end] for end in self.endings(path) if end in self.files), [])
        if len(fits) > 1:
            near = [f for f in fits if f == str(PurePosixPath(listing).parent / path)]
            fits = near or [f for f in fits if side(f.rpartition("/")[0])[0] == side_of(listing)]
        return fits[0] if len(fits) == 1 else None


def side_of(listing: str) -> str:
    path = PurePosixPath(listing)
    return side(path.stem)[0] or side(path.parent.name)[0]


def read_lists(source: Source, files: Files, images: list[str]) -> tuple[dict, dict[str, str]]:
    """Each column's phrase and its value for each image; and each image's side."""
    lists = [f for f in files if f.lower().endswith(LISTS) and not re.search(UNRELATED, f)]
    index, empty = Index(images if lists else []), []
    columns: dict[str, tuple[str, dict[str, str]]] = {}
    sides: dict[str, str] = {}
    for file in sorted(lists):
        title, its_side = PurePosixPath(file).stem, side_of(file)
        labels = is_label(title)
        with reading(file), files[file]() as stream:
            errors = "strict" if its_side or labels else "surrogateescape"  # it may be a stray
            text = stream.read().decode(source.encoding, errors)
        rows = list(rows_of(file, StringIO(text, newline=None))) if "\0" not in text else []
        table, listed = _table(source, file, rows, index)
        if not listed and labels and not re.search(r"[\t,;]|\d \d", text):  # one label a line
            own = [f for f in images if side(f.rpartition("/")[0])[0] == its_side or not its_side]
            if own and len(rows) - len(own) in (0, 1):
                lines = [" ".join(cells) for _, cells in rows[-len(own) :]]
                table, listed = {"": dict(zip(own, lines))}, own
        if not listed:
            empty += [file] * (title.lower() in ("train", "test"))
            continue
        del source.left_out[file]
        for image in listed if its_side else []:
            if sides.setdefault(image, its_side) != its_side:
                raise ValueError(
                    f"{image} is in both {file} and the {sides[image]} list: remove one."
                )
        for name, values in table.items():
            name = name or ("label" if its_side or labels else title)
            name = f"{name} in {title}" if name in columns and not its_side else name
            where = f"the column {name} of {'the lists' if its_side else file}"
            columns.setdefault(name, (where, {}))[1].update(values)
    if sides and empty:
        raise ValueError(f"{empty[0]} lists no image: each line needs a path, then its label.")
    return columns, sides


def _table(source: Source, file: str, rows: list[Row], index: Index) -> tuple[Table, list[str]]:
    """The other columns of a list, and the images that it names; nothing if it is no list."""
    columns = islice(zip_longest(*[cells for _, cells in rows], fillvalue=""), 50)
    found = [len({index.find(cell, file) for cell in column} - {None}) for column in columns]
    if not any(found):
        return {}, []
    at = found.index(max(found))
    header: list[str] = []
    table: Table = defaultdict(dict)
    paths: dict[str, str] = {}
    absent, twice = [], []
    for number, cells in rows:
        path = cells[at] if at < len(cells) else ""
        image = index.find(path, file)
        # Two different paths that end at one file mean that another file is missing.
        if image and paths.setdefault(image, path) == path:
            titles = header if len(header) >= len(cells) else []
            for i in set(range(len(cells))) - {at}:
                name = titles[i] if titles and titles[i] else f"column {i + 1}" * (len(cells) > 2)
                if table[name].setdefault(image, cells[i]) != cells[i]:
                    twice.append(f"{file}, line {number}: {path} is listed twice, differently.")
        elif re.search(rf"{SUFFIX}\b", path):
            absent.append(f"{file}, line {number}: no single image fits {path[:200]}")
        elif not paths:
            header = cells
    if 2 * len(paths) < len(rows) - len(absent):
        return {}, []  # notes that mention a file, or a list of pairs
    if twice:
        raise ValueError(twice[0])
    if absent and side_of(file):
        raise ValueError(f"{absent[0]}. Each line needs the path of an image, and its label.")
    if absent:
        source.notes.append(f"{absent[0]}. Lines like that are skipped: {len(absent)} in all.")
    return table, list(paths)
