"""A split that is stored as row numbers: trainIdx and testIdx."""

import re

import numpy as np

from .source import Arrays, Source
from .words import array_side, base, side


def is_index(name: str) -> bool:
    its, rest = side(base(name), short=True)
    return bool(its and re.fullmatch(r"(?i)(idx|ind|ix|index|indice)e?s?", rest))


def indices(arrays: Arrays) -> Arrays:
    """The row numbers of each side."""
    return {array_side(key): arrays[key].astype(float) for key in arrays if is_index(key)}


def take_split(source: Source, name: str, arrays: Arrays) -> None:
    """Set each image's side. The numbers count from 1, unless one of them is 0."""
    split, n = indices(arrays), len(source.sides)
    if split and all(table.ndim == 2 for table in split.values()):
        firsts = np.hstack([table[0] for table in split.values()])
        if len({len(table) for table in split.values()}) > 1 or len(set(firsts)) < len(firsts):
            split = {its: table.T for its, table in split.items()}  # a column for each split
        source.notes.append(f"{name} holds a table of splits, of which the first is used.")
        split = {its: table[0] for its, table in split.items()}
    numbers = np.hstack([[], *map(np.ravel, split.values())])
    start = int(0 not in numbers)
    if "train" not in split or not np.isin(numbers - start, range(n)).all():
        raise ValueError(f"{name} needs a trainIdx and a testIdx of numbers from 1 to {n}.")
    if len(both := np.intersect1d(split["train"], split.get("test", []))):
        raise ValueError(f"{name} has image {both[0]:g} in both trainIdx and testIdx: remove one.")
    source.sides = np.full(n, "" if len(split) > 1 else "test", "U5")
    for its, rows in split.items():
        source.sides[rows.astype(int) - start] = its


def split_beside(source: Source, files: dict[str, Arrays]) -> list[str]:
    """Take the one split in these files that covers all the images. Returns its files."""
    groups = [[file] for file in files if len(indices(files[file])) > 1]
    fitting = []
    for group in groups or [[file for file in files if indices(files[file])]]:
        arrays = {key: array for file in group for key, array in files[file].items()}
        numbers = np.hstack([[], *map(np.ravel, indices(arrays).values())])
        if len(set(numbers)) == len(source.sides):
            fitting.append((group, arrays))
    if len(fitting) > 1:
        source.notes.append(f"{len(fitting)} files hold a split: choose one with split_file.")
    if len(fitting) != 1:
        return []
    name = " and ".join(fitting[0][0])
    take_split(source, name, fitting[0][1])
    source.notes.append(f"The data's own split is in {name}.")
    return fitting[0][0]
