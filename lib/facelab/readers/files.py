"""A folder and an archive, seen alike: relative names, each with a way to open it for reading."""

import os
import re
import tarfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import IO, Any
from zipfile import ZipFile

from .limits import check_count, check_memory
from .source import Source, reading

Files = dict[str, Callable[[], IO[Any]]]
Found = Iterator[tuple[str, Callable]]
ARCHIVES = (".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")
BUILT = ".facelab-files"  # marks a folder that a report was written to
IGNORED = {  # why, and how many images that is
    r"(^|/)(\.[^./]|__MACOSX/)": ("a hidden or system file", 0),
    r"(?i)\.bad$": ("marked as bad", 1),
    r"(?i)_ambient\.\w+$": ("shows the ambient light only", 1),
}


def files_in(path: Path, source: Source, stack: ExitStack) -> Files:
    """The files under a folder or in an archive. Nothing is unpacked to disk."""
    files: Files = {}
    found: Found
    if path.is_dir():
        found = ((f.relative_to(path).as_posix(), partial(open, f, "rb")) for f in _walk(path))
    elif path.suffix.lower() == ".zip":
        found = _zipped(path, source.encoding, stack)
    else:
        found = _tarred(path, source.encoding)
    for name, opener in found:
        files[name.removeprefix("./")] = opener
        check_count(path.name, len(files))
    reports = [f.removesuffix(BUILT) for f in files if f.rpartition("/")[2] == BUILT]
    reports = [folder for r in reports for folder in ([r] if r else ["figures/", "tables/"])]
    for file in list(files):
        why = [(r, ("written by facelab report", 0)) for r in reports if file.startswith(r)]
        why += [(file, reason) for form, reason in IGNORED.items() if re.search(form, file)]
        if why:
            source.left_out.update(why[:1])
            del files[file]
    return files


def _zipped(path: Path, encoding: str, stack: ExitStack) -> Found:
    with reading(path.name):
        archive = stack.enter_context(ZipFile(path))
    for entry in archive.infolist():
        name = entry.orig_filename
        if not entry.flag_bits & 0x800:  # the zip does not say how this name is encoded
            name = name.encode("cp437").decode(encoding, "surrogateescape")
        name = name.replace("\\", "/")  # as some Windows programs write it
        if not name.endswith("/"):
            yield name, partial(archive.open, entry)


def _tarred(path: Path, encoding: str) -> Found:
    """A compressed tar can only be read in order, so its files are held in memory."""
    with reading(path.name), tarfile.open(path, encoding=encoding) as archive:
        for entry in archive:
            if entry.isfile() or entry.islnk():  # a hard link stays within the archive
                check_memory(path.name, 4 * entry.size + 10**8, "unpack it, and give the folder")
                data = archive.extractfile(entry).read()  # type: ignore[union-attr]
                yield entry.name, partial(BytesIO, data)


def _walk(folder: Path, above: frozenset[str] = frozenset()) -> Iterator[Path]:
    """Follow links, but not in circles. A hidden folder or a Python counts as one file."""
    above |= {os.path.realpath(folder)}
    for path in folder.iterdir():
        if path.name.startswith(".") or path.is_file() or not path.exists():
            yield path
        elif (path / "pyvenv.cfg").exists():
            yield path / "pyvenv.cfg"
        elif path.is_dir() and os.path.realpath(path) not in above:
            yield from _walk(path, above)
