"""Which axes of an array are pixels, and which way is up. Neighbouring pixels are alike."""

from math import isqrt, prod

import numpy as np

from .source import Arrays, Source

Axes = tuple[int, ...]
NOISE = 0.92  # no picture is as rough as this; noise has 1
MOST_LABELS = 3  # columns of numbers beside the pixels, where no name tells them apart


def sample(X: np.ndarray, count: int) -> np.ndarray:
    """Some of the lines along the last axis, as floats."""
    lines = np.unique(np.random.default_rng(0).integers(prod(X.shape[:-1]), size=count))
    return X[np.unravel_index(lines, X.shape[:-1])].astype(float)


def roughness(X: np.ndarray, lag: int = 1) -> float:
    """The mean difference between values `lag` apart along the last axis."""
    X = sample(X, 2**17 // X.shape[-1] + 32)
    return np.abs(X[:, lag:] - X[:, :-lag]).mean() if lag < X.shape[1] else np.inf


def smoothness(X: np.ndarray, lag: int = 1) -> float:
    """Roughness at one step over that at two: about 0.6 along a picture, and 1 across pictures."""
    far = roughness(X, 2 * lag)
    return roughness(X, lag) / far if 0 < far < np.inf else 1


def line_length(X: np.ndarray, spare: int = 0) -> int | None:
    """The smoothest length for the lines of flat images, which leaves at most `spare` values."""
    d = X.shape[-1]
    lines = [n for n in range(2, isqrt(3 * d) + 1) if 3 * n * n >= d > n and d % n <= spare]
    return min(lines, key=lambda n: roughness(X, n), default=None)


def in_columns(X: np.ndarray) -> bool:
    """Whether a matrix plainly has a column for each image."""
    return min(len(X) / 8, X.shape[1]) > 8 and smoothness(X[3:-3].T) < smoothness(X[:, 3:-3]) - 0.1


def without_labels(matrix: np.ndarray, shape: tuple[int, int] | None) -> tuple[np.ndarray, Arrays]:
    """Take off the columns left over from whole lines: whole numbers, unlike the next line's."""
    X = matrix.T if in_columns(matrix) else matrix
    d = X.shape[1]
    lines = [n for n in shape or [line_length(X, MOST_LABELS)] if n and d % n <= MOST_LABELS]
    line = min(lines, key=lambda n: roughness(X, n), default=d)
    columns, first, last = {}, 0, d - 1

    def oddness(at: int, neighbour: int) -> tuple[bool, float]:
        return not (X[:, at] % 1).any(), np.abs(X[:, at].astype(float) - X[:, neighbour]).mean()

    for _ in range(d % line):
        at = first if oddness(first, first + line) >= oddness(last, last - line) else last
        columns["label" if d % line == 1 else f"number {at + 1}"] = X[:, at]
        first, last = first + (at == first), last - (at != first)
    columns = {name: column for name, column in columns.items() if not (column % 1).any()}
    found = columns and smoothness(X, line) < NOISE  # features have no lines to be left over from
    return (X[:, first : last + 1], columns) if found else (matrix, {})


def pixel_axes(source: Source, array: np.ndarray, labels: set[int], matlab: bool) -> Axes:
    """One axis of flat images, or two neighbours. `labels` are the lengths of the vectors."""
    dims, shape = array.shape, source.shape

    def possible(way: Axes) -> bool:
        sides = sorted(dims[i] for i in way)
        if shape:
            return sides in (sorted(shape), [prod(shape)], [3 * prod(shape)])
        return 4 * sides[0] >= sides[1] if len(way) == 2 else sides[0] >= 64 or len(dims) == 2

    def labelled(way: Axes) -> bool:
        spare = [n for i, n in enumerate(dims) if i not in way]
        return bool(labels & {*spare, prod(spare)})

    def score(way: Axes) -> float:
        if len(way) == 2:
            return max(smoothness(np.moveaxis(array, i, -1)) for i in way)
        X = in_colour(np.moveaxis(array, way[0], -1))[..., 0]
        across = smoothness(X, line_length(X) or X.shape[-1])
        return max(smoothness(X), across) + 0.1 * (len(dims) > 2)  # a stack is likelier

    pairs: list[Axes] = [(i, i + 1) for i in range(len(dims) - 1) if len(dims) > 2]
    ways = list(filter(possible, pairs + [(i,) for i in range(len(dims))]))
    if shape and not ways:
        raise ValueError(f"shape = {shape} does not fit the {dims} array in {source.name}.")
    ways = list(filter(labelled, ways)) or ways
    ways = [way for way in ways if min(dims[i] for i in way) >= 8] or ways
    if len(ways) == 1:
        return ways[0]
    scores = sorted((score(way), way) for way in ways)
    if scores and scores[0][0] < NOISE and scores[1][0] - scores[0][0] >= 0.05:
        return scores[0][1]
    if not scores or (scores[0][0] < NOISE and not shape):
        raise ValueError(
            f"Cannot tell which axes of the {dims} array in {source.name} are pixels: "
            "set shape to the (height, width) of its images."
        )
    ways = [way for way in ways if len(way) == len(ways[0])]
    return ways[0] if matlab and len(dims) > 2 else ways[-1]  # the format's own convention


def laid_out(
    source: Source, array: np.ndarray, labels: set[int], matlab: bool
) -> tuple[np.ndarray, list[int]]:
    """The array as (n, pixel axes, colours), and its axes that run over images, slowest first."""
    axes = pixel_axes(source, array, labels, matlab)
    spare = [i for i in range(array.ndim) if i not in axes][:: -1 if matlab else 1]
    for i in [i for i in spare if array.shape[i] in (3, 4) and len(spare) > 1]:
        others = [j for j in spare if j != i]
        pixels = array.transpose(*others, *axes, i)
        pixels = pixels.reshape(-1, *pixels.shape[len(others) :])
        usual = not matlab and (*others, *axes, i) == (0, 1, 2, 3)  # less evidence will do
        labelled = usual and len(array) in labels and array.shape[i] == 3
        if labelled or agreement(pixels) > (0.7 if usual else 0.85):
            return pixels, others
    pixels = array.transpose(*spare, *axes).reshape(-1, *(array.shape[i] for i in axes))
    grey = len(axes) == 2 or (source.shape and prod(source.shape) == pixels.shape[1])
    return pixels[..., None] if grey else in_colour(pixels), spare


def agreement(pixels: np.ndarray) -> float:
    """How far the edges coincide in the three planes of (n, ..., 3). In colours, nearly fully."""
    some = pixels[:: len(pixels) // 16 + 1, ..., :3].astype(float)
    edges = np.diff(some, axis=-2).reshape(-1, 3)
    unit = edges / (np.linalg.norm(edges, axis=0) + 1e-12)
    return (unit.T @ unit).min()


def in_colour(X: np.ndarray) -> np.ndarray:
    """Flat images (..., d) as (..., d / 3, 3) if they are in colour, and otherwise (..., d, 1)."""
    *rest, d = X.shape
    if d % 3 == 0 and d >= 3 * 64:
        some = sample(X, 16)
        if agreement(some.reshape(len(some), 3, -1).swapaxes(1, 2)) > 0.85:
            return X.reshape(*rest, 3, -1).swapaxes(-2, -1)
        edges = np.diff(some.reshape(len(some), -1, 3), axis=1)
        within, between = edges[:, 1:, 0] - edges[:, 1:, 2], edges[:, 1:, 1] - edges[:, :-1, 2]
        if np.abs(within).mean() < 0.6 * np.abs(between).mean():  # grey has no such beat of three
            return X.reshape(*rest, -1, 3)
    return X[..., None]


def symmetry(face: np.ndarray) -> float:
    """How well a picture's shading and its edges both match their mirror images: 1 at best."""
    shading, edges = face - face.mean(axis=1, keepdims=True), np.diff(face, axis=1)
    pairs = (shading, shading[:, ::-1]), (edges, -edges[:, ::-1])
    return min(np.sum(own * mirrored) / (np.sum(own**2) or 1) for own, mirrored in pairs)


def upright(source: Source, pixels: np.ndarray, matlab: bool) -> np.ndarray:
    """Flat images (n, d, c) or a stack (n, h, w, c) as (n, h, w, c), the right way up."""
    shape, flat = source.shape, pixels.ndim == 3
    if flat:
        X = pixels[..., 0]
        line = line_length(X)
        if shape and prod(shape) == X.shape[1]:
            usual, other = shape if matlab else shape[::-1]  # MATLAB stores column after column
            line = other if roughness(X, other) < 0.9 * roughness(X, usual) else usual
        elif shape or not line:
            raise ValueError(
                f"{source.name} has {X.shape[1]} values per image: set shape to a "
                "(height, width) of that many."
            )
        pixels = pixels.reshape(len(X), -1, line, pixels.shape[-1])
        pixels = pixels.swapaxes(1, 2) if matlab else pixels
    h, w = pixels.shape[1:3]
    mean = pixels[:: len(pixels) // 500 + 1, ..., 0].mean(axis=0)
    own, turned = symmetry(mean), symmetry(mean.T)
    sideways = turned > max(0.6, own + 0.3)
    if shape and h != w:
        turn = (h, w) != shape
    elif h == w:  # profile views are not symmetric, so only plain evidence outranks the format
        turn = flat and sideways and not matlab
    else:
        turn = flat and w > h and own < turned + 0.2 * (not matlab)  # faces are taller than wide

    if max(smoothness(pixels[..., 0]), smoothness(pixels[..., 0].swapaxes(1, 2))) > NOISE:
        source.notes.append(
            f"The values in {source.name} do not look like images: neighbouring ones are "
            "unrelated. If they are features, pictures of them mean nothing."
        )
    elif turn and not shape and not source.transpose:
        source.notes.append("The images were turned to stand upright: set transpose to undo that.")
    elif sideways and turn == source.transpose:
        source.notes.append("The faces may be on their side: if so, change transpose.")
    return pixels.swapaxes(1, 2) if turn != source.transpose else pixels
