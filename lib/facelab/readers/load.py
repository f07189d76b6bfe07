"""One door to every kind of data."""

import re
from os import PathLike
from os.path import expanduser
from pathlib import Path

import numpy as np

from ..data.builtin import orl
from ..data.faces import Faces, natural
from ..data.resize import Size, fit
from . import names, stored
from .arrays import read_split
from .files import files_in

IGNORED = {
    r"(^|/)(\.[^./]|__MACOSX/)": "a hidden or system file",
    r"(?i)\.bad$": "marked as bad",
    r"(?i)_ambient\.\w+$": "shows the ambient light only",
}


def load_faces(
    path: str | PathLike[str] | None = None,
    size: Size | None = None,
    *,
    shape: tuple[int, int] | None = None,
    pattern: str | None = None,
    per_person: int | None = None,
    crop: bool = False,
    split_file: str | PathLike[str] | None = None,
    encoding: str = "utf-8-sig",
) -> Faces:
    """Faces from a folder, a zip, or a .mat, .npz, .npy or CSV file; with no path, ORL.

    size        (height, width), or a number of pixels at most; None keeps the images' own
    shape       (height, width) of images that are stored as flat vectors
    pattern     a regular expression whose first group is the person in a file's name
    per_person  each run of this many images is one person, whatever the names or labels say
    crop        find the face in each image file, crop to it and even the brightness
    split_file  a .mat or .npz file with trainIdx and testIdx, counting from 1
    encoding    of text files, and of the names in a zip
    """
    fit((1, 1), size)  # a bad size is refused before any reading
    if shape is not None:
        if np.shape(shape) != (2,):
            raise ValueError(f"shape is (height, width), not {shape!r}.")
        shape = fit((1, 1), shape)
    try:
        "".encode(encoding)
    except LookupError as error:
        raise ValueError(f'There is no encoding {encoding!r}: try "gbk" or "cp1252".') from error
    if path is None:
        if shape or pattern or per_person or crop or split_file:
            raise ValueError("The built-in faces take no option but size: give a path to yours.")
        return orl() if size is None else orl().resized(size)

    path = Path(expanduser(path)).absolute()
    if crop and per_person:
        raise ValueError("crop may leave photos out, so per_person cannot count them: use pattern.")
    if not path.exists():
        raise FileNotFoundError(f"There is no file or folder {path}: check the path.")
    if path.suffix.lower() == ".txt" and names.side(path.stem):
        path = path.parent  # a list such as train.txt stands for its folder
    name = _text(path.resolve().name if path.name == ".." else path.name)
    junk: dict[str, str] = {}
    if path.is_dir() or path.suffix.lower() == ".zip":
        from .folders import find_images, read_images

        with files_in(path, encoding) as files:
            junk = {f: why for f in files for form, why in IGNORED.items() if re.search(form, f)}
            files = {file: files[file] for file in files if file not in junk}
            shapes = find_images(files)
            if len(shapes) > bool(stored.data_files(files)):  # a lone image may be a preview
                by_name = per_person is None
                found = read_images(name, files, shapes, size, crop, pattern, by_name, encoding)
            else:
                found = stored.read_files(name, files, size, shape, encoding)
    elif path.suffix.lower() in (*stored.BINARY, *stored.TEXT, ".txt"):
        found = stored.read_file(path, size, shape, encoding)
    else:
        raise ValueError(
            f"{name} is not a folder, a zip, or a .mat, .npz, .npy or CSV file: "
            "give the folder that holds the images, after unpacking it if need be."
        )

    images, labels, split, left_out, used = found
    if used is None and (crop or pattern):
        raise ValueError(f"{name} holds arrays, but crop and pattern are for image files.")
    if used and (shape or split_file):
        raise ValueError(f"{name} holds image files, but shape and split_file are for arrays.")
    if split_file:
        source = Path(expanduser(split_file))
        split = read_split(source.name, stored.read_arrays(source), len(images))
    if per_person is not None:
        if per_person < 1 or len(images) % per_person:
            raise ValueError(f"per_person = {per_person} does not divide {len(images)} images.")
        labels = np.arange(len(images)) // per_person + 1
    left_out |= junk
    return Faces(
        images,
        labels,
        name=name,
        files=used and [_text(file) for file in used],
        left_out=[(_text(file), left_out[file]) for file in sorted(left_out, key=natural)],
        given_split=split,
    )


def _text(name: str) -> str:
    """A name that can be printed, even if its bytes were in another encoding."""
    return name.encode(errors="replace").decode()
