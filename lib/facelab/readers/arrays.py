"""Tell the images, the fields and the split apart among a data file's arrays."""

import re

import numpy as np

from ..data.faces import natural
from ..data.resize import fit, resize
from .axes import laid_out, upright, without_labels
from .indices import is_index
from .limits import check_set
from .people import column
from .source import Arrays, Field, Source, Trust
from .words import array_side, base, is_label, side


def has_pixels(arrays: Arrays) -> list[str]:
    """The names of the arrays that could be images, the largest first."""
    keys = [
        key
        for key, array in arrays.items()
        if array.ndim > 1 and array.dtype.kind in "biuf"
        if not is_index(key) and not _vectors(key, array)
    ]
    return sorted(keys, key=lambda key: (-arrays[key].size, -arrays[key].ndim))


def _vectors(key: str, array: np.ndarray) -> Arrays:
    """The fields in an array: a vector, a few columns of labels, or one-hot labels."""
    if array.ndim == 1:
        return {key: array} if _discrete(array) else {}
    if array.ndim > 2 or array.dtype.kind not in "biuf":
        return {}
    lines = array if len(array) < array.shape[1] else array.T
    if lines.max() == 1 and (lines.sum(axis=0) == 1).all() and _discrete(lines):
        return {key: lines.argmax(axis=0)}
    if len(lines) <= 8 and is_label(base(key)) and _discrete(lines):
        return {f"{key} column {i}": line for i, line in enumerate(lines, 1)}
    return {}


def understand(source: Source, arrays: Arrays, matlab: bool) -> None:
    """Fill in the source from the arrays that hold its images, and the vectors that fit them."""
    keys = has_pixels(arrays)
    if not keys:
        raise ValueError(f"{source.name} has no array of images, as (n, pixels) or (n, h, w).")
    rest = [key for key in arrays if key not in keys and not is_index(key)]
    vectors = {name: v for key in rest for name, v in _vectors(key, arrays[key]).items()}
    by_side = {array_side(key): key for key in reversed(keys) if array_side(key)}
    sided = "train" in by_side and len(by_side) > 1
    used = [by_side[its] for its in ("train", "val", "test") if its in by_side]
    used = used if sided else _sets(source, {key: arrays[key] for key in keys}, vectors)

    parts, tables = [], []
    for key in used:
        sides = ("", array_side(key))
        own = [k for k in rest if (array_side(k) in sides if sided else len(used) == 1)]
        fitting = {name: v for k in own for name, v in _vectors(k, arrays[k]).items()}
        array = arrays[key]
        labels = {len(v) for k, v in fitting.items() if is_label(k) and len(set(v)) < len(v)}
        if array.ndim == 2 and (sided or len(used) == 1) and not labels & set(array.shape):
            array, columns = without_labels(array, source.shape)
            fitting |= columns
        pixels, table = _samples(source, array, fitting, matlab)
        if (named := [k for k in own if is_label(base(k))]) and not table.keys() & fitting.keys():
            raise ValueError(
                f"In {source.name}, {named[0]} {arrays[named[0]].shape} does not label {key} "
                f"{arrays[key].shape}: it needs one name or whole number for each image."
            )
        parts.append(pixels)
        tables.append(table)
    if len({part.shape[1:] for part in parts}) > 1:
        raise ValueError(f"In {source.name}, the images in {', '.join(used[:3])} differ in size.")
    counts = [len(part) for part in parts]
    source.fields = _fields(tables, counts, sided)
    source.sides = np.repeat([array_side(key) if sided else "" for key in used], counts)
    if len(used) > 1 and not sided:
        names = [_texts(vector) for vector in vectors.values() if len(vector) == len(used)]
        names = [own for own in names if len(set(own)) == len(used) and not own[0].isdigit()]
        values = np.repeat(names[0] if names else used, counts)
        source.fields.append(Field("array", "the array of each image", values, Trust.FOLDER))
    pixels = upright(source, np.concatenate(parts) if len(parts) > 1 else parts[0], matlab)
    source.decode = lambda rows: (_grey(source, pixels, rows), rows)

    taken = {name.partition(" column ")[0] for table in tables for name in table}
    for key in {*keys, *rest} - taken - set(used):
        count, over = divmod(arrays[key].size, pixels[0].size)
        images = "a further array of images", count
        source.left_out[key] = images if key in keys and not over else ("an unused array", 0)


