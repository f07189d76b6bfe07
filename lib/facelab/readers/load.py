"""One door to every kind of data."""

import re
from contextlib import ExitStack, nullcontext, suppress
from copy import deepcopy
from dataclasses import replace
from os import PathLike
from os.path import expanduser
from pathlib import Path

import numpy as np

from ..data.builtin import orl
from ..data.faces import Faces, natural
from ..data.resize import Size, fit
from . import people, stored
from .files import ARCHIVES, Files, files_in
from .limits import check_set
from .pictures import Pictures
from .source import Field, Source
from .words import SUFFIX

PREVIEWS = 5  # so few pictures beside a data file may only show what is in it; more, if nameless


def load_faces(
    path: str | PathLike[str] | None = None,
    size: Size | None = None,
    *,
    person: str | None = None,
    shape: tuple[int, int] | None = None,
    transpose: bool = False,
    pattern: str | None = None,
    per_person: int | None = None,
    crop: bool = False,
    split_file: str | PathLike[str] | None = None,
    encoding: str = "utf-8-sig",
) -> Faces:
    """Faces from a folder, a zip or tar, or a .mat, .npz, .npy or CSV file; with no path, ORL.

    size        (height, width), or a number of pixels at most; None keeps the images' own
    person      the field that names the person, as a refusal offers it
    shape       (height, width) of the images in an array
    transpose   swap the rows and columns of the images in an array, if they lie on their side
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
        raise ValueError(f'There is no encoding {encoding!r}: try "gbk" or "cp437".') from error
    if path is None:
        if person or shape or transpose or pattern or per_person or crop or split_file:
            raise ValueError("The built-in faces take no option but size: give a path to yours.")
        check_set("ORL", 400, fit((112, 92), size))
        return orl() if size is None else orl().resized(size)

    path = Path(expanduser(path)).absolute()
    if person and (pattern or per_person):
        raise ValueError("person, pattern and per_person each say who is who: set only one.")
    if crop and per_person:
        raise ValueError("crop may leave photos out, so per_person cannot count them: use pattern.")
    if not path.exists():
        raise FileNotFoundError(f"There is no file or folder {path}: check the path.")
    name = _text(path.resolve().name if path.name == ".." else path.name)
    file = Path(expanduser(split_file)) if split_file else None
    source = Source(name, size, shape, transpose, crop, encoding, file)
    with ExitStack() as stack:
        source = _read(source, path, stack)
        if source.files is None and (crop or pattern):
            raise ValueError(f"{name} holds arrays, but crop and pattern are for image files.")
        if source.files and (shape or transpose or split_file):
            raise ValueError(
                f"{name} holds image files, but shape, transpose and split_file are for arrays."
            )
        people.take_sides(source)
        first = people.named(source, person) if person else people.usual(source.fields)
        first = people.by_pattern(source.files or [], pattern) if pattern else first
        images, first = _decode(source, None if per_person is not None else first)
    if per_person is not None:
        first = people.counted(source, per_person, Pictures(images))
    elif not person and not pattern:
        first = people.choose(source, first, Pictures(images))
    return _faces(source, images, first)


def _read(source: Source, path: Path, stack: ExitStack) -> Source:
    if path.is_dir() or path.name.lower().endswith(ARCHIVES):
        return _read_folder(source, files_in(path, source, stack))
    if path.suffix.lower() not in (*stored.BINARY, *stored.TEXT):
        raise ValueError(
            f"{source.name} is not a folder, a zip or tar, or a .mat, .npz, .npy or CSV file: "
            "give the folder that holds the images, after unpacking it if need be."
        )
    if path.suffix.lower() in stored.TEXT:
        with path.open("rb") as file:
            line = max(file.readlines(10_000), key=len, default=b"")
        if len(line) < 300 and re.search(SUFFIX.encode(), line):  # it stands for its folder
            return _read(replace(source, name=_text(path.parent.name)), path.parent, stack)
    stored.read_file(source, path)
    return source


def _read_folder(source: Source, files: Files) -> Source:
    from .folders import find_images, read_images

    arrays, shapes = deepcopy(source), find_images(files)
    if shapes:
        read_images(source, files, shapes)
        person = people.usual(source.fields)
        if len(shapes) > (PREVIEWS if person and person.repeats else 10 * PREVIEWS):
            return source
    with suppress(ValueError) if shapes else nullcontext():
        stored.read_files(arrays, files)
        if len(arrays.sides) > 2 * len(shapes):
            arrays.left_out |= dict.fromkeys(shapes, ("a picture beside the data file", 1))
            return arrays
    return source


def _decode(source: Source, person: Field | None) -> tuple[np.ndarray, Field | None]:
    """The images that have a person. The source's table is cut to them."""
    known = np.ones(len(source.sides), bool)
    if person:
        known = person.values != ""
        names = source.files or [f"image {row + 1}" for row in range(len(known))]
        source.left_out |= {names[row]: (person.lack, 1) for row in np.flatnonzero(~known)}
    images, rows = source.decode(np.flatnonzero(known))
    source.sides = source.sides[rows]
    source.files = source.files and [source.files[row] for row in rows]
    source.fields = [replace(field, values=field.values[rows]) for field in source.fields]
    return images, person and replace(person, values=person.values[rows])


def _faces(source: Source, images: np.ndarray, person: Field | None) -> Faces:
    if person and not all(person.values):  # the pictures chose a field with gaps
        source.decode = lambda rows: (images[rows], rows)
        return _faces(source, *_decode(source, person))
    labels = people.as_labels(person.values, source.sides) if person else None
    split = [np.flatnonzero(source.sides == its) for its in ("train", "test")]
    trained, tested = ({labels[row] if labels else "" for row in rows} for rows in split)
    if trained and tested and not trained & tested:
        source.notes.append("The data's own split is not used: nobody is on both sides of it.")
    left_out = {_text(name): source.left_out[name] for name in sorted(source.left_out, key=natural)}
    faces = Faces(
        images,
        labels,
        name=source.name,
        files=source.files and [_text(file) for file in source.files],
        left_out=[(name, why) for name, (why, _) in left_out.items()],
        unused={name: count for name, (_, count) in left_out.items()},
        given_split=split if trained & tested else None,
        person_from=_text(person.phrase) if person else "",
        notes=[_text(note) for note in source.notes],
    )
    if faces.given_split:
        train, test = map(set, faces.given_split)
        if seen := sum(len(test & {*twins}) for twins in faces.duplicates if train & {*twins}):
            faces.notes.append(
                f"The data's own split repeats training images among its {len(test)} test images "
                f"({seen} of them), which flatters any accuracy on it."
            )
    return faces


def _text(name: str) -> str:
    """A name that can be printed, even if its bytes were in another encoding."""
    return name.encode(errors="replace").decode()
