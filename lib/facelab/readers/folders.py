"""Read a set that has a file for each image."""

import re
from collections import Counter
from functools import partial

import numpy as np
from PIL import Image
from scipy.spatial import KDTree

from ..data.faces import natural
from ..data.resize import Size, fit, resize
from .crop import NoFace
from .files import Files
from .limits import TooLarge, check_set
from .lists import read_lists
from .paths import folder_fields, name_fields, sides_and_folders
from .people import column
from .photos import CROP_SHAPE, page_shapes, read_photo
from .source import Source, reading
from .words import SUFFIX, base, stem

Shape = tuple[int, int]
Page = tuple[str, int, Shape]  # a file, a page of it, and that page's shape
SAME_PHOTO = 1.3 / 255  # the RMS difference that rounding leaves; video frames differ little more


def find_images(files: Files) -> dict[str, list[Shape]]:
    """The shapes of the pages of each file that is an image, from its header alone."""
    shapes, failed = {}, {}
    for file in sorted(files, key=natural):
        with reading(file):
            stream = files[file]()
        try:
            with stream:
                shapes[file] = page_shapes(stream, file)
        except TooLarge:
            raise
        except ValueError as error:
            failed[file] = error

    forms = {re.sub(r"\d+", "0", base(file)) for file in shapes}
    for file, failure in failed.items():  # named like an image, so it was meant to be one
        if re.search(f"{SUFFIX}$", file) or re.sub(r"\d+", "0", base(file)) in forms:
            raise failure
    return shapes


def read_images(source: Source, files: Files, shapes: dict[str, list[Shape]]) -> None:
    """Fill in the source's fields from paths and lists. The images are decoded later."""
    source.left_out |= {file: ("not an image", 0) for file in files if file not in shapes}
    columns, listed = read_lists(source, files, list(shapes))
    names = [file for file in shapes if file in listed or not listed]
    for file in shapes.keys() - names:
        source.left_out[file] = "in neither the train nor the test list", len(shapes[file])
    sides, folders = sides_and_folders(names)
    sides = [listed.get(file, side) for file, side in zip(names, sides)]
    rows = [
        (natural("/".join(own)), natural(stem(file)), side != "train", (file, *page), side, own)
        for file, side, own in zip(names, sides, folders)
        for page in enumerate(shapes[file])
    ]
    pages, sides, folders = map(list, list(zip(*sorted(rows)))[3:])
    names = [file for file, _, _ in pages]
    source.sides = np.array(sides)
    source.files = [f + f", page {i + 1}" * (len(shapes[f]) > 1) for f, i, _ in pages]
    for name, (where, values) in columns.items():
        source.fields.append(column(name, where, [values.get(file, "") for file in names]))
    taken = {field.name.casefold() for field in source.fields}
    for field in folder_fields(names, folders, source.name) + name_fields(names):
        field.name += " of the image" * (field.name in taken)
        source.fields.append(field)
    source.decode = partial(_decode, source, files, pages)


def _decode(
    source: Source, files: Files, pages: list[Page], rows: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    def read(page: Page, size: Size, crop: bool = False) -> np.ndarray:
        with files[page[0]]() as stream:
            return read_photo(stream, size, crop, name=page[0], page=page[1])

    wanted = [pages[row] for row in rows]
    shape = fit(CROP_SHAPE, source.size) if source.crop else _shape(wanted, source.size)
    check_set(source.name, len(rows), shape)
    images, kept = np.empty((len(rows), *shape)), list[int]()
    for row, page in zip(rows, wanted):
        try:
            images[len(kept)] = read(page, shape, source.crop)
            kept.append(row)
        except NoFace:
            source.left_out[(source.files or [])[row]] = "no face found", 1
    if not kept:
        raise ValueError(
            f"No face was found in {source.name}, as in {wanted[0][0]}: try without crop."
        )
    images, wanted = images[: len(kept)], [pages[row] for row in kept]
    copies = {}
    for copy, original in _lookalikes(images, np.array([page[2] for page in wanted])):
        if copy not in copies:
            small = read(wanted[copy], 256**2)
            if _shrinks_to(read(wanted[original], 1024**2), small):
                images[copy], copies[copy] = images[original], original
    if copies:
        copy, original = next(iter(copies.items()))
        source.notes.append(
            f"Smaller copies of a photo count as that photo: {len(copies)} here, such as "
            f"{wanted[copy][0]} of {wanted[original][0]}."
        )
    return images, np.array(kept)


def _lookalikes(images: np.ndarray, shapes: np.ndarray) -> list[tuple[int, int]]:
    """Pairs (smaller, larger) of files that look alike from afar; the largest files come first."""
    area = shapes.prod(axis=1)
    if len(set(area)) == 1:
        return []
    thumbnails = resize(images, (6, 6)).reshape(len(images), -1)
    distances, nearest = KDTree(thumbnails).query(thumbnails, min(6, len(images)))
    near = (distances < 6 * 0.03) & (area[nearest] > area[:, None])
    return [(i, j) for i in np.argsort(-area) for j in nearest[i, near[i]]]


def _shrinks_to(large: np.ndarray, small: np.ndarray) -> bool:
    """Whether any of the usual ways to shrink a picture turns one into the other."""
    image = Image.fromarray(large.astype(np.float32))
    shrunk = (
        np.asarray(image.resize(small.shape[::-1], way)).clip(0, 1) for way in Image.Resampling
    )
    return any(np.mean((each - small) ** 2) <= SAME_PHOTO**2 for each in shrunk)


def _shape(pages: list[Page], size: Size | None) -> Shape:
    """The size to read at: for a number of pixels, in the commonest proportions."""
    counts = Counter(shape for _, _, shape in pages)
    ratios = Counter(round(h / w, 2) for _, _, (h, w) in pages)
    usual = counts.most_common(1)[0][0]
    if size is None and len(counts) > 1:
        odd, _, (h, w) = next(page for page in pages if page[2] != usual)
        raise ValueError(
            f"{odd} is {h} x {w}, but others are {usual[0]} x {usual[1]} (height x width): "
            "set size to bring them all to one."
        )
    return fit(max(counts, key=lambda s: (ratios[round(s[0] / s[1], 2)], counts[s], s)), size)