def _sets(source: Source, arrays: Arrays, vectors: Arrays) -> list[str]:
    """The first of the arrays, or all that are like it if each may be a person."""
    first, shape = next((key, array.shape) for key, array in arrays.items())
    like = [
        key
        for key, array in arrays.items()
        if array.ndim == len(shape) and np.not_equal(array.shape, shape).sum() <= 1
    ]
    sizes = {n for key in like for n in arrays[key].shape} - {len(like)}
    fitting = [key for key, vector in vectors.items() if len(vector) in sizes]
    numbered = len({re.sub(r"\d+", "", key) for key in like}) == 1  # unlike X, U and V
    if first.endswith("}") or (len(like) > 2 and not fitting and (numbered or len(shape) > 2)):
        return sorted(like, key=natural)
    if len(like) > 1 and len(fitting) > 1 and not any(map(is_label, fitting)):
        raise ValueError(
            f"{source.name} holds several sets of images ({', '.join(like)}): save one, or "
            "name them X_train, y_train, X_test and y_test."
        )
    return [first]


def _samples(
    source: Source, array: np.ndarray, vectors: Arrays, matlab: bool
) -> tuple[np.ndarray, Arrays]:
    """The images (n, pixel axes, colours), and a value for each from every vector that fits."""
    if not np.isfinite([array.min(), array.max()]).all():
        raise ValueError(f"{source.name} has NaN or infinite pixels: fill them in or remove them.")
    pixels, spare = laid_out(source, array, {len(vector) for vector in vectors.values()}, matlab)
    dims = [array.shape[i] for i in spare]
    places = np.indices(dims).reshape(len(dims), -1)
    table = {f"axis {i + 1}": place + 1 for i, place in zip(spare, places) if len(dims) > 1}
    for key, vector in vectors.items():
        counts = vector.dtype.kind in "iuf" and (vector > 0).all() and not is_label(key)
        if len(vector) == len(pixels):
            table[key] = vector
        elif dims.count(len(vector)) == 1:
            table[key] = vector[places[dims.index(len(vector))]]
        elif counts and vector.sum() == len(pixels):  # how many images each person has
            table[key] = np.repeat(np.arange(len(vector)) + 1, vector.astype(int))
    return pixels, table


def _fields(tables: list[Arrays], counts: list[int], sided: bool) -> list[Field]:
    """Join the tables of the arrays. Across a split, y_train and testY are one field."""
    lone = sided and all(len(table) == 1 for table in tables)
    joined: dict[str, list[str]] = {}
    for table, start in zip(tables, np.cumsum([0, *counts])):
        for key, vector in table.items():
            name = side(base(key), short=True)[1].lower().removesuffix("s") if sided else key
            values = joined.setdefault("label" if lone else name, [""] * sum(counts))
            values[start : start + len(vector)] = _texts(vector)
    return [column(name, f"the field {name}", values) for name, values in joined.items()]


def _texts(vector: np.ndarray) -> list[str]:
    if vector.dtype.kind in "SU":
        return [re.sub(r"^(-?\d+)[.,]0*$", r"\1", text.strip()) for text in vector.astype(str)]
    return [str(int(value)) if np.isfinite(value) else "" for value in vector]


def _discrete(array: np.ndarray) -> bool:
    return array.dtype.kind != "f" or np.array_equal(array, array.round(), equal_nan=True)


def _grey(source: Source, pixels: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """One scale for the whole set: the usual one that the values fill, else their own range."""
    low, high = float(pixels.min()), float(pixels.max())
    black = min(low, 0)
    usual = [white for white in (1, 255, 65535) if low >= 0 and white / 4 < high <= white]
    white = 255 if pixels.dtype == np.uint8 and high > 1 else usual[0] if usual else high
    new = fit(pixels.shape[1:3], source.size)
    check_set(source.name, len(rows), new)
    images = np.empty((len(rows), *new))
    for i in range(0, len(rows), 64):  # so that a large set is never all floats at full size
        some = (pixels[rows[i : i + 64]].astype(float) - black) / (white - black or 1)
        grey = some[..., 0] if some.shape[3] == 1 else some[..., :3] @ [0.299, 0.587, 0.114]
        grey = 1 - some[..., 3] * (1 - grey) if some.shape[3] == 4 else grey  # on white
        images[i : i + 64] = resize(np.minimum(grey, 1), new)
    return images
