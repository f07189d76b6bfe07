"""Tell the images, the labels and the split apart among a data file's arrays."""

import re
from math import prod
from typing import Any

import numpy as np

from ..data.resize import Size, fit, resize
from .files import Found
from .limits import check_set
from .names import LABEL, as_labels
from .upright import line_lengths, samples_last, unflatten

Arrays = dict[str, np.ndarray]
Shape = tuple[int, int] | None


def has_pixels(arrays: Arrays) -> list[str]:
    """The names of the arrays that could be images."""
    return [key for key, array in arrays.items() if array.ndim > 1 and array.dtype.kind in "biuf"]


def index_names(arrays: Arrays) -> list[str]:
    """The names of trainIdx and testIdx, however they are spelt, if both are there."""
    keys = {re.sub(r"_|(?<=train)ing", "", key.lower()): key for key in arrays}
    return [keys["trainidx"], keys["testidx"]] if {"trainidx", "testidx"} <= set(keys) else []


def read_split(name: str, arrays: Arrays, n: int) -> list[np.ndarray]:
    """trainIdx and testIdx, which count from 1, as indices from 0."""
    split = [arrays[key].ravel() for key in index_names(arrays)]
    if not split or not np.isin(np.concatenate(split), np.arange(1, n + 1)).all():
        raise ValueError(f"{name} needs a trainIdx and a testIdx of numbers from 1 to {n}.")
    if len(both := np.intersect1d(split[0], split[1])):
        raise ValueError(f"{name} has image {both[0]} in both trainIdx and testIdx: remove one.")
    return [side.astype(int) - 1 for side in split]


def understand(name: str, arrays: Arrays, size: Size | None, shape: Shape, matlab: bool) -> Found:
    """Tell images from labels; arrays named for training and for testing are joined."""
    indices = index_names(arrays)
    rest = {key: array for key, array in arrays.items() if key not in indices}
    groups = [{k: a for k, a in rest.items() if side in k.lower()} for side in ("train", "test")]
    if not all(map(has_pixels, groups)) or has_pixels(groups[0]) == has_pixels(groups[1]):
        groups = [rest]
    parts, labels, used = zip(*[_samples(name, group, shape, matlab) for group in groups])
    if len({(part.shape[1:], y is None) for part, y in zip(parts, labels)}) > 1:
        raise ValueError(f"In {name}, the training and test arrays differ in size or in labels.")
    pixels = np.concatenate(parts) if len(parts) > 1 else parts[0]
    low, high = float(pixels.min()), float(pixels.max())
    if not np.isfinite(high - low):
        raise ValueError(f"{name} has NaN or infinite pixels: fill them in or remove those images.")

    if pixels.ndim == 2:
        d = pixels.shape[1]
        if not (prod(shape) == d if shape else line_lengths(d)):
            raise ValueError(
                f"{name} has {d} values per image: set shape to a (height, width) of that many."
            )
        pixels = unflatten(pixels, shape, matlab)
    elif pixels.ndim == 4 and pixels.shape[1] == 3:
        pixels = np.moveaxis(pixels, 1, -1)
    if pixels.shape[3:] not in [(), (3,), (4,)]:
        raise ValueError(f"{name} holds an array of shape {pixels.shape}, not (n, height, width).")

    # One scale for the whole set: the usual one that the values fill, else their own range.
    black = min(low, 0)
    usual = [white for white in (1, 255, 65535) if low >= 0 and white / 4 < high <= white]
    white = 255 if pixels.dtype == np.uint8 and high > 1 else usual[0] if usual else high
    new = fit(pixels.shape[1:3], size)
    check_set(name, len(pixels), new)
    images = np.empty((len(pixels), *new))
    for i in range(0, len(pixels), 64):  # so that a large set is never all floats at full size
        some = (pixels[i : i + 64].astype(float) - black) / (white - black or 1)
        grey = some if some.ndim == 3 else np.minimum(some[..., :3] @ [0.299, 0.587, 0.114], 1)
        images[i : i + 64] = resize(grey, new)

    split = np.split(np.arange(len(images)), [len(parts[0])]) if len(parts) > 1 else None
    return Found(
        images,
        None if labels[0] is None else np.concatenate(labels),
        read_split(name, arrays, len(images)) if indices else split,
        {key: "an array that was not needed" for key in rest if key not in sum(used, [])},
    )


def _samples(name: str, arrays: Arrays, shape: Shape, matlab: bool) -> tuple[Any, Any, list[str]]:
    """The largest array with its images along the first axis, its labels, and the names of both."""
    if not has_pixels(arrays):
        raise ValueError(
            f"{name} has no array of images: it needs one of (n, pixels) or (n, h, w)."
        )
    key = max(has_pixels(arrays), key=lambda key: (arrays[key].size, arrays[key].ndim))
    pixels = arrays[key]
    ends = pixels.shape[0], pixels.shape[-1]
    others = {k: a for k, a in arrays.items() if k != key}
    fitting = [k for k, a in others.items() if a.ndim == 1 and len(a) in ends and _discrete(a)]
    named = [k for k in others if LABEL.search(re.sub("(?i)train(ing)?|test(ing)?", " ", k))]
    chosen = [k for k in fitting if k in named] or fitting
    if len(chosen) > 1:
        chosen = [k for k in chosen if k.lower() in ("gnd", "y", "label", "labels")] or chosen
    if len(chosen) > 1:
        raise ValueError(f"In {name}, {' and '.join(chosen)} could be the labels: keep only one.")
    if named and not chosen:
        raise ValueError(
            f"In {name}, {named[0]} {others[named[0]].shape} does not label {key} {pixels.shape}: "
            "it needs one name or whole number for each image."
        )
    labels = others[chosen[0]] if chosen else None
    if labels is not None and ends[0] != ends[1]:
        last = len(labels) == ends[1]
    elif shape and pixels.ndim == 2 and ends[0] != ends[1]:
        last = prod(shape) == ends[0]
    else:
        last = samples_last(pixels, usual=matlab and pixels.ndim > 2)
    if labels is not None and labels.dtype.kind in "SU":
        labels = np.array(as_labels([label.strip() for label in labels.astype(str)]))
    return np.moveaxis(pixels, -1, 0) if last else pixels, labels, [key, *chosen]


def _discrete(array: np.ndarray) -> bool:
    return array.dtype.kind != "f" or bool((array == array.round()).all())
