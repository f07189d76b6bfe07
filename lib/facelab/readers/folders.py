"""Read a set that has a file for each image."""

import re
from collections import Counter, defaultdict
from pathlib import PurePosixPath

import numpy as np

from ..data.faces import natural
from ..data.resize import Size, fit
from . import names
from .crop import NoFace
from .files import Files, Found, reading
from .limits import check_set
from .photos import CROP_SHAPE, TooLarge, opened, read_photo, upright_shape

Shapes = dict[str, tuple[int, int]]
Row = tuple[str, str | None, str | None]  # file, person, "train" or "test"


def find_images(files: Files) -> Shapes:
    """The shape of each file that is an image, from its header alone."""
    shapes, failed = {}, {}
    for file in sorted(files, key=natural):
        with reading(file):
            stream = files[file]()
        try:
            with stream, opened(stream, file) as image:
                shapes[file] = upright_shape(image)
        except TooLarge:
            raise
        except ValueError as error:
            failed[file] = error

    def form(file: str) -> str:
        return re.sub(r"\d+", "0", file.rpartition("/")[2])

    forms = {form(file) for file in shapes}
    for file, failure in failed.items():  # named like an image, so it was meant to be one
        if re.search(f"{names.SUFFIX}$", file) or form(file) in forms:
            raise failure
    return shapes


def read_images(
    name: str,
    files: Files,
    shapes: Shapes,
    size: Size | None,
    crop: bool,
    pattern: str | None,
    by_name: bool,
    encoding: str,
) -> Found:
    """Decode the images one at a time. Without `by_name`, they are left unlabelled."""
    left_out = {file: "not an image" for file in files if file not in shapes}
    rows: list[Row] = []
    for file in list(left_out):
        if (side := names.side(PurePosixPath(file).stem)) and file[-4:].lower() in (".txt", ".csv"):
            with reading(file), files[file]() as stream:
                text = stream.read().decode(encoding)
            if listed := _read_list(file, text, shapes):
                rows += [(image, person, side) for image, person in listed]
                del left_out[file]
    empty = [f for f in left_out if re.fullmatch(r"(?i)(.*/)?(train|test)\.txt", f)]
    if rows and empty:
        raise ValueError(f"{empty[0]} lists no image: each line needs a path, then its label.")
    left_out |= dict.fromkeys(shapes, "in neither the train nor the test list")
    rows = rows or [(file, None, _side_of(file)) for file in shapes]
    if by_name and (pattern or not all(person for _, person, _ in rows)):
        images = [file for file, _, _ in rows]
        people = (
            names.people_by_pattern(images, pattern) if pattern else names.people_by_path(images)
        )
        reason = "does not match the pattern" if pattern else "in no person's folder"
        left_out |= dict.fromkeys(images, reason)
        rows = [(file, people[file], side) for file, _, side in rows if file in people]
    if by_name:
        rows.sort(key=lambda row: (natural(names.stem(row[0])), row[2] != "train"))
        names.as_labels([str(person) for _, person, _ in rows])  # refuse before the slow part

    shape = fit(CROP_SHAPE, size) if crop else _shape({f: shapes[f] for f, _, _ in rows}, size)
    check_set(name, len(rows), shape)
    pixels = np.empty((len(rows), *shape))
    kept: list[Row] = []
    for row in rows:
        try:
            with files[row[0]]() as stream:
                pixels[len(kept)] = read_photo(stream, shape, crop, name=row[0])
            kept.append(row)
        except NoFace:
            left_out[row[0]] = "no face found"
    if not kept:
        raise ValueError(f"No face was found in {name}, as in {rows[0][0]}: try without crop.")
    used, persons, sides = map(list, zip(*kept))
    for file in set(used):
        del left_out[file]
    split = [np.flatnonzero([side == wanted for side in sides]) for wanted in ("train", "test")]
    labels = names.as_labels(persons) if by_name else None
    return Found(
        pixels[: len(kept)], labels, split if all(map(len, split)) else None, left_out, used
    )


def _side_of(file: str) -> str | None:
    parts = [part for part in file.split("/")[:-1] if names.SIDE.fullmatch(part)]
    return names.side(parts[-1]) if parts else None


def _shape(shapes: Shapes, size: Size | None) -> tuple[int, int]:
    """The size to read at: for a number of pixels, in the commonest proportions."""
    counts = Counter(shapes.values())
    ratios = Counter(round(h / w, 2) for h, w in shapes.values())
    usual = counts.most_common(1)[0][0]
    if size is None and len(counts) > 1:
        odd, (h, w) = next(item for item in shapes.items() if item[1] != usual)
        raise ValueError(
            f"{odd} is {h} x {w}, but others are {usual[0]} x {usual[1]} (height x width): "
            "set size to bring them all to one."
        )
    return fit(max(counts, key=lambda s: (ratios[round(s[0] / s[1], 2)], counts[s], s)), size)


def _read_list(name: str, text: str, shapes: Shapes) -> list[tuple[str, str]]:
    """(file, label) for each line of a list such as train.txt; the label may be empty."""

    def endings(path: str) -> list[str]:  # lists often hold paths from another computer
        parts = path.strip("\"' ").replace("\\", "/").casefold().split("/")
        return ["/".join(parts[i:]) for i in range(len(parts))]

    index = defaultdict(list)
    for file in shapes:
        for ending in endings(file):
            index[ending].append(file)
    rows = []
    paths: dict[str, str] = {}
    for number, line in enumerate(text.splitlines(), 1):
        for gap in re.finditer(r"[\s,;|]+|$", line[:1000]):  # a path may have spaces of its own
            path = line[: gap.start()]
            fits = next((index[ending] for ending in endings(path) if ending in index), [])
            # Two different paths that end at one file mean that another file is missing.
            if len(fits) == 1 and paths.setdefault(fits[0], path) == path:
                rows.append((fits[0], line[gap.end() :].strip().strip(",;|\"' ")))
                break
        else:
            if re.search(rf"{names.SUFFIX}\b", line):
                raise ValueError(
                    f"{name}, line {number}: no single image fits {line.strip()[:200]}. "
                    "Each line needs the path of an image, then its label."
                )
    return rows
