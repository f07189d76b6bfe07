"""Read a set that is stored as arrays: .mat, .npz, .npy or CSV."""

import re
from collections.abc import Iterator
from contextlib import suppress
from math import prod
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import ZipFile

import numpy as np

from ..data.resize import Size
from .arrays import Arrays, Shape, has_pixels, index_names, read_split, understand
from .files import Files, Found, reading
from .limits import check_memory
from .names import LABEL
from .tables import read_table

BINARY, TEXT = (".mat", ".npz", ".npy"), (".csv", ".tsv")


def read_file(path: Path, size: Size | None, shape: Shape, encoding: str) -> Found:
    """A data file, with the labels (for .npy) or the split that a small file beside it holds."""
    arrays = read_arrays(path, shape, encoding)
    beside = {}
    for other in path.parent.iterdir():
        with suppress(ValueError, OSError):  # the folder's other files need not be sound
            if other.suffix.lower() in BINARY and other != path and other.stat().st_size < 2e6:
                beside[other] = read_arrays(other)
    beside = {other: held for other, held in beside.items() if not has_pixels(held)}
    if path.suffix.lower() == ".npy" and has_pixels(arrays):
        arrays |= _labels_for(path.stem, arrays[path.stem], beside)
    found = understand(path.name, arrays, size, shape, path.suffix.lower() == ".mat")
    n = len(found.images)
    splits = [
        (other.name, held)
        for other, held in beside.items()
        if sum(held[key].size for key in index_names(held)) == n
    ]
    if found.split is None and len(splits) == 1:
        return found._replace(split=read_split(*splits[0], n))
    return found


def _labels_for(stem: str, pixels: np.ndarray, beside: dict[Path, Arrays]) -> Arrays:
    """The other half of a .npy pair: of the right length, and with the most words in common."""
    score = {}
    for other, held in beside.items():
        if other.stem in held:
            fits = len(held[other.stem]) in (pixels.shape[0], pixels.shape[-1])
            words = set(re.split(r"[\W_]", stem)) & set(re.split(r"[\W_]", other.stem))
            if fits or LABEL.search(other.stem):
                score[other] = fits, len(words)
    return {p.stem: beside[p][p.stem] for p in score if score[p] == max(score.values())}


def read_files(name: str, files: Files, size: Size | None, shape: Shape, encoding: str) -> Found:
    """The data files of a folder or zip, which together must hold one set."""
    held = {}
    for file in data_files(files):
        with TemporaryDirectory() as folder:  # the MATLAB reader needs a file on disk
            copy = Path(folder, Path(file).name)
            with reading(file), files[file]() as source, copy.open("wb") as target:
                while chunk := source.read(2**24):
                    check_memory(file, 2 * target.tell())
                    target.write(chunk)
            held[file] = read_arrays(copy, shape, encoding)
    main = sorted(file for file in held if has_pixels(held[file]))
    sides = sorted(re.findall("train|test", " ".join(Path(file).stem.lower() for file in main)))
    if not main:
        raise ValueError(f"{name} holds no images, and no .mat, .npz, .npy or CSV file of them.")
    if len(main) > 1 and (len(main), sides) != (2, ["test", "train"]):
        raise ValueError(
            f"{name} holds several sets ({', '.join(main[:5])}): give the path of one."
        )
    left_out = {file: "not a data file" for file in files if file not in held}
    splits = [file for file in held if file not in main and index_names(held[file])]
    if len(splits) > 1:
        left_out |= dict.fromkeys(splits, "one of several splits: choose it with split_file")
    arrays = {
        f"{Path(file).stem}.{key}" if len(main) > 1 and not index_names(held[file]) else key: array
        for file in sorted(held, key=main.__contains__)
        if file not in left_out
        for key, array in held[file].items()
    }
    found = understand(name, arrays, size, shape, main[0].lower().endswith(".mat"))
    return found._replace(left_out=found.left_out | left_out)


def data_files(files: Files) -> list[str]:
    """The files that may hold a set. Beside a binary one, a CSV file is taken for a stray."""
    binary, text = ([f for f in files if f.lower().endswith(kind)] for kind in (BINARY, TEXT))
    return binary or text


def read_arrays(path: Path, shape: Shape = None, encoding: str = "utf-8-sig") -> Arrays:
    """The file's arrays by name, without axes of length 1. Nothing is ever unpickled."""
    kind, stored = path.suffix.lower(), path.stat().st_size
    values: dict[str, Any]
    if kind == ".mat":
        from pymatreader import read_mat, whosmat

        with reading(path.name):
            sizes = [prod(dims) * (1 if "int8" in of else 8) for _, dims, of in whosmat(path)]
        check_memory(path.name, 2 * sum(sizes))
        with reading(path.name):
            values = read_mat(path)
    elif kind == ".npz":
        with reading(path.name), ZipFile(path) as archive:
            stored = sum(entry.file_size for entry in archive.infolist())
        check_memory(path.name, 2 * stored)
        with reading(path.name), np.load(path, allow_pickle=False) as archive:
            values = dict(archive)
    elif kind == ".npy":
        check_memory(path.name, 2 * stored)
        with reading(path.name), path.open("rb") as file:
            values = {path.stem: np.lib.format.read_array(file, allow_pickle=False)}
    else:
        check_memory(path.name, 16 * stored)
        with reading(path.name):
            text = path.read_text(encoding)
        values = read_table(path.name, text, shape)
    return dict(_plain(values))


def _plain(values: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, np.ndarray]]:
    for key, value in values.items():
        if isinstance(value, dict):  # a MATLAB struct
            yield from _plain(value, f"{prefix}{key}.")
        elif not key.startswith("__"):
            with suppress(ValueError):  # a cell array of unlike things
                array = np.squeeze(np.array(value.tolist()) if _is_cell(value) else value)
                if array.ndim and array.dtype.kind in "biufSU":
                    yield prefix + key, array


def _is_cell(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.dtype == object
