"""Read a set that is stored as arrays: .mat, .npz, .npy or CSV."""

from collections.abc import Iterator
from contextlib import suppress
from math import prod
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from .arrays import has_pixels, understand
from .files import Files
from .indices import indices, is_index, split_beside, take_split
from .limits import check_memory
from .source import Arrays, Source, reading
from .tables import read_table
from .words import is_label, side, words_of

BINARY, TEXT = (".mat", ".npz", ".npy"), (".csv", ".tsv", ".txt")


def read_file(source: Source, path: Path) -> None:
    """A data file, with the labels or the split that small files beside it hold."""
    arrays, beside = read_arrays(source, path), dict[str, Arrays]()
    for other in sorted(path.parent.iterdir()):
        with suppress(ValueError, OSError):  # the folder's other files need not be sound
            if other != path and _is_data(other.name, False) and other.stat().st_size < 2e6:
                held = read_arrays(Source(other.name, encoding=source.encoding), other)
                beside |= {} if has_pixels(held) else {other.name: held}
    _join(source, {path.name: arrays}, beside)


def read_files(source: Source, files: Files) -> None:
    """The data files of a folder or archive, which together must hold one set."""
    held: dict[str, Arrays] = {}
    for file in sorted(files, key=lambda file: (not file.lower().endswith(BINARY), file)):
        binary = any(has_pixels(held[f]) for f in held if f.lower().endswith(BINARY))
        if not _is_data(file, tables=not binary):
            continue
        with TemporaryDirectory() as folder:  # the MATLAB reader needs a file on disk
            copy = Path(folder, "data" + Path(file).suffix)
            with reading(file), files[file]() as stream, copy.open("wb") as target:
                while chunk := stream.read(2**24):
                    check_memory(file, 2 * target.tell())
                    target.write(chunk)
            held[file] = read_arrays(source, copy, file)
    main = {file: arrays for file, arrays in held.items() if has_pixels(arrays)}
    sides = [side(file, True)[0] for file in main]
    if not main:
        raise ValueError(
            f"{source.name} holds no images, and no .mat, .npz, .npy or CSV file of them."
        )
    if len(main) > 1 and not ("train" in sides and all(sides) and len(set(sides)) == len(sides)):
        raise ValueError(
            f"{source.name} holds several sets ({', '.join([*main][:5])}): give the path of one."
        )
    used = _join(source, main, {file: held[file] for file in held if file not in main})
    source.left_out |= {file: ("not a part of the data", 0) for file in files if file not in used}


def _is_data(file: str, tables: bool) -> bool:
    """Beside binary data, a text file counts only if it is named like labels or a split."""
    name, kind = Path(file).stem, Path(file).suffix.lower()
    wanted = is_label(name) or is_index(name) or (tables and kind != ".txt")
    return kind in BINARY or (kind in TEXT and wanted)


def _join(source: Source, main: dict[str, Arrays], beside: dict[str, Arrays]) -> list[str]:
    """Read the main files with what they lack from the files beside them. Returns those used."""
    held = dict(main)
    for file, own in main.items():
        if 0 < len(has_pixels(own)) == len(own):
            held |= {other: beside[other] for other in _labels_for(file, own, beside)}
    arrays = {}
    for file, own in held.items():
        title = str(PurePosixPath(file).with_suffix(""))
        for key, array in own.items():
            arrays[f"{title}/{key}" if key and len(held) > 1 else key or title] = array
    understand(source, arrays, matlab=next(iter(main)).lower().endswith(".mat"))
    if source.split_file:
        take_split(source, source.split_file.name, read_arrays(source, source.split_file))
    elif not any(source.sides) and indices(arrays):
        take_split(source, source.name, arrays)
    elif not any(source.sides):
        return [*held, *split_beside(source, beside)]
    return list(held)


def _labels_for(file: str, arrays: Arrays, beside: dict[str, Arrays]) -> list[str]:
    """The other half of a pair: of the right length, named like labels, and named like it."""
    sizes, score = arrays[has_pixels(arrays)[0]].shape, {}
    for other, held in beside.items():
        fits = any(set(array.shape) & set(sizes) for array in held.values())
        named = is_label(Path(other).stem)
        pair = file.lower().endswith(".npy") and other.lower().endswith(".npy")
        if fits + named + pair >= 2 and not indices(held):
            shared = set(words_of(file)) & set(words_of(other))
            score[other] = fits, side(other, True)[0] == side(file, True)[0], named, len(shared)
    return [other for other in score if score[other] == max(score.values())]


def read_arrays(source: Source, path: Path, name: str = "") -> Arrays:
    """The file's arrays by name, without axes of length 1. Nothing is ever unpickled."""
    name = name or path.name
    if path.suffix.lower() in TEXT:
        check_memory(name, 16 * path.stat().st_size)
        with path.open(encoding=source.encoding) as file:
            values = read_table(source, name, file)
    else:
        with reading(name):
            values = _binary(path, name)
    if is_index(Path(name).stem) and len(values) == 1:  # trainIdx.npy
        values = {Path(name).stem: values.popitem()[1]}
    return dict(_plain(values))


def _binary(path: Path, name: str) -> dict[str, Any]:
    if path.suffix.lower() == ".mat":
        from pymatreader import read_mat, whosmat
        from scipy.io.matlab import loadmat, matfile_version

        sizes = [prod(dims) * (1 if "int8" in of else 8) for _, dims, of in whosmat(path)]
        check_memory(name, 2 * sum(sizes))
        hdf5 = matfile_version(str(path))[0] == 2  # read_mat keeps only a part of a grid of structs
        return read_mat(path) if hdf5 else loadmat(path, squeeze_me=True)
    check_memory(name, 2 * path.stat().st_size)
    with path.open("rb") as file:
        held = np.load(file, allow_pickle=False)
        if isinstance(held, np.ndarray):
            return {"": held}
        check_memory(name, 2 * sum(entry.file_size for entry in held.zip.infolist()))
        return dict(held)


def _native(value: Any) -> Any:
    """A struct as a dict, and a cell array as a list."""
    if isinstance(value, np.ndarray) and value.dtype.names:
        return {name: _native(value[name]) for name in value.dtype.names}
    if isinstance(value, np.ndarray) and value.dtype == object:
        return _native(value.tolist())
    return [_native(cell) for cell in value] if isinstance(value, list) else value


def _plain(values: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, np.ndarray]]:
    """MATLAB's structs and cells as arrays. Cells that are stacks of images stay apart."""
    for key, value in values.items():
        value = _native(value)
        cells = value if isinstance(value, list) else []
        if cells and all(isinstance(cell, dict) for cell in cells):
            value = {name: [cell.get(name) for cell in cells] for name in cells[0]}
        if isinstance(value, dict):
            yield from _plain(value, f"{prefix}{key}.")
        elif not key.startswith("__"):
            with suppress(ValueError):
                if not any(getattr(cell, "ndim", 0) > 2 and cell.shape[-1] != 3 for cell in cells):
                    array, cells = np.squeeze(value), []
                    if array.ndim and array.size and array.dtype.kind in "biufSU":
                        yield prefix + key, array
            yield from _plain({f"{key}{{{i}}}": cell for i, cell in enumerate(cells, 1)}, prefix)
