"""A folder and a zip, seen alike: relative names, each with a way to open it for reading."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple
from zipfile import ZipFile

import numpy as np

from .limits import check_count

Files = dict[str, Callable[[], IO[Any]]]


class Found(NamedTuple):
    """What a reader understood, in the order in which it was stored."""

    images: np.ndarray
    labels: Any
    split: list[np.ndarray] | None
    left_out: dict[str, str]
    files: list[str] | None = None


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Name the file in whatever a decoder raises: on damaged input, that can be anything."""
    try:
        yield
    except UnicodeError as error:
        raise ValueError(
            f"{name} is not in the expected encoding: save it as UTF-8, or name its own, "
            'as in encoding="gbk".'
        ) from error
    except Exception as error:
        raise ValueError(f"{name} cannot be read ({error}): replace or remove it.") from error


@contextmanager
def files_in(path: Path, encoding: str) -> Iterator[Files]:
    """The files under a folder or in a zip, which is read in place."""
    files: Files = {}
    if path.is_dir():
        for file in _walk(path, set()):
            files[file.relative_to(path).as_posix()] = partial(open, file, "rb")
            check_count(path.name, len(files))
        yield files
        return
    with reading(path.name):
        archive = ZipFile(path)
    with archive:
        for entry in archive.infolist():
            name = entry.orig_filename
            if not entry.flag_bits & 0x800:  # the zip does not say how this name is encoded
                name = name.encode("cp437").decode(encoding, "surrogateescape")
            if not name.endswith(("/", "\\")):
                files[name.replace("\\", "/").removeprefix("./")] = partial(archive.open, entry)
        check_count(path.name, len(files))
        yield files


def _walk(folder: Path, above: set[str]) -> Iterator[Path]:
    """Follow links, but not in circles. A hidden folder, such as .git, counts as one file."""
    above = above | {os.path.realpath(folder)}
    for path in folder.iterdir():
        if path.name.startswith(".") or path.is_file() or not path.exists():
            yield path
        elif path.is_dir() and os.path.realpath(path) not in above:
            yield from _walk(path, above)
